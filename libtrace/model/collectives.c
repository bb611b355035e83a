/* Collectives: the n-th that each member starts on a communicator are one operation. */
#include "libtrace/model/engine.h"
#include "libtrace/model/foresight.h"

#include <inttypes.h>

struct collective_order {
    struct id_map open; /* by number */
    uint32_t present;   /* members that the archive has */
    bool has_skipped;
    uint64_t started[]; /* by each member */
};

/* nullptr for a communicator on which there is nobody to wait for, or after a flaw. */
static struct collective_order *order_of(struct engine *engine, const struct thread *thread,
                                         uint32_t comm, uint32_t *position)
{
    if (comm >= engine->model.communicator_count) {
        is_defined(engine, thread, DEF_NONE, "communicator");
        return nullptr;
    }
    struct communicator *communicator = &engine->model.communicators[comm];
    if (communicator->is_self)
        return nullptr;
    *position = communicator_position(communicator, thread);
    if (*position == DEF_NONE) {
        flaw(engine, RULE_COLLECTIVE_MISMATCH, thread, "the rank is no member of communicator %u",
             comm);
        return nullptr;
    }
    if (!communicator->order) {
        communicator->order =
            g_malloc0(sizeof *communicator->order + communicator->size * sizeof(uint64_t));
        for (uint32_t i = 0; i < communicator->size; i++)
            communicator->order->present += communicator->members[i] != nullptr;
    }
    return communicator->order;
}

static struct collective *find_or_add(const struct communicator *communicator, uint64_t number,
                                      OTF2_CollectiveOp operation)
{
    struct collective_order *order = communicator->order;
    struct collective *collective = id_map_get(&order->open, number);
    if (collective)
        return collective;
    collective = NEW(struct collective, .communicator = communicator, .operation = operation,
                     .number = number);
    for (uint32_t i = 0; order->has_skipped && i < communicator->size; i++)
        collective->passed += order->started[i] > number;
    id_map_put(&order->open, number, collective);
    return collective;
}

static void drop_if_over(struct collective *collective)
{
    struct collective_order *order = collective->communicator->order;
    if (collective->inside || (order && collective->passed < order->present))
        return;
    if (order)
        id_map_take(&order->open, collective->number);
    RECYCLE(collective);
}

/* Another tool does not count what it left out in a pause. */
static bool order_is_reliable(const struct engine *engine)
{
    return engine->model.is_weft || !engine->has_paused;
}

static struct collective_part *arrive(struct engine *engine, const struct thread *thread,
                                      struct foreseen_collective what, bool is_blocking)
{
    uint32_t position;
    struct collective_order *order = order_of(engine, thread, what.comm, &position);
    if (what.comm == DEF_NONE || (!order && !engine->model.communicators[what.comm].is_self))
        return nullptr;
    const struct communicator *communicator = &engine->model.communicators[what.comm];
    struct collective *collective =
        order ? find_or_add(communicator, order->started[position], what.operation)
              : NEW(struct collective, .communicator = communicator, .operation = what.operation);
    if (order)
        order->started[position]++;
    if (collective->operation != what.operation && order_is_reliable(engine))
        flaw(engine, RULE_COLLECTIVE_MISMATCH, thread,
             "collective %" PRIu64 " on communicator %u is another operation on rank %u",
             collective->number + 1, what.comm, collective->last.thread->process->rank);

    const struct thread *root = model_peer(communicator, thread, what.root);
    struct collective_part *part =
        NEW(struct collective_part, .collective = collective, .start = current_call(engine, thread),
            .sent = what.sent, .received = what.received, .is_blocking = is_blocking,
            .is_root = what.root == OTF2_COLLECTIVE_ROOT_SELF ||
                       (root && root->process == thread->process));
    collective->passed++;
    collective->inside++;
    collective->last = part->start;
    collective->highest_stamp =
        MAX(collective->highest_stamp, part->start.stamp.outside + part->start.stamp.waited);
    if (part->is_root)
        collective->root = part->start;
    EMIT(collective_begin, thread, part);
    return part;
}

static void depart(struct engine *engine, const struct thread *thread, struct collective_part *part)
{
    if (!part)
        return;
    EMIT(collective_end, thread, part);
    part->collective->inside--;
    drop_if_over(part->collective);
    RECYCLE(part);
}

static struct foreseen_collective fields_of(const struct event *event)
{
    return (struct foreseen_collective){event->ref, event->peer, event->operation, event->bytes,
                                        event->received};
}

void collective_begin(struct engine *engine, struct thread *thread, const struct event *event)
{
    if (event->ref != DEF_NONE && !thread->collective)
        thread->collective = arrive(engine, thread, fields_of(event), true);
}

void collective_end(struct engine *engine, struct thread *thread, const struct event *event)
{
    if (!thread->collective)
        thread->collective = arrive(engine, thread, fields_of(event), true);
    depart(engine, thread, g_steal_pointer(&thread->collective));
}

void collective_request(struct engine *engine, struct thread *thread, uint64_t request)
{
    struct process_private *process = thread->process->private;
    messages_foresee(engine, thread->process);
    collective_complete(engine, thread, request);
    const GArray *foreseen = process->foresight->collectives;
    uint64_t place = process->collectives_requested++;
    if (place >= foreseen->len)
        return;
    struct foreseen_collective what = g_array_index(foreseen, struct foreseen_collective, place);
    struct collective_part *part =
        what.comm == DEF_NONE ? nullptr : arrive(engine, thread, what, false);
    if (part)
        id_map_put(&process->collectives, request, part);
}

void collective_complete(struct engine *engine, struct thread *thread, uint64_t request)
{
    depart(engine, thread, id_map_take(&thread->process->private->collectives, request));
}

void collective_skip(struct engine *engine, struct thread *thread, const struct event *event)
{
    uint32_t position;
    struct collective_order *order =
        order_of(engine, thread, envelope_of_skip(event).comm, &position);
    if (!order)
        return;
    uint64_t first = order->started[position];
    order->started[position] += event->id;
    order->has_skipped = true;
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    size_t cursor = 0;
    for (struct collective *collective; (collective = id_map_next(&order->open, &cursor));)
        if (collective->number - first < event->id)
            g_ptr_array_add(passed, collective);
    for (unsigned i = 0; i < passed->len; i++) {
        ((struct collective *)passed->pdata[i])->passed++;
        drop_if_over(passed->pdata[i]);
    }
}

static void finish_communicator(struct engine *engine, const struct communicator *communicator)
{
    struct collective_order *order = communicator->order;
    const struct collective *newest = nullptr;
    size_t cursor = 0;
    for (const struct collective *each; (each = id_map_next(&order->open, &cursor));)
        if (!newest || each->number > newest->number)
            newest = each;
    for (uint32_t i = 0; newest && i < communicator->size; i++) {
        const struct thread *member = communicator->members[i];
        if (member && order->started[i] <= newest->number && !member->process->cut &&
            !member->process->paused && order_is_reliable(engine))
            flaw_at(engine, RULE_COLLECTIVE_MISMATCH,
                    (struct moment){newest->last.thread, newest->last.time},
                    "rank %u never joins collective %" PRIu64 " on communicator %u",
                    member->process->rank, newest->number + 1, communicator->index);
    }
    id_map_clear(&order->open, g_free);
    g_free(order);
}

void collectives_finish(struct engine *engine)
{
    struct model *model = &engine->model;
    for (uint32_t i = 0; i < model->thread_count; i++)
        depart(engine, &model->threads[i], g_steal_pointer(&model->threads[i].collective));
    for (uint32_t i = 0; i < model->process_count; i++) {
        struct id_map *open = &model->processes[i].private->collectives;
        size_t cursor = 0;
        for (struct collective_part *part; (part = id_map_next(open, &cursor));)
            depart(engine, part->start.thread, part);
        id_map_clear(open, nullptr);
    }
    for (uint32_t i = 0; i < model->communicator_count; i++)
        if (model->communicators[i].order)
            finish_communicator(engine, &model->communicators[i]);
}
