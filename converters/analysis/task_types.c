/* Work, span and grain of the explicit tasks, for each type. */
#include "converters/analysis/analysis.h"

/* A runtime takes about a microsecond for a task, so below this it shows. */
#define FINE_NANOSECONDS 10000
#define FINE_COUNT 1000

struct type {
    const struct region *body;
    uint64_t count, work, shortest, longest, inclusive;
};

struct task_types {
    const struct model *model;
    struct type *types; /* by the region that created them; the last is for an unknown one */
    uint64_t *spans;    /* of each process */
};

static void on_end(void *context, const struct thread *thread, const struct task *task)
{
    struct task_types *unit = context;
    if (!task->started.thread)
        return;
    const struct region *region = task->type ? task->type : task->body;
    struct type *type = &unit->types[region ? region->index : unit->model->region_count];
    type->body = task->body ? task->body : region;
    type->shortest = type->count++ ? MIN(type->shortest, task->work) : task->work;
    type->longest = MAX(type->longest, task->work);
    type->work += task->work;
    type->inclusive += unit->model->now - task->started.time;
    uint64_t *span = &unit->spans[thread->process->index];
    *span = MAX(*span, task->depth);
}

static void *start(struct analysis *analysis)
{
    struct task_types *unit = g_new(struct task_types, 1);
    *unit = (struct task_types){analysis->model,
                                g_new0(struct type, (size_t)analysis->model->region_count + 1),
                                g_new0(uint64_t, analysis->model->process_count)};
    model_observe(analysis->model, &(struct observer){.task_end = on_end}, unit);
    return unit;
}

static json_t *describe(const struct type *type)
{
    uint64_t mean = type->work / type->count;
    json_t *row = place_of(type->body);
    put_integer(row, "count", type->count);
    put_integer(row, "inclusive_ns", type->inclusive);
    put_integer(row, "work_ns", type->work);
    put_integer(row, "mean_ns", mean);
    put_integer(row, "shortest_ns", type->shortest);
    put_integer(row, "longest_ns", type->longest);
    put_ratio(row, "imbalance", (double)(type->longest - mean), (double)type->longest);
    json_object_set_new(row, "too_fine",
                        json_boolean(mean < FINE_NANOSECONDS && type->count >= FINE_COUNT));
    return row;
}

static void summarise(const struct task_types *unit, json_t *report)
{
    json_t *rows = json_array();
    uint64_t work = 0, span = 0, spans = 0;
    for (uint32_t i = 0; i <= unit->model->region_count; i++) {
        work += unit->types[i].work;
        if (unit->types[i].count)
            json_array_append_new(rows, describe(&unit->types[i]));
    }
    for (uint32_t i = 0; i < unit->model->process_count; i++) {
        span = MAX(span, unit->spans[i]);
        spans += unit->spans[i];
    }
    sort_rows(rows, "work_ns");
    json_object_set_new(report, "task_types", rows);
    json_t *graph = section(report, "task_graph");
    put_integer(graph, "work_ns", work);
    put_integer(graph, "span_ns", span);
    put_ratio(graph, "parallelism", (double)work, (double)spans);
}

static void finish(void *context, json_t *report)
{
    g_autofree struct task_types *unit = context;
    if (report)
        summarise(unit, report);
    g_free(unit->types);
    g_free(unit->spans);
}

const struct unit task_types_unit = {start, finish};
