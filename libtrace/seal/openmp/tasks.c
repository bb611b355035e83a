/* Explicit tasks, from creation to completion. */
#include "libtrace/seal/openmp/state.h"
#include "libtrace/seal/replay.h"
#include "libtrace/support/order.h"

#define WRITE_TASK(thread, event, task) \
    event_file_put_task(&(thread)->file, (thread)->time, TYPE_OF_##event, &(task)->name)

void task_free(void *pointer)
{
    struct task *task = pointer;
    task_clear(task);
    g_free(task->stack.frames);
    g_free(task);
}

void seal_splitter(struct seal_thread *thread, const struct record_splitter *record)
{
    id_map_put(&thread->sealer->openmp->splitters, record->task, thread);
}

static site_id taskloop_site(struct seal_thread *thread)
{
    const struct frame *taskloop = seal_find_frame(thread, CONSTRUCT_TASKLOOP);
    return taskloop ? taskloop->site : 0;
}

/* For an empty list the runtime announces dependences and then reports none. */
static bool dependences_follow(const struct seal_thread *thread)
{
    return journal_cursor_peek(&thread->sealer->replay->current->cursor) == RECORD_dependences;
}

static void write_creation(struct seal_thread *thread, struct task *task,
                           const struct record_task_create *record)
{
    struct task *parent = thread->openmp->running;
    seal_enter_construct(thread, CONSTRUCT_CREATE_TASK, task->site);
    if (record->flags)
        ATTACH(thread, TASK_FLAGS, record->flags);
    if (UNLIKELY(parent->is_splitter))
        ATTACH(thread, TASK, task->parent);
    WRITE_TASK(thread, ThreadTaskCreate, task);
    if (record->origin == ORIGIN_DEPENDENT && dependences_follow(thread)) {
        thread->openmp->creating = task;
        return;
    }
    if (UNLIKELY(record->origin == ORIGIN_AWAITED) && parent->awaited)
        dependences_write(thread, &parent->children, task->id, parent->awaited);
    seal_leave_innermost(thread);
}

void seal_task_create(struct seal_thread *thread, const struct record_task_create *record)
{
    struct openmp_sealer *openmp = thread->sealer->openmp;
    struct openmp_seal_thread *state = openmp_of(thread);
    const struct task *parent = state->running, *implicit = implicit_task_of(state);
    if (UNLIKELY(!implicit->name.size))
        team_name_implicit_task(thread);

    struct task *task = LIKELY(openmp->spare_tasks) ? openmp->spare_tasks : g_new0(struct task, 1);
    openmp->spare_tasks = task->beneath;
    *task = (struct task){.id = task_id(thread->index, ++state->generation),
                          .stack = {task->stack.frames, 0, task->stack.capacity},
                          .shown = task,
                          .parent = UNLIKELY(parent->is_splitter) ? parent->parent : parent->id,
                          .last_time = thread->time,
                          .site = record->site,
                          .body = CONSTRUCT_TASK};
    task_name_child(&task->name, &implicit->name, state->generation);
    task_table_add(&openmp->tasks, task->id, task);
    /* These can be taken from under a thread that has not reported leaving them. */
    if (UNLIKELY(record->flags & (TASK_UNTIED | TASK_TARGET)))
        seal_keep_in_step(thread->sealer);
    if (UNLIKELY(record->flags & TASK_UNTIED))
        task->body = CONSTRUCT_TASK_UNTIED;
    if (UNLIKELY(record->origin == ORIGIN_TASKLOOP)) {
        task->site = taskloop_site(thread);
        task->is_splitter = id_map_take(&openmp->splitters, task->id);
    }
    if (UNLIKELY(task->is_splitter))
        task->body = CONSTRUCT_TASKLOOP;
    else
        write_creation(thread, task, record);
}

void seal_dependences(struct seal_thread *thread, const struct record_dependences *record)
{
    struct openmp_seal_thread *state = openmp_of(thread);
    struct task *parent = state->running;
    dependences_collect(&state->dependences, record);
    if (record->continues)
        return;
    dependences_write(thread, &parent->children, state->creating ? state->creating->id : 0,
                      &state->dependences);
    if (state->creating) {
        seal_leave_tag(thread, CONSTRUCT_CREATE_TASK);
    } else {
        g_clear_pointer(&parent->awaited, id_list_free);
        parent->awaited = g_memdup2(&state->dependences, sizeof state->dependences);
        state->dependences = (struct id_list){};
    }
    state->creating = nullptr;
    state->dependences.count = 0;
}

static void show_running(struct seal_thread *thread, struct task *task)
{
    struct task *shown = task->shown;
    thread->openmp->running = task;
    if (thread->stack == &shown->stack)
        return;
    if (UNLIKELY(!shown->name.size))
        team_name_implicit_task(thread);
    thread->stack = &shown->stack;
    WRITE_TASK(thread, ThreadTaskSwitch, shown);
}

static bool is_explicit(const struct task *task)
{
    return (uint32_t)task->id;
}

/* Whether no team was begun on its thread after the task last ran. */
static bool is_within_reach(const struct task *task)
{
    const struct task *above = task->thread->openmp->running;
    while (above != task && is_explicit(above))
        above = above->beneath;
    return above == task;
}

/* The tasks above this one are untied and leave the thread. */
static void return_to(struct seal_thread *thread, struct task *task)
{
    for (struct task *above = thread->openmp->running; above != task; above = above->beneath) {
        above->thread = nullptr;
        above->last_time = thread->time;
    }
    show_running(thread, task);
}

static void run(struct seal_thread *thread, struct task *task)
{
    struct seal_thread *other = task->thread;
    if (other && !is_within_reach(task)) {
        seal_reject(thread->sealer, "a task runs while it waits for its own parallel region");
        return;
    }
    if (other == thread) {
        return_to(thread, task);
        return;
    }
    if (UNLIKELY(other)) {
        /* The runtime does not always say that an untied task has left a thread. */
        other->time = MAX(other->time, thread->time - 1);
        return_to(other, task->beneath);
    }
    seal_after(thread, task->last_time);
    task->thread = thread;
    task->beneath = thread->openmp->running;
    task->shown = task->is_splitter ? task->beneath->shown : task;
    show_running(thread, task);
    if (!task->has_started)
        seal_enter_construct(thread, task->body, task->site);
    task->has_started = true;
}

static bool is_yet_to_be_created(struct sealer *sealer, uint64_t id)
{
    const struct seal_thread *creator = id_map_get(&sealer->replay->threads, id >> 32);
    return (uint32_t)id &&
           (!creator || !creator->openmp || creator->openmp->generation < (uint32_t)id);
}

/* nullptr for a task that is gone, or if the record has been postponed. */
static struct task *find_task(struct seal_thread *thread, uint64_t id)
{
    struct task *task = task_table_get(&thread->sealer->openmp->tasks, id);
    if (UNLIKELY(!task) && is_yet_to_be_created(thread->sealer, id))
        seal_postpone(thread);
    return task;
}

void seal_task_switch(struct seal_thread *thread, const struct record_task_switch *record)
{
    struct openmp_seal_thread *state = openmp_of(thread);
    struct task *task;
    state->last_switch = record->next;
    if (record->next == IMPLICIT_TASK)
        return_to(thread, implicit_task_of(state));
    else if (record->next == TASK_BENEATH)
        return_to(thread, is_explicit(state->running) ? state->running->beneath : state->running);
    else if ((task = find_task(thread, record->next)) && !task->is_detached)
        run(thread, task);
}

void seal_own_task_switch(struct seal_thread *thread, const struct record_own_task_switch *record)
{
    uint64_t next = task_id(thread->index, openmp_of(thread)->generation - record->age);
    seal_task_switch(thread, &(struct record_task_switch){next});
}

static void complete(struct seal_thread *thread, struct task *task, bool is_cut)
{
    struct openmp_sealer *openmp = thread->sealer->openmp;
    if (is_cut && !task->is_splitter)
        ATTACH(thread, CUT, 1);
    if (!task->is_splitter)
        WRITE_TASK(thread, ThreadTaskComplete, task);
    if (UNLIKELY(thread->openmp && thread->openmp->creating))
        thread->openmp->creating = nullptr;
    task_clear(task);
    task_table_remove(&openmp->tasks, task->id);
    task->beneath = openmp->spare_tasks;
    openmp->spare_tasks = task;
}

/* Ends the body of the running task. The switch to the next one is still to be written. */
static void leave_body(struct seal_thread *thread, struct task *task)
{
    if (task->is_splitter)
        seal_leave_tag(thread, CONSTRUCT_TASKLOOP);
    else
        seal_leave_to(thread, 0);
    thread->openmp->running = task->beneath;
    task->thread = nullptr;
}

void seal_task_end(struct seal_thread *thread, const struct record_task_end *record)
{
    struct task *task = openmp_of(thread)->running;
    if (UNLIKELY(task->id != record->task || !is_explicit(task)))
        task = find_task(thread, record->task);
    if (!task || task->is_detached)
        return;
    /* Whichever thread lets go of an untied task last reports its end. */
    if (UNLIKELY(task->thread && task->thread != thread)) {
        task->thread->time = MAX(task->thread->time, thread->time);
        seal_after(thread, task->thread->time);
        thread = task->thread;
    }
    if (task->has_started && task != thread->openmp->running)
        run(thread, task);
    if (UNLIKELY(thread->sealer->error))
        return;
    if (task->has_started)
        leave_body(thread, task);
    else
        seal_after(thread, task->last_time);

    if (record->outcome == OUTCOME_DETACHED && !task->is_fulfilled) {
        seal_parameter(thread, PARAMETER_DETACHED, task->id);
        task->is_detached = true;
        task->last_time = thread->time;
    } else {
        if (record->outcome == OUTCOME_CANCELLED && !task->is_splitter)
            seal_parameter(thread, PARAMETER_CANCELLED, task->id);
        if (UNLIKELY(task->is_fulfilled))
            seal_after(thread, task->last_time);
        complete(thread, task, false);
    }
    show_running(thread, thread->openmp->running);
}

void seal_last_task_end(struct seal_thread *thread, const struct record_last_task_end *record)
{
    seal_task_end(thread,
                  &(struct record_task_end){openmp_of(thread)->last_switch, record->outcome});
}

/* Nothing tells beforehand which task another thread will fulfil. */
void seal_first_fulfil(struct seal_thread *thread, const struct record_first_fulfil *record)
{
    seal_keep_in_step(thread->sealer);
}

void seal_task_fulfil(struct seal_thread *thread, const struct record_task_fulfil *record)
{
    struct task *task = find_task(thread, record->task);
    if (!task)
        return;
    seal_after(thread, task->last_time);
    seal_parameter(thread, PARAMETER_FULFILLED, task->id);
    task->is_fulfilled = true;
    task->last_time = thread->time;
    if (task->is_detached)
        complete(thread, task, false);
}

RARE void tasks_cut_above(struct seal_thread *thread, struct task *base)
{
    for (struct task *task; (task = thread->openmp->running) != base && is_explicit(task);) {
        seal_mark_cut(thread->sealer, "a team ended before its tasks");
        if (!task->is_splitter)
            seal_cut_regions(thread);
        leave_body(thread, task);
        complete(thread, task, true);
        show_running(thread, thread->openmp->running);
    }
}

static int by_id(const void *left, const void *right)
{
    uint64_t a = (*(struct task *const *)left)->id, b = (*(struct task *const *)right)->id;
    return ORDER(a, b);
}

void tasks_cut_waiting(struct sealer *sealer)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    const struct id_map *tasks = task_table_gather(&sealer->openmp->tasks);
    size_t cursor = 0;
    for (struct task *task; (task = id_map_next(tasks, &cursor));)
        if (!task->thread)
            g_ptr_array_add(waiting, task);
    g_ptr_array_sort(waiting, by_id);

    for (unsigned i = 0; i < waiting->len; i++) {
        struct task *task = waiting->pdata[i];
        struct seal_thread *thread = seal_thread_at(sealer, task->id >> 32);
        thread = seal_is_open(thread) ? thread : sealer->threads->pdata[0];
        struct task *base = openmp_of(thread)->running;
        if (task->stack.depth) {
            run(thread, task);
            tasks_cut_above(thread, base);
        } else {
            complete(thread, task, true);
        }
    }
}
