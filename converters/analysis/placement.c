/* Threads that compute on one CPU at the same time, and threads that are bound to no core. */
#include "converters/analysis/analysis.h"

struct cpu {
    const char *host;
    uint32_t number, busy, most_busy;
    uint64_t since, shared;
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

static inline void occupy(struct cpu *cpu, uint64_t now, int change)
{
    if (cpu->busy > 1 && now > cpu->since) {
        cpu->shared += now - cpu->since;
        cpu->most_busy = MAX(cpu->most_busy, cpu->busy);
    }
    cpu->since = now;
    cpu->busy += (uint32_t)change;
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct placement *placement = context;
    struct cpu **cpu = &placement->of_thread[thread->index];
    if (before->state == STATE_COMPUTE && *cpu)
        occupy(*cpu, placement->model->now, -1);
    if (before->cpu != thread->status.cpu)
        *cpu = thread->status.cpu == NO_CPU ? NULL : find_cpu(placement, thread);
    if (thread->status.state == STATE_COMPUTE && *cpu)
        occupy(*cpu, placement->model->now, +1);
}

static void *start(struct analysis *analysis)
{
    struct placement *placement = g_new(struct placement, 1);
    *placement =
        (struct placement){.model = analysis->model,
                           .in_order = g_ptr_array_new_with_free_func(g_free),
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
        const struct cpu *cpu = placement->in_order->pdata[i];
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
    id_map_clear(&placement->cpus, NULL);
    g_ptr_array_unref(placement->in_order);
    g_free(placement->of_thread);
}

const struct unit placement_unit = {start, finish};
