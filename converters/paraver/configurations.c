/* The saved views that ship beside a trace. */
#include "converters/paraver/views.h"

#include <inttypes.h>

enum shape {
    TIMELINE,
    PROFILE,   /* also a table with a column for each value */
    HISTOGRAM, /* also a table with columns for ranges of values */
};

struct configuration {
    enum view_kind view;
    enum shape shape;
    const char *name, *title;
    const char *function; /* of each row; nullptr for the last event's value */
    enum event_type first_type, last_type;
    const char *compose;
    const char *statistic; /* nullptr for time */
};

#define STATES_AS(function) function, TYPE_NONE, TYPE_NONE
#define EVENTS(first, last) nullptr, TYPE_##first, TYPE_##last
#define EVENT(type) EVENTS(type, type)

/* clang-format off */
static const struct configuration configurations[] = {
    {VIEW_THREAD, TIMELINE, "thread-states", "States and messages", STATES_AS("State As Is"), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-subsystem", "OpenMP subsystem", EVENT(SUBSYSTEM), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-label", "Task type or worksharing construct", EVENT(LABEL), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-task-id", "Task ID", EVENT(TASK), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-team", "Team ID", EVENT(TEAM), "Stacked Val", nullptr},
    {VIEW_THREAD, TIMELINE, "thread-region", "Innermost region", EVENT(REGION), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-mpi", "MPI call", EVENTS(MPI_P2P, MPI_IO), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-user-region", "User region", EVENT(USER), "Stacked Val", nullptr},
    {VIEW_THREAD, TIMELINE, "thread-device", "Device operation", EVENT(DEVICE_OPERATION), nullptr, nullptr},
    {VIEW_THREAD, TIMELINE, "thread-cpu", "CPU", EVENT(CPU), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-states", "Time in each state", STATES_AS("State As Is"), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-mpi", "Time in each MPI call", EVENTS(MPI_P2P, MPI_IO), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-subsystem", "Time in each OpenMP subsystem", EVENT(SUBSYSTEM), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-label", "Time in each task type or construct", EVENT(LABEL), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-region", "Exclusive time in each region", EVENT(REGION), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-device", "Time in each device operation", EVENT(DEVICE_OPERATION), nullptr, nullptr},
    {VIEW_THREAD, PROFILE, "profile-messages", "Bytes sent to each rank", STATES_AS("State As Is"), nullptr, "Bytes sent"},
    {VIEW_THREAD, HISTOGRAM, "histogram-useful", "Length of computing phases", STATES_AS("State Record Dur."), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-states", "State of each CPU", STATES_AS("State As Is"), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-thread", "Thread on each CPU", EVENT(THREAD), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-busy-threads", "Busy threads on each CPU", EVENT(BUSY_THREADS), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-subsystem", "OpenMP subsystem of each CPU", EVENT(SUBSYSTEM), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-label", "Task type or construct of each CPU", EVENT(LABEL), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-task-id", "Task ID of each CPU", EVENT(TASK), nullptr, nullptr},
    {VIEW_CPU, TIMELINE, "cpu-mpi", "MPI call of each CPU", EVENT(MPI_CALL), nullptr, nullptr},
    {VIEW_CPU, PROFILE, "cpu-profile", "Time of each CPU in each state", STATES_AS("State As Is"), nullptr, nullptr},
    {VIEW_BREAKDOWN, TIMELINE, "breakdown", "Activities of the CPUs, sorted", EVENT(ACTIVITY), nullptr, nullptr},
    {VIEW_BREAKDOWN, PROFILE, "breakdown-profile", "CPU time in each activity", EVENT(ACTIVITY), nullptr, nullptr},
};
/* clang-format on */

static void append_selection(GString *text, const struct configuration *row)
{
#define AS_NUMBER(id, number, ...) number,
    static const unsigned numbers[] = {EVENT_TYPES(AS_NUMBER)};
    if (row->function) {
        g_string_append_printf(text,
                               "window_selected_functions { 3, { {thread, %s}, {evt_type, All}, "
                               "{tag_msg, <} } }\n",
                               row->function);
    } else {
        g_string_append_printf(text,
                               "window_selected_functions { 3, { {thread, Last Evt Val}, "
                               "{evt_type, [x,y]}, {tag_msg, %s} } }\n"
                               "window_filter_module evt_type 2 %u %u\n",
                               row->first_type == TYPE_MPI_P2P ? "<" : ">",
                               numbers[row->first_type], numbers[row->last_type]);
    }
    /* Views of states and MPI draw the messages, and the others the remaining lines. */
    g_string_append_printf(text, "window_filter_module tag_msg 1 %" PRIu64 "\n", LINK_TAG_BASE);
    if (row->compose)
        g_string_append_printf(text, "window_compose_functions { 1, { {topcompose1, %s} } }\n",
                               row->compose);
    if (row->shape == HISTOGRAM)
        g_string_append_printf(text, "window_semantic_module thread %s { 1, { 1 %d.000000 } }\n",
                               row->function, PRV_RUNNING);
}

static void append_timeline(GString *text, const struct configuration *row)
{
    g_string_append_printf(text,
                           "window_name %s\n"
                           "window_type single\n"
                           "window_position_x 50\n"
                           "window_position_y 50\n"
                           "window_width 900\n"
                           "window_height 300\n"
                           "window_units Nanoseconds\n"
                           "window_begin_time_relative 0\n"
                           "window_end_time_relative 1\n"
                           "window_level %s\n"
                           "window_compute_y_max true\n"
                           "window_open %s\n"
                           "window_comm_lines_enabled true\n"
                           "window_drawmode draw_maximum\n",
                           row->title, row->statistic ? "task" : "thread",
                           row->shape == TIMELINE ? "true" : "false");
    append_selection(text, row);
}

/* Tables have a column for each value up to this one, and hide the empty ones. */
static uint32_t highest_value(const struct model *model, const struct configuration *row)
{
    if (row->first_type == TYPE_REGION)
        return model->region_count;
    if (row->first_type == TYPE_LABEL)
        return model_label_count(model);
    if (row->first_type == TYPE_ACTIVITY)
        return ACTIVITY_LABEL_BASE + model_label_count(model);
    return row->first_type == TYPE_MPI_P2P ? ACTIVITY_LABEL_BASE : SHARED_VALUE;
}

static void append_table(GString *text, const struct model *model, const struct configuration *row)
{
    g_string_append_printf(text,
                           "\n< NEW ANALYZER2D >\n"
                           "Analyzer2D.Name: %s\n"
                           "Analyzer2D.X: 50\n"
                           "Analyzer2D.Y: 50\n"
                           "Analyzer2D.Width: 900\n"
                           "Analyzer2D.Height: 400\n"
                           "Analyzer2D.ControlWindow: 1\n"
                           "Analyzer2D.DataWindow: 1\n"
                           "Analyzer2D.Statistic: %s\n"
                           "Analyzer2D.AnalysisLimits: Alltrace\n"
                           "Analyzer2D.CalculateAll: True\n"
                           "Analyzer2D.HideCols: %s\n"
                           "Analyzer2D.Zoom: %s\n"
                           "Analyzer2D.ComputeYScale: %s\n",
                           row->title, row->statistic ? row->statistic : "Time",
                           row->shape == PROFILE ? "True" : "False",
                           row->shape == PROFILE ? "Disabled" : "Enabled",
                           row->shape == PROFILE ? "False" : "True");
    if (row->shape == PROFILE)
        g_string_append_printf(text,
                               "Analyzer2D.Minimum: 0\n"
                               "Analyzer2D.Maximum: %u\n"
                               "Analyzer2D.Delta: 1\n",
                               highest_value(model, row) + 1);
}

static bool applies(const struct configuration *row, const struct prv_records *records)
{
    for (enum event_type type = row->first_type; !row->function && type <= row->last_type; type++)
        if (records->types_used >> type & 1)
            return true;
    return row->function;
}

const char *configuration_next(const struct prv_records *records, enum view_kind view,
                               unsigned *cursor, GString **text)
{
    while (*cursor < G_N_ELEMENTS(configurations)) {
        const struct configuration *row = &configurations[(*cursor)++];
        if (row->view != view)
            continue;
        *text = applies(row, records)
                    ? g_string_new("ConfigFile.Version: 3.4\nConfigFile.NumWindows: 1\n\n")
                    : nullptr;
        if (*text)
            append_timeline(*text, row);
        if (*text && row->shape != TIMELINE)
            append_table(*text, records->model, row);
        return row->name;
    }
    return nullptr;
}
