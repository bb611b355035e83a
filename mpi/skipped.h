/* What a rank does in a pause. Readers pair sends with receives by their order, so they have to
 * know how many went unrecorded. These are counted in memory and noted after the pause. */
#pragma once

#include "mpi/call.h"

#pragma GCC visibility push(hidden)

extern _Atomic bool has_skipped;

void skipped_note_all(void);

/* To be called before a call is noted. */
static inline void skipped_note(void)
{
    if (UNLIKELY(atomic_load_explicit(&has_skipped, memory_order_relaxed)))
        skipped_note_all();
}

/* Both return false if the sealer knows the request, and so has to be told. `status` is nullptr for
 * a request that is freed unfinished. */
bool skipped_finish(uint64_t request, const MPI_Status *status);
bool skipped_rename(uint64_t request, uint64_t new_request);

#pragma GCC visibility pop
