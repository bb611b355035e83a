#include "libtrace/seal/openmp/dependences.h"

#include "libtrace/seal/openmp/address_table.h"
#include "libtrace/seal/openmp/state.h"
#include "libtrace/support/order.h"

/* A set with more members gets a join node when a set follows it. */
#define LARGEST_PLAIN_SET 4
#define LONGEST_SHORT_LIST 16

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
    access->previous = kind == DEPEND_OUT ? 0 : access->current;
    access->previous_is_set = kind != DEPEND_OUT && access->current_is_set;
    access->current = ordinal;
    access->current_is_set = false;
    access->kind = kind;
}

/* Ordinal 0 only looks. */
static void access_address(struct seal_thread *thread, struct dependence_graph *graph,
                           struct dependence item, uint32_t ordinal)
{
    struct access *access = address_table_find(&graph->addresses, item.address);
    if (!access && !ordinal) {
        follow(thread, graph, graph->all_memory, false, false);
        return;
    }
    if (!access) {
        access = address_table_add(&graph->addresses, item.address);
        access->kind = DEPEND_OUT;
        access->current = graph->all_memory;
    }
    if (item.kind != DEPEND_OUT && item.kind == access->kind) {
        follow(thread, graph, access->previous, access->previous_is_set, true);
        if (ordinal)
            join_current(graph, access, ordinal);
    } else {
        follow(thread, graph, access->current, access->current_is_set,
               ordinal && item.kind != DEPEND_OUT);
        if (ordinal)
            replace_current(graph, access, item.kind, ordinal);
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
    uint64_t a, b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    return ORDER(a, b);
}

/* For a few items, qsort() would take as long as all the rest. */
ALWAYS_INLINE void sort_by_first_number(void *items, size_t count, size_t size)
{
    if (UNLIKELY(count > LONGEST_SHORT_LIST)) {
        qsort(items, count, size, by_number);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        char item[sizeof(struct dependence)], *at = (char *)items + i * size;
        for (; at != items && by_number(at - size, at) > 0; at -= size) {
            memcpy(item, at, size);
            memcpy(at, at - size, size);
            memcpy(at - size, item, size);
        }
    }
}

static void access_all(struct seal_thread *thread, struct dependence_graph *graph, GArray *list,
                       uint32_t ordinal)
{
    sort_by_first_number(list->data, list->len, sizeof(struct dependence));
    const struct dependence *items = (const struct dependence *)list->data;
    for (unsigned i = 0; i < list->len; i++) {
        if (items[i].kind >= DEPEND_ALL_MEMORY) {
            access_all_memory(thread, graph, ordinal);
            return;
        }
    }
    for (unsigned i = 0; i < list->len;) {
        /* Two kinds of access to one address amount to a write. */
        struct dependence item = items[i];
        for (i++; i < list->len && items[i].address == item.address; i++)
            item.kind = items[i].kind == item.kind ? item.kind : DEPEND_OUT;
        /* The runtime skips a null address. */
        if (item.address)
            access_address(thread, graph, item, ordinal);
    }
}

RARE __attribute__((flatten)) void dependences_write(struct seal_thread *thread,
                                                     struct dependence_graph **graph, uint64_t task,
                                                     GArray *items)
{
    if (!*graph) {
        *graph = g_new0(struct dependence_graph, 1);
        (*graph)->stretches = g_array_new(false, false, sizeof(struct stretch));
        (*graph)->sets = g_array_new(false, false, sizeof(struct task_set));
    }
    access_all(thread, *graph, items, task ? assign_ordinal(*graph, task) : 0);

    struct id_list *predecessors = &thread->sealer->openmp->predecessors;
    uint64_t *ids = predecessors->at;
    sort_by_first_number(ids, predecessors->count, sizeof *ids);
    for (unsigned i = 0; i < predecessors->count; i++)
        if (i == 0 || ids[i] != ids[i - 1])
            seal_parameter(thread, PARAMETER_AFTER, ids[i]);
    predecessors->count = 0;
}
