/* What MPI 4 adds, where the library has it. */
#include "scene.h"

#if !defined(OPEN_MPI) || OMPI_MAJOR_VERSION >= 5
static int data[16];

static void exchange(void)
{
    MPI_Request request;
    MPI_Comm copy;
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isendrecv(data, 3, MPI_INT, 1 - rank, 7, data + 8, 3, MPI_INT, 1 - rank, 7, copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void large_counts(void)
{
#ifdef MPICH
    MPI_Count counts[] = {1, 2};
    MPI_Aint places[] = {0, 4};
    MPI_Sendrecv_c(data, 3, MPI_INT, 1 - rank, 0, data + 8, 4, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_INT, data, counts, places, MPI_INT, MPI_COMM_WORLD);
#endif
}

MAIN(SCENE(exchange), SCENE(large_counts))
#endif
