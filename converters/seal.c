/* `weft seal`: what every converter does first, and the way to say that a silent job is over. */
#include "libtrace/seal/seal.h"

#include "converters/command.h"
#include "libtrace/merge/shared_work.h"

static int seal_main(const struct command *command, int argc, char **argv)
{
    gboolean has_ended = false;
    const GOptionEntry options[] = {
        {"ended", 0, 0, G_OPTION_ARG_NONE, &has_ended,
         "The job has ended, although this node cannot tell; remove its journals", nullptr},
        {0}};
    g_auto(GStrv) operands =
        command_parse(command, argv, (const GOptionEntry *[]){options, nullptr}, 1, 1);
    const char *directory = operands[0];
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = nullptr;
    g_autoptr(GDir) listing = g_dir_open(directory, 0, &error);
    bool done = listing && (!has_ended || seal_declare_over(directory, &error)) &&
                seal_leftovers(directory, warnings, &error);
    for (unsigned i = 0; i < warnings->len; i++)
        tell_user("%s", (const char *)warnings->pdata[i]);
    return done ? EXIT_DONE : command_failed(error);
}

COMMAND(seal, .position = 29, .operands = "DIR",
        .summary = "Turn the journals that a killed job has left into rank archives",
        .example = "  weft seal --ended trace", .main = seal_main);
