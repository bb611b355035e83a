/* The .pcf file: a name for each state, event type and value. */
#include "converters/paraver/views.h"
#include "converters/timeline/track_names.h"

struct pcf {
    GString *text;
    const struct model *model;
    const struct region_numbers *numbers;
    uint32_t cpus_seen;
    enum event_type type;
    GHashTable *named; /* the values of this type that have a name */
};

G_GNUC_PRINTF(3, 4) static void name(struct pcf *pcf, uint32_t value, const char *format, ...)
{
    if (g_hash_table_size(pcf->named) == 0)
        g_string_append(pcf->text, "VALUES\n");
    if (!g_hash_table_add(pcf->named, GUINT_TO_POINTER(value)))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *label = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(pcf->text, "%u ", value);
    append_label(pcf->text, label);
}

#define FOR_EACH_REGION(region)                             \
    for (const struct region *region = pcf->model->regions; \
         region < pcf->model->regions + pcf->model->region_count; region++)

static void name_NUMBERS(struct pcf *pcf)
{
}

static void name_BRACKETS(struct pcf *pcf)
{
    name(pcf, 0, "End");
    name(pcf, 1, "Begin");
}

static void name_PARALLELS(struct pcf *pcf)
{
    name(pcf, 0, "End");
    name(pcf, PARALLEL_REGION, "Region");
}

static void name_WORKSHARES(struct pcf *pcf)
{
    name(pcf, 0, "End");
    name(pcf, WORKSHARING_LOOP, "Loop");
    name(pcf, WORKSHARING_SECTIONS, "Sections");
    name(pcf, WORKSHARING_SINGLE, "Single");
    name(pcf, WORKSHARING_MASKED, "Masked");
}

static void name_LOCKS(struct pcf *pcf)
{
    name(pcf, 0, "Free");
    name(pcf, LOCK_ACQUIRING, "Acquiring");
    name(pcf, LOCK_RELEASING, "Releasing");
    name(pcf, LOCK_HELD, "Held");
}

static void name_TASKGROUP_CALLS(struct pcf *pcf)
{
    name(pcf, 0, "Outside");
    name(pcf, TASKGROUP_END, "Waiting at the end");
}

static void name_SUBSYSTEMS(struct pcf *pcf)
{
    name(pcf, 0, "Outside OpenMP");
    for (enum subsystem subsystem = 1; subsystem < SUBSYSTEM_COUNT; subsystem++)
        name(pcf, subsystem, "%s", subsystem_label(subsystem));
    name(pcf, SHARED_VALUE, SHARED_LABEL);
}

static void name_labels_from(struct pcf *pcf, uint32_t base)
{
    for (uint32_t label = 1; label <= model_label_count(pcf->model); label++)
        name(pcf, base + label, "%s", model_label(pcf->model, label));
}

static void name_LABELS(struct pcf *pcf)
{
    name(pcf, 0, "None");
    name_labels_from(pcf, 0);
}

static void name_mpi_calls_from(struct pcf *pcf, uint32_t base)
{
    FOR_EACH_REGION(region)
    {
        const struct region_numbers *numbers = &pcf->numbers[region->index];
        if (region->kind == REGION_MPI && (pcf->type < CHANNEL_COUNT || pcf->type == numbers->type))
            name(pcf, base + numbers->on_enter, "%s", region->name);
    }
}

static void name_MPI_CALLS(struct pcf *pcf)
{
    name(pcf, 0, "Outside MPI");
    name_mpi_calls_from(pcf, 0);
}

static void name_ACTIVITIES(struct pcf *pcf)
{
    name(pcf, 0, "Idle");
    name_SUBSYSTEMS(pcf);
    for (enum state state = 0; state < STATE_COUNT; state++)
        name(pcf, ACTIVITY_STATE_BASE + state, "%s", state_label(state));
    name_labels_from(pcf, ACTIVITY_LABEL_BASE);
    name_mpi_calls_from(pcf, ACTIVITY_MPI_BASE);
}

static void name_REGIONS(struct pcf *pcf)
{
    name(pcf, 0, "End");
    FOR_EACH_REGION(region)
    {
        if (pcf->type != TYPE_REGION && pcf->type != pcf->numbers[region->index].type)
            continue;
        /* An MPI call's name lacks its place, and several regions share it. */
        g_autofree char *file = g_path_get_basename(region->file);
        if (region->kind == REGION_MPI && region->line)
            name(pcf, region->index + 1, "%s @%s:%u", region->name, file, region->line);
        else
            name(pcf, region->index + 1, "%s", region->name);
    }
}

static void name_place(struct pcf *pcf, uint32_t value, const char *file, uint32_t line)
{
    if (line)
        name(pcf, value, "%u (%s)", line, file);
    else
        name(pcf, value, "%s", *file ? file : "Unknown place");
}

static void name_PLACES(struct pcf *pcf)
{
    name(pcf, 0, "End");
    FOR_EACH_REGION(region)
    {
        if (pcf->type == TYPE_CALLER_LINE ? region->kind == REGION_MPI
                                          : pcf->type == pcf->numbers[region->index].line_type)
            name_place(pcf, region->index + 1, region->file, region->line);
    }
}

static void name_FUNCTIONS(struct pcf *pcf)
{
    FOR_EACH_REGION(region)
    {
        if (region->kind == REGION_MPI && *region->function)
            name(pcf, pcf->numbers[region->index].function, "%s", region->function);
    }
}

static void name_CPUS(struct pcf *pcf)
{
    name(pcf, 0, "Unknown");
    for (uint32_t cpu = 0; cpu < pcf->cpus_seen; cpu++)
        name(pcf, cpu + 1, "CPU %u", cpu);
}

static void name_THREADS(struct pcf *pcf)
{
    name(pcf, 0, "None");
    for (uint32_t i = 0; i < pcf->model->thread_count; i++) {
        const struct thread *thread = &pcf->model->threads[i];
        g_autofree char *track = track_name(pcf->model, thread);
        if (thread->process->selected && thread->kind < THREAD_STREAM)
            name(pcf, i + 1, "rank %u %s", thread->process->rank, track);
    }
}

static void name_COMMUNICATORS(struct pcf *pcf)
{
    const struct model *model = pcf->model;
    for (uint32_t i = 0; i < model->communicator_count; i++) {
        const struct communicator *each = &model->communicators[i];
        if (each->paradigm != OTF2_PARADIGM_MPI)
            continue;
        for (uint32_t process = 0; process < (each->is_self ? model->process_count : 1);
             process++) {
            uint32_t number = number_communicator(model, each, &model->processes[process]);
            if (*each->name)
                name(pcf, number, "%s", each->name);
            else
                name(pcf, number, "Communicator %u", i);
        }
    }
}

static void name_DEVICE_OPERATIONS(struct pcf *pcf)
{
    name(pcf, 0, "End");
    for (enum device_operation_kind kind = 0; kind <= DEVICE_FREE; kind++)
        name(pcf, kind + 1, "%s", device_operation_name(kind));
}

static void name_KERNEL_MODES(struct pcf *pcf)
{
    name(pcf, 0, "End");
    for (uint32_t mode = 1; mode < KERNEL_MODE_COUNT; mode++)
        name(pcf, mode, "%s", kernel_mode_name(mode));
}

static void begin_types(struct pcf *pcf)
{
    g_string_append(pcf->text, "\nEVENT_TYPE\n");
    g_hash_table_remove_all(pcf->named);
}

static uint32_t deepest_caller(const struct definitions *definitions)
{
    uint32_t *levels = g_new(uint32_t, definitions->calling_contexts.count);
    uint32_t deepest = 1;
    for (uint32_t i = 0; i < definitions->calling_contexts.count; i++) {
        uint32_t parent = definitions->calling_contexts.at[i].parent;
        levels[i] = 1 + (parent == DEF_NONE ? 1 : levels[parent]);
        deepest = MAX(deepest, levels[i]);
    }
    g_free(levels);
    return MIN(deepest, DEEPEST_CALLER);
}

static void describe_callers(struct pcf *pcf)
{
    const struct definitions *definitions = pcf->model->definitions;
    uint32_t deepest = deepest_caller(definitions);
    if (deepest < 2)
        return;
    begin_types(pcf);
    for (uint32_t level = 2; level <= deepest; level++)
        g_string_append_printf(pcf->text, "0 %u Caller at level %u\n", CALLER_BASE + level, level);
    for (uint32_t i = 0; i < definitions->calling_contexts.count; i++) {
        uint32_t value = number_caller(pcf->model, i);
        name(pcf, value, "%s", definitions_text(definitions, value - 1));
    }
    begin_types(pcf);
    for (uint32_t level = 2; level <= deepest; level++)
        g_string_append_printf(pcf->text, "0 %u Caller line at level %u\n",
                               CALLER_LINE_BASE + level, level);
    for (uint32_t i = 0; i < definitions->source_locations.count; i++) {
        const struct def_source_location *place = &definitions->source_locations.at[i];
        name_place(pcf, i + 1, definitions_text(definitions, place->file), place->line);
    }
}

static void describe_metrics(struct pcf *pcf)
{
    const struct definitions *definitions = pcf->model->definitions;
    for (uint32_t member = 0; member < definitions->metric_members.count; member++) {
        /* In a .cfg file a quote ends a type's label, and a star matches anything. */
        g_autofree char *label = g_strdelimit(metric_name(pcf->model, member), "\"*", '_');
        begin_types(pcf);
        g_string_append_printf(pcf->text, "0 %u Value: ", METRIC_BASE + member);
        append_label(pcf->text, label);
        if (definitions->metric_members.at[member].value_type == OTF2_TYPE_DOUBLE)
            g_string_append_printf(pcf->text, "PRECISION %d\n", REAL_DIGITS);
    }
}

/* Event values take their colours from this palette too, so its gaps get hues far apart. */
static void describe_states(GString *text)
{
#define AS_ROW(id, number, label, colour) [number] = {label, colour},
    static const struct {
        const char *label, *colour;
    } states[] = {PRV_STATES(AS_ROW)};
    g_string_append(text, "\nSTATES\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(states); i++)
        if (states[i].label)
            g_string_append_printf(text, "%u %s\n", i, states[i].label);
    g_string_append(text, "\nSTATES_COLOR\n");
    for (unsigned i = 0; i < G_N_ELEMENTS(states); i++) {
        if (states[i].colour)
            g_string_append_printf(text, "%u {%s}\n", i, states[i].colour);
        else
            g_string_append_printf(text, "%u {%u,%u,%u}\n", i, 40 + i * 97 % 200, 40 + i * 57 % 200,
                                   40 + i * 151 % 200);
    }
}

static bool belongs_to(enum event_type type, enum view_kind view)
{
    if (type == TYPE_APPLICATION)
        return true;
    if (type == TYPE_ACTIVITY)
        return view == VIEW_BREAKDOWN;
    if (type == TYPE_THREAD || type == TYPE_BUSY_THREADS || type == TYPE_MPI_CALL)
        return view == VIEW_CPU;
    return view == VIEW_THREAD || (view == VIEW_CPU && type <= TYPE_TASK);
}

GString *pcf_text(const struct model *model, const struct region_numbers *numbers,
                  enum view_kind view, uint32_t cpus_seen)
{
#define AS_DESCRIPTION(id, number, label, values) {"0 " #number " " label "\n", name_##values},
    static const struct {
        const char *line;
        void (*name_values)(struct pcf *pcf);
    } types[] = {EVENT_TYPES(AS_DESCRIPTION)};

    g_autoptr(GHashTable) named = g_hash_table_new(nullptr, nullptr);
    struct pcf pcf = {g_string_new("DEFAULT_OPTIONS\nLEVEL THREAD\nUNITS NANOSEC\n\n"
                                   "DEFAULT_SEMANTIC\nTHREAD_FUNC State As Is\n"),
                      model, numbers, cpus_seen, .named = named};
    describe_states(pcf.text);
    for (pcf.type = 0; pcf.type < TYPE_COUNT; pcf.type++) {
        if (!belongs_to(pcf.type, view))
            continue;
        begin_types(&pcf);
        g_string_append(pcf.text, types[pcf.type].line);
        types[pcf.type].name_values(&pcf);
    }
    if (view == VIEW_THREAD) {
        describe_callers(&pcf);
        describe_metrics(&pcf);
    }
    return pcf.text;
}
