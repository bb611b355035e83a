/* A poll within a stretch of mpi/polls.h. It keeps only what it would take to note a find.
 *
 * Programs that poll this often mostly wait for memory in between. So each instruction here counts,
 * since it takes the place of one that could have begun a further load. */
#pragma once

#include "mpi/polls.h"

#define UNTIMED_REQUEST_LIMIT 32

/* Unchecked, unlike request_count(): a negative count is too many, and so goes the timed way. */
ALWAYS_INLINE unsigned requests_polled(const struct row *row, const word *words)
{
    return !row->at.request ? 0 : row->at.count ? (unsigned)words[row->at.count] : 1;
}

/* A call of memcpy would take longer than all the rest. */
ALWAYS_INLINE void copy_requests(MPI_Request *to, const MPI_Request *from, size_t count)
{
    if (count % 2) {
        count--;
        to[count] = from[count];
    }
    for (; count; count -= 2) {
        memcpy(to + count - 2, from + count - 2, 2 * sizeof(MPI_Request));
        __asm__ volatile(""); /* Or the compiler makes that call. */
    }
}

/* Adds the poll to its record and makes it. False, with nothing done, if it has to be timed. */
ALWAYS_INLINE bool poll_untimed(struct call *original, unsigned count, MPI_Request *before,
                                MPI_Status *spare)
{
    /* No poll has more arguments. The compiler leaves this copy in the registers they came in. */
    const word *w = original->words;
    word words[1 + WORD_LIMIT] = {0, w[1], w[2], w[3], w[4], w[5], w[6]};
    struct call *call = &(struct call){.row = original->row, .words = words};
    const MPI_Request *requests = ARG(MPI_Request *, request);
    struct untimed_polls *untimed = &this_thread.untimed;
    if (UNLIKELY(HAS(request) && !requests) ||
        UNLIKELY(this_thread.lane.used != untimed->used || this_thread.open_call_frame ||
                 !untimed->left))
        return false;
    untimed->left--;
    polls_adjust(untimed->record, 1, untimed->pace);

    copy_requests(before, requests, count);
    call_keep_status(call, spare);
    /* Any address in the frame serves. With `w` itself, the compiler saves one more register. */
    this_thread.open_call_frame = (uintptr_t)&w[1];
    original->result = call_with(original->real, words, call->row->arity);
    this_thread.open_call_frame = 0;
    return true;
}

ALWAYS_INLINE bool poll_found_nothing(const struct call *call)
{
    return (int)call->result == MPI_SUCCESS && !(HAS(flag) ? *ARG(int *, flag) : *ARG(int *, done));
}
