/* What this build of weft supports. */
#pragma once

#include <stdbool.h>

struct build {
    bool can_record, has_cupti;
    const char *mpi;         /* the family of libraries that it records; NULL without a recorder */
    const char *mpi_version; /* of the header that it was compiled with */
};

extern const struct build this_build;
