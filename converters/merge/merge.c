/* `weft merge`: one OTF2 archive for the whole job, or for a selection. */
#include "converters/merge/excerpt.h"
#include "converters/spread/spread.h"
#include "libtrace/archive/writer.h"
#include "libtrace/merge/trace_directory.h"

#include <stdio.h>

/* Both return the anchor file. The whole job needs no model. */
static char *merge_whole(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    char *anchor = trace_directory_prepare(directory, warnings, error);
    for (unsigned i = 0; i < warnings->len; i++)
        tell_user("%s", (const char *)warnings->pdata[i]);
    return anchor;
}

static char *merge_selection(struct input *input, const char *operand, GError **error)
{
    if (!input_open(input, operand, error))
        return nullptr;
    g_autofree char *directory = input_output_path(input, "selection");
    return excerpt_write(input, directory, error)
               ? g_build_filename(directory, ARCHIVE_ANCHOR, nullptr)
               : nullptr;
}

static int merge_main(const struct command *command, int argc, char **argv)
{
    spread_over_mpi();
    struct input input = {};
    g_auto(GStrv) operands = input_parse(&input, command, argv, nullptr, 1, 1);
    bool selects = input.from || input.to || input.ranks;
    if (!selects && (input.output || g_file_test(operands[0], G_FILE_TEST_IS_REGULAR))) {
        input_clear(&input);
        return command_misused(command, "-o and an anchor file need --from, --to or --ranks; "
                                        "a whole job is merged into DIR/merged");
    }
    g_autoptr(GError) error = nullptr;
    g_autofree char *anchor =
        selects ? merge_selection(&input, operands[0], &error) : merge_whole(operands[0], &error);
    input_clear(&input);
    if (!anchor)
        return command_failed(error);
    puts(anchor);
    return EXIT_DONE;
}

COMMAND(merge, .position = 30, .operands = "DIR",
        .summary = "Join the ranks into one OTF2 archive, for Vampir and ViTE",
        .example = "  weft merge trace\n  vite trace/merged/traces.otf2", .main = merge_main);
