/* `weft paraver`: traces and saved views for Paraver. */
#include "converters/input.h"
#include "converters/paraver/folder.h"
#include "converters/spread/spread.h"
#include "converters/timeline/choices.h"
#include "converters/timeline/links.h"

#include <stdio.h>

static const char *const view_names[] = {"thread", "cpu", "breakdown", nullptr};

struct conversion {
    struct input input;
    struct folder folder;
    struct region_numbers *numbers;
    struct view views[VIEW_COUNT];
    struct thread_view *thread_view;
    struct cpu_views *cpu_views;
    struct breakdown breakdown;
};

static void plan_views(struct conversion *conversion, unsigned wanted, unsigned lines)
{
    struct model *model = conversion->input.model;
    struct view *views = conversion->views;
    conversion->numbers = number_regions(model);
    for (enum view_kind kind = 0; kind < VIEW_COUNT; kind++)
        if (wanted >> kind & 1)
            views[kind].layout = layout_new();
    if (views[VIEW_THREAD].layout)
        conversion->thread_view =
            thread_view_new(model, conversion->numbers, &views[VIEW_THREAD], lines);
    if (views[VIEW_CPU].layout || views[VIEW_BREAKDOWN].layout)
        conversion->cpu_views = cpu_views_new(model, conversion->numbers, &views[VIEW_CPU],
                                              &views[VIEW_BREAKDOWN], &conversion->breakdown);
}

static bool check_view(struct conversion *conversion, enum view_kind kind, GError **error)
{
    uint32_t rows = layout_row_count(conversion->views[kind].layout);
    if (rows > MOST_ROWS)
        return fail(error,
                    "the %s view of %s has more than the %u rows that Paraver shows; choose fewer "
                    "ranks with --ranks",
                    view_names[kind], conversion->input.anchor, MOST_ROWS);
    if (rows == 0)
        return fail(error, "the %s view of %s has no rows", view_names[kind],
                    conversion->input.anchor);
    return folder_check_free(&conversion->folder, kind, error);
}

static struct timeline_format format_of(struct conversion *conversion, enum view_kind kind)
{
    struct view *view = &conversion->views[kind];
    /* The workers serve one file at a time, so only one is written early. */
    if (kind != VIEW_THREAD || conversion->folder.compress)
        return (struct timeline_format){.job = prv_render_job,
                                        .compress = conversion->folder.compress};
    g_autoptr(GString) header = layout_header(view->layout, conversion->input.model, true);
    return (struct timeline_format){.job = prv_render_job,
                                    .preface_size = header->len,
                                    .time_of = prv_time_of_line,
                                    .oldest_open = prv_oldest_state,
                                    .context = &view->records};
}

static bool begin_view(struct conversion *conversion, enum view_kind kind, GError **error)
{
    struct view *view = &conversion->views[kind];
    g_autofree char *path = folder_trace_path(&conversion->folder, kind);
    struct timeline *timeline =
        timeline_new(path, conversion->input.model, format_of(conversion, kind), error);
    if (!timeline)
        return false;
    prv_records_init(&view->records, timeline, conversion->input.model, view->layout,
                     kind == VIEW_THREAD ? PRV_NOT_CREATED : PRV_IDLE);
    if (kind == VIEW_THREAD)
        prv_split_long_rests(&view->records);
    return kind != VIEW_BREAKDOWN || breakdown_begin(&conversion->breakdown, &view->records,
                                                     conversion->input.model, path, error);
}

static bool write_view(struct conversion *conversion, enum view_kind kind, GError **error)
{
    struct view *view = &conversion->views[kind];
    struct timeline *timeline = view->records.timeline;
    if (kind == VIEW_BREAKDOWN && !breakdown_finish(&conversion->breakdown, error))
        return false;
    prv_finish(&view->records);
    g_autoptr(GByteArray) header = g_bytes_unref_to_array(g_string_free_to_bytes(layout_header(
        view->layout, conversion->input.model, timeline_has_fixed_preface(timeline))));
    return timeline_write(timeline, header, error);
}

static bool publish_view(struct conversion *conversion, enum view_kind kind, GError **error)
{
    g_autoptr(GString) pcf =
        pcf_text(conversion->input.model, conversion->numbers, kind,
                 kind == VIEW_THREAD ? thread_view_cpus_seen(conversion->thread_view) : 0);
    g_autofree char *path = folder_trace_path(&conversion->folder, kind);
    return folder_publish(&conversion->folder, kind, &conversion->views[kind], pcf, error) &&
           puts(path);
}

static bool each_view(struct conversion *conversion,
                      bool (*step)(struct conversion *, enum view_kind, GError **), GError **error)
{
    for (enum view_kind kind = 0; kind < VIEW_COUNT; kind++)
        if (conversion->views[kind].layout && !step(conversion, kind, error))
            return false;
    return true;
}

static bool convert(struct conversion *conversion, GError **error)
{
    conversion->input.model->lets_processes_run_ahead = model_is_wide(conversion->input.model);
    if (!each_view(conversion, check_view, error) || !each_view(conversion, begin_view, error) ||
        !input_run(&conversion->input, error) || !each_view(conversion, write_view, error))
        return false;
    for (enum view_kind kind = 0; kind < VIEW_COUNT; kind++)
        folder_remove_stale(&conversion->folder, kind);
    return each_view(conversion, publish_view, error);
}

static void clear(struct conversion *conversion)
{
    g_clear_pointer(&conversion->thread_view, thread_view_free);
    g_clear_pointer(&conversion->cpu_views, cpu_views_free);
    breakdown_clear(&conversion->breakdown);
    for (struct view *view = conversion->views; view < conversion->views + VIEW_COUNT; view++) {
        timeline_free(view->records.timeline);
        prv_records_clear(&view->records);
        g_clear_pointer(&view->layout, layout_free);
    }
    g_free(conversion->numbers);
    folder_clear(&conversion->folder);
    input_clear(&conversion->input);
}

static int paraver_main(const struct command *command, int argc, char **argv)
{
    g_autofree char *views = nullptr, *lines = nullptr;
    gboolean compress = false;
    const GOptionEntry options[] = {
        {"views", 0, 0, G_OPTION_ARG_STRING, &views,
         "Views to write, of thread,cpu,breakdown (default: thread)", "LIST"},
        LINES_OPTION(&lines),
        {"gzip", 0, 0, G_OPTION_ARG_NONE, &compress, "Write .prv.gz, which Paraver opens too",
         nullptr},
        {0},
    };
    spread_over_mpi();
    struct conversion conversion = {};
    struct input *input = &conversion.input;
    g_auto(GStrv) operands = input_parse(input, command, argv, options, 1, 1);
    unsigned wanted = choices_parse(command, "--views", views, view_names, 1u << VIEW_THREAD);
    unsigned drawn = choices_parse(command, "--lines", lines, link_names, ~0u);
    if (wanted == 0)
        return command_misused(command, "--views needs at least one view");

    g_autoptr(GError) error = nullptr;
    bool done = input_open(input, operands[0], &error);
    if (done) {
        folder_init(&conversion.folder, input_output_path(input, "paraver"), input->model,
                    compress);
        plan_views(&conversion, wanted, drawn);
        done = convert(&conversion, &error);
    }
    clear(&conversion);
    return done ? EXIT_DONE : command_failed(error);
}

COMMAND(paraver, .position = 40, .operands = "DIR", .summary = "Write the trace for Paraver",
        .example = "  weft paraver trace --views thread,cpu,breakdown\n"
                   "  wxparaver trace/paraver/trace.prv trace/paraver/thread-states.cfg",
        .main = paraver_main);
