#include "converters/status/standstill.h"

/* A thread that has not polled for this long is doing something else. */
#define POLL_PAUSE_NS 1000000000

static void on_enter(void *context, const struct thread *thread, const struct frame *frame)
{
    struct standstill *standstill = context;
    struct stand *stand = &standstill->threads[thread->index];
    if (!stand->is_known)
        stand->left = nullptr;
    standstill->ranks[thread->process->index].has_reached_finalize |= frame->region->ends_mpi;
}

static void on_leave(void *context, const struct thread *thread, const struct frame *frame)
{
    struct standstill *standstill = context;
    struct stand *stand = &standstill->threads[thread->index];
    if (stand->is_known)
        return;
    stand->left = frame->region;
    stand->left_begin = frame->begin;
    stand->is_polling = frame->polls;
    stand->since = standstill->model->now;
}

static void take_stand(struct standstill *standstill, const struct thread *thread)
{
    struct stand *stand = &standstill->threads[thread->index];
    if (stand->is_known || thread->kind == THREAD_METRICS)
        return;
    stand->is_known = true;
    stand->status = thread->status;
    stand->end = standstill->model->now;
    stand->regions = g_ptr_array_new();
    for (uint32_t i = 0; i < thread->depth; i++)
        g_ptr_array_add(stand->regions, (void *)thread->frames[i].region);
    stand->is_polling &= stand->left && stand->end - stand->since < POLL_PAUSE_NS;
    if (stand->is_polling) {
        g_ptr_array_add(stand->regions, (void *)stand->left);
        stand->since = stand->left_begin;
    } else if (thread->depth) {
        stand->since = thread->frames[thread->depth - 1].begin;
    } else if (!stand->left) {
        stand->since = thread->since;
    }
}

static void add_unfinished(struct standstill *standstill, const struct thread *thread,
                           const struct event *event, bool is_awaited)
{
    uint64_t comm = event_attribute(event, ATTRIBUTE_COMM);
    if (!event_has(event, ATTRIBUTE_COMM) || comm >= standstill->model->communicator_count ||
        event->id > AWAITS_COLLECTIVE)
        return;
    const struct communicator *communicator = &standstill->model->communicators[comm];
    const struct thread *peer =
        event_has(event, ATTRIBUTE_PEER)
            ? model_peer(communicator, thread, (uint32_t)event_attribute(event, ATTRIBUTE_PEER))
            : nullptr;
    struct unfinished unfinished = {
        thread,
        (enum awaited)event->id,
        is_awaited,
        communicator,
        peer ? peer->process : nullptr,
        event_has(event, ATTRIBUTE_TAG) ? (uint32_t)event_attribute(event, ATTRIBUTE_TAG) : ANY_TAG,
        event_attribute(event, ATTRIBUTE_OPERATION)};
    g_array_append_val(standstill->ranks[thread->process->index].unfinished, unfinished);
}

static void on_record(void *context, const struct thread *thread, const struct event *event)
{
    struct standstill *standstill = context;
    enum parameter parameter = event->kind == EVENT_PARAMETER
                                   ? model_parameter(standstill->model, event)
                                   : PARAMETER_COUNT;
    if (parameter == PARAMETER_ENDED)
        take_stand(standstill, thread);
    else if (parameter == PARAMETER_AWAITS || parameter == PARAMETER_PENDING)
        add_unfinished(standstill, thread, event, parameter == PARAMETER_AWAITS);
}

static void on_collective(void *context, const struct thread *thread,
                          const struct collective_part *part)
{
    struct standstill *standstill = context;
    id_map_put(&standstill->ranks[thread->process->index].collectives,
               part->collective->communicator->index,
               GSIZE_TO_POINTER(part->collective->number + 1));
}

static void on_task_end(void *context, const struct thread *thread, const struct task *task)
{
    struct standstill *standstill = context;
    if (task->outcome != TASK_UNFINISHED || !task->detached.thread || task->fulfilled.thread)
        return;
    struct unfulfilled unfulfilled = {thread->process, task->type, task->label,
                                      standstill->model->now - task->detached.time};
    g_array_append_val(standstill->unfulfilled, unfulfilled);
}

static char *envelope(const struct communicator *communicator, const struct process *sender,
                      const struct process *receiver, uint32_t tag)
{
    return g_strdup_printf("%u %u %u %u", communicator->index, sender->index, receiver->index, tag);
}

static void on_message(void *context, const struct thread *thread, const struct message *message)
{
    struct standstill *standstill = context;
    if (message->receive.thread || message->fate == MESSAGE_CANCELLED ||
        message->fate == MESSAGE_PAUSED || !message->sender || !message->receiver)
        return;
    const uint32_t tags[] = {message->tag, ANY_TAG};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        g_hash_table_add(standstill->in_flight, envelope(message->communicator, message->sender,
                                                         message->receiver, tags[i]));
}

bool standstill_is_in_flight(const struct standstill *standstill,
                             const struct communicator *communicator, const struct process *sender,
                             const struct process *receiver, uint32_t tag)
{
    g_autofree char *key = envelope(communicator, sender, receiver, tag);
    return g_hash_table_contains(standstill->in_flight, key);
}

struct standstill *standstill_observe(struct model *model)
{
    struct standstill *standstill = g_new(struct standstill, 1);
    *standstill = (struct standstill){
        .model = model,
        .threads = g_new0(struct stand, model->thread_count),
        .ranks = g_new0(struct rank_stand, model->process_count),
        .unfulfilled = g_array_new(false, false, sizeof(struct unfulfilled)),
        .in_flight = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    for (uint32_t i = 0; i < model->process_count; i++)
        standstill->ranks[i].unfinished = g_array_new(false, false, sizeof(struct unfinished));
    model_observe(model,
                  &(struct observer){.enter = on_enter,
                                     .leave = on_leave,
                                     .record = on_record,
                                     .collective_begin = on_collective,
                                     .task_end = on_task_end,
                                     .message = on_message},
                  standstill);
    return standstill;
}

void standstill_free(struct standstill *standstill)
{
    for (uint32_t i = 0; i < standstill->model->thread_count; i++)
        g_clear_pointer(&standstill->threads[i].regions, g_ptr_array_unref);
    for (uint32_t i = 0; i < standstill->model->process_count; i++) {
        g_array_unref(standstill->ranks[i].unfinished);
        id_map_clear(&standstill->ranks[i].collectives, nullptr);
    }
    g_hash_table_unref(standstill->in_flight);
    g_array_unref(standstill->unfulfilled);
    g_free(standstill->ranks);
    g_free(standstill->threads);
    g_free(standstill);
}
