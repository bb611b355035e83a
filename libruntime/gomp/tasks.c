/* libgomp: explicit tasks and their cancellation. */
#include "libruntime/gomp/tasks.h"

#include "libruntime/pause.h"

#define CANCEL_TASKGROUP 8

INTERPOSE(bool, GOMP_cancellation_point, "GOMP_4.0", GROUP_TASKS, BY_CALLER, (int kind), (kind))
{
    bool is_cancelled = REAL(call.runtime, GOMP_cancellation_point)(kind);
    current_frame()->is_cancelled |= is_cancelled;
    return is_cancelled;
}

INTERPOSE(bool, GOMP_cancel, "GOMP_4.0", GROUP_TASKS, BY_CALLER, (int kind, bool activates),
          (kind, activates))
{
    if (activates && call.runtime->may_cancel) {
        note_scope_begin(GROUP_TASKS, CONSTRUCT_CANCEL, site_of_call(call));
        note_scope_end(CONSTRUCT_CANCEL);
    }
    bool is_cancelled = REAL(call.runtime, GOMP_cancel)(kind, activates);
    current_frame()->is_cancelled |= is_cancelled;
    return is_cancelled;
}

uint64_t task_note_creation(const struct runtime *runtime, site_id site, unsigned flags,
                            void **depend)
{
    uint64_t task = note_task_create(site, flags, depend ? ORIGIN_DEPENDENT : ORIGIN_PLAIN);
    if (depend && !(task & TASK_UNRECORDED))
        note_depend_list(runtime, depend);
    return task;
}

static void switch_to(struct frame *frame)
{
    note_task_switch(&frame->task);
    if (UNLIKELY(frame->event))
        event_update(frame->event, frame->task);
}

void task_begin(struct frame *frame)
{
    struct possible_wait *wait = current_frame()->wait;
    if (UNLIKELY(wait))
        wait_show(wait);
    frame_push(frame);
    switch_to(frame);
}

void task_end(struct frame *frame)
{
    bool is_detached = UNLIKELY(frame->event) && event_update(frame->event, frame->task);
    frame_pop(frame);
    /* In the join barrier the implicit task has no frame, and the outer one is of another team. */
    bool is_in_outer = !frame->outer->is_forking;
    note_task_end(frame->task,
                  is_detached           ? OUTCOME_DETACHED
                  : frame->is_cancelled ? OUTCOME_CANCELLED
                                        : OUTCOME_COMPLETED,
                  is_in_outer ? &frame->outer->task : &(uint64_t){IMPLICIT_TASK});
}

static void adopt_running_task(void)
{
    if (current_frame() && current_frame()->task & TASK_UNRECORDED)
        switch_to(current_frame());
}
ON_RESUME(adopt_running_task);

static unsigned flags_of(unsigned flags)
{
    bool is_included = current_frame()->is_final;
    return (flags & GOMP_IF && !is_included ? 0 : TASK_UNDEFERRED) |
           (flags & GOMP_UNTIED ? TASK_UNTIED : 0) |
           (flags & GOMP_FINAL || is_included ? TASK_FINAL : 0) |
           (flags & GOMP_MERGEABLE ? TASK_MERGEABLE : 0);
}

static void do_nothing(void *data)
{
}

void task_source_init(struct task_source *source, struct call call, body_function body, void *data,
                      copy_function copy, long size, long alignment, unsigned flags)
{
    alignment = alignment > (long)sizeof(void *) ? alignment : (long)sizeof(void *);
    long offset = ((long)sizeof source->header + alignment - 1) & -alignment;
    /* libgomp discards no task whose variables a copy function has constructed. */
    *source = (struct task_source){
        .header = {.runtime = call.runtime,
                   .body = body,
                   .data_offset = (uint32_t)offset,
                   .site = body == do_nothing ? site_of_call(call) : site_of_body(body),
                   .flags = (uint8_t)flags_of(flags),
                   .is_discardable = call.runtime->may_cancel && !copy},
        .data = data,
        .copy = copy,
        .size = offset + size,
        .alignment = alignment,
        .has_event = flags & GOMP_DETACH};
}

void task_copy(void *block, void *data)
{
    struct task_source *source = data;
    struct task_header *header = block;
    *header = source->header;
    source->was_copied = true;
    if (header->has_bounds)
        header->task = note_task_create(header->site, header->flags, ORIGIN_PLAIN);
    if (UNLIKELY(source->has_event)) {
        header->event = (void *)header->head[0];
        if (source->data)
            *(void **)source->data = header->event;
        event_add(header->runtime, header->event, header->task);
    }
    void *copy = (char *)block + header->data_offset;
    if (source->copy)
        source->copy(copy, source->data);
    else if (source->data)
        memcpy(copy, source->data, (size_t)source->size - header->data_offset);
}

/* The runtime builds the block of a task that it runs at once on the stack. */
static bool runs_at_once(const struct task_header *header, const void *stack)
{
    return (uintptr_t)stack < (uintptr_t)header &&
           (uintptr_t)header < (uintptr_t)current_frame()->creator_stack;
}

/* This cancellation point tests just what the runtime tests before it starts a queued task. */
static bool is_discarded(struct task_header *header)
{
    if (!REAL(header->runtime, GOMP_cancellation_point)(CANCEL_TASKGROUP))
        return false;
    if (header->event)
        event_abandon(header->event);
    return true;
}

static void note_discarded(uint64_t task)
{
    uint64_t running = openmp_thread.noted_task;
    if (!(task & TASK_UNRECORDED))
        note_task_end(task, OUTCOME_CANCELLED, &running);
}

void task_run(void *block)
{
    struct task_header *header = block;
    thread_attach(OPENMP_THREAD_WORKER);
    struct possible_wait *wait = current_frame()->wait;
    bool is_at_once = runs_at_once(header, __builtin_frame_address(0));
    if (UNLIKELY(wait)) {
        wait_show(wait);
        if (is_at_once)
            wait_end(wait);
    }
    struct frame frame = {.runtime = header->runtime,
                          .body = header->body,
                          .task = header->task,
                          .event = header->event,
                          .is_final = header->flags & TASK_FINAL};
    if (UNLIKELY(header->is_created_at_start)) {
        frame.task = note_task_create(header->site, header->flags, ORIGIN_PLAIN);
    } else if (UNLIKELY(header->is_discardable) && !is_at_once && is_discarded(header)) {
        note_discarded(header->task);
        return;
    }
    void *data = (char *)block + header->data_offset;
    if (header->has_bounds)
        memcpy(data, header->head, sizeof header->head);
    task_begin(&frame);
    header->body(data);
    task_end(&frame);
    /* The runtime now waits for the event of a task that it did not defer. */
    if (UNLIKELY(frame.event) && is_at_once && event_update(frame.event, frame.task)) {
        *wait = wait_may_begin(GROUP_TASKS, CONSTRUCT_TASKWAIT, header->site);
        wait_show(wait);
    }
}

/* Older GCCs pass fewer arguments; the runtime reads one only if its flag is set. */
INTERPOSE(void, GOMP_task, "GOMP_2.0", GROUP_TASKS, BY_BODY,
          (body_function body, void *data, copy_function copy, long size, long alignment,
           bool may_defer, unsigned flags, void **depend, int priority, void *event),
          (body, data, copy, size, alignment, may_defer, flags, depend, priority, event))
{
    struct task_source source;
    task_source_init(&source, call, body, data, copy, size, alignment,
                     flags | (may_defer ? GOMP_IF : 0));
    struct task_header *header = &source.header;
    header->task = task_note_creation(call.runtime, header->site, header->flags,
                                      flags & GOMP_DEPEND ? depend : nullptr);

    struct frame *frame = current_frame();
    struct possible_wait wait = {}, *outer_wait = frame->wait;
    const void *outer_stack = frame->creator_stack;
    if (flags & GOMP_DEPEND)
        wait = wait_may_begin(GROUP_TASKS, CONSTRUCT_TASKWAIT_DEPEND, header->site);
    frame->wait = flags & (GOMP_DEPEND | GOMP_DETACH) ? &wait : nullptr;
    frame->creator_stack = __builtin_frame_address(0);
    REAL(call.runtime, GOMP_task)(task_run, &source, task_copy, source.size, source.alignment,
                                  may_defer, flags, depend, priority, event);
    frame->wait = outer_wait;
    frame->creator_stack = outer_stack;
    if (UNLIKELY(wait.is_open))
        wait_end(&wait);
    if (UNLIKELY(!source.was_copied))
        note_discarded(header->task);
}

/* By the specification this is a task with an empty body. */
INTERPOSE(void, GOMP_taskwait_depend_nowait, "GOMP_5.1.1", GROUP_TASKS, BY_CALLER, (void **depend),
          (depend))
{
    record_GOMP_task(call, do_nothing, nullptr, nullptr, 0, 1, true, GOMP_DEPEND, depend, 0,
                     nullptr);
}
