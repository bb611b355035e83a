/* The POP hybrid efficiencies, with a replay of the run on a network that takes no time.
 *
 * In the replay a rank's clock is its time outside MPI plus what it had to wait for other ranks'
 * clocks. Messages and collectives carry those clocks along as stamps, so it needs no second pass.
 */
#include "converters/analysis/scope.h"

struct thread_time {
    uint64_t useful, clock;
};

struct rank_time {
    uint64_t outside, clock; /* outside MPI, up to that time on the scope's clock */
    uint64_t waited;         /* in the replay */
    uint32_t in_mpi, computing;
    const struct thread *caller; /* the first thread that called MPI */
    bool has_several_callers;
};

struct efficiency {
    struct scope *scope;
    struct thread_time *threads;
    struct rank_time *ranks;
    uint64_t runtime; /* in the OpenMP runtime's own code */
};

static inline bool is_outside(const struct rank_time *rank)
{
    return !rank->in_mpi || (rank->has_several_callers && rank->computing);
}

static inline struct rank_time *catch_up(const struct efficiency *unit,
                                         const struct process *process)
{
    struct rank_time *rank = &unit->ranks[process->index];
    uint64_t clock = scope_clock(unit->scope, process);
    if (is_outside(rank))
        rank->outside += clock - rank->clock;
    rank->clock = clock;
    return rank;
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct efficiency *unit = context;
    enum state state = thread->status.state;
    if (state == before->state || thread->kind >= THREAD_STREAM)
        return;
    struct rank_time *rank = catch_up(unit, thread->process);
    struct thread_time *own = &unit->threads[thread->index];
    if (before->state == STATE_COMPUTE)
        own->useful += rank->clock - own->clock;
    else if (before->state == STATE_RUNTIME)
        unit->runtime += rank->clock - own->clock;
    own->clock = rank->clock;
    rank->in_mpi += (uint32_t)((state == STATE_MPI) - (before->state == STATE_MPI));
    rank->computing += (uint32_t)((state == STATE_COMPUTE) - (before->state == STATE_COMPUTE));
    if (state == STATE_MPI && rank->caller != thread && !thread->status.region->starts_mpi) {
        rank->has_several_callers |= rank->caller != nullptr;
        rank->caller = thread;
    }
}

static struct stamp stamp(void *context, const struct thread *thread)
{
    const struct efficiency *unit = context;
    const struct rank_time *rank = catch_up(unit, thread->process);
    return (struct stamp){rank->outside, rank->waited, scope_is_open(unit->scope, thread->process)};
}

static uint64_t replay_time(struct stamp stamp)
{
    return stamp.outside + stamp.waited;
}

/* At the point of that stamp, the rank cannot go on before `until`. */
static void hold(struct efficiency *unit, const struct thread *thread, struct stamp point,
                 uint64_t until)
{
    struct rank_time *rank = &unit->ranks[thread->process->index];
    if (until > point.outside + rank->waited && point.is_measured)
        rank->waited = until - point.outside;
}

static void on_message(void *context, const struct thread *thread, const struct message *message)
{
    if (message->fate == MESSAGE_MATCHED)
        hold(context, thread, message->receive.stamp, replay_time(message->send.stamp));
}

static void on_send_end(void *context, const struct thread *thread, const struct message *message)
{
    if (waited_for_receiver(message))
        hold(context, thread, message->send_end.stamp, replay_time(message->post.stamp));
}

static void on_collective_end(void *context, const struct thread *thread,
                              const struct collective_part *part)
{
    const struct collective *collective = part->collective;
    OTF2_CollectiveOp operation = collective->operation;
    bool gathers = operation == OTF2_COLLECTIVE_OP_GATHER ||
                   operation == OTF2_COLLECTIVE_OP_GATHERV ||
                   operation == OTF2_COLLECTIVE_OP_REDUCE;
    if ((gathers && !part->is_root) || operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        return;
    hold(context, thread, stamp(context, thread),
         spreads_from_root(collective) ? replay_time(collective->root.stamp)
                                       : collective->highest_stamp);
}

static void *start(struct analysis *analysis)
{
    struct model *model = analysis->model;
    struct efficiency *unit = g_new(struct efficiency, 1);
    *unit = (struct efficiency){.scope = analysis->scope,
                                .threads = g_new0(struct thread_time, model->thread_count),
                                .ranks = g_new0(struct rank_time, model->process_count)};
    model->stamp = stamp;
    model->stamp_context = unit;
    model_observe(model,
                  &(struct observer){.status = on_status,
                                     .message = on_message,
                                     .send_end = on_send_end,
                                     .collective_end = on_collective_end,
                                     .ignores_selection = true},
                  unit);
    return unit;
}

struct totals {
    double threads, useful, most_useful, outside, most_outside, replay;
};

/* Hidden helpers, and threads of the program that never work, are nobody's idle workers. */
static bool counts(const struct thread *thread, uint64_t useful)
{
    return thread->kind == THREAD_MAIN || thread->kind == THREAD_WORKER ||
           (thread->kind == THREAD_PTHREAD && useful);
}

static void add_rank(const struct efficiency *unit, const struct process *process,
                     struct totals *totals)
{
    const struct rank_time *rank = catch_up(unit, process);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        uint64_t useful = unit->threads[process->threads[i].index].useful;
        if (!counts(&process->threads[i], useful))
            continue;
        totals->threads++;
        totals->useful += (double)useful;
        totals->most_useful = MAX(totals->most_useful, (double)useful);
        totals->outside += (double)rank->outside;
    }
    totals->most_outside = MAX(totals->most_outside, (double)rank->outside);
    totals->replay = MAX(totals->replay, (double)(rank->outside + rank->waited));
}

static void put_factors(json_t *object, double mean, double most, double time)
{
    put_ratio(object, "parallel", mean, time);
    put_ratio(object, "load_balance", mean, most);
    put_ratio(object, "communication", most, time);
}

static void summarise(const struct efficiency *unit, json_t *report)
{
    const struct model *model = unit->scope->model;
    struct totals totals = {};
    for (uint32_t i = 0; i < model->process_count; i++)
        if (model->processes[i].selected && !model->processes[i].missing)
            add_rank(unit, &model->processes[i], &totals);
    double time = (double)scope_length(unit->scope), replay = MIN(totals.replay, time);

    json_t *whole = section(report, "efficiency"), *mpi = json_object(), *openmp = json_object();
    put_factors(whole, ratio(totals.useful, totals.threads), totals.most_useful, time);
    put_factors(mpi, ratio(totals.outside, totals.threads), totals.most_outside, time);
    const char *factor;
    json_t *value;
    json_object_foreach (mpi, factor, value)
        put_ratio(openmp, factor, get_number(whole, factor), json_number_value(value));
    put_ratio(mpi, "serialisation", totals.most_outside, replay);
    put_ratio(mpi, "transfer", replay, time);
    json_object_set_new(whole, "mpi", mpi);
    json_object_set_new(whole, "openmp", openmp);

    json_t *measured = section(report, "measured");
    put_integer(measured, "threads", (uint64_t)totals.threads);
    put_integer(measured, "useful_ns", (uint64_t)MIN(totals.useful, 0x1p63));
    put_integer(measured, "runtime_ns", unit->runtime);
    put_integer(measured, "replay_ns", (uint64_t)replay);
}

static void finish(void *context, json_t *report)
{
    g_autofree struct efficiency *unit = context;
    if (report)
        summarise(unit, report);
    g_free(unit->threads);
    g_free(unit->ranks);
}

const struct unit efficiency_unit = {start, finish};
