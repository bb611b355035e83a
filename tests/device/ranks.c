/* Every thread of every rank runs kernels on several devices, and tells what it has copied. */
#include "facts.h"

#include <mpi.h>
#include <omp.h>

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 12 + rank; i++) {
        char input[2000] = {0}, output[2000], name[64];
        int device = (rank + i % 3) % omp_get_num_devices();
        int to = 1000 + 100 * rank + i, from = 10 * rank + i + 1;
#pragma omp target device(device) map(to : input[0 : to]) map(from : output[0 : from])
        output[0] = input[0];
        snprintf(name, sizeof name, "%d/%d/in", rank, device);
        fact(name, to);
        snprintf(name, sizeof name, "%d/%d/out", rank, device);
        fact(name, from);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
