/* Tells the stream through which events a process may run ahead of the others. */
#include "libtrace/model/engine.h"

static void *keep(struct engine *engine, void *memory)
{
    g_ptr_array_add(engine->owned, memory);
    return memory;
}

static bool is_local(enum parameter parameter)
{
    return parameter != PARAMETER_SKIPPED_SENDS && parameter != PARAMETER_SKIPPED_RECEIVES &&
           parameter != PARAMETER_SKIPPED_COLLECTIVES;
}

/* A window's edges hold for all processes at once, and other tools' messages can lie anywhere. */
bool group_by_process(struct engine *engine, struct grouping *grouping)
{
    const struct model *model = &engine->model;
    if (!model->lets_processes_run_ahead || !model->is_weft || model->process_count < 2 ||
        model->from || model->to != UINT64_MAX)
        return false;
    uint32_t parameter_count = model->definitions->parameters.count;
    uint32_t *groups = keep(engine, g_new(uint32_t, model->thread_count));
    bool *regions = keep(engine, g_new(bool, model->region_count));
    bool *parameters = keep(engine, g_new(bool, parameter_count));
    for (uint32_t i = 0; i < model->thread_count; i++)
        groups[model->threads[i].location] = model->threads[i].process->index;
    for (uint32_t i = 0; i < model->region_count; i++)
        regions[i] = model->regions[i].kind != REGION_MPI;
    for (uint32_t i = 0; i < parameter_count; i++)
        parameters[i] = is_local(engine->parameters[i]);
    *grouping = (struct grouping){model->process_count, groups, regions, parameters};
    return true;
}
