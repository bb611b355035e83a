/* The marks that a program makes through weft.h, and its strings. */
#include "libtrace/seal/sealer.h"

void seal_name(struct seal_thread *thread, const struct record_name *record)
{
    struct sealer *sealer = thread->sealer;
    g_autofree char *text = g_strndup(RECORD_TAIL(record), record->tail_size);
    id_map_put(&sealer->names, record->name,
               GUINT_TO_POINTER(definitions_intern(sealer->definitions, text) + 1));
}

uint32_t seal_name_string(struct sealer *sealer, uint32_t name)
{
    void *found = id_map_get(&sealer->names, name);
    return found ? GPOINTER_TO_UINT(found) - 1 : 0;
}

void seal_user_begin(struct seal_thread *thread, const struct record_user_begin *record)
{
    struct sealer *sealer = thread->sealer;
    uint32_t name = seal_name_string(sealer, record->name),
             file = seal_name_string(sealer, record->file);
    uint32_t region = seal_cached_region(sealer, FRAME_USER, name, (site_id)record->line);
    if (region == DEF_NONE || sealer->definitions->regions.at[region].file != file ||
        sealer->definitions->regions.at[region].line != record->line) {
        region = definitions_unify_region(sealer->definitions,
                                          (struct def_region){.name = name,
                                                              .canonical_name = name,
                                                              .role = OTF2_REGION_ROLE_CODE,
                                                              .paradigm = OTF2_PARADIGM_USER,
                                                              .file = file,
                                                              .line = record->line});
        seal_cache_region(sealer, FRAME_USER, name, (site_id)record->line, region);
    }
    seal_enter(thread, (struct frame){region, FRAME_USER, 0});
}

/* An end closes the user's regions inside it too, but never a construct or an MPI call. A region
 * that is not ended in time ends with what encloses it. */
void seal_user_end(struct seal_thread *thread, const struct record_user_end *record)
{
    uint32_t name = seal_name_string(thread->sealer, record->name);
    const struct stack *stack = thread->stack;
    for (uint32_t depth = stack->depth; depth && stack->frames[depth - 1].tag == FRAME_USER;
         depth--) {
        if (thread->sealer->definitions->regions.at[stack->frames[depth - 1].region].name == name) {
            seal_leave_to(thread, depth - 1);
            return;
        }
    }
}

static uint32_t define_metric(struct seal_thread *thread, const struct record_user_value *record)
{
    struct definitions *definitions = thread->sealer->definitions;
    uint32_t member = definitions_unify_metric_member(
        definitions,
        (struct def_metric_member){.name = seal_name_string(thread->sealer, record->name),
                                   .type = OTF2_METRIC_TYPE_USER,
                                   .mode = OTF2_METRIC_ABSOLUTE_NEXT,
                                   .value_type = OTF2_TYPE_DOUBLE,
                                   .base = OTF2_BASE_DECIMAL});
    uint32_t metric = definitions_unify_metric(
        definitions, (struct def_metric){.count = 1,
                                         .members = &member,
                                         .occurrence = OTF2_METRIC_ASYNCHRONOUS,
                                         .recorder_kind = OTF2_RECORDER_KIND_CPU,
                                         .metric_class = DEF_NONE});
    id_map_put(&thread->sealer->metrics, record->name, GUINT_TO_POINTER(metric + 1));
    return metric;
}

void seal_user_value(struct seal_thread *thread, const struct record_user_value *record)
{
    void *known = id_map_get(&thread->sealer->metrics, record->name);
    uint32_t metric = known ? GPOINTER_TO_UINT(known) - 1 : define_metric(thread, record);
    OTF2_MetricValue value = {.floating_point = record->value};
    WRITE(thread, Metric, metric, 1, OTF2_TYPE_DOUBLE, value.unsigned_int);
}

void seal_user_label(struct seal_thread *thread, const struct record_user_label *record)
{
    WRITE(thread, ParameterString, PARAMETER_TASK_LABEL,
          seal_name_string(thread->sealer, record->name));
}
