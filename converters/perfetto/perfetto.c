/* `weft perfetto`: the trace in Perfetto's own format. */
#include "converters/input.h"
#include "converters/perfetto/packets.h"
#include "converters/perfetto/tracks.h"
#include "converters/spread/spread.h"
#include "converters/timeline/choices.h"
#include "converters/timeline/links.h"

#include <stdio.h>

static bool convert(struct input *input, unsigned lines, bool compress, GError **error)
{
    g_autofree char *path =
        input_output_path(input, compress ? "trace.pftrace.gz" : "trace.pftrace");
    struct timeline_format format = {.job = packets_render_job, .compress = compress};
    struct timeline *timeline = timeline_new(path, input->model, format, error);
    if (!timeline)
        return false;
    input->model->lets_processes_run_ahead = model_is_wide(input->model);
    struct tracks *tracks = tracks_new(input->model, timeline, lines);
    g_autoptr(GByteArray) preface = input_run(input, error) ? tracks_preface(tracks) : nullptr;
    bool done =
        preface && timeline_write(timeline, preface, error) && timeline_publish(timeline, error);
    tracks_free(tracks);
    timeline_free(timeline);
    if (done)
        puts(path);
    return done;
}

static int perfetto_main(const struct command *command, int argc, char **argv)
{
    g_autofree char *lines = nullptr;
    gboolean compress = false;
    const GOptionEntry options[] = {
        LINES_OPTION(&lines),
        {"gzip", 0, 0, G_OPTION_ARG_NONE, &compress, "Write .pftrace.gz, which Perfetto opens too",
         nullptr},
        {0},
    };
    spread_over_mpi();
    struct input input = {};
    g_auto(GStrv) operands = input_parse(&input, command, argv, options, 1, 1);
    unsigned drawn = choices_parse(command, "--lines", lines, link_names, ~0u);
    g_autoptr(GError) error = nullptr;
    bool done = input_open(&input, operands[0], &error) && convert(&input, drawn, compress, &error);
    input_clear(&input);
    return done ? EXIT_DONE : command_failed(error);
}

COMMAND(perfetto, .position = 45, .operands = "DIR",
        .summary = "Write the trace for Perfetto, which runs in a browser",
        .example = "  weft perfetto trace    # then open trace/trace.pftrace at ui.perfetto.dev",
        .main = perfetto_main);
