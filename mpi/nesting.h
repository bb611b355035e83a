/* Tells the calls that are made from inside another, which are the library's own business. */
#pragma once

#include "mpi/call.h"

#pragma GCC visibility push(hidden)

/* On the functions that open a call. */
#define OPENS_CALL __attribute__((section("weft_mpi_entries")))

/* The frames of two entry points that one function calls lie at most this far apart. */
#define FRAME_SLACK 64

/* False if an error handler has thrown or jumped out of the call that was last opened. */
bool nesting_is_real(const void *return_address);

ALWAYS_INLINE bool is_nested(uintptr_t frame, const void *return_address)
{
    return UNLIKELY(frame + FRAME_SLACK < this_thread.open_call_frame) &&
           nesting_is_real(return_address);
}

#pragma GCC visibility pop
