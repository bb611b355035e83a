#include "converters/timeline/track_names.h"

char *track_name(const struct model *model, const struct thread *thread)
{
    const struct definitions *definitions = model->definitions;
    if (thread->device != DEF_NONE)
        return g_strdup_printf(
            "%s: %s",
            definitions_text(definitions, definitions->location_groups.at[thread->device].name),
            thread->name);
    if (!model->is_weft)
        return g_strdup(thread->name);
    return g_strdup_printf("thread %u%s", thread->number,
                           thread->kind == THREAD_HELPER    ? " (helper)"
                           : thread->kind == THREAD_PTHREAD ? " (pthread)"
                                                            : "");
}

char *metric_name(const struct model *model, uint32_t member)
{
    const struct def_metric_member *row = &model->definitions->metric_members.at[member];
    const char *name = definitions_text(model->definitions, row->name);
    const char *unit = definitions_text(model->definitions, row->unit);
    return *unit ? g_strdup_printf("%s (%s)", name, unit) : g_strdup(name);
}
