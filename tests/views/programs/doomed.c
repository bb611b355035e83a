/* Passes a message round, and then dies with its launcher, as at a batch system's time limit. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, token = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 5, (rank + size - 1) % size, 5,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pid_t launcher = getppid();
    kill(launcher, SIGSTOP);
    MPI_Barrier(MPI_COMM_WORLD);
    kill(launcher, SIGKILL);
    return raise(SIGKILL);
}
