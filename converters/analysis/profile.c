/* Count, time and imbalance of each region name and each MPI call site; and time in each state. */
#include "converters/analysis/analysis.h"

/* One region on one thread. */
struct cell {
    uint64_t count, inclusive, exclusive;
    uint32_t region, open; /* only the outermost of nested instances counts as inclusive time */
};

struct thread_profile {
    struct id_map cells;
    struct cell *recent;
};

struct profile {
    const struct model *model;
    struct thread_profile *threads;
    uint64_t states[STATE_COUNT], subsystems[SUBSYSTEM_COUNT];
};

static inline struct cell *cell_of(struct profile *profile, const struct thread *thread,
                                   const struct region *region)
{
    struct thread_profile *own = &profile->threads[thread->index];
    if (own->recent && own->recent->region == region->index)
        return own->recent;
    own->recent = id_map_get(&own->cells, region->index);
    if (UNLIKELY(!own->recent)) {
        own->recent = g_new0(struct cell, 1);
        own->recent->region = region->index;
        id_map_put(&own->cells, region->index, own->recent);
    }
    return own->recent;
}

static void on_enter(void *context, const struct thread *thread, const struct frame *frame)
{
    const struct model *model = ((struct profile *)context)->model;
    struct cell *cell = cell_of(context, thread, frame->region);
    if (!frame->resumed || (frame->begin == model->from && model->from))
        cell->count += MAX(frame->polls, 1);
    cell->open++;
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    struct cell *cell = cell_of(context, thread, frame->region);
    uint64_t time = ((struct profile *)context)->model->now - frame->begin;
    if (!--cell->open)
        cell->inclusive += frame->polls ? MIN(frame->poll_time, time) : time;
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct profile *profile = context;
    uint64_t time = profile->model->now - thread->since;
    if (!time)
        return;
    if (before->region)
        cell_of(profile, thread, before->region)->exclusive += time;
    if (thread->kind < THREAD_STREAM) {
        profile->states[before->state] += time;
        profile->subsystems[before->subsystem] += time;
    }
}

static void *start(struct analysis *analysis)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->model = analysis->model;
    profile->threads = g_new0(struct thread_profile, analysis->model->thread_count);
    model_observe(analysis->model,
                  &(struct observer){.enter = on_enter, .leave = on_leave, .status = on_status},
                  profile);
    return profile;
}

struct row {
    uint64_t count, inclusive, exclusive, highest;
    uint64_t on_thread;       /* inclusive time on the thread that is being added */
    uint32_t thread, threads; /* that thread's index + 1, and how many were added */
    uint32_t regions;
};

static void add_cell(struct row *row, const struct cell *cell, uint32_t thread)
{
    if (row->thread != thread + 1) {
        row->thread = thread + 1;
        row->threads++;
        row->on_thread = 0;
    }
    row->count += cell->count;
    row->inclusive += cell->inclusive;
    row->exclusive += cell->exclusive;
    row->on_thread += cell->inclusive;
    row->highest = MAX(row->highest, row->on_thread);
}

static json_t *describe(const struct row *row, const struct region *region)
{
    struct region shown = *region;
    if (row->regions > 1)
        shown = (struct region){.name = region->name, .file = "", .function = ""};
    json_t *object = place_of(&shown);
    json_object_set_new(object, "kind", json_string(region_kind_name(region->kind)));
    put_integer(object, "count", row->count);
    put_integer(object, "inclusive_ns", row->inclusive);
    put_integer(object, "exclusive_ns", row->exclusive);
    put_integer(object, "threads", row->threads);
    double mean = ratio((double)row->inclusive, row->threads);
    put_ratio(object, "imbalance", (double)row->highest - mean, (double)row->highest);
    return object;
}

/* `row_of` gives for each region the first one of those that share its row. */
static json_t *tabulate(const struct profile *profile, const uint32_t *row_of, bool only_mpi)
{
    const struct model *model = profile->model;
    g_autofree struct row *rows = g_new0(struct row, model->region_count);
    for (uint32_t thread = 0; thread < model->thread_count; thread++) {
        size_t cursor = 0;
        for (struct cell *cell; (cell = id_map_next(&profile->threads[thread].cells, &cursor));)
            add_cell(&rows[row_of ? row_of[cell->region] : cell->region], cell, thread);
    }
    for (uint32_t i = 0; row_of && i < model->region_count; i++)
        rows[row_of[i]].regions++;
    json_t *table = json_array();
    for (uint32_t i = 0; i < model->region_count; i++)
        if (rows[i].threads && (!only_mpi || model->regions[i].kind == REGION_MPI))
            json_array_append_new(table, describe(&rows[i], &model->regions[i]));
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know g_autofree */
    sort_rows(table, "exclusive_ns");
    return table;
}

static uint32_t *group_by_name(const struct model *model)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t *row_of = g_new(uint32_t, model->region_count);
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *same = g_hash_table_lookup(first, model->regions[i].name);
        row_of[i] = same && same->kind == model->regions[i].kind ? same->index : i;
        if (!same)
            g_hash_table_insert(first, (char *)model->regions[i].name, &model->regions[i]);
    }
    return row_of;
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct profile *profile = unit;
    if (report) {
        g_autofree uint32_t *by_name = group_by_name(profile->model);
        json_object_set_new(report, "regions", tabulate(profile, by_name, false));
        json_object_set_new(report, "call_sites", tabulate(profile, nullptr, true));
        for (enum state state = STATE_COMPUTE; state < STATE_COUNT; state++)
            if (state != STATE_TRANSFER)
                put_integer(section(report, "states_ns"), state_key(state), profile->states[state]);
        json_t *subsystems = section(report, "subsystems_ns");
        for (enum subsystem each = SUBSYSTEM_NONE + 1; each < SUBSYSTEM_COUNT; each++)
            if (profile->subsystems[each])
                put_integer(subsystems, subsystem_label(each), profile->subsystems[each]);
    }
    for (uint32_t i = 0; i < profile->model->thread_count; i++)
        id_map_clear(&profile->threads[i].cells, g_free);
    g_free(profile->threads);
}

const struct unit profile_unit = {start, finish};
