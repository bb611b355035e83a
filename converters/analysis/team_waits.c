/* Why a team's threads idle in barriers and taskwaits.
 *
 * Each team adds up its threads' idle time under what holds it up at that moment: a device, a
 * fulfil, dependences, its busy threads, or else nothing but the runtime. The sum is booked when
 * the culprit shows itself, which is when that task ends or the barrier opens. */
#include "converters/analysis/waits.h"

/* The team's threads that idle in barriers, or those in taskwaits. */
struct idlers {
    uint32_t count;
    const struct region *place; /* where one last began to idle */
    uint64_t pending[WAIT_KIND_COUNT];
};

struct team_note {
    uint64_t clock;
    struct idlers in_barrier, in_taskwait;
    enum wait_kind obstacle; /* WAIT_KIND_COUNT for none */
    uint32_t opened;         /* barriers that have */
    uint32_t released;       /* threads that are still in one of those */
    struct cause last_busy;
    uint64_t last_busy_time;
    struct moment opener;
};

struct member {
    const struct team *idle_in;
    uint32_t barrier;  /* the number of the one it idles in, or 0 in a taskwait */
    struct cause work; /* what it last computed */
};

struct team_waits {
    struct waits *waits;
    struct member *members;
    struct moment *last_task_end; /* in each process */
};

/* Brings the team's sums up to now. */
static struct team_note *catch_up(const struct team_waits *unit, const struct team *team)
{
    struct team_note *note = team->note;
    if (!note) {
        note = ((struct team *)team)->note = g_malloc(sizeof *note);
        *note = (struct team_note){.obstacle = WAIT_KIND_COUNT};
    }
    uint64_t clock = scope_clock(unit->waits->scope, team->fork.thread->process);
    uint64_t time = clock - note->clock;
    struct idlers *barrier = &note->in_barrier, *taskwait = &note->in_taskwait;
    if (note->obstacle != WAIT_KIND_COUNT) {
        barrier->pending[note->obstacle] += time * barrier->count;
        taskwait->pending[note->obstacle] += time * taskwait->count;
    } else if (barrier->count + taskwait->count < team->size) {
        barrier->pending[WAIT_IMBALANCE] += time * barrier->count;
        taskwait->pending[WAIT_TASKS] += time * taskwait->count;
    } else {
        barrier->pending[WAIT_WAKING] += time * barrier->count;
        taskwait->pending[WAIT_WAKING] += time * taskwait->count;
    }
    barrier->pending[WAIT_WAKING] += time * note->released;
    note->clock = clock;
    note->obstacle = team->offloaded  ? WAIT_DEVICE
                     : team->detached ? WAIT_FULFIL
                     : team->blocked  ? WAIT_STARVED
                                      : WAIT_KIND_COUNT;
    return note;
}

static inline void settle(const struct team_waits *unit, struct team_note *note,
                          enum wait_kind kind, struct cause cause)
{
    struct idlers *both[] = {&note->in_barrier, &note->in_taskwait};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        uint64_t time = both[i]->pending[kind];
        both[i]->pending[kind] = 0;
        if (time)
            waits_book(unit->waits, kind, both[i]->place, cause, time, time);
    }
}

static void settle_all(const struct team_waits *unit, struct team_note *note)
{
    for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
        settle(unit, note, kind, note->last_busy);
}

static void stop_idling(const struct team_waits *unit, struct member *member)
{
    struct team_note *note = catch_up(unit, g_steal_pointer(&member->idle_in));
    if (!member->barrier)
        note->in_taskwait.count--;
    else if (member->barrier > note->opened)
        note->in_barrier.count--;
    else
        note->released--;
}

static void start_idling(const struct team_waits *unit, const struct thread *thread,
                         struct member *member)
{
    struct team_note *note = catch_up(unit, member->idle_in = thread->task->team);
    member->barrier = thread->status.state == STATE_BARRIER ? thread->task->barriers : 0;
    if (member->barrier && member->barrier <= note->opened) {
        note->released++;
        return;
    }
    struct idlers *idlers = member->barrier ? &note->in_barrier : &note->in_taskwait;
    idlers->count++;
    idlers->place = thread->status.region;
    note->last_busy = member->work;
    note->last_busy.thread = thread;
    note->last_busy_time = unit->waits->model->now;
}

static inline bool is_idle(enum state state)
{
    return state == STATE_BARRIER || state == STATE_TASK_WAIT;
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct team_waits *unit = context;
    struct member *member = &unit->members[thread->index];
    const struct status *status = &thread->status;
    if (status->state == before->state && status->region == before->region)
        return;
    /* Between a loop and its barrier a thread passes through the enclosing region. */
    if (before->state == STATE_COMPUTE && (before->label || !member->work.region))
        member->work = (struct cause){thread, before->region, before->task};
    if (member->idle_in)
        stop_idling(unit, member);
    if (is_idle(status->state) && thread->kind != THREAD_HELPER)
        start_idling(unit, thread, member);
}

static void leave_barrier(struct team_waits *unit, const struct thread *thread)
{
    struct team_note *note = catch_up(unit, thread->task->team);
    if (thread->task->barriers > note->opened) {
        settle_all(unit, note);
        note->opened = thread->task->barriers;
        note->released += note->in_barrier.count;
        note->in_barrier.count = 0;
        note->opener = (struct moment){note->last_busy.thread, note->last_busy_time};
    }
    unit->members[thread->index].work.region = nullptr;
}

/* The thread has been idle, and can go on because of `cause`. */
static void wake(const struct team_waits *unit, const struct thread *thread, struct moment cause)
{
    /* A hidden helper idles in no region, so the task that it takes up stands for the place. */
    const struct region *region =
        thread->status.region ? thread->status.region : thread->task->type;
    if (cause.time >= thread->since)
        journey_note_wait(unit->waits->journey, thread, region, unit->waits->model->now, cause);
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    struct team_waits *unit = context;
    if (!is_idle(frame->region->state) || frame->interrupted)
        return;
    enum construct construct = frame->region->construct->id;
    if (frame->region->state == STATE_BARRIER) {
        leave_barrier(unit, thread);
        wake(unit, thread, ((struct team_note *)thread->task->team->note)->opener);
    } else if (construct == CONSTRUCT_TASKWAIT || construct == CONSTRUCT_TASKWAIT_DEPEND) {
        wake(unit, thread, thread->task->last_child);
    } else {
        wake(unit, thread, unit->last_task_end[thread->process->index]);
    }
}

static void on_task_start(void *context, const struct thread *thread, const struct task *task)
{
    if (task->flags & TASK_TARGET)
        catch_up(context, task->team);
    if (is_idle(thread->status.state) || thread->status.state == STATE_IDLE)
        wake(context, thread, task->ready);
}

static void on_task_detach(void *context, const struct thread *thread, const struct task *task)
{
    catch_up(context, task->team);
}

static void on_dependence(void *context, const struct thread *thread,
                          const struct dependence *dependence)
{
    catch_up(context, thread->task->team);
}

static void on_task_end(void *context, const struct thread *thread, const struct task *task)
{
    struct team_waits *unit = context;
    struct team_note *note = catch_up(unit, task->team);
    struct cause cause = {thread, task->body ? task->body : task->type, task->id};
    if (task->detached.thread)
        settle(unit, note, WAIT_FULFIL, cause);
    if (task->flags & TASK_TARGET)
        settle(unit, note, WAIT_DEVICE, cause);
    if (task->successors_released)
        settle(unit, note, WAIT_STARVED, cause);
    settle(unit, note, WAIT_TASKS, cause);
    note->last_busy = cause;
    note->last_busy_time = unit->waits->model->now;
    unit->last_task_end[thread->process->index] = (struct moment){thread, note->last_busy_time};
}

static void on_team_gone(void *context, const struct thread *forker, const struct team *team)
{
    struct team_waits *unit = context;
    if (!team->note)
        return;
    for (uint32_t i = 0; i < forker->process->thread_count; i++) {
        struct member *member = &unit->members[forker->process->threads[i].index];
        if (member->idle_in == team)
            stop_idling(unit, member);
    }
    settle_all(unit, team->note);
    g_free(team->note);
}

static void *start(struct analysis *analysis)
{
    struct model *model = analysis->model;
    struct team_waits *unit = g_new(struct team_waits, 1);
    *unit = (struct team_waits){analysis->waits, g_new0(struct member, model->thread_count),
                                g_new0(struct moment, model->process_count)};
    model_observe(model,
                  &(struct observer){.status = on_status,
                                     .leave = on_leave,
                                     .task_start = on_task_start,
                                     .task_detach = on_task_detach,
                                     .dependence = on_dependence,
                                     .task_end = on_task_end,
                                     .team_gone = on_team_gone,
                                     .ignores_selection = true},
                  unit);
    return unit;
}

static void finish(void *context, json_t *report)
{
    g_autofree struct team_waits *unit = context;
    g_free(unit->members);
    g_free(unit->last_task_end);
}

const struct unit team_waits_unit = {start, finish};
