/* The critical path: walks back from the end of the measured time, and wherever the thread it is on
 * had to wait, goes over to the thread that ended the wait. */
#include "converters/analysis/picture.h"
#include "converters/analysis/scope.h"
#include "libtrace/model/heap.h"

struct walk {
    const struct model *model;
    uint32_t thread;
    uint64_t time, begin;
    struct heap waits; /* the latest first: thread and region, cause's thread, cause's time */
    uint64_t *in_region, *on_rank;
    struct picture *picture;
};

/* The path goes back to that time on its thread. */
static inline void go_back(struct walk *walk, uint64_t time, uint32_t region)
{
    uint64_t begin = MAX(time, walk->begin);
    if (walk->time > begin) {
        walk->in_region[region] += walk->time - begin;
        walk->on_rank[walk->model->threads[walk->thread].process->index] += walk->time - begin;
        if (walk->picture)
            picture_add_path(walk->picture, walk->thread, region, begin, walk->time);
    }
    walk->time = time;
}

/* Of several waits that end at once, the one with the latest cause held the thread up. */
static void take_latest_waits(struct walk *walk)
{
    uint64_t key = walk->waits.at[0].key;
    struct heap_entry chosen = {};
    while (walk->waits.count && walk->waits.at[0].key == key) {
        struct heap_entry wait = heap_pop(&walk->waits);
        if (wait.values[0] >> 32 == walk->thread && ~key <= walk->time &&
            (!chosen.key || wait.values[2] > chosen.values[2]))
            chosen = wait;
    }
    if (!chosen.key)
        return;
    go_back(walk, chosen.values[2], (uint32_t)chosen.values[0]);
    walk->thread = (uint32_t)chosen.values[1];
}

/* A step of a process that ran ahead says nothing about how far the others have been read. */
static inline bool sets_pace(const struct walk *walk, const struct step *step)
{
    const struct thread *threads = walk->model->threads;
    return !step->is_ahead || walk->thread == UINT32_MAX ||
           threads[step->thread].process == threads[walk->thread].process;
}

static void read_steps(void *context, const struct step *steps, size_t count)
{
    struct walk *walk = context;
    for (const struct step *step = steps; step < steps + count; step++) {
        if (step->is_wait) {
            if (step->time <= walk->time)
                heap_push(&walk->waits,
                          (struct heap_entry){~step->time,
                                              {(uint64_t)step->thread << 32 | step->region,
                                               step->cause_thread, step->cause_time}});
            continue;
        }
        while (walk->waits.count && ~walk->waits.at[0].key > step->time && sets_pace(walk, step))
            take_latest_waits(walk);
        if (step->thread == walk->thread && step->time <= walk->time)
            go_back(walk, step->time, step->region);
        if (walk->picture)
            picture_add_step(walk->picture, step);
    }
}

static void summarise(const struct walk *walk, json_t *path)
{
    const struct model *model = walk->model;
    json_t *regions = json_array(), *ranks = json_array();
    uint64_t length = 0;
    for (uint32_t i = 0; i <= model->region_count; i++) {
        if (!walk->in_region[i])
            continue;
        json_t *row = place_of(i ? &model->regions[i - 1] : nullptr);
        put_integer(row, "time_ns", walk->in_region[i]);
        json_array_append_new(regions, row);
        length += walk->in_region[i];
    }
    for (uint32_t i = 0; i < model->process_count; i++)
        if (walk->on_rank[i])
            json_array_append_new(ranks, json_pack("{si sI}", "rank", (int)model->processes[i].rank,
                                                   "time_ns", (json_int_t)walk->on_rank[i]));
    sort_rows(regions, "time_ns");
    sort_rows(ranks, "time_ns");
    put_integer(path, "length_ns", length);
    json_object_set_new(path, "regions", regions);
    json_object_set_new(path, "ranks", ranks);
}

static void *start(struct analysis *analysis)
{
    return analysis;
}

static void finish(void *unit, json_t *report)
{
    struct analysis *analysis = unit;
    const struct model *model = analysis->model;
    if (!report)
        return;
    struct moment end = analysis->scope->last, work = journey_last_work(analysis->journey);
    if (work.thread && work.time == end.time)
        end = work;
    g_autofree uint64_t *in_region = g_new0(uint64_t, (size_t)model->region_count + 1);
    g_autofree uint64_t *on_rank = g_new0(uint64_t, model->process_count);
    struct walk walk = {.model = model,
                        .thread = end.thread ? end.thread->index : UINT32_MAX,
                        .time = end.time,
                        .begin = analysis->scope->begin,
                        .in_region = in_region,
                        .on_rank = on_rank};
    if (analysis->wants_timeline)
        walk.picture = picture_new(model, journey_step_count(analysis->journey));
    if (journey_read_backwards(analysis->journey, read_steps, &walk, &analysis->error))
        summarise(&walk, section(report, "critical_path"));
    if (walk.picture)
        json_object_set_new(report, "timeline", picture_finish(walk.picture));
    g_free(walk.waits.at);
}

const struct unit critical_path_unit = {start, finish};
