#include "converters/info/build.h"

#include <glib.h>
#if WEFT_RECORDER
#include <mpi.h>
#endif

const struct build this_build = {
    .can_record = WEFT_RECORDER,
    .has_cupti = WEFT_HAS_CUPTI,
#if defined(OPEN_MPI)
    .mpi = "Open MPI",
    .mpi_version = G_STRINGIFY(OMPI_MAJOR_VERSION) "." G_STRINGIFY(OMPI_MINOR_VERSION),
#elif WEFT_RECORDER
    .mpi = "MPICH",
    .mpi_version = MPICH_VERSION,
#endif
};
