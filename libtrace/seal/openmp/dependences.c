#include "libtrace/seal/openmp/dependences.h"

#include "libtrace/seal/openmp/address_table.h"
#include "libtrace/seal/openmp/state.h"
#include "libtrace/seal/replay.h"
#include "libtrace/support/order.h"

/* A set with more members gets a join node when a set follows it. */
#define LARGEST_PLAIN_SET 4
#define LONGEST_SHORT_LIST 16
#define RECORDS_FORESEEN 64
/* An item is one number, with its kind below its address. */
#define KIND_BITS (64 - ADDRESS_BITS)

/* The table names a task by a 32-bit ordinal. Ordinals run in step with the ids, with a new
 * stretch whenever an untied parent has moved to another thread. */
struct stretch {
    uint32_t first_ordinal;
    uint64_t first_id;
};

struct task_set {
    uint32_t *ordinals;
    uint32_t count;     /* of an unused set: the next unused one + 1 */
    uint64_t join_node; /* once defined, it stands for the members */
};

struct dependence_graph {
    struct address_table addresses;
    GArray *stretches, *sets;
    uint32_t last_ordinal;
    uint32_t unused_set; /* + 1 */
    uint32_t all_memory; /* the last task that wrote everything, or 0 */
    uint32_t foreseen;   /* coming records whose addresses have been prefetched */
};

static struct task_set *set_at(const struct dependence_graph *graph, uint32_t set)
{
    return &g_array_index(graph->sets, struct task_set, set);
}

static void forget_addresses(struct dependence_graph *graph)
{
    for (unsigned set = 0; set < graph->sets->len; set++)
        g_free(set_at(graph, set)->ordinals);
    g_array_set_size(graph->sets, 0);
    graph->unused_set = 0;
    address_table_clear(&graph->addresses);
}

RARE void dependence_graph_free(struct dependence_graph *graph)
{
    forget_addresses(graph);
    g_array_unref(graph->stretches);
    g_array_unref(graph->sets);
    g_free(graph);
}

static uint32_t assign_ordinal(struct dependence_graph *graph, uint64_t id)
{
    GArray *stretches = graph->stretches;
    const struct stretch *last =
        stretches->len ? &g_array_index(stretches, struct stretch, stretches->len - 1) : nullptr;
    if (last && last->first_id >> 32 == id >> 32)
        return graph->last_ordinal = last->first_ordinal + (uint32_t)(id - last->first_id);
    g_array_append_vals(stretches, &(struct stretch){++graph->last_ordinal, id}, 1);
    return graph->last_ordinal;
}

static uint64_t id_of(const struct dependence_graph *graph, uint32_t ordinal)
{
    const struct stretch *stretches = (const struct stretch *)graph->stretches->data;
    unsigned low = 0;
    for (unsigned high = graph->stretches->len; high - low > 1;) {
        unsigned middle = (low + high) / 2;
        *(stretches[middle].first_ordinal <= ordinal ? &low : &high) = middle;
    }
    return stretches[low].first_id + (ordinal - stretches[low].first_ordinal);
}

static void set_add(struct task_set *set, uint32_t ordinal)
{
    if ((set->count & (set->count - 1)) == 0)
        set->ordinals = g_renew(uint32_t, set->ordinals, MAX(2, 2 * (size_t)set->count));
    set->ordinals[set->count++] = ordinal;
}

static uint32_t set_new(struct dependence_graph *graph, uint32_t first_member)
{
    uint32_t set = graph->unused_set ? graph->unused_set - 1 : graph->sets->len;
    if (graph->unused_set)
        graph->unused_set = set_at(graph, set)->count;
    else
        g_array_set_size(graph->sets, set + 1);
    *set_at(graph, set) = (struct task_set){};
    set_add(set_at(graph, set), first_member);
    return set;
}

RARE static void set_release(struct dependence_graph *graph, uint32_t set)
{
    g_free(set_at(graph, set)->ordinals);
    *set_at(graph, set) = (struct task_set){.count = graph->unused_set};
    graph->unused_set = set + 1;
}

RARE static void define_join_node(struct seal_thread *thread, const struct dependence_graph *graph,
                                  struct task_set *set)
{
    set->join_node = JOIN_ID_BIT | ++thread->sealer->openmp->joins;
    for (uint32_t i = 0; i < set->count; i++) {
        ATTACH(thread, TASK, id_of(graph, set->ordinals[i]));
        seal_parameter(thread, PARAMETER_JOIN, set->join_node);
    }
    g_clear_pointer(&set->ordinals, g_free);
}

static void add_predecessor(struct seal_thread *thread, uint64_t id)
{
    id_list_append(&thread->sealer->openmp->predecessors, id);
}

/* `is_shared`: more successors may follow the same tasks. */
static void follow(struct seal_thread *thread, struct dependence_graph *graph, uint32_t tasks,
                   bool is_set, bool is_shared)
{
    if (!is_set) {
        if (tasks)
            add_predecessor(thread, id_of(graph, tasks));
        return;
    }
    struct task_set *set = set_at(graph, tasks);
    if (!set->join_node && is_shared && set->count > LARGEST_PLAIN_SET)
        define_join_node(thread, graph, set);
    if (set->join_node)
        add_predecessor(thread, set->join_node);
    for (uint32_t i = 0; !set->join_node && i < set->count; i++)
        add_predecessor(thread, id_of(graph, set->ordinals[i]));
}

RARE static void join_current(struct dependence_graph *graph, struct access *access,
                              uint32_t ordinal)
{
    if (!access->current_is_set)
        access->current = set_new(graph, access->current);
    access->current_is_set = true;
    set_add(set_at(graph, access->current), ordinal);
}

static void replace_current(struct dependence_graph *graph, struct access *access,
                            enum dependence_kind kind, uint32_t ordinal)
{
    if (access->previous_is_set)
        set_release(graph, access->previous);
    /* Nothing joins a writer, so nothing will ask for its predecessors again. */
    if (kind == DEPEND_OUT && access->current_is_set)
        set_release(graph, access->current);
    *access = (struct access){.address = access->address,
                              .kind = kind,
                              .previous_is_set = kind != DEPEND_OUT && access->current_is_set,
                              .previous = kind == DEPEND_OUT ? 0 : access->current,
                              .current = ordinal};
}

/* Ordinal 0 only looks. */
static void access_address(struct seal_thread *thread, struct dependence_graph *graph,
                           uint64_t address, enum dependence_kind kind, uint32_t ordinal)
{
    struct access *access = address_table_find(&graph->addresses, address);
    if (!access) {
        follow(thread, graph, graph->all_memory, false, false);
        if (ordinal)
            address_table_add(
                &graph->addresses,
                (struct access){.address = address,
                                .kind = kind,
                                .previous = kind == DEPEND_OUT ? 0 : graph->all_memory,
                                .current = ordinal});
    } else if (kind != DEPEND_OUT && kind == access->kind) {
        follow(thread, graph, access->previous, access->previous_is_set, true);
        if (ordinal)
            join_current(graph, access, ordinal);
    } else {
        follow(thread, graph, access->current, access->current_is_set,
               ordinal && kind != DEPEND_OUT);
        if (ordinal)
            replace_current(graph, access, kind, ordinal);
    }
}

RARE static void access_all_memory(struct seal_thread *thread, struct dependence_graph *graph,
                                   uint32_t ordinal)
{
    const struct address_table *table = &graph->addresses;
    if (!table->count)
        follow(thread, graph, graph->all_memory, false, false);
    for (uint32_t i = 0; i < table->count; i++)
        follow(thread, graph, table->accesses[i].current, table->accesses[i].current_is_set, false);
    if (ordinal) {
        forget_addresses(graph);
        graph->all_memory = ordinal;
    }
}

static int by_number(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* For a few numbers, qsort() would take as long as all the rest. */
ALWAYS_INLINE void sort(uint64_t *numbers, size_t count)
{
    if (UNLIKELY(count > LONGEST_SHORT_LIST)) {
        qsort(numbers, count, sizeof *numbers, by_number);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint64_t number = numbers[i];
        size_t at = i;
        for (; at && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

static uint64_t address_of(uint64_t item)
{
    return item >> KIND_BITS;
}

static enum dependence_kind kind_of(uint64_t item)
{
    return item & ((1 << KIND_BITS) - 1);
}

void dependences_collect(struct id_list *items, const struct record_dependences *record)
{
    const struct dependence *noted = RECORD_TAIL(record);
    for (size_t left = record->tail_size; left >= sizeof *noted; left -= sizeof *noted, noted++)
        id_list_append(items, noted->address << KIND_BITS | MIN(noted->kind, DEPEND_ALL_MEMORY));
}

static void access_all(struct seal_thread *thread, struct dependence_graph *graph, uint64_t *items,
                       size_t count, uint32_t ordinal)
{
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(kind_of(items[i]) == DEPEND_ALL_MEMORY)) {
            access_all_memory(thread, graph, ordinal);
            return;
        }
    }
    sort(items, count);
    for (size_t i = 0; i < count;) {
        uint64_t first = items[i++];
        while (i < count && address_of(items[i]) == address_of(first))
            i++;
        /* Two kinds of access to one address amount to a write. The runtime skips a null one. */
        if (address_of(first))
            access_address(thread, graph, address_of(first),
                           items[i - 1] == first ? kind_of(first) : DEPEND_OUT, ordinal);
    }
}

/* Scattered addresses each miss the cache. Asking for many at once lets the misses overlap. */
RARE static void foresee_addresses(const struct seal_thread *thread, struct dependence_graph *graph)
{
    struct journal_cursor scout = journal_cursor_fork(&thread->sealer->replay->current->cursor);
    for (int left = RECORDS_FORESEEN; left-- && journal_cursor_next(&scout, nullptr);) {
        if (scout.record.kind != RECORD_dependences)
            continue;
        const struct record_dependences *record = scout.record.fields;
        const struct dependence *noted = RECORD_TAIL(record);
        for (size_t i = 0; i < record->tail_size / sizeof *noted; i++)
            address_table_prefetch(&graph->addresses, noted[i].address);
        graph->foreseen += !record->continues;
    }
    journal_cursor_release(&scout);
}

RARE __attribute__((flatten)) void dependences_write(struct seal_thread *thread,
                                                     struct dependence_graph **graph, uint64_t task,
                                                     struct id_list *items)
{
    if (!*graph) {
        *graph = g_new0(struct dependence_graph, 1);
        (*graph)->stretches = g_array_new(false, false, sizeof(struct stretch));
        (*graph)->sets = g_array_new(false, false, sizeof(struct task_set));
    }
    if (UNLIKELY((*graph)->foreseen))
        (*graph)->foreseen--;
    else if (UNLIKELY(address_table_is_large(&(*graph)->addresses)))
        foresee_addresses(thread, *graph);
    access_all(thread, *graph, items->at, items->count, task ? assign_ordinal(*graph, task) : 0);

    struct id_list *predecessors = &thread->sealer->openmp->predecessors;
    uint64_t *ids = predecessors->at;
    sort(ids, predecessors->count);
    for (unsigned i = 0; i < predecessors->count; i++)
        if (i == 0 || ids[i] != ids[i - 1])
            seal_parameter(thread, PARAMETER_AFTER, ids[i]);
    predecessors->count = 0;
}
