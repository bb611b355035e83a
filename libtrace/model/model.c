/* Opens and closes the model, and keeps its observers. */
#include "libtrace/model/engine.h"

static uint8_t *find_parameters(const struct definitions *definitions)
{
#define AS_NAME(id, name, ...) name,
    static const char *const names[] = {PARAMETERS(AS_NAME)};
    uint8_t *found = g_new(uint8_t, definitions->parameters.count);
    for (uint32_t i = 0; i < definitions->parameters.count; i++) {
        const char *name = definitions_text(definitions, definitions->parameters.at[i].name);
        for (found[i] = 0; found[i] < PARAMETER_COUNT && strcmp(name, names[found[i]]) != 0;)
            found[i]++;
    }
    return found;
}

enum parameter model_parameter(const struct model *model, const struct event *event)
{
    return event->ref == DEF_NONE ? PARAMETER_COUNT
                                  : ((const struct engine *)model)->parameters[event->ref];
}

struct model *model_open(const char *anchor, GError **error)
{
    struct archive_reader *archive = archive_open(anchor, error);
    if (!archive)
        return nullptr;
    g_autofree char *format = archive_property(archive, PROPERTY_FORMAT);
    struct engine *engine = g_new0(struct engine, 1);
    engine->model = (struct model){.archive = archive,
                                   .definitions = archive->definitions,
                                   .is_weft = format != nullptr,
                                   .to = UINT64_MAX};
    engine->labels = g_ptr_array_new();
    engine->label_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    engine->owned = g_ptr_array_new_with_free_func(g_free);
    engine->parameters = find_parameters(archive->definitions);
    layout_build(engine);
    regions_build(engine);
    communicators_build(engine);
    history_init(&engine->history, engine->model.thread_count);
    return &engine->model;
}

void model_close(struct model *model)
{
    struct engine *engine = (struct engine *)model;
    history_clear(&engine->history);
    for (uint32_t i = 0; i < model->process_count; i++) {
        struct process_private *process = model->processes[i].private;
        id_map_clear(&process->history, g_free);
        id_map_clear(&process->locks, g_free);
        g_free(process);
    }
    for (uint32_t i = 0; i < model->thread_count; i++)
        g_free(model->threads[i].frames);
    for (uint32_t i = 0; i < model->communicator_count; i++)
        if (model->communicators[i].positions)
            id_map_clear(model->communicators[i].positions, nullptr);
    flaws_clear(&model->flaws);
    g_free(model->processes);
    g_free(model->threads);
    g_free(model->regions);
    g_free(model->communicators);
    g_free(engine->by_location);
    g_free(engine->parameters);
    g_free(engine->polls.at);
    g_ptr_array_unref(engine->labels);
    g_ptr_array_unref(engine->owned);
    g_hash_table_unref(engine->label_numbers);
    g_clear_error(&engine->error);
    archive_close(model->archive);
    g_free(engine);
    recycling_clear();
}

static void add_to_audience(struct audience *audience, const struct observer *observer,
                            void *context)
{
#define AS_ADDITION(name, type)                                      \
    if (observer->name) {                                            \
        unsigned count = 0;                                          \
        while (count < MOST_OBSERVERS && audience->name[count].call) \
            count++;                                                 \
        g_assert(count < MOST_OBSERVERS);                            \
        audience->name[count].call = observer->name;                 \
        audience->name[count].context = context;                     \
    }
    OBSERVER_CALLBACKS(AS_ADDITION)
}

void model_observe(struct model *model, const struct observer *observer, void *context)
{
    struct audience *audiences = ((struct engine *)model)->audiences;
    add_to_audience(&audiences[AUDIENCE_ALL], observer, context);
    add_to_audience(
        &audiences[observer->ignores_selection ? AUDIENCE_UNSELECTIVE : AUDIENCE_SELECTIVE],
        observer, context);
}

void model_abort(struct model *model, GError *error)
{
    struct engine *engine = (struct engine *)model;
    if (engine->error)
        g_error_free(error);
    else
        engine->error = error;
}

bool model_is_complete(const struct model *model)
{
    for (uint32_t i = 0; i < model->process_count; i++)
        if (model->processes[i].cut)
            return false;
    return model->process_count == model->ranks;
}
