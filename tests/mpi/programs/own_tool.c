/* A profiling layer of the program's own, which must go on seeing its calls. */
#include "facts.h"

#include <mpi.h>

int MPI_Barrier(MPI_Comm comm)
{
    fact("seen", 1);
    return PMPI_Barrier(comm);
}
