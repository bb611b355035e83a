#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
#pragma omp parallel
    __asm__ volatile("");
#ifdef OFFLOADS
#pragma omp target
    __asm__ volatile("");
#endif
    return MPI_Finalize();
}
