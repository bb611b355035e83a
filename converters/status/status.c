/* `weft status`: where each thread of a running, hung or dead job is. It reads a snapshot through
 * the sealer and the model, in a temporary folder, and changes nothing in the trace directory. */
#include "converters/command.h"
#include "converters/status/groups.h"
#include "converters/status/waits.h"
#include "libtrace/archive/publish.h"
#include "libtrace/journal/layout.h"
#include "libtrace/merge/trace_directory.h"
#include "libtrace/seal/seal.h"
#include "libtrace/support/number_list.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINES 8

static G_GNUC_PRINTF(1, 2) void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = plain_line(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    puts(line);
}

static void append_region(GString *text, const char *before, const struct region *region)
{
    g_autofree char *file = g_path_get_basename(region->file);
    g_string_append_printf(text, "%s%s", before, region->name);
    if (*region->file && !strstr(region->name, " @"))
        g_string_append_printf(text, " @%s", file);
    if (region->line && !strstr(region->name, " @"))
        g_string_append_printf(text, ":%u", region->line);
}

/* The first part is the place. Each further one, after a separator, is a line under it. */
#define SEPARATOR "\x1f"

static char *describe_stand(const struct stand *stand, unsigned most_lines)
{
    GString *text = g_string_new(nullptr);
    unsigned depth = stand->regions->len;
    if (stand->status.state == STATE_PAUSED)
        g_string_append(text, "somewhere, with recording paused");
    else if (depth)
        append_region(text, stand->is_polling ? "polling in " : "in ",
                      stand->regions->pdata[depth - 1]);
    else
        g_string_append(text,
                        stand->status.state == STATE_IDLE ? "idle" : "outside MPI and OpenMP");
    if (stand->left && !depth && stand->status.state == STATE_COMPUTE)
        append_region(text, SEPARATOR "since ", stand->left);
    for (unsigned up = 1; up < depth && up <= most_lines; up++)
        append_region(text, SEPARATOR "within ", stand->regions->pdata[depth - 1 - up]);
    return g_string_free(text, false);
}

static void add_rank(struct groups *places, const struct standstill *standstill,
                     const struct waits *waits, const struct process *process, unsigned most_lines)
{
    g_autoptr(Groups) own = groups_new();
    for (const struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        const struct stand *stand = &standstill->threads[thread->index];
        if (!stand->is_known)
            continue;
        g_autofree char *text = describe_stand(stand, most_lines);
        struct group *group = groups_add(own, text, thread->number, stand->end - stand->since);
        const GPtrArray *texts = waits_of_thread(waits, thread);
        for (unsigned i = 0; i < texts->len; i++)
            groups_add(group->details, texts->pdata[i], 0, 0);
    }
    for (unsigned i = 0; i < own->list->len; i++) {
        const struct group *threads = own->list->pdata[i];
        g_autofree char *names = number_list_name("thread", threads->members);
        g_autofree char *text = g_strconcat(names, ": ", threads->text, nullptr);
        groups_add(places, text, process->rank, threads->shortest);
        struct group *place = groups_add(places, text, process->rank, threads->longest);
        for (unsigned j = 0; j < threads->details->list->len; j++)
            groups_add(place->details, ((struct group *)threads->details->list->pdata[j])->text,
                       process->rank, 0);
    }
}

static void print_place(const struct group *place, unsigned most_lines)
{
    g_autofree char *ranks = number_list_name("rank", place->members);
    g_autofree char *duration = group_describe_duration(place);
    g_auto(GStrv) lines = g_strsplit(place->text, SEPARATOR, -1);
    print_line("%s, %s, for %s", ranks, lines[0], duration);
    for (char **line = lines + 1; *line; line++)
        print_line("    %s", *line);
    const GPtrArray *waits = place->details->list;
    for (unsigned i = 0; i < MIN(waits->len, most_lines); i++) {
        const struct group *wait = waits->pdata[i];
        g_autofree char *waiting = number_list_name("rank", wait->members);
        print_line("    %s %s %s", waiting, wait->members->len > 1 ? "wait" : "waits", wait->text);
    }
    if (waits->len > most_lines)
        print_line("    and %u more waits, which --all shows", waits->len - most_lines);
}

static void print_fates(const struct model *model)
{
    g_autoptr(Groups) fates = groups_new();
    for (const struct process *process = model->processes;
         process < model->processes + model->process_count; process++)
        groups_add(fates,
                   process->missing ? "nothing has been recorded"
                   : !process->cut  ? "finished"
                   : strcmp(process->cut, journal_stop_text(EINPROGRESS)) == 0 ? "running"
                                                                               : process->cut,
                   process->rank, 0);
    for (unsigned i = 0; i < fates->list->len; i++) {
        const struct group *fate = fates->list->pdata[i];
        g_autofree char *ranks = number_list_name("rank", fate->members);
        print_line("%s: %s", ranks, fate->text);
    }
}

static void print_cycles(const struct waits *waits, unsigned most_lines)
{
    g_autoptr(GPtrArray) cycles = waits_find_cycles(waits);
    for (unsigned i = 0; i < MIN(cycles->len, most_lines); i++) {
        const GArray *ranks = cycles->pdata[i];
        printf("%sa cycle of waiting ranks:", i ? "" : "\n");
        for (unsigned at = 0; at < ranks->len; at++)
            printf(" %u ->", g_array_index(ranks, uint32_t, at));
        printf(" %u\n", g_array_index(ranks, uint32_t, 0));
    }
    if (cycles->len > most_lines)
        print_line("and %u more cycles, which --all shows", cycles->len - most_lines);
}

static void print_unfulfilled(const struct standstill *standstill, unsigned most_lines)
{
    g_autoptr(Groups) kinds = groups_new();
    for (unsigned i = 0; i < standstill->unfulfilled->len; i++) {
        const struct unfulfilled *task =
            &g_array_index(standstill->unfulfilled, struct unfulfilled, i);
        g_autoptr(GString) text = g_string_new(nullptr);
        const char *label = task->label ? model_label(standstill->model, task->label) : nullptr;
        if (task->type)
            append_region(text, " from ", task->type);
        if (label && (!task->type || !strstr(task->type->name, label)))
            g_string_append_printf(text, " (%s)", label);
        groups_add(kinds, text->str, task->process->rank, task->duration);
    }
    for (unsigned i = 0; i < MIN(kinds->list->len, most_lines); i++) {
        const struct group *kind = kinds->list->pdata[i];
        unsigned count = kind->members->len;
        g_autofree char *ranks = number_list_name("rank", kind->members);
        g_autofree char *duration = group_describe_duration(kind);
        fputs(i ? "" : "\n", stdout);
        print_line("%s: %u detached %s%s never fulfilled, for %s", ranks, count,
                   count > 1 ? "tasks" : "task", kind->text, duration);
    }
    if (kinds->list->len > most_lines)
        print_line("and %u more kinds, which --all shows", kinds->list->len - most_lines);
}

static void print_status(const struct standstill *standstill, unsigned most_lines)
{
    const struct model *model = standstill->model;
    struct waits *waits = waits_find(standstill);
    g_autoptr(Groups) places = groups_new();
    for (uint32_t i = 0; i < model->process_count; i++)
        add_rank(places, standstill, waits, &model->processes[i], most_lines);
    print_fates(model);
    for (unsigned i = 0; i < places->list->len; i++) {
        fputs(i ? "" : "\n", stdout);
        print_place(places->list->pdata[i], most_lines);
    }
    print_cycles(waits, most_lines);
    print_unfulfilled(standstill, most_lines);
    waits_free(waits);
}

static bool show(const char *directory, const char *view, unsigned most_lines, GError **error)
{
    if (mkdir(view, 0700) != 0)
        return fail_errno(error, "cannot write %s", view);
    if (!seal_view(directory, view, error))
        return false;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *anchor = trace_directory_prepare(view, warnings, error);
    struct model *model = anchor ? model_open(anchor, error) : nullptr;
    if (!model)
        return fail_within(error, "%s", directory);
    model->lets_processes_run_ahead = model_is_wide(model);
    struct standstill *standstill = standstill_observe(model);
    bool done = model_run(model, error) || fail_within(error, "%s", directory);
    if (done)
        print_status(standstill, most_lines);
    standstill_free(standstill);
    model_close(model);
    return done;
}

static int status_main(const struct command *command, int argc, char **argv)
{
    gboolean shows_all = false;
    const GOptionEntry options[] = {
        {"all", 'a', 0, G_OPTION_ARG_NONE, &shows_all, "Shorten no list", nullptr}, {0}};
    g_auto(GStrv) operands =
        command_parse(command, argv, (const GOptionEntry *[]){options, nullptr}, 1, 1);
    g_autoptr(GError) error = nullptr;
    /* A draft that is never published: the next `weft status` removes it after a kill. */
    g_autofree char *name = g_strdup_printf("%s/status-%u", g_get_tmp_dir(), getuid());
    struct draft *view = draft_begin(name, &error);
    bool done = view && show(operands[0], view->path, shows_all ? UINT_MAX : MOST_LINES, &error);
    if (view)
        draft_discard(view);
    return done ? EXIT_DONE : command_failed(error);
}

COMMAND(status, .position = 90, .operands = "DIR",
        .summary = "Show where each thread of a running, hung or dead job is",
        .example = "  weft status trace", .main = status_main);
