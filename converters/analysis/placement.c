/* Threads that compute on one CPU at the same time, and threads that are bound to no core. */
#include "converters/analysis/analysis.h"
#include "libtrace/support/order.h"

struct cpu {
    const char *host;
    uint32_t number, busy, most_busy;
    uint64_t since, shared;
    /* Not counted yet, since other processes may have earlier ones: a time, and a bit for a start.
     */
    uint64_t *changes;
    uint32_t count, capacity;
    bool is_unsorted;
};

struct placement {
    const struct model *model;
    struct id_map cpus; /* by node and number */
    GPtrArray *in_order;
    struct cpu **of_thread; /* where it was last seen */
};

static struct cpu *find_cpu(struct placement *placement, const struct thread *thread)
{
    uint64_t key = (uint64_t)thread->process->node << 32 | thread->status.cpu;
    struct cpu *cpu = id_map_get(&placement->cpus, key);
    if (!cpu) {
        cpu = g_new(struct cpu, 1);
        *cpu = (struct cpu){.host = thread->process->host, .number = thread->status.cpu};
        id_map_put(&placement->cpus, key, cpu);
        g_ptr_array_add(placement->in_order, cpu);
    }
    return cpu;
}

static int by_time(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return ORDER(a, b);
}

static inline void count_change(struct cpu *cpu, uint64_t time, bool starts)
{
    if (cpu->busy > 1 && time > cpu->since) {
        cpu->shared += time - cpu->since;
        cpu->most_busy = MAX(cpu->most_busy, cpu->busy);
    }
    cpu->since = time;
    cpu->busy += starts ? 1 : -1u;
}

static void count_changes(struct cpu *cpu, uint64_t until)
{
    if (cpu->is_unsorted)
        qsort(cpu->changes, cpu->count, sizeof *cpu->changes, by_time);
    cpu->is_unsorted = false;
    uint32_t done = 0;
    for (; done < cpu->count && cpu->changes[done] >> 1 <= until; done++)
        count_change(cpu, cpu->changes[done] >> 1, cpu->changes[done] & 1);
    cpu->count -= done;
    if (done)
        memmove(cpu->changes, cpu->changes + done, cpu->count * sizeof *cpu->changes);
}

static inline void occupy(struct cpu *cpu, const struct model *model, bool starts)
{
    if (!cpu->count && model->now <= model->settled) {
        count_change(cpu, model->now, starts);
        return;
    }
    if (UNLIKELY(cpu->count == cpu->capacity)) {
        count_changes(cpu, model->settled);
        if (2 * cpu->count >= cpu->capacity)
            cpu->changes = g_renew(uint64_t, cpu->changes, cpu->capacity = 2 * cpu->capacity + 8);
    }
    cpu->is_unsorted |= cpu->count && cpu->changes[cpu->count - 1] >> 1 > model->now;
    cpu->changes[cpu->count++] = model->now << 1 | starts;
}

static void free_cpu(void *cpu)
{
    g_free(((struct cpu *)cpu)->changes);
    g_free(cpu);
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct placement *placement = context;
    if (before->cpu == thread->status.cpu &&
        (before->state == STATE_COMPUTE) == (thread->status.state == STATE_COMPUTE))
        return;
    struct cpu **cpu = &placement->of_thread[thread->index];
    if (before->state == STATE_COMPUTE && *cpu)
        occupy(*cpu, placement->model, false);
    if (before->cpu != thread->status.cpu)
        *cpu = thread->status.cpu == NO_CPU ? nullptr : find_cpu(placement, thread);
    if (thread->status.state == STATE_COMPUTE && *cpu)
        occupy(*cpu, placement->model, true);
}

static void *start(struct analysis *analysis)
{
    struct placement *placement = g_new(struct placement, 1);
    *placement =
        (struct placement){.model = analysis->model,
                           .in_order = g_ptr_array_new_with_free_func(free_cpu),
                           .of_thread = g_new0(struct cpu *, analysis->model->thread_count)};
    model_observe(analysis->model, &(struct observer){.status = on_status}, placement);
    return placement;
}

/* The CPU lists of the cores. */
static GHashTable *list_cores(const struct definitions *definitions)
{
    GHashTable *cores = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < definitions->node_properties.count; i++) {
        const struct def_node_property *property = &definitions->node_properties.at[i];
        if (property->node != DEF_NONE && property->type == OTF2_TYPE_STRING &&
            strcmp(definitions_text(definitions, property->name), PROPERTY_CPUS) == 0 &&
            strcmp(definitions_text(definitions, definitions->nodes.at[property->node].class_name),
                   "core") == 0)
            g_hash_table_add(cores,
                             (char *)definitions_text(definitions, property->value.stringRef));
    }
    return cores;
}

static json_t *list_unbound(const struct model *model)
{
    g_autoptr(GHashTable) cores = list_cores(model->definitions);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < model->thread_count; i++) {
        const struct thread *thread = &model->threads[i];
        if (thread->process->selected && thread->kind <= THREAD_WORKER &&
            strpbrk(thread->binding, ",-") && !g_hash_table_contains(cores, thread->binding))
            json_array_append_new(rows, json_pack("{si sI ss}", "rank", (int)thread->process->rank,
                                                  "thread", (json_int_t)thread->number, "cpus",
                                                  thread->binding));
    }
    return rows;
}

static json_t *list_shared(const struct placement *placement)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < placement->in_order->len; i++) {
        struct cpu *cpu = placement->in_order->pdata[i];
        count_changes(cpu, UINT64_MAX);
        if (cpu->shared)
            json_array_append_new(rows, json_pack("{ss sI sI sI}", "host", cpu->host, "cpu",
                                                  (json_int_t)cpu->number, "threads",
                                                  (json_int_t)cpu->most_busy, "time_ns",
                                                  (json_int_t)cpu->shared));
    }
    sort_rows(rows, "time_ns");
    return rows;
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct placement *placement = unit;
    if (report) {
        json_t *summary = section(report, "placement");
        json_object_set_new(summary, "shared_cpus", list_shared(placement));
        json_object_set_new(summary, "unbound_threads", list_unbound(placement->model));
    }
    id_map_clear(&placement->cpus, nullptr);
    g_ptr_array_unref(placement->in_order);
    g_free(placement->of_thread);
}

const struct unit placement_unit = {start, finish};
