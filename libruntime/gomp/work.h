/* Worksharing, as far as combined parallel constructs need it. */
#pragma once

#include "libruntime/gomp/frame.h"

#pragma GCC visibility push(hidden)

/* As libgomp numbers them. */
enum schedule {
    SCHEDULE_RUNTIME,
    SCHEDULE_STATIC,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_NONMONOTONIC_RUNTIME,
};

enum construct loop_construct(const struct runtime *runtime, long schedule);

static inline struct iteration_space signed_space(long start, long step)
{
    return (struct iteration_space){(uint64_t)start, (uint64_t)step, step < 0};
}

void work_begin(enum construct construct, site_id site);

#pragma GCC visibility pop
