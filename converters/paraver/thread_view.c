#include "converters/paraver/views.h"
#include "converters/timeline/links.h"
#include "converters/timeline/track_names.h"

#include <math.h>

/* A selection can cut off either end of these, and each push needs one pop. */
struct open_teams {
    uint32_t forks, teams;
};

struct thread_view {
    const struct model *model;
    const struct region_numbers *numbers;
    struct prv_records *records;
    uint32_t *rows;          /* of each thread */
    struct open_teams *open; /* likewise */
    struct links links;
    uint32_t cpus_seen;
};

static inline struct prv_row *row_of(struct thread_view *view, const struct thread *thread)
{
    return prv_touch(view->records, view->rows[thread->index]);
}

static inline void add_event(struct thread_view *view, const struct thread *thread, uint32_t type,
                             uint64_t value)
{
    prv_add_event(view->records, row_of(view, thread), type, value);
}

static void add_unless_zero(struct thread_view *view, const struct thread *thread, uint32_t type,
                            uint64_t value)
{
    if (value != 0)
        add_event(view, thread, type, value);
}

static void on_fork(void *context, const struct thread *thread, const struct team *team)
{
    struct thread_view *view = context;
    view->open[thread->index].forks++;
    add_event(view, thread, TYPE_PARALLEL, PARALLEL_REGION);
}

static void on_join(void *context, const struct thread *thread, const struct team *team)
{
    struct thread_view *view = context;
    if (view->open[thread->index].forks == 0)
        return;
    view->open[thread->index].forks--;
    add_event(view, thread, TYPE_PARALLEL, 0);
}

static void on_team_begin(void *context, const struct thread *thread, const struct task *task)
{
    struct thread_view *view = context;
    view->open[thread->index].teams++;
    add_event(view, thread, TYPE_TEAM, task->team->id);
    add_event(view, thread, TYPE_TEAM_MEMBER, task->member + 1);
}

static void on_team_end(void *context, const struct thread *thread, const struct task *task)
{
    struct thread_view *view = context;
    if (view->open[thread->index].teams == 0)
        return;
    view->open[thread->index].teams--;
    add_event(view, thread, TYPE_TEAM, 0);
    add_event(view, thread, TYPE_TEAM_MEMBER, 0);
}

static void on_status(void *context, const struct thread *thread, const struct status *old)
{
    struct thread_view *view = context;
    const struct status *status = &thread->status;
    if (thread->kind == THREAD_METRICS)
        return;
    struct prv_row *row = row_of(view, thread);
    show_status(row, view->numbers, status);
    prv_set_channel(row, TYPE_REGION, status->region ? status->region->index + 1 : 0);
    uint32_t cpu = status->cpu < MOST_ROWS ? status->cpu + 1 : 0;
    prv_set_channel(row, TYPE_CPU, cpu);
    view->cpus_seen = MAX(view->cpus_seen, cpu);

    const struct region *left = mpi_call_of(old), *entered = mpi_call_of(status);
    if (left && left != entered)
        prv_add_event(view->records, row, view->numbers[left->index].type, 0);
    if (entered && left != entered)
        prv_add_event(view->records, row, view->numbers[entered->index].type,
                      view->numbers[entered->index].on_enter);

    const struct open_teams *open = &view->open[thread->index];
    while (status->state == STATE_ABSENT && open->teams + open->forks > 0) {
        on_team_end(view, thread, nullptr);
        on_join(view, thread, nullptr);
    }
}

static void add_callers(struct thread_view *view, const struct thread *thread,
                        const struct frame *frame)
{
    const struct region *call = frame->region;
    add_unless_zero(view, thread, TYPE_CALLER, view->numbers[call->index].function);
    if (*call->file && view->model->is_weft)
        add_event(view, thread, TYPE_CALLER_LINE, call->index + 1);
    uint32_t caller = frame->callers;
    for (uint32_t level = 2; caller != DEF_NONE && level <= DEEPEST_CALLER; level++) {
        const struct def_calling_context *row =
            &view->model->definitions->calling_contexts.at[caller];
        add_unless_zero(view, thread, CALLER_BASE + level, number_caller(view->model, caller));
        add_unless_zero(view, thread, CALLER_LINE_BASE + level, row->source_location + 1);
        caller = row->parent;
    }
}

static inline void add_region(struct thread_view *view, const struct thread *thread,
                              const struct region_numbers *numbers, uint32_t value)
{
    if (numbers->type == TYPE_NONE || thread->kind >= THREAD_STREAM)
        return;
    struct prv_row *row = row_of(view, thread);
    prv_add_event(view->records, row, numbers->type, value);
    if (numbers->line_type != TYPE_NONE)
        prv_add_event(view->records, row, numbers->line_type, value);
}

static void on_enter(void *context, const struct thread *thread, const struct frame *frame)
{
    struct thread_view *view = context;
    const struct region_numbers *numbers = &view->numbers[frame->region->index];
    if (frame->region->kind == REGION_MPI)
        add_callers(view, thread, frame);
    else
        add_region(view, thread, numbers, numbers->on_enter);
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    struct thread_view *view = context;
    const struct region_numbers *numbers = &view->numbers[frame->region->index];
    if (frame->region->kind != REGION_MPI)
        add_region(view, thread, numbers, numbers->on_leave);
}

static void on_task_named(void *view, const struct thread *thread, const struct task *task)
{
    add_event(view, thread, TYPE_TASK_IDENTIFIER, task->id);
}

static void on_task_detach(void *view, const struct thread *thread, const struct task *task)
{
    add_event(view, thread, TYPE_DETACHED, task->id);
}

static void on_task_end(void *view, const struct thread *thread, const struct task *task)
{
    if (task->outcome == TASK_CANCELLED)
        add_event(view, thread, TYPE_CANCELLED, task->id);
    else if (task->detached.thread && task->fulfilled.thread)
        add_event(view, thread, TYPE_FULFILLED, task->id);
}

static void on_collective(void *context, const struct thread *thread,
                          const struct collective_part *part)
{
    struct thread_view *view = context;
    add_event(view, thread, TYPE_SENT, part->sent);
    add_event(view, thread, TYPE_RECEIVED, part->received);
    add_unless_zero(view, thread, TYPE_ROOT, part->is_root);
    add_event(view, thread, TYPE_COMMUNICATOR,
              number_communicator(view->model, part->collective->communicator, thread->process));
}

static void on_device_begin(void *view, const struct thread *stream,
                            const struct device_operation *operation)
{
    add_event(view, stream, TYPE_DEVICE_OPERATION, operation->kind + 1);
    add_unless_zero(view, stream, TYPE_DEVICE_TASK, operation->task);
    add_unless_zero(view, stream, TYPE_BYTES, operation->bytes);
    add_unless_zero(view, stream, TYPE_KERNEL_MODE, operation->mode);
    add_unless_zero(view, stream, TYPE_KERNEL_TEAMS, operation->teams);
    add_unless_zero(view, stream, TYPE_KERNEL_THREADS, operation->threads);
    add_unless_zero(view, stream, TYPE_HOST_OBSERVED, operation->host_observed);
}

static void on_device_end(void *view, const struct thread *stream,
                          const struct device_operation *operation)
{
    add_event(view, stream, TYPE_DEVICE_OPERATION, 0);
    const uint64_t values[] = {operation->task,  operation->bytes,   operation->mode,
                               operation->teams, operation->threads, operation->host_observed};
    for (uint32_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i] != 0)
            add_event(view, stream, TYPE_DEVICE_TASK + i, 0);
}

static void on_metric(void *context, const struct thread *thread, const struct metric_value *metric)
{
    struct thread_view *view = context;
    double value = metric->value;
    if (view->model->definitions->metric_members.at[metric->member].value_type == OTF2_TYPE_DOUBLE)
        value *= exp10(REAL_DIGITS);
    if (!isnan(value))
        add_event(view, thread, METRIC_BASE + metric->member,
                  (uint64_t)llround(CLAMP(value, -9e18, 9e18)));
}

static void on_record(void *context, const struct thread *thread, const struct event *event)
{
    struct thread_view *view = context;
    if (event->kind == EVENT_PARAMETER && model_parameter(view->model, event) == PARAMETER_CHUNK)
        add_event(view, thread, TYPE_CHUNK, event->id + 1);
    else if (event->kind == EVENT_RMA_PUT || event->kind == EVENT_RMA_GET ||
             event->kind == EVENT_RMA_ATOMIC || event->kind == EVENT_IO_COMPLETE)
        add_event(view, thread, TYPE_BYTES, event->bytes);
}

static void draw_line(void *context, const struct link *link)
{
    struct thread_view *view = context;
    const struct message *message = link->message;
    struct prv_line_end from = {view->rows[link->from.thread->index], link->from.time,
                                link->from.time};
    struct prv_line_end to = {view->rows[link->to.thread->index], link->to.time, link->to.time};
    if (message) {
        from.logical = message->send.begin;
        to.logical = message->post.thread ? message->post.begin : message->receive.begin;
    }
    prv_add_line(view->records, from, to, link->bytes,
                 message ? message->tag : LINK_TAG_BASE + link->kind);
}

/* Metrics have no row. They show on their device's first stream, or else on the main thread. */
static const struct thread *metric_host(const struct thread *metrics)
{
    const struct process *process = metrics->process;
    for (const struct thread *other = process->threads; other < metrics; other++)
        if (other->kind == THREAD_STREAM && other->device == metrics->device)
            return other;
    return process->threads;
}

static void add_rows(struct thread_view *view, struct layout *layout, const struct process *process)
{
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &process->threads[i];
        g_autofree char *name = track_name(view->model, thread);
        view->rows[thread->index] = thread->kind == THREAD_METRICS && i > 0
                                        ? view->rows[metric_host(thread)->index]
                                        : layout_add_row(layout, "rank %u %s", process->rank, name);
    }
}

static void add_communicators(const struct model *model, struct layout *layout,
                              const uint32_t *task_of_process)
{
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(uint32_t));
    const struct communicator *self = nullptr;
    for (uint32_t i = 0; i < model->communicator_count; i++) {
        const struct communicator *communicator = &model->communicators[i];
        if (communicator->paradigm != OTF2_PARADIGM_MPI)
            continue;
        if (communicator->is_self) {
            self = communicator;
            continue;
        }
        g_array_set_size(tasks, 0);
        for (uint32_t member = 0; member < communicator->size; member++) {
            const struct thread *thread = communicator->members[member];
            if (thread && task_of_process[thread->process->index])
                g_array_append_val(tasks, task_of_process[thread->process->index]);
        }
        if (tasks->len > 0)
            layout_add_communicator(layout, number_communicator(model, communicator, nullptr),
                                    tasks);
    }
    for (uint32_t i = 0; self && i < model->process_count; i++) {
        g_array_append_val(g_array_set_size(tasks, 0), task_of_process[i]);
        if (task_of_process[i])
            layout_add_communicator(layout, number_communicator(model, self, &model->processes[i]),
                                    tasks);
    }
}

struct thread_view *thread_view_new(struct model *model, const struct region_numbers *numbers,
                                    struct view *output, unsigned lines)
{
    struct thread_view *view = g_new(struct thread_view, 1);
    *view = (struct thread_view){model,
                                 numbers,
                                 &output->records,
                                 g_new0(uint32_t, model->thread_count),
                                 g_new0(struct open_teams, model->thread_count),
                                 {model, lines, draw_line, view},
                                 0};
    g_autofree uint32_t *tasks = g_new0(uint32_t, model->process_count);
    for (uint32_t i = 0; i < model->process_count; i++) {
        const struct process *process = &model->processes[i];
        if (!process->selected || process->thread_count == 0)
            continue;
        tasks[i] = layout_add_task(output->layout, process->host, process->name);
        add_rows(view, output->layout, process);
    }
    add_communicators(model, output->layout, tasks);

    static const struct observer observer = {
        .status = on_status,
        .enter = on_enter,
        .leave = on_leave,
        .fork = on_fork,
        .join = on_join,
        .team_begin = on_team_begin,
        .team_end = on_team_end,
        .task_create = on_task_named,
        .task_start = on_task_named,
        .task_detach = on_task_detach,
        .task_end = on_task_end,
        .collective_begin = on_collective,
        .device_begin = on_device_begin,
        .device_end = on_device_end,
        .metric = on_metric,
        .record = on_record,
    };
    model_observe(model, &observer, view);
    links_observe(&view->links);
    return view;
}

uint32_t thread_view_cpus_seen(const struct thread_view *view)
{
    return view->cpus_seen;
}

void thread_view_free(struct thread_view *view)
{
    g_free(view->rows);
    g_free(view->open);
    g_free(view);
}
