/* Workers that idle in serial code, and threads that wait for a lock or a device. */
#include "converters/analysis/waits.h"

struct waiter {
    uint32_t teams, wide_teams; /* that it is in; a wide one has other members */
    uint64_t clock;             /* of a main thread: the scope's clock at its last change */
    uint64_t serial;            /* workers' time that waits for the next region to name its place */
    /* Of the operations that it has launched in the current construct. */
    struct cause longest;
    uint64_t longest_time;
    struct moment last_end; /* also of a stream's own last operation */
};

struct thread_waits {
    struct waits *waits;
    struct waiter *waiters;
};

static void book_serial(struct thread_waits *unit, const struct thread *thread,
                        const struct region *place, uint64_t time)
{
    waits_book(unit->waits, WAIT_SERIAL, place, (struct cause){.thread = thread}, time, time);
}

static void on_main_status(struct thread_waits *unit, const struct thread *thread,
                           const struct status *before)
{
    struct waiter *waiter = &unit->waiters[thread->index];
    uint64_t clock = scope_clock(unit->waits->scope, thread->process);
    uint64_t idle = (clock - waiter->clock) * unit->waits->idle_workers[thread->process->index];
    waiter->clock = clock;
    if (before->state == STATE_COMPUTE && !waiter->wide_teams && idle) {
        if (before->region)
            book_serial(unit, thread, before->region, idle);
        else
            waiter->serial += idle;
    }
    const struct region *region = thread->status.region;
    if (waiter->serial && (thread->status.state == STATE_ABSENT ||
                           (region && region->role == OTF2_REGION_ROLE_PARALLEL))) {
        waits_book(unit->waits, WAIT_SERIAL, region, (struct cause){thread, region, 0},
                   waiter->serial, waiter->serial);
        waiter->serial = 0;
    }
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct thread_waits *unit = context;
    const struct model *model = unit->waits->model;
    if (thread->kind == THREAD_MAIN && thread->process->thread_count > 1)
        on_main_status(unit, thread, before);
    else if (before->state == STATE_ABSENT && thread->kind == THREAD_PTHREAD)
        journey_note_wait(unit->waits->journey, thread, nullptr, model->now,
                          (struct moment){thread->process->threads, model->now});
    if (before->state != STATE_DEVICE_WAIT)
        return;
    struct waiter *waiter = &unit->waiters[thread->index];
    waits_book_thread(unit->waits, WAIT_DEVICE, thread, before->region, waiter->longest,
                      model_clip(model, thread->since, model->now),
                      waits_idle_behind(unit->waits, thread));
    if (waiter->last_end.time > thread->since)
        journey_note_wait(unit->waits->journey, thread, before->region, model->now,
                          waiter->last_end);
    waiter->longest_time = 0;
}

static void on_team_begin(void *context, const struct thread *thread, const struct task *task)
{
    struct thread_waits *unit = context;
    struct waiter *waiter = &unit->waiters[thread->index];
    if (!waiter->teams++ && thread->kind == THREAD_WORKER)
        unit->waits->idle_workers[thread->process->index]--;
    waiter->wide_teams += task->team->size > 1;
    journey_note_wait(unit->waits->journey, thread, task->team->region, unit->waits->model->now,
                      task->team->fork);
}

static void on_team_end(void *context, const struct thread *thread, const struct task *task)
{
    struct thread_waits *unit = context;
    struct waiter *waiter = &unit->waiters[thread->index];
    if (!--waiter->teams && thread->kind == THREAD_WORKER)
        unit->waits->idle_workers[thread->process->index]++;
    waiter->wide_teams -= task->team->size > 1;
}

static uint64_t held_since(const struct hold *hold, uint64_t time)
{
    return hold->end - CLAMP(time, hold->begin, hold->end);
}

static void on_lock_acquire(void *context, const struct thread *thread, const struct lock *lock)
{
    struct waits *waits = ((struct thread_waits *)context)->waits;
    if (thread->status.state != STATE_LOCK_WAIT || !thread->depth || !lock->last.thread ||
        lock->last.thread == thread)
        return;
    const struct frame *frame = &thread->frames[thread->depth - 1];
    if (lock->last.end <= frame->begin)
        return;
    const struct hold *worst = &lock->last;
    if (held_since(&lock->longest, frame->begin) > held_since(worst, frame->begin))
        worst = &lock->longest;
    waits_book_thread(waits, WAIT_LOCK, thread, frame->region,
                      (struct cause){worst->thread, worst->region, worst->task},
                      model_clip(waits->model, frame->begin, lock->last.end),
                      waits_idle_behind(waits, thread));
    journey_note_wait(waits->journey, thread, frame->region, waits->model->now,
                      (struct moment){lock->last.thread, lock->last.end});
}

static void on_device_begin(void *context, const struct thread *stream,
                            const struct device_operation *operation)
{
    struct thread_waits *unit = context;
    const struct call *launch = &operation->launch;
    if (launch->time >= unit->waiters[stream->index].last_end.time)
        journey_note_wait(unit->waits->journey, stream, launch->region, operation->begin,
                          (struct moment){launch->thread, launch->time});
}

static void on_device_end(void *context, const struct thread *stream,
                          const struct device_operation *operation)
{
    struct thread_waits *unit = context;
    const struct thread *host =
        operation->launch.thread ? operation->launch.thread : stream->process->threads;
    struct waiter *waiter = &unit->waiters[host->index];
    waiter->last_end = unit->waiters[stream->index].last_end =
        (struct moment){stream, operation->end};
    if (operation->end - operation->begin >= waiter->longest_time) {
        waiter->longest_time = operation->end - operation->begin;
        waiter->longest = (struct cause){stream, operation->region, operation->task};
    }
}

static void *start(struct analysis *analysis)
{
    struct thread_waits *unit = g_new(struct thread_waits, 1);
    *unit = (struct thread_waits){analysis->waits,
                                  g_new0(struct waiter, analysis->model->thread_count)};
    model_observe(analysis->model,
                  &(struct observer){.status = on_status,
                                     .team_begin = on_team_begin,
                                     .team_end = on_team_end,
                                     .lock_acquire = on_lock_acquire,
                                     .device_begin = on_device_begin,
                                     .device_end = on_device_end,
                                     .ignores_selection = true},
                  unit);
    return unit;
}

static void finish(void *unit, json_t *report)
{
    g_free(((struct thread_waits *)unit)->waiters);
    g_free(unit);
}

const struct unit thread_waits_unit = {start, finish};
