/* On each of two ranks a labelled task exchanges a message, and its successor runs a kernel.
 * usage: linked NAME...     Each name becomes a region, and a task's label. */
#include "facts.h"

#include <mpi.h>
#include <weft.h>

static char cargo[4096];

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    NEXT_LINE("team");
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : cargo)
        {
            weft_task_label("exchange");
            NEXT_LINE("exchange");
            MPI_Sendrecv_replace(cargo, 100, MPI_CHAR, !rank, 5, !rank, 5, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
        }
#pragma omp task depend(in : cargo)
        {
            weft_task_label("offload");
#pragma omp target map(to : cargo)
            cargo[0]++;
        }
        for (int i = 1; i < argc; i++) {
#pragma omp task
            {
                weft_task_label(argv[i]);
                weft_region_begin(argv[i]);
                nap(20L * i);
                weft_region_end(argv[i]);
            }
        }
    }
    MPI_Finalize();
    return 0;
}
