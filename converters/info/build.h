/* What this build of weft supports. */
#pragma once

struct build {
    bool can_record, has_cupti;
    const char *mpi; /* the family of libraries that it records; nullptr without a recorder */
    const char *mpi_version; /* of the header that it was compiled with */
};

extern const struct build this_build;
