/* Picks from the other analyses' results what is worth a user's time, and puts it in words. A
 * finding has a measured cost. A note is something to look at whose cost the trace cannot tell. */
#include "converters/analysis/waits.h"
#include "converters/analysis/words.h"

/* Shares of all threads' measured time. */
#define KIND_THAT_COUNTS 0.05
#define PLACE_THAT_COUNTS 0.01
#define OVERHEAD_THAT_COUNTS 0.10
#define MOST_FINDINGS 10

struct writer {
    json_t *report, *findings, *notes;
    double total; /* measured time of all threads */
};

G_GNUC_PRINTF(5, 6)
static json_t *add_finding(struct writer *writer, const char *kind, const json_t *place,
                           double cost, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *finding =
        json_pack("{ss so ss ss sI}", "kind", kind, "text", json_vsprintf(format, arguments),
                  "name", get_text(place, "name"), "file", get_text(place, "file"), "line",
                  (json_int_t)get_number(place, "line"));
    va_end(arguments);
    put_integer(finding, "cost_ns", (uint64_t)MIN(cost, 0x1p63));
    put_ratio(finding, "share", cost, writer->total);
    json_array_append_new(writer->findings, finding);
    return finding;
}

static char *explain_wait(enum wait_kind kind, const json_t *wait)
{
    const json_t *cause = get(wait, "cause");
    struct words place = say_place(wait), source = say_place(cause);
    struct words time = say_time(get_number(wait, "time_ns"));
    double rank = get_number(cause, "rank"), thread = get_number(cause, "thread");
    bool has_source = *get_text(cause, "name");
    switch (kind) {
    case WAIT_LATE_SENDER:
        return g_strdup_printf(
            "%s waits %s for messages that are sent late, mostly by rank %.0f (%s).", place.text,
            time.text, rank, source.text);
    case WAIT_LATE_RECEIVER:
        return g_strdup_printf(
            "%s waits %s for receives that are posted late, mostly by rank %.0f (%s).", place.text,
            time.text, rank, source.text);
    case WAIT_COLLECTIVE:
        return g_strdup_printf("Ranks wait %s in %s for the last to arrive, mostly rank %.0f.",
                               time.text, place.text, rank);
    case WAIT_IMBALANCE:
        return g_strdup_printf("The work in %s is uneven: threads wait %s in %s, mostly for thread "
                               "%.0f of rank %.0f.",
                               source.text, time.text, place.text, thread, rank);
    case WAIT_SERIAL:
        return g_strdup_printf("Workers idle for %s while the main thread runs serial code %s%s, "
                               "mostly on rank %.0f.",
                               time.text,
                               has_source                ? "before "
                               : *get_text(wait, "name") ? "in "
                                                         : "after the last parallel region",
                               *get_text(wait, "name") ? place.text : "", rank);
    case WAIT_LOCK:
        return g_strdup_printf("Threads wait %s in %s while another holds the lock, mostly thread "
                               "%.0f of rank %.0f (%s).",
                               time.text, place.text, thread, rank, source.text);
    case WAIT_STARVED:
        return g_strdup_printf(
            "Threads idle for %s in %s because the remaining tasks depend on %s.", time.text,
            place.text, source.text);
    case WAIT_FULFIL:
        return g_strdup_printf("Threads idle for %s in %s until the event of the detached %s is "
                               "fulfilled.",
                               time.text, place.text, source.text);
    case WAIT_DEVICE:
        return g_strdup_printf("The host waits %s for the device in %s%s%s.", time.text, place.text,
                               has_source ? ", mostly for " : "", has_source ? source.text : "");
    case WAIT_WAKING:
        return g_strdup_printf("Threads stay %s in %s with nothing left to wait for: they are slow "
                               "to wake, or share cores, or the construct is too frequent.",
                               time.text, place.text);
    default:
        return g_strdup_printf("Threads idle for %s in %s while %s runs on another thread.",
                               time.text, place.text, source.text);
    }
}

static void find_waits(struct writer *writer, enum wait_kind kind)
{
    const char *key = wait_kind_key(kind);
    const json_t *waits = get(writer->report, "waits"), *wait;
    double cost = 0;
    size_t index, found = 0;
    json_array_foreach (waits, index, wait) {
        if (strcmp(get_text(wait, "kind"), key) == 0)
            cost += get_number(wait, "cost_ns");
    }
    if (cost < KIND_THAT_COUNTS * writer->total)
        return;
    json_array_foreach (waits, index, wait) {
        cost = get_number(wait, "cost_ns");
        if (strcmp(get_text(wait, "kind"), key) != 0 ||
            (found++ && cost < PLACE_THAT_COUNTS * writer->total))
            continue;
        g_autofree char *text = explain_wait(kind, wait);
        json_object_set(add_finding(writer, key, wait, cost, "%s", text), "cause",
                        get(wait, "cause"));
    }
}

static void find_transfer(struct writer *writer)
{
    double lost = get_number(writer->report, "measured.time_ns") -
                  get_number(writer->report, "measured.replay_ns");
    double cost = lost * get_number(writer->report, "measured.threads");
    const json_t *site;
    size_t index;
    json_array_foreach (get(writer->report, "call_sites"), index, site) {
        const char *name = get_text(site, "name");
        if (cost < OVERHEAD_THAT_COUNTS * writer->total || g_str_has_prefix(name, "MPI_Init") ||
            strcmp(name, "MPI_Finalize") == 0)
            continue;
        add_finding(writer, "transfer", site, cost,
                    "If MPI calls took no time of their own, the run would be %s shorter. Most "
                    "time in MPI goes to %s.",
                    say_time(lost).text, say_place(site).text);
        return;
    }
}

static void note_task_grain(struct writer *writer)
{
    const json_t *type, *finest = nullptr;
    size_t index;
    json_array_foreach (get(writer->report, "task_types"), index, type) {
        if (json_is_true(get(type, "too_fine")) &&
            get_number(type, "count") > get_number(finest, "count"))
            finest = type;
    }
    if (finest)
        json_array_append_new(writer->notes,
                              json_sprintf("%s is too fine: %.0f tasks work for %s each.",
                                           say_place(finest).text, get_number(finest, "count"),
                                           say_time(get_number(finest, "mean_ns")).text));
}

static void find_runtime(struct writer *writer)
{
    double cost = get_number(writer->report, "measured.runtime_ns");
    if (cost < OVERHEAD_THAT_COUNTS * writer->total)
        return;
    const json_t *region, *commonest = nullptr;
    size_t index;
    json_array_foreach (get(writer->report, "regions"), index, region) {
        if (strcmp(get_text(region, "kind"), "openmp") == 0 &&
            get_number(region, "count") > get_number(commonest, "count"))
            commonest = region;
    }
    if (commonest)
        add_finding(writer, "runtime_overhead", commonest, cost,
                    "The OpenMP runtime takes %s to start and schedule work. The most frequent "
                    "construct is %s (%.0f times).",
                    say_time(cost).text, say_place(commonest).text, get_number(commonest, "count"));
}

static void note_devices(struct writer *writer)
{
    const json_t *row;
    size_t index;
    json_array_foreach (get(writer->report, "kernels"), index, row) {
        if (strcmp(get_text(row, "mode"), "generic") != 0)
            continue;
        json_array_append_new(
            writer->notes,
            json_sprintf("Kernel %s runs in the slow generic mode, for %s on rank %.0f.",
                         say_place(row).text, say_time(get_number(row, "time_ns")).text,
                         get_number(row, "rank")));
        break;
    }
    json_array_foreach (get(writer->report, "transfers"), index, row) {
        if (!json_is_true(get(row, "copied_again")))
            continue;
        json_array_append_new(
            writer->notes,
            json_sprintf(
                "%s copies the same data again and again: %.0f times, %s in %s on rank %.0f.",
                say_place(row).text, get_number(row, "repeats"),
                say_bytes(get_number(row, "repeated_bytes")).text,
                say_time(get_number(row, "repeated_ns")).text, get_number(row, "rank")));
        break;
    }
}

static void note_placement(struct writer *writer)
{
    const json_t *worst = json_array_get(get(writer->report, "placement.shared_cpus"), 0);
    if (worst && get_number(worst, "time_ns") >=
                     KIND_THAT_COUNTS * get_number(writer->report, "duration_ns"))
        json_array_append_new(writer->notes,
                              json_sprintf("Up to %.0f busy threads share CPU %.0f of %s for %s.",
                                           get_number(worst, "threads"), get_number(worst, "cpu"),
                                           get_text(worst, "host"),
                                           say_time(get_number(worst, "time_ns")).text));
    size_t unbound = json_array_size(get(writer->report, "placement.unbound_threads"));
    if (unbound)
        json_array_append_new(writer->notes,
                              json_sprintf("%zu of %.0f threads are not bound to a core; see "
                                           "OMP_PROC_BIND and mpirun --bind-to.",
                                           unbound, get_number(writer->report, "threads")));
}

void add_findings(json_t *report)
{
    struct writer writer = {report, json_array(), json_array(),
                            get_number(report, "measured.time_ns") *
                                get_number(report, "measured.threads")};
    if (writer.total > 0) {
        for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
            find_waits(&writer, kind);
        find_transfer(&writer);
        find_runtime(&writer);
    }
    sort_rows(writer.findings, "cost_ns");
    while (json_array_size(writer.findings) > MOST_FINDINGS)
        json_array_remove(writer.findings, json_array_size(writer.findings) - 1);
    note_task_grain(&writer);
    note_devices(&writer);
    note_placement(&writer);
    json_object_set_new(report, "findings", writer.findings);
    json_object_set_new(report, "notes", writer.notes);
}
