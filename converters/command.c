#include "converters/command.h"

#include <stdlib.h>

int command_misused(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell_user("%s\nUsage: weft %s [OPTION...] %s\n`weft %s --help` explains the options.", text,
              command->name, command->operands, command->name);
    return EXIT_USAGE;
}

int command_failed(const GError *error)
{
    tell_user("%s", error->message);
    return EXIT_FAILED;
}

static char *list_options(const GOptionEntry *const *tables)
{
    GString *list = g_string_new("; the options are --help");
    for (; tables && *tables; tables++)
        for (const GOptionEntry *entry = *tables; entry->long_name; entry++)
            if (!(entry->flags & G_OPTION_FLAG_HIDDEN))
                g_string_append_printf(list, ", --%s", entry->long_name);
    return g_string_free(list, false);
}

char **command_parse(const struct command *command, char **argv, const GOptionEntry *const *tables,
                     unsigned least, unsigned most)
{
    g_autofree char *name = g_strconcat("weft ", command->name, nullptr);
    g_autofree char *example = g_strconcat("Example:\n", command->example, "\n", nullptr);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_set_strict_posix(context, command->runs_program);
    for (const GOptionEntry *const *table = tables; table && *table; table++)
        g_option_context_add_main_entries(context, *table, nullptr);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = nullptr;
    if (!g_option_context_parse_strv(context, &words, &error)) {
        g_autofree char *options = list_options(tables);
        exit(command_misused(command, "%s%s", error->message,
                             error->code == G_OPTION_ERROR_UNKNOWN_OPTION ? options : ""));
    }

    char **operands = words + 1;
    if (g_strcmp0(*operands, "--") == 0)
        operands++;
    if (g_strv_length(operands) < least)
        exit(command_misused(command, "%s needs %s", command->name, command->operands));
    if (g_strv_length(operands) > most)
        exit(command_misused(command, "unexpected argument '%s'", operands[most]));
    return g_strdupv(operands);
}
