/* The part of the run that efficiencies, waits and the critical path are about. On each rank that
 * is the time from MPI_Init's end to MPI_Finalize's start, or the user's window or region, less
 * pauses.
 */
#pragma once

#include "converters/analysis/analysis.h"

struct rank_scope {
    uint64_t closed_time, opened; /* measured before the last opening, and when that was */
    uint32_t in_region;           /* open instances of the user's region */
    bool is_open, in_run;
};

struct scope {
    const struct model *model;
    struct rank_scope *ranks;
    struct rank_scope any; /* open while any rank is */
    uint32_t open_ranks;
    uint64_t begin;     /* the first opening */
    struct moment last; /* the last closing */
    const char *region;
    bool follows_mpi;
};

static inline uint64_t measured_so_far(const struct model *model, const struct rank_scope *rank)
{
    return rank->closed_time + (rank->is_open ? model_clip(model, rank->opened, model->now) : 0);
}

/* A clock that runs only while the rank is measured. */
static inline uint64_t scope_clock(const struct scope *scope, const struct process *process)
{
    return measured_so_far(scope->model, &scope->ranks[process->index]);
}

static inline bool scope_is_open(const struct scope *scope, const struct process *process)
{
    return scope->ranks[process->index].is_open;
}

/* T: the time during which any rank was measured. */
static inline uint64_t scope_length(const struct scope *scope)
{
    return measured_so_far(scope->model, &scope->any);
}
