/* Which job a process belongs to, from the environment that its MPI launcher gave it. */
#pragma once

#include "libtrace/journal/layout.h"

#pragma GCC visibility push(hidden)

struct job {
    uint32_t rank, ranks; /* JOURNAL_NO_RANK without a launcher; 0 if it does not tell */
    uint64_t world;       /* all ranks get the same without talking; 0 without a launcher */
    bool is_spawned;      /* by another job, with MPI_Comm_spawn */
};

struct job job_identify(char *const *environment);

#pragma GCC visibility pop
