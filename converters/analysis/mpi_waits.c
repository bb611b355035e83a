/* Late senders, late receivers and waits at collectives. A call that waits for several things is
 * charged once, to the last of them. */
#include "converters/analysis/waits.h"

/* A late receiver is known only when its message arrives, which can be some calls later. */
#define RECENT_CALLS 4

struct caller {
    /* What the running call has waited for longest; `cause.thread` is nullptr for nothing. */
    struct cause cause;
    uint64_t cause_time;
    enum wait_kind kind;
    unsigned next_recent;
    uint32_t idle; /* workers behind it at the end of its last call */
    struct {
        uint64_t begin, charged_until;
    } recent[RECENT_CALLS];
    /* Unsuccessful polls just before the running call. */
    uint64_t polls_begin, polls_end, poll_time;
};

struct mpi_waits {
    struct waits *waits;
    struct caller *callers;
};

static struct cause cause_of(const struct call *call)
{
    return (struct cause){call->thread, call->region, call->task};
}

static void consider(struct mpi_waits *unit, const struct thread *thread, enum wait_kind kind,
                     const struct call *other)
{
    struct caller *caller = &unit->callers[thread->index];
    if (!thread->depth || !other->thread || other->thread == thread ||
        (caller->cause.thread && other->time < caller->cause_time))
        return;
    caller->cause = cause_of(other);
    caller->cause_time = other->time;
    caller->kind = kind;
}

static void charge(struct mpi_waits *unit, enum wait_kind kind, const struct call *call,
                   struct cause cause, uint64_t until)
{
    struct caller *caller = &unit->callers[call->thread->index];
    unsigned slot = 0;
    while (slot < RECENT_CALLS && caller->recent[slot].begin != call->begin)
        slot++;
    if (slot == RECENT_CALLS) {
        slot = caller->next_recent++ % RECENT_CALLS;
        caller->recent[slot].begin = caller->recent[slot].charged_until = call->begin;
    }
    uint64_t from = MAX(caller->recent[slot].charged_until, call->begin);
    if (until <= from)
        return;
    caller->recent[slot].charged_until = until;
    if (call->stamp.is_measured && (!call->region || !call->region->starts_mpi))
        waits_book_measured(unit->waits, kind, call->thread, call->region, cause,
                            model_clip(unit->waits->model, from, until), caller->idle);
    journey_note_wait(unit->waits->journey, call->thread, call->region, call->time,
                      (struct moment){cause.thread, until});
}

static void on_message(void *context, const struct thread *thread, const struct message *message)
{
    if (message->fate != MESSAGE_MATCHED)
        return;
    if (thread->depth && thread->frames[thread->depth - 1].begin == message->receive.begin)
        consider(context, thread, WAIT_LATE_SENDER, &message->send);
    else if (message->send.time == message->receive.time) /* the clocks made it early */
        charge(context, WAIT_LATE_SENDER, &message->receive, cause_of(&message->send),
               message->send.time);
}

static void on_send_end(void *context, const struct thread *thread, const struct message *message)
{
    if (waited_for_receiver(message))
        charge(context, WAIT_LATE_RECEIVER, &message->send_end, cause_of(&message->post),
               message->post.time);
}

static void on_collective_end(void *context, const struct thread *thread,
                              const struct collective_part *part)
{
    const struct collective *collective = part->collective;
    bool for_root = spreads_from_root(collective) && collective->root.time > part->start.time;
    consider(context, thread, WAIT_COLLECTIVE, for_root ? &collective->root : &collective->last);
}

/* The polls' time in MPI is taken to be spread evenly over their interval. */
static void charge_polls(struct mpi_waits *unit, const struct thread *thread,
                         const struct frame *frame, const struct caller *caller)
{
    double share = ratio((double)model_clip(unit->waits->model, caller->polls_begin,
                                            MIN(caller->cause_time, caller->polls_end)),
                         (double)(caller->polls_end - caller->polls_begin));
    waits_book_thread(unit->waits, caller->kind, thread, frame->region, caller->cause,
                      (uint64_t)(share * (double)caller->poll_time), caller->idle);
    if (caller->cause_time > caller->polls_begin)
        journey_note_wait(unit->waits->journey, thread, frame->region, unit->waits->model->now,
                          (struct moment){caller->cause.thread, caller->cause_time});
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    struct mpi_waits *unit = context;
    if (frame->region->kind != REGION_MPI)
        return;
    struct caller *caller = &unit->callers[thread->index];
    uint64_t now = unit->waits->model->now;
    caller->idle = waits_idle_behind(unit->waits, thread);
    if (caller->cause.thread) {
        if (caller->poll_time)
            charge_polls(unit, thread, frame, caller);
        if (caller->cause_time > frame->begin)
            charge(unit, caller->kind,
                   &(struct call){.thread = thread,
                                  .region = frame->region,
                                  .begin = frame->begin,
                                  .time = now,
                                  .stamp.is_measured =
                                      scope_is_open(unit->waits->scope, thread->process)},
                   caller->cause, caller->cause_time);
        caller->cause.thread = nullptr;
    }
    if (!frame->polls) {
        caller->poll_time = 0;
        return;
    }
    caller->polls_begin = caller->poll_time ? caller->polls_begin : frame->begin;
    caller->polls_end = now;
    caller->poll_time += MIN(frame->poll_time, now - frame->begin);
}

static void *start(struct analysis *analysis)
{
    struct mpi_waits *unit = g_new(struct mpi_waits, 1);
    *unit =
        (struct mpi_waits){analysis->waits, g_new0(struct caller, analysis->model->thread_count)};
    model_observe(analysis->model,
                  &(struct observer){.message = on_message,
                                     .send_end = on_send_end,
                                     .collective_end = on_collective_end,
                                     .leave = on_leave,
                                     .ignores_selection = true},
                  unit);
    return unit;
}

static void finish(void *unit, json_t *report)
{
    g_free(((struct mpi_waits *)unit)->callers);
    g_free(unit);
}

const struct unit mpi_waits_unit = {start, finish};
