/* Turns one journal into one rank's archive. */
#pragma once

#include "libtrace/journal/launch.h"
#include "libtrace/journal/reader.h"

/* `launch` is followed by its CPUs, and may be nullptr. `directory` holds no archive yet. */
MUST_CHECK bool seal_journal(const struct journal *journal, const struct launch_header *launch,
                             const char *directory, GError **error);

/* A process without MPI that no launcher has numbered is rank 0. */
static inline uint32_t journal_rank(const struct journal_origin *origin)
{
    return origin->rank == JOURNAL_NO_RANK ? 0 : origin->rank;
}
