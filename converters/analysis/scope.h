/* The part of the run that efficiencies, waits and the critical path are about. On each rank that
 * is the time from MPI_Init's end to MPI_Finalize's start, or the user's window or region, less
 * pauses.
 */
#pragma once

#include "converters/analysis/analysis.h"
#include "libtrace/model/heap.h"

/* A clock that runs only while it is open. */
struct stopwatch {
    uint64_t switched;    /* when it last opened or closed */
    uint64_t closed_time; /* what it showed then */
    bool is_open;
};

struct rank_scope {
    struct stopwatch watch;
    uint32_t in_region; /* open instances of the user's region */
    bool in_run;
};

struct scope {
    const struct model *model;
    struct rank_scope *ranks;
    struct stopwatch any; /* open while any rank is */
    struct heap switches; /* of the ranks, until those before them are known */
    int64_t open_ranks;
    uint64_t begin;       /* the first opening */
    struct moment last;   /* the last closing, no later than the window's end */
    uint64_t last_closed; /* when that was in truth */
    const char *region;
    bool follows_mpi;
};

static inline uint64_t stopwatch_read(const struct model *model, const struct stopwatch *watch,
                                      uint64_t now)
{
    return watch->closed_time + (watch->is_open ? model_clip(model, watch->switched, now) : 0);
}

/* A rank may be ahead of the others, so ask these two only at its own events, or after the run. */
static inline uint64_t scope_clock(const struct scope *scope, const struct process *process)
{
    return stopwatch_read(scope->model, &scope->ranks[process->index].watch, scope->model->now);
}

static inline bool scope_is_open(const struct scope *scope, const struct process *process)
{
    return scope->ranks[process->index].watch.is_open;
}

/* After the run. T: the time during which any rank was measured. */
uint64_t scope_length(struct scope *scope);
