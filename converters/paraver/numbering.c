#include "converters/paraver/numbering.h"

#include "libtrace/format/mpi_calls.h"

/* Other tools record calls that the table lacks. Each name gets the next value beyond it. */
static struct region_numbers number_mpi_call(const struct region *region, GHashTable *own_values)
{
    const struct mpi_function *call = mpi_function_named(region->name);
    if (call)
        return (struct region_numbers){TYPE_MPI_P2P + (call->event_type - FAMILY_P2P), TYPE_NONE,
                                       call->value, .state = call->state};
    if (!g_hash_table_contains(own_values, region->name))
        g_hash_table_insert(own_values, (char *)region->name,
                            GUINT_TO_POINTER(MPI_VALUE_LIMIT + g_hash_table_size(own_values)));
    return (struct region_numbers){TYPE_MPI_OTHER, TYPE_NONE,
                                   GPOINTER_TO_UINT(g_hash_table_lookup(own_values, region->name)),
                                   .state = PRV_OTHERS};
}

static struct region_numbers plain(enum event_type type, uint32_t on_enter, uint32_t on_leave)
{
    return (struct region_numbers){type, TYPE_NONE, on_enter, .on_leave = on_leave};
}

static struct region_numbers named(const struct region *region, enum event_type type,
                                   enum event_type line_type)
{
    return (struct region_numbers){type, line_type, .on_enter = region->index + 1};
}

static struct region_numbers number_construct(const struct region *region)
{
    switch (region->construct->id) {
    case CONSTRUCT_PARALLEL:
    case CONSTRUCT_TEAMS:
        return named(region, TYPE_OUTLINED, TYPE_OUTLINED_LINE);
    case CONSTRUCT_TASK:
    case CONSTRUCT_TASK_UNTIED:
        return named(region, TYPE_TASK_RUN, TYPE_TASK_RUN_LINE);
    case CONSTRUCT_CREATE_TASK:
        return named(region, TYPE_TASK_CREATE, TYPE_TASK_CREATE_LINE);
    case CONSTRUCT_TASKLOOP:
        return plain(TYPE_TASKLOOP, 1, 0);
    case CONSTRUCT_TASKWAIT:
    case CONSTRUCT_TASKWAIT_DEPEND:
    case CONSTRUCT_SHUTDOWN_WAIT:
        return plain(TYPE_TASKWAIT, 1, 0);
    case CONSTRUCT_TASKYIELD:
        return plain(TYPE_TASKYIELD, 1, 0);
    case CONSTRUCT_TASKGROUP:
        return plain(TYPE_TASKGROUP, 1, 0);
    case CONSTRUCT_TASKGROUP_WAIT:
        return plain(TYPE_TASKGROUP_CALL, TASKGROUP_END, 0);
    case CONSTRUCT_CRITICAL:
        return plain(TYPE_UNNAMED_LOCK, LOCK_ACQUIRING, 0);
    case CONSTRUCT_CRITICAL_BLOCK:
        return plain(TYPE_UNNAMED_LOCK, LOCK_HELD, LOCK_RELEASING);
    case CONSTRUCT_SET_LOCK:
    case CONSTRUCT_SET_NEST_LOCK:
        return plain(TYPE_NAMED_LOCK, LOCK_ACQUIRING, LOCK_HELD);
    case CONSTRUCT_UNSET_LOCK:
    case CONSTRUCT_UNSET_NEST_LOCK:
        return plain(TYPE_NAMED_LOCK, LOCK_RELEASING, 0);
    default:
        break;
    }
    if (region->construct->activity == ACTIVITY_BARRIER)
        return plain(TYPE_BARRIER, 1, 0);
    if (region->construct->activity == ACTIVITY_DEVICE_WAIT)
        return plain(TYPE_TARGET, 1, 0);
    switch (region->construct->role) {
    case OTF2_REGION_ROLE_LOOP:
    case OTF2_REGION_ROLE_WORKSHARE:
        return plain(TYPE_WORKSHARING, WORKSHARING_LOOP, 0);
    case OTF2_REGION_ROLE_SECTIONS:
        return plain(TYPE_WORKSHARING, WORKSHARING_SECTIONS, 0);
    case OTF2_REGION_ROLE_SINGLE:
        return plain(TYPE_WORKSHARING, WORKSHARING_SINGLE, 0);
    case OTF2_REGION_ROLE_MASTER:
        return plain(TYPE_WORKSHARING, WORKSHARING_MASKED, 0);
    default:
        return plain(TYPE_NONE, 0, 0);
    }
}

struct region_numbers *number_regions(const struct model *model)
{
    g_autoptr(GHashTable) own_values = g_hash_table_new(g_str_hash, g_str_equal);
    struct region_numbers *numbers = g_new(struct region_numbers, model->region_count);
    for (uint32_t i = 0; i < model->region_count; i++) {
        const struct region *region = &model->regions[i];
        if (region->kind == REGION_MPI)
            numbers[i] = number_mpi_call(region, own_values);
        else if (region->construct)
            numbers[i] = number_construct(region);
        else
            numbers[i] = named(region, TYPE_USER, TYPE_USER_LINE);
        numbers[i].function =
            *region->function ? model->definitions->regions.at[i].description + 1 : 0;
    }
    return numbers;
}

uint32_t number_caller(const struct model *model, uint32_t calling_context)
{
    uint32_t region = model->definitions->calling_contexts.at[calling_context].region;
    return region == DEF_NONE ? 0 : model->definitions->regions.at[region].name + 1;
}

uint32_t number_activity(const struct region_numbers *regions, const struct status *status)
{
    const struct region *call = mpi_call_of(status);
    if (call)
        return MIN(ACTIVITY_MPI_BASE + regions[call->index].on_enter, ACTIVITY_LABEL_BASE);
    if (status->state == STATE_ABSENT || status->state == STATE_IDLE)
        return 0;
    if (status->state == STATE_COMPUTE && status->label)
        return ACTIVITY_LABEL_BASE + status->label;
    const struct construct_info *construct = status->region ? status->region->construct : nullptr;
    if (construct && construct->subsystem && status->state != STATE_COMPUTE &&
        status->state != STATE_PAUSED)
        return construct->subsystem;
    return ACTIVITY_STATE_BASE + status->state;
}
