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

/* Returns how many groups there are. */
static uint32_t number_groups(const struct model *model, uint32_t *group_of)
{
    struct id_map numbers = {};
    for (const struct thread *each = model->threads; each < model->threads + model->thread_count;
         each++) {
        uint32_t key = model->keeps_nodes_together ? each->process->node : each->process->index;
        if (!id_map_get(&numbers, key))
            id_map_put(&numbers, key, GSIZE_TO_POINTER(numbers.count + 1));
        group_of[each->location] = GPOINTER_TO_UINT(id_map_get(&numbers, key)) - 1;
    }
    uint32_t count = (uint32_t)numbers.count;
    id_map_clear(&numbers, nullptr);
    return count;
}

/* Other tools' messages can lie outside their MPI calls. */
bool group_by_process(struct engine *engine, struct grouping *grouping)
{
    const struct model *model = &engine->model;
    if (!model->lets_processes_run_ahead || !model->is_weft || g_getenv("WEFT_IN_STEP"))
        return false;
    uint32_t parameter_count = model->definitions->parameters.count;
    uint32_t *groups = keep(engine, g_new(uint32_t, model->thread_count));
    bool *regions = keep(engine, g_new(bool, model->region_count));
    bool *parameters = keep(engine, g_new(bool, parameter_count));
    for (uint32_t i = 0; i < model->region_count; i++)
        regions[i] = model->regions[i].kind != REGION_MPI;
    for (uint32_t i = 0; i < parameter_count; i++)
        parameters[i] = is_local(engine->parameters[i]);
    *grouping = (struct grouping){
        number_groups(model, groups), groups, regions, parameters, model->from, model->to};
    return grouping->count > 1;
}
