/* Finds out which ranks are traced, and which of them share a clock, without communicating: a
 * message to a rank that is not traced would hang the job or reach the program.
 *
 * Each rank leaves a mark in the trace directory before MPI_Init. Afterwards one rank lists the
 * marks and publishes the list with link(), which only one can win, also on a network file system.
 * So whoever is on a roster reads that same roster, whatever the others could see. */
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

struct roster_entry {
    uint64_t clock;
    uint64_t nonce; /* tells this process from one of an earlier run */
    uint64_t rank;
};

/* Ranks with one clock stand together, and those with the lowest rank's clock come first. */
struct roster {
    int64_t to_calendar; /* from the writer's clock to the time of day */
    uint64_t count;
    struct roster_entry entries[];
};

void roster_sign_up(void);
/* After MPI_Init. nullptr if this rank is not on it. The caller frees it. */
struct roster *roster_read(uint32_t ranks, uint32_t *own_index);
/* After MPI_Finalize, or a failed MPI_Init. */
void roster_remove(void);

int64_t clock_to_calendar(void);

#pragma GCC visibility pop
