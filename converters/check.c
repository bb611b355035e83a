/* `weft check`: is the trace consistent? The model finds the flaws; this reports them. */
#include "converters/input.h"
#include "converters/spread/spread.h"

#include <inttypes.h>
#include <stdio.h>

static void print_flaws(const struct flaws *flaws)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        uint64_t count = flaws->of[rule].count;
        for (unsigned i = 0; i < MIN(count, FLAW_EXAMPLES); i++)
            puts(flaws->of[rule].examples[i]);
        if (count > FLAW_EXAMPLES)
            printf("%s: %" PRIu64 " more cases in which %s\n", rule_name(rule),
                   count - FLAW_EXAMPLES, rule_meaning(rule));
    }
}

static int judge(const struct model *model, const char *name)
{
    print_flaws(&model->flaws);
    g_auto(GStrv) cut = input_describe_cut(model);
    for (char **line = cut; *line; line++)
        puts(*line);
    if (model->early_messages)
        printf("%" PRIu64 " messages arrive early, within the clocks' error\n",
               model->early_messages);
    if (model->flaws.total) {
        printf("%s: not consistent: %" PRIu64 " flaws in %" PRIu64 " events\n", name,
               model->flaws.total, model->events);
        return EXIT_FAILED;
    }
    bool complete = model_is_complete(model);
    printf("%s: consistent%s: %" PRIu64 " events\n", name, complete ? "" : ", but cut short",
           model->events);
    return complete ? EXIT_DONE : EXIT_FINDING;
}

static int check(const struct command *command, int argc, char **argv)
{
    spread_over_mpi();
    g_auto(GStrv) operands = command_parse(command, argv, nullptr, 1, 1);
    struct input input = {.quiet = true};
    g_autoptr(GError) error = nullptr;
    bool is_open = input_open(&input, operands[0], &error);
    if (is_open)
        input.model->lets_processes_run_ahead = true;
    int status = is_open && input_run(&input, &error) ? judge(input.model, operands[0])
                                                      : command_failed(error);
    input_clear(&input);
    return status;
}

COMMAND(check, .position = 80, .operands = "DIR",
        .summary = "Check that a trace is consistent (exit 0), flawed (1) or cut short (3)",
        .example = "  weft check trace", .main = check);
