#include "converters/analysis/waits.h"

/* One thread's part in causing an entry. */
struct blame {
    struct cause cause; /* of its longest wait */
    uint64_t time, longest;
};

/* The waits that share their kind, their place and their cause's region. */
struct entry {
    enum wait_kind kind;
    const struct region *place;
    uint64_t count, time, cost;
    struct id_map blames; /* by thread index + 1 */
};

#define AS_TEXTS(id, key, label) {key, label},
static const struct {
    const char *key, *label;
} kinds[] = {WAIT_KINDS(AS_TEXTS)};

const char *wait_kind_key(enum wait_kind kind)
{
    return kinds[kind].key;
}

static uint64_t number_of(const struct region *region)
{
    return region ? region->index + 1 : 0;
}

void waits_book(struct waits *waits, enum wait_kind kind, const struct region *place,
                struct cause cause, uint64_t time, uint64_t cost)
{
    if (!time)
        return;
    uint64_t key = (number_of(place) << 30 ^ number_of(cause.region)) << 4 | kind;
    struct entry *entry = id_map_get(&waits->entries, key);
    if (!entry) {
        entry = g_new0(struct entry, 1);
        entry->kind = kind;
        entry->place = place;
        id_map_put(&waits->entries, key, entry);
        g_ptr_array_add(waits->in_order, entry);
    }
    entry->count++;
    entry->time += time;
    entry->cost += cost;
    uint64_t culprit = cause.thread ? cause.thread->index + 1 : 0;
    struct blame *blame = id_map_get(&entry->blames, culprit);
    if (!blame)
        id_map_put(&entry->blames, culprit, blame = g_new0(struct blame, 1));
    blame->time += time;
    if (time > blame->longest) {
        blame->longest = time;
        blame->cause = cause;
    }
}

void waits_book_measured(struct waits *waits, enum wait_kind kind, const struct thread *thread,
                         const struct region *place, struct cause cause, uint64_t time,
                         uint32_t idle)
{
    if (thread->kind != THREAD_HELPER)
        waits_book(waits, kind, place, cause, time, time * (1 + idle));
}

void waits_book_thread(struct waits *waits, enum wait_kind kind, const struct thread *thread,
                       const struct region *place, struct cause cause, uint64_t time, uint32_t idle)
{
    if (scope_is_open(waits->scope, thread->process))
        waits_book_measured(waits, kind, thread, place, cause, time, idle);
}

static void free_entry(void *entry)
{
    id_map_clear(&((struct entry *)entry)->blames, g_free);
    g_free(entry);
}

static void *start(struct analysis *analysis)
{
    const struct model *model = analysis->model;
    struct waits *waits = analysis->waits = g_new(struct waits, 1);
    *waits = (struct waits){.model = model,
                            .scope = analysis->scope,
                            .journey = analysis->journey,
                            .idle_workers = g_new0(uint32_t, model->process_count),
                            .in_order = g_ptr_array_new_with_free_func(free_entry)};
    for (uint32_t i = 0; i < model->thread_count; i++)
        waits->idle_workers[model->threads[i].process->index] +=
            model->threads[i].kind == THREAD_WORKER;
    return waits;
}

static json_t *describe_cause(const struct entry *entry)
{
    struct blame most = {};
    size_t cursor = 0;
    for (const struct blame *blame; (blame = id_map_next(&entry->blames, &cursor));)
        if (blame->time > most.time)
            most = *blame;
    json_t *cause = place_of(most.cause.region);
    if (most.cause.thread) {
        put_integer(cause, "rank", most.cause.thread->process->rank);
        put_integer(cause, "thread", most.cause.thread->number);
    }
    put_integer(cause, "task", most.cause.task);
    put_integer(cause, "time_ns", most.time);
    return cause;
}

static void summarise(const struct waits *waits, json_t *report)
{
    uint64_t totals[WAIT_KIND_COUNT] = {};
    json_t *rows = json_array();
    for (unsigned i = 0; i < waits->in_order->len; i++) {
        const struct entry *entry = waits->in_order->pdata[i];
        json_t *row =
            json_pack("{ss ss}", "kind", kinds[entry->kind].key, "label", kinds[entry->kind].label);
        json_object_update_new(row, place_of(entry->place));
        put_integer(row, "count", entry->count);
        put_integer(row, "time_ns", entry->time);
        put_integer(row, "cost_ns", entry->cost);
        json_object_set_new(row, "cause", describe_cause(entry));
        json_array_append_new(rows, row);
        totals[entry->kind] += entry->time;
    }
    sort_rows(rows, "cost_ns");
    json_object_set_new(report, "waits", rows);
    for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
        put_integer(section(report, "waits_ns"), kinds[kind].key, totals[kind]);
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct waits *waits = unit;
    if (report)
        summarise(waits, report);
    id_map_clear(&waits->entries, nullptr);
    g_ptr_array_unref(waits->in_order);
    g_free(waits->idle_workers);
}

const struct unit waits_unit = {start, finish};
