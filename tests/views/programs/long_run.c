/* usage: long_run SEND_AT RECEIVE_AT RUNNING_UNTIL [THREAD]
 * Millions of events in 100 rounds. A message is under way between two of the rounds, and up to
 * the third the thread never leaves the state Running. With THREAD another one has exited
 * before the first round. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <weft.h>

static void *visit(void *unused)
{
    weft_value("visitor", 1);
    return NULL;
}

int main(int argc, char **argv)
{
    int data = 0;
    MPI_Init(&argc, &argv);
    pthread_t visitor;
    if (argc > 4 && pthread_create(&visitor, NULL, visit, NULL) == 0)
        pthread_join(visitor, NULL);
    for (int round = 0; round < 100; round++) {
        if (round == strtol(argv[1], NULL, 10))
            MPI_Send(&data, 1, MPI_INT, 0, 77, MPI_COMM_WORLD);
        if (round == strtol(argv[2], NULL, 10))
            MPI_Recv(&data, 1, MPI_INT, 0, 77, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (round >= strtol(argv[3], NULL, 10))
            MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; i < 20000; i++) {
            weft_region_begin("step");
            weft_region_end("step");
        }
    }
    MPI_Finalize();
    return 0;
}
