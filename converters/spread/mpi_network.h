/* The module that connects converters under mpirun. Only it links MPI, so that `weft` starts on a
 * machine without. */
#pragma once

#include "libtrace/workers/workers.h"

#define MPI_NETWORK_SYMBOL "weft_mpi_network"

struct mpi_network {
    const struct worker_network *(*start)(void);
    void (*stop)(void);
};
