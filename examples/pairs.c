/* The energy of charged particles, summed over all pairs. It has a performance flaw, which
 * docs/tutorial.md finds and fixes.
 *
 * usage: mpirun -n RANKS pairs [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PARTICLES = 6000
};

static double x[PARTICLES], y[PARTICLES];

static double energy(int rank, int ranks)
{
    double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int i = rank; i < PARTICLES; i += ranks)
        for (int j = 0; j < i; j++)
            sum += 1 / sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks, steps = argc > 1 ? atoi(argv[1]) : 40;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double total = 0;
    for (int step = 1; step <= steps; step++) {
        /* A spiral that widens. */
        for (int i = 0; i < PARTICLES; i++) {
            x[i] = step * sqrt(i) * cos(i);
            y[i] = step * sqrt(i) * sin(i);
        }
        total += energy(rank, ranks);
    }
    if (rank == 0)
        printf("the mean energy is %.3f\n", total / steps);
    MPI_Finalize();
    return 0;
}
