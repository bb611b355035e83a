/* `weft report`: the analyses as text, JSON or a page. */
#include "converters/report/report.h"

#include "converters/analysis/output.h"
#include "converters/spread/spread.h"
#include "converters/timeline/output_mark.h"

struct request {
    gboolean as_json, all_rows;
    char *page, *region;
};

static bool write_report(struct input *input, const struct request *request, GError **error)
{
    struct output output;
    if (!output_begin(&output, request->page ? request->page : input->output,
                      request->page      ? OUTPUT_MARK
                      : request->as_json ? JSON_MARK
                                         : TEXT_MARK,
                      error))
        return false;
    json_auto_t *report = analyse(input, request->region, request->page != nullptr, error);
    if (report && request->page)
        print_page(output.stream, report);
    else if (report && request->as_json)
        print_json(output.stream, report);
    else if (report)
        print_text(output.stream, report, request->all_rows);
    return output_end(&output, report != nullptr, error);
}

static int report(const struct command *command, int argc, char **argv)
{
    struct request request = {};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.as_json, "Write JSON instead of text", nullptr},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &request.page,
         "Write a self-contained page with a timeline", "FILE"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &request.all_rows,
         "List all rows in the text, not just a screenful", nullptr},
        REGION_OPTION(&request.region),
        {0},
    };
    spread_over_mpi();
    struct input input = {};
    g_auto(GStrv) operands = input_parse(&input, command, argv, options, 1, 1);
    g_autoptr(GError) error = nullptr;
    int status = EXIT_DONE;
    if (request.page && (request.as_json || input.output))
        status = command_misused(command, "--html goes with neither --json nor -o");
    else if (!input_open(&input, operands[0], &error) || !write_report(&input, &request, &error))
        status = command_failed(error);
    input_clear(&input);
    g_free(request.page);
    g_free(request.region);
    return status;
}

COMMAND(report, .position = 10, .operands = "DIR",
        .summary = "Say why the program is slow: findings, efficiency, waits, profiles",
        .example = "  weft report trace\n  weft report trace --html trace.html", .main = report);
