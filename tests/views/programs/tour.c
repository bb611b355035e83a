/* A little of all that the views show. Each rank of an even number does the same. */
#include "facts.h"

#include <mpi.h>
#include <omp.h>
#include <weft.h>

enum {
    ROUNDS = 3,
    NUMBERS = 500,
};

static double numbers[NUMBERS];

__attribute__((noinline)) static void pass_on(MPI_Comm comm, int count, int tag)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    NEXT_LINE("exchange");
    MPI_Sendrecv_replace(numbers, count, MPI_DOUBLE, (rank + 1) % size, tag,
                         (rank + size - 1) % size, tag, comm, MPI_STATUS_IGNORE);
}

static void share_handles(int rank, const char *path)
{
    MPI_Comm half, copy, ring;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    if (rank == 1)
        MPI_Comm_set_name(copy, "copy");
    int size;
    MPI_Comm_size(copy, &size);
    MPI_Cart_create(copy, 1, &size, (int[]){1}, 0, &ring);
    pass_on(half, 7, 100);
    pass_on(copy, 9, 101);

    MPI_Win window;
    double *cell;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, ring, &cell, &window);
    MPI_Win_fence(0, window);
    MPI_Put(numbers, 1, MPI_DOUBLE, (rank + 1) % size, 0, 1, MPI_DOUBLE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    for (int time = 0; time < 2; time++) {
        MPI_File file;
        MPI_File_open(copy, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
        MPI_File_close(&file);
    }
}

static void run_tasks(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 2; i++)
            continue;
#pragma omp single
        {
#pragma omp task depend(out : numbers)
            {
                weft_task_label("pre\"pare\n<b>");
                nap(3);
            }
#pragma omp task depend(inout : numbers)
#pragma omp target map(tofrom : numbers)
            for (int repeat = 0; repeat < 5000; repeat++)
                for (int i = 0; i < NUMBERS; i++)
                    numbers[i] = numbers[i] / 2 + 1;
            omp_event_handle_t event;
#pragma omp task detach(event)
            {
                nap(4);
                omp_fulfill_event(event);
            }
        }
    }
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    share_handles(rank, argv[1]);
    for (int round = 0; round < ROUNDS; round++) {
        weft_region_begin("\nEVENT_TYPE\r\n");
        weft_value("residual *", 0.25 - round);
        run_tasks();
        pass_on(MPI_COMM_WORLD, NUMBERS, round);
        weft_region_end("\nEVENT_TYPE\r\n");
    }
    MPI_Finalize();
    return 0;
}
