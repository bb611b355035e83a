/* Heat spreads along a rod. Each MPI rank keeps its piece in two halves on two devices, and the
 * halves advance as target tasks. The trace shows one flaw: `source` is copied in every step.
 *
 *     OMPI_CC=clang-19 mpicc -O2 -g -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu \
 *         -Wl,-rpath,/usr/lib/llvm-19/lib examples/offload.c -o offload
 *     mpirun -n 2 weft run -o trace ./offload
 */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

#define CELLS 100000 /* in a half, which has a ghost cell at either end too */
#define STEPS 20

static double heat[2][CELLS + 2], next[2][CELLS + 2], source[CELLS + 2];

static void advance(double *now, double *then, int device)
{
    /* clang-format off */
#pragma omp target update device(device) to(now[0:1]) depend(inout: now[0]) nowait
#pragma omp target update device(device) to(now[CELLS + 1:1]) depend(inout: now[0]) nowait

#pragma omp target teams distribute parallel for device(device) map(to: source) \
    depend(inout: now[0]) nowait
    for (int i = 1; i <= CELLS; i++)
        then[i] = now[i] + 0.25 * (now[i - 1] - 2 * now[i] + now[i + 1]) + source[i];

#pragma omp target teams distribute parallel for device(device) depend(inout: now[0]) nowait
    for (int i = 1; i <= CELLS; i++)
        now[i] = then[i];

#pragma omp target update device(device) from(now[1:1]) depend(inout: now[0]) nowait
#pragma omp target update device(device) from(now[CELLS:1]) depend(inout: now[0]) nowait
    /* clang-format on */
}

static void exchange_edges(int rank, int ranks)
{
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    heat[0][CELLS + 1] = heat[1][1];
    heat[1][0] = heat[0][CELLS];
    MPI_Sendrecv(&heat[0][1], 1, MPI_DOUBLE, left, 0, &heat[1][CELLS + 1], 1, MPI_DOUBLE, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&heat[1][CELLS], 1, MPI_DOUBLE, right, 1, &heat[0][0], 1, MPI_DOUBLE, left, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks, provided, devices[2];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    source[CELLS / 2] = 1;

    for (int half = 0; half < 2; half++) {
        devices[half] = omp_get_num_devices() ? (2 * rank + half) % omp_get_num_devices() : 0;
#pragma omp target enter data device(devices[half]) map(to : heat[half]) map(alloc : next[half])
    }
    for (int step = 0; step < STEPS; step++) {
        for (int half = 0; half < 2; half++)
            advance(heat[half], next[half], devices[half]);
#pragma omp taskwait
        exchange_edges(rank, ranks);
    }

    double sum = 0, total;
    for (int half = 0; half < 2; half++) {
#pragma omp target exit data device(devices[half]) map(from : heat[half]) map(delete : next[half])
        for (int i = 1; i <= CELLS; i++)
            sum += heat[half][i];
    }
    MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total heat %.0f\n", total);
    MPI_Finalize();
    return 0;
}
