/* `weft merge`: one OTF2 archive for the whole job. */
#include "converters/command.h"
#include "converters/spread/spread.h"
#include "libtrace/merge/trace_directory.h"

#include <stdio.h>

static int merge_main(const struct command *command, int argc, char **argv)
{
    spread_over_mpi();
    g_auto(GStrv) operands = command_parse(command, argv, NULL, 1, 1);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *anchor = trace_directory_prepare(operands[0], warnings, &error);
    for (unsigned i = 0; i < warnings->len; i++)
        tell_user("%s", (const char *)warnings->pdata[i]);
    if (!anchor)
        return command_failed(error);
    puts(anchor);
    return EXIT_DONE;
}

COMMAND(merge, .position = 30, .operands = "DIR",
        .summary = "Join the ranks into one OTF2 archive, for Vampir and ViTE",
        .example = "  weft merge trace\n  vite trace/merged/traces.otf2", .main = merge_main);
