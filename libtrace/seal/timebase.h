/* Turns a journal's clock ticks into nanoseconds, along straight lines between its clock pairs. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <glib.h>
#include <stdint.h>

#define SLOPE_BITS 56

struct timebase {
    GArray *pairs;
    /* The line in use, for ticks in [from, from + length). */
    uint64_t from, length, nanoseconds;
    uint64_t slope; /* with SLOPE_BITS after the point */
};

void timebase_init(struct timebase *timebase);
void timebase_release(struct timebase *timebase);
void timebase_add_pair(struct timebase *timebase, uint64_t ticks, uint64_t nanoseconds);
void timebase_seek(struct timebase *timebase, uint64_t ticks);

static inline uint64_t timebase_convert(struct timebase *timebase, uint64_t ticks)
{
    if (UNLIKELY(ticks - timebase->from >= timebase->length))
        timebase_seek(timebase, ticks);
    uint64_t elapsed = (ticks - timebase->from) << (64 - SLOPE_BITS);
    return timebase->nanoseconds + (uint64_t)((unsigned __int128)elapsed * timebase->slope >> 64);
}
