/* Whom the threads that stand in MPI wait for. */
#pragma once

#include "converters/status/standstill.h"

struct waits;

struct waits *waits_find(const struct standstill *standstill);
void waits_free(struct waits *waits);

/* Texts such as "for a message from rank 1, tag 7, on MPI_COMM_WORLD". */
const GPtrArray *waits_of_thread(const struct waits *waits, const struct thread *thread);

/* Cycles with no rank in common. Each is a GArray of ranks, of which each waits for the next and
 * the last for the first. The caller frees the list. */
GPtrArray *waits_find_cycles(const struct waits *waits);
