/* `weft report`: the analyses as text, JSON or a page. */
#include "converters/analysis/analysis.h"

#include <stdio.h>

static int report(const struct command *command, int argc, char **argv)
{
    gboolean as_json = false;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write JSON instead of text", NULL},
        {0},
    };
    struct input input = {0};
    g_auto(GStrv) operands = input_parse(&input, command, argv, options, 1, 1);
    g_autoptr(GError) error = NULL;
    json_auto_t *result =
        input_open(&input, operands[0], &error) ? analyse(&input, NULL, false, &error) : NULL;
    if (result)
        json_dumpf(result, stdout, JSON_INDENT(1));
    input_clear(&input);
    return result ? EXIT_DONE : command_failed(error);
}

COMMAND(report, .position = 10, .operands = "DIR",
        .summary = "Say why the program is slow: findings, efficiency, waits, profiles",
        .example = "  weft report trace\n  weft report trace --html trace.html", .main = report);
