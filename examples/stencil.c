/* Heat spreads through a plate. Each rank holds a strip of rows and trades its edge rows with its
 * neighbours; tasks with dependences update the strip in blocks, overlapping the exchange.
 *
 * usage: mpirun -n RANKS stencil [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 2048,
    BLOCKS = 8,
    BLOCK_ROWS = 64,
    ROWS = BLOCKS * BLOCK_ROWS,
};

typedef double row[COLUMNS];

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
static row plates[2][ROWS + 2];

static void exchange_halo(row *plate, int above, int below)
{
    MPI_Request requests[4];
    MPI_Irecv(plate[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate[1], COLUMNS, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Returns the largest change. */
static double update_block(row *old, row *next, int block)
{
    double change = 0;
    for (int i = 1 + block * BLOCK_ROWS; i <= (block + 1) * BLOCK_ROWS; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            next[i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 4;
            double difference = fabs(next[i][j] - old[i][j]);
            change = difference > change ? difference : change;
        }
    }
    return change;
}

static double step(row *old, row *next, int above, int below)
{
    double changes[BLOCKS], change = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : old[0], old[ROWS + 1])
        exchange_halo(old, above, below);

        for (int block = 0; block < BLOCKS; block++) {
            /* Only the first and the last block read a halo row, and wait for it. */
#pragma omp task depend(in : old[block * BLOCK_ROWS], old[(block + 1) * BLOCK_ROWS + 1])
            changes[block] = update_block(old, next, block);
        }
    }
    for (int block = 0; block < BLOCKS; block++)
        change = fmax(change, changes[block]);
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return change;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks, steps = argc > 1 ? atoi(argv[1]) : 100;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

    /* The left edge is hot. */
#pragma omp parallel for
    for (int i = 0; i < ROWS + 2; i++)
        plates[0][i][0] = plates[1][i][0] = 100;

    double change = 0;
    for (int i = 0; i < steps; i++)
        change = step(plates[i % 2], plates[1 - i % 2], above, below);
    if (rank == 0)
        printf("after %d steps the largest change is %.6f\n", steps, change);
    MPI_Finalize();
    return 0;
}
