/* The front end of every converter: its operand, the options that all share, and the warnings.
 *
 *     struct input input = {};
 *     g_auto(GStrv) operands = input_parse(&input, command, argv, own_options, 1, 1);
 *     if (input_open(&input, operands[0], &error)) {
 *         model_observe(input.model, ...);
 *         done = input_run(&input, &error);
 *     }
 *     input_clear(&input);
 */
#pragma once

#include "converters/command.h"
#include "libtrace/model/model.h"

struct input {
    char *output;    /* -o, or nullptr */
    char *directory; /* DIR, or nullptr if the operand is an anchor file */
    char *anchor;
    struct model *model; /* with the selection applied */
    bool quiet;          /* set it to get no warnings about a cut or flawed trace */
    /* Private. */
    const struct command *command;
    char *from, *to, *ranks;
};

/* Like command_parse(), with -o, --from, --to and --ranks added. `options` may be nullptr. */
char **input_parse(struct input *input, const struct command *command, char **argv,
                   const GOptionEntry *options, unsigned least, unsigned most);

/* Seals and merges as needed, and opens the model. Closes the one opened before. */
MUST_CHECK bool input_open(struct input *input, const char *operand, GError **error);

/* Where a converter's output goes: -o, or else `name` in DIR. An anchor file needs -o, so this
 * exits with EXIT_USAGE if there is neither. The caller frees the path. */
char *input_output_path(const struct input *input, const char *name);

/* Runs the model, with progress on a terminal, and warns of a cut or flawed trace. */
MUST_CHECK bool input_run(struct input *input, GError **error);

/* A line for each rank that ended early, and one for the missing ranks. Free with g_strfreev(). */
char **input_describe_cut(const struct model *model);

void input_clear(struct input *input);
