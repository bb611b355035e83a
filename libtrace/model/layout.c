/* Builds the processes and their threads from the definitions. */
#include "libtrace/merge/unify.h"
#include "libtrace/model/engine.h"
#include "libtrace/support/order.h"

#include <stdlib.h>

/* A device's locations belong to the process that created it. */
static uint32_t process_group(const struct definitions *definitions, uint32_t group)
{
    if (group == DEF_NONE)
        return definitions->location_groups.count;
    uint32_t creator = definitions->location_groups.at[group].creator;
    bool is_device =
        definitions->location_groups.at[group].type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
    return is_device && creator != DEF_NONE ? creator : group;
}

static const char *host_name(const struct definitions *definitions, uint32_t node)
{
    return node == DEF_NONE ? "" : definitions_text(definitions, definitions->nodes.at[node].name);
}

static void read_process_property(const struct definitions *definitions, struct process *process,
                                  const struct def_location_group_property *property)
{
    const char *name = definitions_text(definitions, property->name);
    if (property->type == OTF2_TYPE_STRING && strcmp(name, PROPERTY_CUT) == 0) {
        process->cut = definitions_text(definitions, property->value.stringRef);
        process->missing = strcmp(process->cut, MISSING_RANK_CUT) == 0;
    }
    if (property->type != OTF2_TYPE_UINT64)
        return;
    if (strcmp(name, PROPERTY_RANK) == 0)
        process->rank = (uint32_t)MIN(property->value.uint64, INT32_MAX);
    else if (strcmp(name, PROPERTY_CLOCK_ERROR) == 0)
        process->clock_error = MIN(property->value.uint64, INT64_MAX);
    else if (strcmp(name, PROPERTY_RECORDS) == 0)
        process->records = property->value.uint64;
    else if (strcmp(name, PROPERTY_RECORD_COST) == 0)
        process->record_cost = property->value.uint64;
}

/* The group that lists all locations of a paradigm, or nullptr. */
static const struct def_group *locations_of(const struct definitions *definitions,
                                            OTF2_Paradigm paradigm)
{
    for (uint32_t i = 0; i < definitions->groups.count; i++) {
        const struct def_group *group = &definitions->groups.at[i];
        if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group->paradigm == paradigm)
            return group;
    }
    return nullptr;
}

/* One for each location group and one for locations without any, with ranks where they are known.
 */
static struct process *candidate_processes(const struct definitions *definitions)
{
    uint32_t count = definitions->location_groups.count;
    struct process *candidates = g_new(struct process, (size_t)count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        const struct def_location_group *group =
            i < count ? &definitions->location_groups.at[i]
                      : &(struct def_location_group){.name = DEF_NONE, .node = DEF_NONE};
        candidates[i] = (struct process){.rank = DEF_NONE,
                                         .group = i < count ? i : DEF_NONE,
                                         .node = group->node,
                                         .name = definitions_text(definitions, group->name),
                                         .host = host_name(definitions, group->node),
                                         .selected = true};
    }
    for (uint32_t i = 0; i < definitions->locations.count; i++)
        candidates[process_group(definitions, definitions->locations.at[i].group)].thread_count++;
    const struct def_group *world = locations_of(definitions, OTF2_PARADIGM_MPI);
    for (uint32_t rank = 0; world && rank < world->count; rank++) {
        uint32_t location = definitions_location_index(definitions, world->members[rank]);
        if (location != DEF_NONE)
            candidates[process_group(definitions, definitions->locations.at[location].group)].rank =
                rank;
    }
    for (uint32_t i = 0; i < definitions->location_group_properties.count; i++) {
        const struct def_location_group_property *property =
            &definitions->location_group_properties.at[i];
        if (property->group != DEF_NONE)
            read_process_property(definitions, &candidates[property->group], property);
    }
    return candidates;
}

static int by_rank(const void *left, const void *right)
{
    const struct process *a = left, *b = right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->group, b->group);
}

/* Returns the process of each location group. */
static struct process **build_processes(struct model *model)
{
    uint32_t groups = model->definitions->location_groups.count;
    model->processes = candidate_processes(model->definitions);
    for (uint32_t i = 0; i <= groups; i++)
        if (model->processes[i].thread_count)
            model->processes[model->process_count++] = model->processes[i];
    qsort(model->processes, model->process_count, sizeof *model->processes, by_rank);

    struct process **by_group = g_new0(struct process *, (size_t)groups + 1);
    for (uint32_t i = 0; i < model->process_count; i++) {
        struct process *process = &model->processes[i];
        uint32_t least = i ? process[-1].rank + 1 : 0;
        if (process->rank == DEF_NONE || process->rank < least)
            process->rank = least;
        process->index = i;
        process->private = g_new0(struct process_private, 1);
        by_group[MIN(process->group, groups)] = process;
    }
    return by_group;
}

static enum thread_kind kind_of_location(const struct def_location *location)
{
    return location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? THREAD_STREAM
           : location->type == OTF2_LOCATION_TYPE_METRIC           ? THREAD_METRICS
                                                                   : THREAD_PTHREAD;
}

static int by_place(const void *left, const void *right, void *context)
{
    const struct thread *a = left, *b = right;
    const struct def_location *locations = context;
    if (a->process != b->process)
        return ORDER(a->process->index, b->process->index);
    return a->kind != b->kind ? ORDER(a->kind, b->kind)
                              : ORDER(locations[a->location].id, locations[b->location].id);
}

static void build_threads(struct engine *engine, struct process *const *by_group)
{
    struct model *model = &engine->model;
    const struct definitions *definitions = model->definitions;
    model->thread_count = definitions->locations.count;
    model->threads = g_new(struct thread, model->thread_count);
    engine->by_location = g_new(struct thread *, model->thread_count);
    for (uint32_t i = 0; i < model->thread_count; i++) {
        const struct def_location *location = &definitions->locations.at[i];
        struct process *process = by_group[process_group(definitions, location->group)];
        enum thread_kind kind = kind_of_location(location);
        bool on_device = kind == THREAD_STREAM || location->group != process->group;
        model->threads[i] = (struct thread){.status.cpu = NO_CPU,
                                            .cpu = NO_CPU,
                                            .process = process,
                                            .kind = kind,
                                            .location = i,
                                            .device = on_device ? location->group : DEF_NONE,
                                            .name = definitions_text(definitions, location->name),
                                            .binding = ""};
    }
    g_qsort_with_data(model->threads, (int)model->thread_count, sizeof *model->threads, by_place,
                      definitions->locations.at);
    for (uint32_t i = 0; i < model->thread_count; i++) {
        struct thread *thread = &model->threads[i];
        thread->index = i;
        engine->by_location[thread->location] = thread;
        if (!thread->process->threads)
            thread->process->threads = thread;
        thread->number = model->is_weft
                             ? (uint32_t)(definitions->locations.at[thread->location].id >> 32)
                             : (uint32_t)(thread - thread->process->threads);
        if (thread == thread->process->threads && thread->kind == THREAD_PTHREAD)
            thread->kind = THREAD_MAIN;
    }
}

/* Without `weft::kind`, a thread other than the main one is a worker if OpenMP's group lists it. */
static void find_workers(struct engine *engine)
{
    const struct definitions *definitions = engine->model.definitions;
    const struct def_group *group = locations_of(definitions, OTF2_PARADIGM_OPENMP);
    for (uint32_t i = 0; group && i < group->count; i++) {
        uint32_t location = definitions_location_index(definitions, group->members[i]);
        if (location != DEF_NONE && engine->by_location[location]->kind == THREAD_PTHREAD)
            engine->by_location[location]->kind = THREAD_WORKER;
    }
}

static void read_thread_properties(struct engine *engine)
{
    static const char *const kinds[] = {"main", "worker", "helper", "pthread"};
    const struct definitions *definitions = engine->model.definitions;
    for (uint32_t i = 0; i < definitions->location_properties.count; i++) {
        const struct def_location_property *property = &definitions->location_properties.at[i];
        uint32_t location = definitions_location_index(definitions, property->location);
        if (location == DEF_NONE || property->type != OTF2_TYPE_STRING)
            continue;
        struct thread *thread = engine->by_location[location];
        const char *name = definitions_text(definitions, property->name);
        const char *value = definitions_text(definitions, property->value.stringRef);
        if (strcmp(name, PROPERTY_BINDING) == 0)
            thread->binding = value;
        if (strcmp(name, PROPERTY_THREAD_KIND) != 0 || thread->kind > THREAD_PTHREAD)
            continue;
        for (enum thread_kind kind = THREAD_MAIN; kind <= THREAD_PTHREAD; kind++)
            if (strcmp(value, kinds[kind]) == 0)
                thread->kind = kind;
    }
}

void layout_build(struct engine *engine)
{
    struct model *model = &engine->model;
    g_autofree struct process **by_group = build_processes(model);
    build_threads(engine, by_group);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not know g_autofree */
    find_workers(engine);
    read_thread_properties(engine);

    g_autofree char *ranks = archive_property(model->archive, PROPERTY_RANKS);
    model->ranks = ranks ? (uint32_t)MIN(g_ascii_strtoull(ranks, nullptr, 10), INT32_MAX) : 0;
    if (model->process_count)
        model->ranks = MAX(model->ranks, model->processes[model->process_count - 1].rank + 1);
}
