/* Each thread's stack of regions, and the status that follows from it. */
#include "libtrace/model/engine.h"

/* How far down a Leave looks for its Enter in a flawed trace. */
#define MOST_LOST_LEAVES 64

static inline void describe_outside_regions(const struct thread *thread, struct status *status)
{
    if (thread->task->below) {
        status->state = STATE_RUNTIME;
        status->subsystem = thread->task->id       ? SUBSYSTEM_TASK_SCHEDULE
                            : thread->task->member ? SUBSYSTEM_BARRIER_FORK
                                                   : SUBSYSTEM_FORK_CALL;
    } else if (thread->kind == THREAD_WORKER || thread->kind == THREAD_HELPER) {
        status->state = thread->called ? STATE_RUNTIME : STATE_IDLE;
        status->subsystem = thread->called ? SUBSYSTEM_BARRIER_FORK : SUBSYSTEM_WORKER_LOOP;
    } else {
        status->state = thread->kind >= THREAD_STREAM ? STATE_IDLE : STATE_COMPUTE;
    }
}

static inline struct status describe(const struct thread *thread)
{
    if (UNLIKELY(!thread->alive))
        return (struct status){.cpu = NO_CPU};
    const struct task *task = thread->task;
    struct status status = {.task = task->id, .cpu = thread->cpu};
    uint32_t depth = thread->depth;
    depth -= depth && thread->frames[depth - 1].polled;
    if (depth)
        status.region = thread->frames[depth - 1].region;
    if (depth > task->base) {
        const struct frame *frame = &thread->frames[depth - 1];
        status.state = frame->region->state;
        status.subsystem = frame->subsystem;
        status.label = frame->label;
    } else {
        describe_outside_regions(thread, &status);
    }
    if (task->label && (!status.label || (task->body && status.label == task->body->label)))
        status.label = task->label;
    if (thread->forked && thread->forked->encountering == task &&
        thread->forked->fork_depth == depth) {
        status.state = STATE_RUNTIME;
        status.subsystem = SUBSYSTEM_FORK_CALL;
    }
    if (status.subsystem == SUBSYSTEM_NONE && thread->attached)
        status.subsystem = SUBSYSTEM_ATTACHED;
    if (thread->operation)
        status.state = thread->operation->kind == DEVICE_KERNEL ? STATE_COMPUTE : STATE_TRANSFER;
    else if (UNLIKELY(thread->process->paused))
        status = (struct status){.state = STATE_PAUSED, .cpu = thread->cpu};
    return status;
}

void status_refresh(struct engine *engine, struct thread *thread)
{
    const struct status before = thread->status, next = describe(thread);
    if (next.region == before.region && next.state == before.state && next.task == before.task &&
        next.subsystem == before.subsystem && next.label == before.label && next.cpu == before.cpu)
        return;
    account_work(engine, thread);
    thread->status = next;
    EMIT(status, thread, &before);
    thread->since = engine->model.now;
}

static inline struct frame *add_frame(struct thread *thread)
{
    if (UNLIKELY(thread->depth == thread->capacity)) {
        thread->capacity = 2 * thread->capacity + 4;
        thread->frames = g_renew(struct frame, thread->frames, thread->capacity);
    }
    return &thread->frames[thread->depth++];
}

void frame_push(struct engine *engine, struct thread *thread, const struct frame *saved)
{
    struct frame *frame = add_frame(thread);
    *frame = *saved;
    frame->begin = engine->model.now;
    frame->resumed = true;
    EMIT(enter, thread, frame);
}

void frame_pop(struct engine *engine, struct thread *thread, bool interrupted)
{
    struct frame *frame = &thread->frames[thread->depth - 1];
    frame->interrupted = interrupted;
    EMIT(leave, thread, frame);
    if (thread->finishing)
        messages_end_sends(engine, thread);
    thread->depth--;
    if (UNLIKELY(thread->operation) && thread->operation->region && !thread->depth)
        device_end(engine, thread);
}

static void inherit_channels(const struct thread *thread, struct frame *frame)
{
    const struct region *region = frame->region;
    const struct frame *outer = thread->depth > 1 ? frame - 1 : nullptr;
    frame->label = region->label;
    if (!frame->label && outer && thread->depth - 1 > thread->task->base)
        frame->label = outer->label;
    frame->subsystem = region->construct ? region->construct->subsystem : SUBSYSTEM_NONE;
    if (frame->subsystem == SUBSYSTEM_TASK_RUN && thread->task->flags & TASK_UNDEFERRED)
        frame->subsystem = SUBSYSTEM_TASK_RUN_IF0;
    if (frame->subsystem == SUBSYSTEM_NONE && outer)
        frame->subsystem = outer->subsystem;
}

static void note_body(struct task *task, const struct region *region)
{
    task->body = region;
    if (region->role == OTF2_REGION_ROLE_TASK_UNTIED)
        task->flags |= TASK_UNTIED;
    if (!task->id && !task->team->region)
        task->team->region = region;
}

static void read_call_attributes(struct engine *engine, struct thread *thread, struct frame *frame,
                                 const struct event *event)
{
    if (event_has(event, ATTRIBUTE_CALLERS) &&
        event_attribute(event, ATTRIBUTE_CALLERS) <
            engine->model.definitions->calling_contexts.count)
        frame->callers = (uint32_t)event_attribute(event, ATTRIBUTE_CALLERS);
    frame->polls = event_attribute(event, ATTRIBUTE_POLLS);
    if (!frame->polls)
        return;
    frame->poll_time = MIN(event_attribute(event, ATTRIBUTE_POLL_TIME), INT64_MAX);
    uint64_t end = frame->begin + frame->poll_time;
    heap_push(&engine->polls, (struct heap_entry){end, {thread->index}});
    engine->next_alarm = MIN(engine->next_alarm, end);
}

void frame_end_polls(struct engine *engine, struct thread *thread)
{
    if (!thread->depth)
        return;
    struct frame *frame = &thread->frames[thread->depth - 1];
    frame->polled = frame->polls && frame->begin + frame->poll_time <= engine->model.now;
    status_refresh(engine, thread);
}

static inline bool synchronises(const struct region *region)
{
    return region->state == STATE_BARRIER || region->state == STATE_TASK_WAIT;
}

void frame_enter(struct engine *engine, struct thread *thread, uint32_t index,
                 const struct event *event)
{
    if (UNLIKELY(index == DEF_NONE) && !is_defined(engine, thread, index, "region"))
        return;
    const struct region *region = &engine->model.regions[index];
    if (UNLIKELY(thread->kind == THREAD_STREAM))
        device_begin(engine, thread, region, event);
    struct task *task = thread->task;
    if (thread->depth == task->base && task->below && !task->body)
        note_body(task, region);
    struct frame *frame = add_frame(thread);
    *frame = (struct frame){.region = region, .begin = event->time, .callers = DEF_NONE};
    inherit_channels(thread, frame);
    if (event->attributes)
        read_call_attributes(engine, thread, frame, event);
    if (synchronises(region))
        dependences_synchronise(engine, thread, region, false, false);
    EMIT(enter, thread, frame);
    status_refresh(engine, thread);
}

static void abandon_frame(struct engine *engine, struct thread *thread)
{
    const struct frame *frame = &thread->frames[thread->depth - 1];
    flaw_at(engine, RULE_UNBALANCED_ENTER, (struct moment){thread, frame->begin},
            "'%s' is entered and never left", frame->region->name);
    frame_pop(engine, thread, false);
}

void frames_abandon(struct engine *engine, struct thread *thread)
{
    while (thread->depth > thread->task->base)
        abandon_frame(engine, thread);
}

/* Makes the region the innermost one, if it is open at all. */
static bool recover(struct engine *engine, struct thread *thread, const struct region *region)
{
    uint32_t open = MIN(thread->depth - thread->task->base, MOST_LOST_LEAVES);
    for (uint32_t above = 0; above < open; above++) {
        if (thread->frames[thread->depth - 1 - above].region == region) {
            while (above--)
                abandon_frame(engine, thread);
            return true;
        }
    }
    flaw(engine, RULE_UNBALANCED_LEAVE, thread, "'%s' is left but is not open in the running task",
         region->name);
    return false;
}

void frame_leave(struct engine *engine, struct thread *thread, uint32_t index,
                 const struct event *event)
{
    if (UNLIKELY(index == DEF_NONE) && !is_defined(engine, thread, index, "region"))
        return;
    const struct region *region = &engine->model.regions[index];
    if (UNLIKELY(thread->depth == thread->task->base || innermost_region(thread) != region) &&
        !recover(engine, thread, region))
        return;
    bool is_cut = event_has(event, ATTRIBUTE_CUT);
    if (is_cut && thread->process->cut && !thread->process->cut_in && !thread->process->paused)
        thread->process->cut_in = region;
    if (synchronises(region))
        dependences_synchronise(engine, thread, region, true, is_cut);
    if (region->role == OTF2_REGION_ROLE_TASK_CREATE)
        thread->creating = 0;
    frame_pop(engine, thread, false);
    status_refresh(engine, thread);
}
