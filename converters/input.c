#include "converters/input.h"

#include "libtrace/merge/trace_directory.h"
#include "libtrace/support/progress.h"

#include <math.h>
#include <stdlib.h>

#define MOST_CUT_LINES 8

/* A number of seconds, or one with a unit. */
static bool parse_time(const char *text, uint64_t *time)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};
    char *unit;
    double value = g_ascii_strtod(text, &unit);
    for (size_t i = 0; unit != text && i < G_N_ELEMENTS(units); i++) {
        double scaled = round(value * units[i].nanoseconds);
        if (strcmp(unit, units[i].name) == 0 && scaled >= 0 && scaled < (double)INT64_MAX) {
            *time = (uint64_t)scaled;
            return true;
        }
    }
    return false;
}

static uint64_t time_option(const struct input *input, const char *option, const char *text,
                            uint64_t fallback)
{
    uint64_t time = fallback;
    if (text && !parse_time(text, &time))
        exit(command_misused(input->command,
                             "%s takes a time such as 1.5, 20ms, 7us or 80ns, not '%s'", option,
                             text));
    return time;
}

/* Checks a list such as 0-3,8, and with a model selects those ranks. Returns how many it has. */
static uint32_t select_ranks(const struct input *input, struct model *model)
{
    g_auto(GStrv) ranges = g_strsplit(*input->ranks ? input->ranks : ",", ",", -1);
    uint32_t found = 0;
    for (uint32_t i = 0; model && i < model->process_count; i++)
        model->processes[i].selected = false;
    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(*range, "-", 2);
        guint64 first, last;
        if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, INT32_MAX, &first, nullptr) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != nullptr], 10, first, INT32_MAX, &last,
                                        nullptr))
            exit(command_misused(input->command, "--ranks takes a list such as 0-3,8, not '%s'",
                                 input->ranks));
        for (uint32_t i = 0; model && i < model->process_count; i++) {
            struct process *process = &model->processes[i];
            process->selected |= process->rank >= first && process->rank <= last;
            found += process->selected;
        }
    }
    return found;
}

char **input_parse(struct input *input, const struct command *command, char **argv,
                   const GOptionEntry *options, unsigned least, unsigned most)
{
    const GOptionEntry shared[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &input->output, "Where the output goes", "PATH"},
        {"from", 0, 0, G_OPTION_ARG_STRING, &input->from,
         "Start at this time since the first event, such as 1.5 or 20ms", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &input->to, "End at this time", "TIME"},
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &input->ranks, "Only these ranks, such as 0-3,8",
         "LIST"},
        {0},
    };
    input->command = command;
    char **operands = command_parse(
        command, argv, (const GOptionEntry *[]){shared, options, nullptr}, least, most);
    if (time_option(input, "--from", input->from, 0) >=
        time_option(input, "--to", input->to, UINT64_MAX))
        exit(command_misused(command, "--to must be later than --from"));
    if (input->ranks)
        select_ranks(input, nullptr);
    return operands;
}

static void close_trace(struct input *input)
{
    g_clear_pointer(&input->model, model_close);
    g_clear_pointer(&input->directory, g_free);
    g_clear_pointer(&input->anchor, g_free);
}

static char *prepare(const struct input *input, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    char *anchor = trace_directory_prepare(input->directory, warnings, error);
    for (unsigned i = 0; i < warnings->len; i++)
        tell_user("warning: %s", (const char *)warnings->pdata[i]);
    return anchor;
}

bool input_open(struct input *input, const char *operand, GError **error)
{
    close_trace(input);
    if (g_str_has_suffix(operand, ".otf2") && !g_file_test(operand, G_FILE_TEST_IS_DIR)) {
        input->anchor = g_strdup(operand);
    } else {
        input->directory = g_strdup(operand);
        input->anchor = prepare(input, error);
    }
    input->model = input->anchor ? model_open(input->anchor, error) : nullptr;
    if (!input->model)
        return false;
    input->model->from = time_option(input, "--from", input->from, 0);
    input->model->to = time_option(input, "--to", input->to, UINT64_MAX);
    if (input->ranks && !select_ranks(input, input->model))
        exit(command_misused(input->command, "%s has none of the ranks %s; its job had %u", operand,
                             input->ranks, input->model->ranks));
    return true;
}

char *input_output_path(const struct input *input, const char *name)
{
    if (input->output)
        return g_strdup(input->output);
    if (!input->directory)
        exit(command_misused(input->command, "with an anchor file, say with -o where to write"));
    return g_build_filename(input->directory, name, nullptr);
}

static void append_range(GString *list, uint32_t first, uint32_t end)
{
    if (first == end)
        return;
    g_string_append_printf(list, "%s%u", list->len ? "," : "", first);
    if (end - first > 1)
        g_string_append_printf(list, "-%u", end - 1);
}

static char *describe_early_end(const struct process *process)
{
    GString *line = g_string_new(nullptr);
    g_string_printf(line, "rank %u ended early, at %.6f s", process->rank,
                    (double)process->end / 1e9);
    const struct region *region = process->cut_in;
    if (region)
        g_string_append_printf(line, " in %s", region->name);
    if (region && region->line && !strstr(region->name, " @"))
        g_string_append_printf(line, " (%s:%u)", region->file, region->line);
    g_string_append_printf(line, ": %s", process->cut);
    return plain_line(g_string_free(line, false));
}

char **input_describe_cut(const struct model *model)
{
    GPtrArray *lines = g_ptr_array_new();
    g_autoptr(GString) missing = g_string_new(nullptr);
    uint32_t next = 0, cut = 0;
    for (uint32_t i = 0; i < model->process_count; i++) {
        const struct process *process = &model->processes[i];
        if (process->missing)
            continue;
        append_range(missing, next, process->rank);
        next = process->rank + 1;
        if (process->cut && ++cut <= MOST_CUT_LINES)
            g_ptr_array_add(lines, describe_early_end(process));
    }
    append_range(missing, next, model->ranks);
    if (cut > MOST_CUT_LINES)
        g_ptr_array_add(lines, g_strdup_printf("%u more ranks ended early", cut - MOST_CUT_LINES));
    if (missing->len)
        g_ptr_array_add(lines, g_strdup_printf(strpbrk(missing->str, ",-") ? "ranks %s are missing"
                                                                           : "rank %s is missing",
                                               missing->str));
    g_ptr_array_add(lines, nullptr);
    return (char **)g_ptr_array_free(lines, false);
}

static void warn(const struct model *model)
{
    g_auto(GStrv) lines = input_describe_cut(model);
    for (char **line = lines; *line; line++)
        tell_user("warning: %s", *line);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (model->flaws.of[rule].count)
            tell_user("warning: the trace is flawed (%" G_GUINT64_FORMAT " such): %s",
                      model->flaws.of[rule].count, model->flaws.of[rule].examples[0]);
}

static void show_progress(double share)
{
    progress_show("reading", share);
}

bool input_run(struct input *input, GError **error)
{
    struct model *model = input->model;
    model->progress = show_progress;
    bool done = model_run(model, error);
    progress_hide();
    if (done && model->end < model->from)
        return fail(error, "%s ends at %.9f s, before --from", input->anchor,
                    (double)model->end / 1e9);
    if (done && !input->quiet)
        warn(model);
    return done;
}

void input_clear(struct input *input)
{
    close_trace(input);
    g_free(input->output);
    g_free(input->from);
    g_free(input->to);
    g_free(input->ranks);
}
