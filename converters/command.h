/* A sub-command of `weft`. Each registers itself with COMMAND, so adding one is adding a file. */
#pragma once

#include "libtrace/support/failure.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_FINDING = 3, /* a cut trace from `check`, a regression from `compare` */
};

struct command {
    const char *name;
    int position;         /* in the list of `weft --help`; 0 hides it */
    const char *operands; /* such as "DIR TABLE" */
    const char *summary;  /* one line */
    const char *example;  /* command lines, each indented by two blanks */
    bool runs_program;    /* options end at the first operand */
    /* argv[0] is the sub-command's name. */
    int (*main)(const struct command *command, int argc, char **argv);
};

#define COMMAND(id, ...)                                                                      \
    static const struct command id##_command = {.name = #id, __VA_ARGS__};                    \
    __attribute__((used,                                                                      \
                   section("weft_commands"))) static const struct command *const id##_entry = \
        &id##_command

/* Parses a null-terminated list of option tables, and answers --help. Returns the operands, to be
 * freed with g_strfreev(). Exits with EXIT_USAGE unless there are `least` to `most` of them. */
char **command_parse(const struct command *command, char **argv, const GOptionEntry *const *tables,
                     unsigned least, unsigned most);

/* Both print the message and return the exit status. */
int command_misused(const struct command *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
int command_failed(const GError *error);
