/* `weft export`: a table as CSV, or the task graph as DOT. */
#include "converters/export/export.h"

#include "converters/analysis/output.h"
#include "converters/input.h"
#include "converters/spread/spread.h"

#include <stdlib.h>

static const struct table *const tables[] = {
    &states_table,     &messages_table, &tasks_table, &dependences_table,
    &device_ops_table, &regions_table,  &teams_table, &graph_table,
};

static const struct table *find_table(const struct command *command, const char *name)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (strcmp(tables[i]->name, name) == 0)
            return tables[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", tables[i]->name);
    }
    exit(command_misused(command, "there is no table '%s'; there are %s", name, names->str));
}

static bool write_table(struct input *input, const struct table *table, GError **error)
{
    struct output output;
    if (!output_begin(&output, input->output, table->first_line, error))
        return false;
    g_autoptr(GString) row = g_string_new(nullptr);
    g_autofree uint64_t *teams = g_new0(uint64_t, input->model->thread_count);
    struct exporter exporter = {input->model, output.stream, row, teams};
    fprintf(output.stream, "%s\n", table->first_line);
    input->model->lets_processes_run_ahead = model_is_wide(input->model);
    model_observe(input->model, &table->observer, &exporter);
    bool done = input_run(input, error);
    if (done && table->finish)
        table->finish(&exporter);
    return output_end(&output, done, error);
}

static int export_main(const struct command *command, int argc, char **argv)
{
    spread_over_mpi();
    struct input input = {};
    g_auto(GStrv) operands = input_parse(&input, command, argv, nullptr, 2, 2);
    const struct table *table = find_table(command, operands[1]);
    g_autoptr(GError) error = nullptr;
    bool done = input_open(&input, operands[0], &error) && write_table(&input, table, &error);
    input_clear(&input);
    return done ? EXIT_DONE : command_failed(error);
}

COMMAND(export, .position = 60, .operands = "DIR TABLE",
        .summary = "Write a table as CSV, or the task graph for Graphviz",
        .example =
            "  weft export trace messages > messages.csv\n"
            "  weft export trace graph | dot -Tsvg > tasks.svg\n\n"
            "Tables: states, messages, tasks, dependences, device_ops, regions, teams, graph",
        .main = export_main);
