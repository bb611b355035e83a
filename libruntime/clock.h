/* The journal's clock: the time-stamp counter where it is invariant, else the system's clock.
 * The sealer turns readings into nanoseconds with the pairs that the recorder takes of both. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <stdint.h>

#pragma GCC visibility push(hidden)

extern bool clock_is_counter;

void clock_choose(bool may_use_counter);

/* The system's clock, in which archives are written. NTP does not bend this one, so it is a
 * straight line in the counter, and all ranks of a node get the same line. */
uint64_t clock_nanoseconds(void);

ALWAYS_INLINE uint64_t clock_now(void)
{
#ifdef __x86_64__
    if (__builtin_expect(clock_is_counter, true))
        return __builtin_ia32_rdtsc();
#endif
    return clock_nanoseconds();
}

/* The CPU may read the counter ahead of earlier instructions, unless this comes between. */
static inline void clock_wait_for_earlier_work(void)
{
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
}

/* How long clock_now() takes. */
uint64_t clock_reading_ticks(void);

/* Returns clock_now() and clock_nanoseconds() of one instant. */
uint64_t clock_read_both(uint64_t *nanoseconds);

#pragma GCC visibility pop
