/* The `weft` command: finds the sub-command and runs it. */
#include "converters/command.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

/* The linker gathers what COMMAND registers between these two. */
extern const struct command *const __start_weft_commands[], *const __stop_weft_commands[];

static int by_position(const void *left, const void *right)
{
    return ((const struct command *)left)->position - ((const struct command *)right)->position;
}

static GSList *all_commands(void)
{
    GSList *commands = nullptr;
    for (const struct command *const *entry = __start_weft_commands; entry != __stop_weft_commands;
         entry++)
        commands = g_slist_insert_sorted(commands, (void *)*entry, by_position);
    return commands;
}

static void print_help(FILE *stream, const GSList *commands)
{
    fputs("Usage: weft COMMAND [OPTION...] ...\n\n"
          "Traces MPI + OpenMP programs without a rebuild, and explains the traces.\n\nCommands:\n",
          stream);
    for (; commands; commands = commands->next) {
        const struct command *command = commands->data;
        if (command->position)
            fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\nExample:\n  mpirun -n 4 weft run -o trace ./app\n  weft report trace\n\n"
          "`weft COMMAND --help` lists a command's options.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    g_autoptr(GSList) commands = all_commands();
    if (argc < 2) {
        print_help(stderr, commands);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, argv[1])) {
        print_help(stdout, commands);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("weft " WEFT_VERSION);
        return EXIT_DONE;
    }
    for (const GSList *each = commands; each; each = each->next) {
        const struct command *command = each->data;
        if (strcmp(argv[1], command->name) == 0)
            return command->main(command, argc - 1, argv + 1);
    }
    tell_user("there is no command '%s'\n", argv[1]);
    print_help(stderr, commands);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the batch system's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* GLib sets this up at its first use. Of two threads that meet there, one is left with an
     * errno that makes g_ascii_string_to_unsigned() refuse a sound number. */
    g_ascii_strtoull("0", nullptr, 10);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tell_user("cannot write to standard output");
        return EXIT_FAILED;
    }
    return status;
}
