/* `weft compare`: runs side by side, for scaling studies and regressions. The first is the
 * reference. */
#include "converters/analysis/analysis.h"
#include "converters/analysis/output.h"
#include "converters/analysis/words.h"
#include "converters/spread/spread.h"

#include <math.h>

#define HEADING "ranks threads      time speed-up  global = parallel x computation  trace"
#define CHANGES_SHOWN 5

struct request {
    gboolean as_json;
    char *region, *threshold_text;
    double threshold; /* as a share of the reference's time */
};

/* Exclusive time for each thread, so that runs of different sizes compare. */
static void add_region_times(json_t *by_name, const json_t *report, const char *key)
{
    size_t index;
    const json_t *region;
    json_array_foreach (get(report, "regions"), index, region) {
        json_t *row = section(by_name, get_text(region, "name"));
        json_object_set(row, "name", get(region, "name"));
        double time = ratio(get_number(region, "exclusive_ns"), get_number(report, "threads"));
        put_integer(row, key, (uint64_t)(get_number(row, key) + time));
    }
}

static json_t *region_changes(const json_t *reference, const json_t *report)
{
    json_auto_t *by_name = json_object();
    add_region_times(by_name, reference, "reference_ns");
    add_region_times(by_name, report, "time_ns");
    json_t *rows = json_array(), *row;
    const char *name;
    json_object_foreach (by_name, name, row) {
        double before = get_number(row, "reference_ns"), after = get_number(row, "time_ns");
        put_integer(row, "reference_ns", (uint64_t)before);
        put_integer(row, "time_ns", (uint64_t)after);
        put_integer(row, "difference_ns", (uint64_t)fabs(after - before));
        if (after != before)
            json_array_append(rows, row);
    }
    sort_rows(rows, "difference_ns");
    return rows;
}

static json_t *compare_run(const struct request *request, const json_t *reference,
                           const json_t *report)
{
    static const char *const kept[] = {"trace", "complete", "ranks", "threads", "efficiency"};
    json_t *run = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        json_object_set(run, kept[i], get(report, kept[i]));
    double time = get_number(report, "measured.time_ns");
    double reference_time = get_number(reference, "measured.time_ns");
    json_object_set(run, "time_ns", get(report, "measured.time_ns"));
    put_ratio(run, "speedup", reference_time, time);
    put_ratio(run, "computation_scalability", get_number(reference, "measured.useful_ns"),
              get_number(report, "measured.useful_ns"));
    json_object_set_new(run, "global_efficiency",
                        json_real(get_number(run, "computation_scalability") *
                                  get_number(report, "efficiency.parallel")));
    /* A run that died early is not a fast one. */
    bool died = json_is_true(get(reference, "complete")) && !json_is_true(get(report, "complete"));
    json_object_set_new(
        run, "regression",
        json_boolean(request->threshold_text &&
                     (died || time - reference_time > request->threshold * reference_time)));
    json_object_set_new(run, "regions", region_changes(reference, report));
    return run;
}

static void print_changes(FILE *stream, const json_t *run, const char *name)
{
    const json_t *rows = get(run, "regions");
    if (json_array_size(rows))
        fprintf(stream, "\nLargest changes in %s, in exclusive time for each thread\n", name);
    for (size_t i = 0; i < MIN(json_array_size(rows), CHANGES_SHOWN); i++) {
        const json_t *row = json_array_get(rows, i);
        fprintf(stream, "%10s -> %-10s %s\n", say_time(get_number(row, "reference_ns")).text,
                say_time(get_number(row, "time_ns")).text, say_place(row).text);
    }
}

static void print_comparison(FILE *stream, const json_t *runs)
{
    size_t index;
    const json_t *run;
    fputs(HEADING "\n", stream);
    json_array_foreach (runs, index, run) {
        g_autofree char *name = plain_line(g_strdup(get_text(run, "trace")));
        fprintf(stream, "%5.0f %7.0f %9s %8.2f %6.0f%% %9.0f%% %12.0f%%  %s%s%s\n",
                get_number(run, "ranks"), get_number(run, "threads"),
                say_time(get_number(run, "time_ns")).text, get_number(run, "speedup"),
                100 * get_number(run, "global_efficiency"),
                100 * get_number(run, "efficiency.parallel"),
                100 * get_number(run, "computation_scalability"), name,
                json_is_true(get(run, "complete")) ? "" : " (cut short)",
                json_is_true(get(run, "regression")) ? ": REGRESSION" : "");
        if (index + 1 == json_array_size(runs))
            print_changes(stream, run, name);
    }
}

static json_t *compare_all(struct input *input, char **operands, const struct request *request,
                           GError **error)
{
    json_auto_t *runs = json_array();
    json_auto_t *reference = nullptr;
    for (; *operands; operands++) {
        json_auto_t *report = input_open(input, *operands, error)
                                  ? analyse(input, request->region, false, error)
                                  : nullptr;
        if (!report)
            return nullptr;
        if (!reference)
            reference = json_incref(report);
        json_array_append_new(runs, compare_run(request, reference, report));
    }
    return json_pack("{sO sO}", "schema", get(reference, "schema"), "runs", runs);
}

static int write_comparison(struct input *input, char **operands, const struct request *request)
{
    g_autoptr(GError) error = nullptr;
    struct output output;
    if (!output_begin(&output, input->output, request->as_json ? JSON_MARK : HEADING, &error))
        return command_failed(error);
    json_auto_t *result = compare_all(input, operands, request, &error);
    if (result && request->as_json)
        print_json(output.stream, result);
    else if (result)
        print_comparison(output.stream, get(result, "runs"));
    if (!output_end(&output, result != nullptr, &error))
        return command_failed(error);
    size_t index;
    const json_t *run;
    json_array_foreach (get(result, "runs"), index, run) {
        if (json_is_true(get(run, "regression")))
            return EXIT_FINDING;
    }
    return EXIT_DONE;
}

static bool parse_threshold(struct request *request)
{
    char *rest;
    request->threshold = g_ascii_strtod(request->threshold_text, &rest) / 100;
    return rest != request->threshold_text && (!*rest || strcmp(rest, "%") == 0) &&
           request->threshold >= 0 && isfinite(request->threshold);
}

static int compare(const struct command *command, int argc, char **argv)
{
    struct request request = {};
    const GOptionEntry options[] = {
        {"threshold", 0, 0, G_OPTION_ARG_STRING, &request.threshold_text,
         "Exit with 3 if a run takes that much longer than the first", "PERCENT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Write JSON instead of text", nullptr},
        REGION_OPTION(&request.region),
        {0},
    };
    spread_over_mpi();
    struct input input = {};
    g_auto(GStrv) operands = input_parse(&input, command, argv, options, 2, G_MAXUINT);
    int status =
        request.threshold_text && !parse_threshold(&request)
            ? command_misused(command, "--threshold takes a percentage such as 5, not '%s'",
                              request.threshold_text)
            : write_comparison(&input, operands, &request);
    input_clear(&input);
    g_free(request.region);
    g_free(request.threshold_text);
    return status;
}

COMMAND(
    compare, .position = 70, .operands = "DIR DIR...",
    .summary = "Compare runs with the first, for scaling studies and regressions",
    .example = "  weft compare 4-ranks 8-ranks 16-ranks\n  weft compare before after --threshold 5",
    .main = compare);
