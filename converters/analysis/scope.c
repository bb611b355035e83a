#include "converters/analysis/scope.h"

static void set_open(const struct model *model, struct stopwatch *watch, uint64_t time,
                     bool is_open)
{
    *watch = (struct stopwatch){time, stopwatch_read(model, watch, time), is_open};
}

static void count_open_ranks(struct scope *scope, uint64_t until)
{
    while (scope->switches.count && scope->switches.at[0].key <= until) {
        struct heap_entry change = heap_pop(&scope->switches);
        scope->open_ranks += change.values[0] ? 1 : -1;
        set_open(scope->model, &scope->any, change.key, scope->open_ranks > 0);
    }
}

uint64_t scope_length(struct scope *scope)
{
    count_open_ranks(scope, UINT64_MAX);
    return stopwatch_read(scope->model, &scope->any, scope->model->now);
}

static void note_switch(struct scope *scope, struct rank_scope *rank, bool is_open)
{
    const struct model *model = scope->model;
    set_open(model, &rank->watch, model->now, is_open);
    heap_push(&scope->switches, (struct heap_entry){model->now, {is_open}});
    count_open_ranks(scope, model->settled);
}

/* Of closings at one time, the last is that of the highest thread. */
static void note_closing(struct scope *scope, const struct thread *thread)
{
    uint64_t now = scope->model->now;
    if (scope->last.thread &&
        (now < scope->last_closed || (now == scope->last_closed && thread < scope->last.thread)))
        return;
    scope->last = (struct moment){thread, MIN(now, scope->model->to)};
    scope->last_closed = now;
}

static void update(struct scope *scope, const struct thread *thread)
{
    const struct process *process = thread->process;
    const struct model *model = scope->model;
    struct rank_scope *rank = &scope->ranks[process->index];
    bool is_open = process->selected && !process->missing && !process->paused && rank->in_run &&
                   (!scope->region || rank->in_region);
    if (is_open == rank->watch.is_open)
        return;
    note_switch(scope, rank, is_open);
    if (is_open)
        scope->begin = MIN(scope->begin, MAX(model->now, model->from));
    else
        note_closing(scope, thread);
}

static inline void cross(struct scope *scope, const struct thread *thread,
                         const struct region *region, bool enters)
{
    struct rank_scope *rank = &scope->ranks[thread->process->index];
    if (scope->follows_mpi && (enters ? region->ends_mpi : region->starts_mpi))
        rank->in_run = !enters;
    else if (scope->region && strcmp(region->name, scope->region) == 0)
        rank->in_region += enters ? 1 : -1u;
    else
        return;
    update(scope, thread);
}

static void on_enter(void *context, const struct thread *thread, const struct frame *frame)
{
    cross(context, thread, frame->region, true);
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    cross(context, thread, frame->region, false);
}

static void on_record(void *context, const struct thread *thread, const struct event *event)
{
    if (event->kind == EVENT_MEASUREMENT)
        update(context, thread);
}

static void on_process_end(void *context, const struct thread *thread,
                           const struct process *process)
{
    ((struct scope *)context)->ranks[process->index].in_run = false;
    update(context, thread);
}

static bool uses_mpi_init(const struct model *model)
{
    bool has_init = false, has_communicator = model->is_weft || model->ranks > 1;
    for (uint32_t i = 0; i < model->region_count; i++)
        has_init |= model->regions[i].starts_mpi;
    return has_init && has_communicator;
}

static void *start(struct analysis *analysis)
{
    struct model *model = analysis->model;
    struct scope *scope = analysis->scope = g_new(struct scope, 1);
    *scope = (struct scope){
        .model = model,
        .ranks = g_new0(struct rank_scope, model->process_count),
        .begin = UINT64_MAX,
        .region = analysis->region,
        .follows_mpi =
            !analysis->region && !model->from && model->to == UINT64_MAX && uses_mpi_init(model),
    };
    for (uint32_t i = 0; i < model->process_count; i++) {
        scope->ranks[i].in_run = !scope->follows_mpi;
        update(scope, model->processes[i].threads);
    }
    model_observe(model,
                  &(struct observer){.enter = on_enter,
                                     .leave = on_leave,
                                     .record = on_record,
                                     .process_end = on_process_end,
                                     .ignores_selection = true},
                  scope);
    return scope;
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct scope *scope = unit;
    if (report) {
        json_t *measured = section(report, "measured");
        json_object_set_new(measured, "region", json_string(scope->region ? scope->region : ""));
        put_integer(measured, "begin_ns", MIN(scope->begin, scope->last.time));
        put_integer(measured, "end_ns", scope->last.time);
        put_integer(measured, "time_ns", scope_length(scope));
    }
    g_free(scope->switches.at);
    g_free(scope->ranks);
}

const struct unit scope_unit = {start, finish};
