/* The life of explicit tasks, and which of them each thread holds. */
#include "libtrace/model/engine.h"
#include "libtrace/support/order.h"

#include <inttypes.h>

void task_release(struct engine *engine, struct task *task)
{
    while (task && !--task->references) {
        struct task *parent = task->parent;
        if (task->team)
            team_release(engine, task->team);
        g_free(task->predecessors.at);
        g_free(task->saved);
        RECYCLE(task);
        task = parent;
    }
}

/* In weft's archives the key is the id. Other tools count generations anew in each team. */
static uint64_t key_of(struct engine *engine, const struct thread *thread,
                       const struct event *event)
{
    if (!engine->model.is_weft)
        return ((uint64_t)event->ref << 44 ^ task_id(event->peer, event->tag)) & ~JOIN_ID_BIT;
    const struct thread *creator =
        event->ref == DEF_NONE
            ? nullptr
            : model_peer(&engine->model.communicators[event->ref], thread, event->peer);
    if (!creator)
        flaw(engine, RULE_UNDEFINED_REFERENCE, thread, "a task's creator is not in its team");
    return task_id((creator ? creator : thread)->number, event->tag) & ~JOIN_ID_BIT;
}

static void misuse(struct engine *engine, const struct thread *thread, uint64_t id,
                   const char *what)
{
    flaw(engine, RULE_TASK_LIFE_CYCLE, thread, "task %" PRIu64 " %s", id, what);
}

/* The running task, unless the runtime lets a task of its own create it on another's behalf. */
static struct task *parent_of(const struct thread *thread, const struct event *event)
{
    if (!event_has(event, ATTRIBUTE_TASK))
        return thread->task;
    const struct process *process = thread->process;
    uint64_t id = event_attribute(event, ATTRIBUTE_TASK) & ~JOIN_ID_BIT;
    if ((uint32_t)id)
        return id_map_get(&process->private->tasks, id);
    for (uint32_t i = 0; i < process->thread_count; i++)
        if (process->threads[i].number == id >> 32)
            for (struct task *task = process->threads[i].task; task; task = task->below)
                if (!task->id && task->team == thread->task->team)
                    return task;
    return nullptr;
}

static void count_creation(struct thread *thread, uint64_t id)
{
    thread->process->private->has_irregular_ids |=
        id >> 32 != thread->number || (uint32_t)id <= thread->tasks_created;
    thread->tasks_created = (uint32_t)id;
}

/* The history is seldom in the cache, and is not needed while each thread's own ids only grow. */
static bool has_ended_before(struct engine *engine, struct process_private *process, uint64_t id)
{
    return process->has_irregular_ids && history_get(&engine->history, &process->history, id).tasks;
}

void task_create(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct process_private *process = thread->process->private;
    uint64_t key = key_of(engine, thread, event);
    uint64_t id = engine->model.is_weft ? key : task_id(thread->number, thread->tasks_created + 1);
    count_creation(thread, id);
    if (has_ended_before(engine, process, id) || !event->tag || id_map_get(&process->tasks, key)) {
        misuse(engine, thread, id, "is created twice");
        return;
    }
    account_work(engine, thread);
    struct task *creator = thread->task;
    uint32_t flags = (uint32_t)event_attribute(event, ATTRIBUTE_TASK_FLAGS);
    struct task *parent = flags & TASK_ADOPTED ? nullptr : parent_of(thread, event);
    struct moment now = moment_now(engine, thread);
    struct task *task = NEW(struct task, .id = id, .key = key, .team = creator->team,
                            .parent = parent, .type = innermost_region(thread), .flags = flags,
                            .created = now, .ready = now, .depth = creator->depth, .references = 1);
    if (parent)
        parent->references++;
    task->team->references++;
    id_map_put(&process->tasks, key, task);
    thread->creating = key;
    EMIT(task_create, thread, task);
}

/* Takes the running task, which has no frames there, off the thread. */
static void unhost(struct engine *engine, struct thread *thread)
{
    struct task *task = thread->task;
    account_work(engine, thread);
    thread->task = task->below;
    task->host = nullptr;
    task_release(engine, task);
}

void task_suspend(struct engine *engine, struct thread *thread)
{
    struct task *task = thread->task;
    task->saved_count = thread->depth - task->base;
    if (task->saved_count)
        task->saved =
            g_memdup2(&thread->frames[task->base], task->saved_count * sizeof *task->saved);
    while (thread->depth > task->base)
        frame_pop(engine, thread, true);
    unhost(engine, thread);
}

static void start(struct engine *engine, struct thread *thread, struct task *task)
{
    if (task->waiting_for) {
        flaw(engine, RULE_DEPENDENCE_ORDER, thread,
             "task %" PRIu64 " starts while %u of its predecessors have not completed", task->id,
             task->waiting_for);
        task->team->blocked--;
    }
    task->started = moment_now(engine, thread);
    task->team->offloaded += (task->flags & TASK_TARGET) != 0;
    EMIT(task_start, thread, task);
}

static void host(struct engine *engine, struct thread *thread, struct task *task)
{
    /* Another thread may take an untied task up at any time, so none stays beneath another. */
    if (thread->task->flags & TASK_UNTIED && thread->task->id)
        task_suspend(engine, thread);
    account_work(engine, thread);
    task->below = thread->task;
    task->base = thread->depth;
    task->host = thread;
    task->references++;
    thread->task = task;
    if (!task->started.thread)
        start(engine, thread, task);
    for (uint32_t i = 0; i < task->saved_count; i++)
        frame_push(engine, thread, &task->saved[i]);
    task->saved_count = 0;
    g_clear_pointer(&task->saved, g_free);
}

/* Suspends what runs on top of the task, or of the innermost implicit task if that comes first. */
static void uncover(struct engine *engine, struct thread *thread, const struct task *task)
{
    while (thread->task != task && thread->task->id)
        task_suspend(engine, thread);
}

static void switch_to(struct engine *engine, struct thread *thread, struct task *task)
{
    bool moves = task->started.thread && task->started.thread != thread;
    if (task->host == thread) {
        uncover(engine, thread, task);
    } else if (task->host && task->host->task == task) {
        flaw(engine, RULE_TASK_ON_TWO_THREADS, thread, "task %" PRIu64 " still runs on thread %u",
             task->id, task->host->number);
    } else if (task->detached.thread) {
        misuse(engine, thread, task->id, "runs after its body has ended");
    } else {
        if (moves && !(task->flags & TASK_UNTIED))
            flaw(engine, RULE_TIED_TASK_MOVED, thread, "task %" PRIu64 " started on thread %u",
                 task->id, task->started.thread->number);
        if (!task->host)
            host(engine, thread, task);
    }
}

void task_switch(struct engine *engine, struct thread *thread, const struct event *event)
{
    thread->creating = 0;
    if (event->tag) {
        uint64_t key = key_of(engine, thread, event);
        struct task *task = id_map_get(&thread->process->private->tasks, key);
        if (task)
            switch_to(engine, thread, task);
        else
            misuse(engine, thread, key, "runs before its creation or after its completion");
    } else {
        uncover(engine, thread, nullptr);
    }
    status_refresh(engine, thread);
}

/* The task's body is over, wherever it is. */
static void end_body(struct engine *engine, struct task *task)
{
    struct thread *thread = task->host;
    if (!thread)
        return;
    uncover(engine, thread, task);
    if (thread->task == task) {
        frames_abandon(engine, thread);
        unhost(engine, thread);
    }
    status_refresh(engine, thread);
}

void task_mark(struct engine *engine, struct thread *thread, enum parameter mark, uint64_t id)
{
    struct process_private *process = thread->process->private;
    struct task *task = id & JOIN_ID_BIT ? nullptr : id_map_get(&process->tasks, id);
    if (!task) {
        /* The event of a cancelled task may be fulfilled after the task is gone. */
        if (mark != PARAMETER_FULFILLED ||
            !history_get(&engine->history, &process->history, id).tasks)
            misuse(engine, thread, id, "is detached, fulfilled or cancelled but is not open");
    } else if (mark == PARAMETER_CANCELLED) {
        task->cancelled = true;
    } else if (mark == PARAMETER_FULFILLED) {
        if (task->fulfilled.thread)
            misuse(engine, thread, id, "is fulfilled twice");
        task->fulfilled = moment_now(engine, thread);
    } else if (thread->task != task) {
        misuse(engine, thread, id, "detaches but is not running");
    } else {
        end_body(engine, task);
        task->detached = moment_now(engine, thread);
        task->team->detached++;
        EMIT(task_detach, thread, task);
    }
}

static void end_task(struct engine *engine, const struct thread *thread, struct task *task,
                     enum task_outcome outcome)
{
    struct team *team = task->team;
    end_body(engine, task);
    task->outcome = outcome;
    team->detached -= task->detached.thread != nullptr;
    team->offloaded -= task->started.thread && task->flags & TASK_TARGET;
    team->blocked -= !task->started.thread && task->waiting_for;
    team->depth = MAX(team->depth, task->depth);
    if (task->parent) {
        task->parent->last_child = moment_now(engine, thread);
        task->parent->children_depth = MAX(task->parent->children_depth, task->depth);
    }
    dependences_release(engine, thread, task);
    EMIT(task_end, thread, task);
    /* An ended task needs its parent no more, and a long chain of them must not pile up. */
    task_release(engine, g_steal_pointer(&task->parent));
    task_release(engine, task);
}

static void check_completion(struct engine *engine, const struct thread *thread,
                             const struct task *task)
{
    if (task->host && task != thread->task)
        misuse(engine, thread, task->id, "completes while another task or thread holds it");
    else if (task->saved_count)
        flaw(engine, RULE_UNBALANCED_ENTER, thread, "task %" PRIu64 " completes inside '%s'",
             task->id, task->saved[task->saved_count - 1].region->name);
    else if (task->cancelled || thread->process->private->has_paused)
        return;
    else if (!task->started.thread)
        misuse(engine, thread, task->id, "completes without having run");
    else if (task->detached.thread && !task->fulfilled.thread)
        misuse(engine, thread, task->id, "completes without its fulfil");
}

void task_complete(struct engine *engine, struct thread *thread, const struct event *event)
{
    uint64_t key = key_of(engine, thread, event);
    struct task *task = id_map_take(&thread->process->private->tasks, key);
    if (!task) {
        misuse(engine, thread, key, "completes twice, or without a creation");
    } else if (event_has(event, ATTRIBUTE_CUT)) {
        end_task(engine, thread, task, TASK_UNFINISHED);
    } else {
        check_completion(engine, thread, task);
        end_task(engine, thread, task, task->cancelled ? TASK_CANCELLED : TASK_COMPLETED);
    }
}

static int by_id(const void *left, const void *right)
{
    uint64_t a = (*(struct task *const *)left)->id, b = (*(struct task *const *)right)->id;
    return ORDER(a, b);
}

void tasks_finish(struct engine *engine, struct process *process)
{
    struct id_map *tasks = &process->private->tasks;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    size_t cursor = 0;
    for (struct task *task; (task = id_map_next(tasks, &cursor));)
        if (!(task->id & JOIN_ID_BIT))
            g_ptr_array_add(open, task);
    g_ptr_array_sort(open, by_id);
    /* The join nodes go with their last members. */
    for (unsigned i = 0; i < open->len; i++) {
        struct task *task = id_map_take(tasks, ((struct task *)open->pdata[i])->key);
        flaw_at(engine, RULE_TASK_LIFE_CYCLE, task->created, "task %" PRIu64 " never completes",
                task->id);
        end_task(engine, task->created.thread, task, TASK_UNFINISHED);
    }
    id_map_clear(tasks, nullptr);
}
