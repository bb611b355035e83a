#include "libtrace/seal/sealer.h"

const struct seal_part mpi_seal_part = {0};
