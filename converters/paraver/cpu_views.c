/* Follows each thread to the CPU where it was last seen. */
#include "converters/paraver/views.h"
#include "converters/timeline/track_names.h"

#include <stdlib.h>
#include <string.h>

/* A busy thread surely uses its CPU. One that waits may be asleep, so it shows only on a CPU that
 * has no busy one. */
enum presence {
    PRESENCE_BUSY,
    PRESENCE_WAITING,
    PRESENCE_COUNT,
};

struct cpu {
    GQueue threads[PRESENCE_COUNT];
    uint32_t activity;
};

struct seat {
    GList link; /* its data is the thread */
    GQueue *queue;
    uint32_t cpu;     /* the row, if `queue` is set */
    uint32_t own_row; /* on a host of unknown topology, else DEF_NONE */
};

struct cpu_views {
    const struct model *model;
    const struct region_numbers *numbers;
    struct view *cpu_view, *breakdown_view;
    struct id_map rows; /* node and CPU number, to the row plus 1 */
    uint32_t row_count;
    struct cpu *cpus;
    struct seat *seats;
    struct breakdown *breakdown;
};

static uint64_t cpu_key(uint32_t node, uint32_t cpu)
{
    return (uint64_t)node << 32 | cpu;
}

static void show_cpu(struct cpu_views *views, uint32_t index)
{
    static const struct status idle = {.state = STATE_IDLE};
    struct cpu *cpu = &views->cpus[index];
    unsigned busy = cpu->threads[PRESENCE_BUSY].length;
    const struct thread *thread =
        busy > 1 ? nullptr
                 : g_queue_peek_head(&cpu->threads[busy ? PRESENCE_BUSY : PRESENCE_WAITING]);
    const struct status *status = thread ? &thread->status : &idle;

    if (views->cpu_view->layout) {
        struct prv_row *row = prv_touch(&views->cpu_view->records, index);
        const struct region *call = mpi_call_of(status);
        show_status(row, views->numbers, status);
        prv_set_channel(row, TYPE_MPI_CALL, call ? views->numbers[call->index].on_enter : 0);
        prv_set_channel(row, TYPE_THREAD, thread ? thread->index + 1 : 0);
        prv_set_channel(row, TYPE_BUSY_THREADS, busy);
        if (busy > 1) {
            prv_set_state(row, PRV_SHARED);
            prv_set_channel(row, TYPE_SUBSYSTEM, SHARED_VALUE);
        }
    }
    if (views->breakdown_view->layout) {
        uint32_t activity = busy > 1 ? SHARED_VALUE : number_activity(views->numbers, status);
        breakdown_change(views->breakdown, cpu->activity, activity);
        cpu->activity = activity;
    }
}

static void take_seat(struct cpu_views *views, struct seat *seat, const struct thread *thread)
{
    enum state state = thread->status.state;
    seat->queue = nullptr;
    if (state == STATE_ABSENT || state == STATE_IDLE)
        return;
    seat->cpu = seat->own_row;
    if (seat->cpu == DEF_NONE) {
        uint64_t key = cpu_key(thread->process->node, thread->status.cpu);
        seat->cpu = GPOINTER_TO_UINT(id_map_get(&views->rows, key)) - 1;
    }
    if (seat->cpu == DEF_NONE)
        return;
    bool is_busy = state == STATE_COMPUTE || state == STATE_MPI || state == STATE_RUNTIME;
    seat->queue = &views->cpus[seat->cpu].threads[is_busy ? PRESENCE_BUSY : PRESENCE_WAITING];
    g_queue_push_head_link(seat->queue, &seat->link);
}

static void on_status(void *context, const struct thread *thread, const struct status *old)
{
    struct cpu_views *views = context;
    if (thread->kind >= THREAD_STREAM)
        return;
    struct seat *seat = &views->seats[thread->index];
    uint32_t before = seat->queue ? seat->cpu : DEF_NONE;
    if (seat->queue)
        g_queue_unlink(seat->queue, &seat->link);
    take_seat(views, seat, thread);
    if (seat->queue)
        show_cpu(views, seat->cpu);
    if (before != DEF_NONE && (!seat->queue || before != seat->cpu))
        show_cpu(views, before);
}

static uint32_t add_row(struct cpu_views *views, const char *host, const char *name)
{
    if (views->cpu_view->layout)
        layout_add_row(views->cpu_view->layout, "%s %s", host, name);
    if (views->breakdown_view->layout)
        layout_add_row(views->breakdown_view->layout, "~CPU %u", views->row_count + 1);
    return views->row_count++;
}

static void add_cpu(struct cpu_views *views, const struct process *process, uint32_t cpu)
{
    uint64_t key = cpu_key(process->node, cpu);
    g_autofree char *name = g_strdup_printf("CPU %u", cpu);
    if (!id_map_get(&views->rows, key))
        id_map_put(&views->rows, key, GUINT_TO_POINTER(add_row(views, process->host, name) + 1));
}

/* The list is like "0-3,8". */
static void add_listed_cpus(struct cpu_views *views, const struct process *process,
                            const char *list)
{
    g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
    for (char **range = ranges; *range && views->row_count <= MOST_ROWS; range++) {
        char *rest;
        unsigned long first = strtoul(*range, &rest, 10);
        unsigned long last = *rest == '-' ? strtoul(rest + 1, nullptr, 10) : first;
        for (unsigned long cpu = first; cpu <= MIN(last, MOST_ROWS); cpu++)
            add_cpu(views, process, (uint32_t)cpu);
    }
}

/* Other tools record no places. Each thread then counts as a CPU. */
static void add_threads_as_cpus(struct cpu_views *views, const struct process *process)
{
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &process->threads[i];
        g_autofree char *track = track_name(views->model, thread);
        g_autofree char *name = g_strdup_printf("CPU of rank %u %s", process->rank, track);
        if (thread->kind < THREAD_STREAM)
            views->seats[thread->index].own_row = add_row(views, process->host, name);
    }
}

struct host {
    GQueue processes;
    GQueue cpu_lists; /* ranks that are confined to different CPUs each know a part */
};

static void add_host(struct cpu_views *views, struct host *host)
{
    const struct process *first = g_queue_peek_head(&host->processes);
    if (views->cpu_view->layout)
        layout_add_task(views->cpu_view->layout, first->host, first->host);
    uint32_t rows_before = views->row_count;
    for (const GList *list = host->cpu_lists.head; list; list = list->next)
        add_listed_cpus(views, first, list->data);
    bool has_topology = views->row_count > rows_before;
    for (const GList *each = host->processes.head; each && !has_topology; each = each->next)
        add_threads_as_cpus(views, each->data);
}

static void add_hosts(struct cpu_views *views)
{
    const struct model *model = views->model;
    const struct definitions *definitions = model->definitions;
    /* The last is for processes without a node. */
    uint32_t count = definitions->nodes.count + 1;
    g_autofree struct host *hosts = g_new0(struct host, count);
    for (struct process *each = model->processes; each < model->processes + model->process_count;
         each++)
        if (each->selected && each->thread_count > 0 && each->threads[0].kind < THREAD_STREAM)
            g_queue_push_tail(&hosts[MIN(each->node, count - 1)].processes, each);
    for (uint32_t i = 0; i < definitions->node_properties.count; i++) {
        const struct def_node_property *row = &definitions->node_properties.at[i];
        if (row->node != DEF_NONE && hosts[row->node].processes.length > 0 &&
            row->type == OTF2_TYPE_STRING &&
            strcmp(definitions_text(definitions, row->name), PROPERTY_CPUS) == 0)
            g_queue_push_tail(&hosts[row->node].cpu_lists,
                              (char *)definitions_text(definitions, row->value.stringRef));
    }
    for (struct host *host = hosts; host < hosts + count; host++) {
        if (host->processes.length > 0)
            add_host(views, host);
        g_queue_clear(&host->processes);
        g_queue_clear(&host->cpu_lists);
    }
}

struct cpu_views *cpu_views_new(struct model *model, const struct region_numbers *numbers,
                                struct view *cpu_view, struct view *breakdown_view,
                                struct breakdown *breakdown)
{
    struct cpu_views *views = g_new(struct cpu_views, 1);
    *views = (struct cpu_views){model,
                                numbers,
                                cpu_view,
                                breakdown_view,
                                .seats = g_new(struct seat, model->thread_count),
                                .breakdown = breakdown};
    /* A CPU's row can show any process of its node. */
    model->keeps_nodes_together = true;
    for (uint32_t i = 0; i < model->thread_count; i++)
        views->seats[i] = (struct seat){.link.data = &model->threads[i], .own_row = DEF_NONE};
    if (breakdown_view->layout)
        layout_add_task(breakdown_view->layout, "all nodes", "all CPUs");
    add_hosts(views);
    views->cpus = g_new0(struct cpu, views->row_count);
    model_observe(model, &(struct observer){.status = on_status}, views);
    return views;
}

void cpu_views_free(struct cpu_views *views)
{
    id_map_clear(&views->rows, nullptr);
    g_free(views->cpus);
    g_free(views->seats);
    g_free(views);
}
