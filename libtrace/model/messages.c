/* Point-to-point messages, from their requests to their fate. channels.c finds the partners. */
#include "libtrace/model/channels.h"
#include "libtrace/support/order.h"

#include <inttypes.h>

static void free_if_done(struct message *message)
{
    if (message->settled && !message->sending)
        RECYCLE(message);
}

/* Those who see only the selection are told of the messages whose send they saw. */
static void settle(struct engine *engine, struct message *message, enum message_fate fate)
{
    const struct thread *receiver = message->receive.thread;
    const struct thread *thread = receiver ? receiver : message->send.thread;
    bool receive_shown = receiver && receiver->process->selected &&
                         message->receive.time >= engine->model.from && !engine->past_window;
    message->settled = true;
    message->fate = fate;
    TELL(engine, AUDIENCE_UNSELECTIVE, message, thread, message);
    if (message->send.thread ? message->shown : receive_shown) {
        if (fate == MESSAGE_MATCHED && !receive_shown) {
            message->fate = MESSAGE_OUTSIDE;
            thread = message->send.thread;
        }
        TELL(engine, AUDIENCE_SELECTIVE, message, thread, message);
        message->fate = fate;
    }
    if (fate == MESSAGE_MATCHED && message->send_end.thread && !message->sending)
        EMIT(send_end, message->send_end.thread, message);
    free_if_done(message);
}

static struct message *new_message(struct engine *engine, const struct channel *envelope,
                                   uint64_t bytes)
{
    return NEW(struct message, .id = ++engine->messages, .tag = envelope->tag, .bytes = bytes,
               .communicator = envelope->communicator, .sender = envelope->sender,
               .receiver = envelope->receiver);
}

static void check_pair(struct engine *engine, struct message *message, uint64_t received)
{
    struct moment arrival = {message->receive.thread, message->receive.time};
    if (received != message->bytes && !message->sender->private->has_several_messengers &&
        !message->receiver->private->has_several_messengers)
        flaw_at(engine, RULE_MESSAGE_SIZE, arrival,
                "rank %u sent %" PRIu64 " bytes with tag %u, and %" PRIu64 " arrived",
                message->sender->rank, message->bytes, message->tag, received);
    if (arrival.time >= message->send.time)
        return;
    uint64_t early = message->send.time - arrival.time;
    uint64_t bound = message->sender == message->receiver
                         ? 0
                         : message->sender->clock_error + message->receiver->clock_error;
    if (early <= bound)
        engine->model.early_messages++;
    else
        flaw_at(engine, RULE_MESSAGE_EARLY, arrival,
                "a message from rank %u with tag %u arrives %" PRIu64
                " ns before it is sent; the clocks' error is at most %" PRIu64 " ns",
                message->sender->rank, message->tag, early, bound);
    message->receive.time = message->send.time;
}

/* Takes a completed receive. `fate` applies if it has no message. */
static void deliver(struct engine *engine, const struct channel *envelope, struct message *message,
                    struct receive *receive, enum message_fate fate)
{
    if (receive->is_unrecorded) {
        g_free(receive);
        if (message)
            settle(engine, message, MESSAGE_PAUSED);
        return;
    }
    if (!message)
        message = new_message(engine, envelope, receive->bytes);
    message->post = receive->post;
    message->receive = receive->completion;
    if (message->send.thread)
        check_pair(engine, message, receive->bytes);
    RECYCLE(receive);
    settle(engine, message, message->send.thread ? MESSAGE_MATCHED : fate);
}

void messages_pair(struct engine *engine, const struct channel *channel, struct message *message,
                   struct receive *receive)
{
    if (!receive) {
        settle(engine, message, MESSAGE_PAUSED);
    } else if (receive->completion.thread) {
        deliver(engine, channel, message, receive, MESSAGE_PAUSED);
    } else {
        receive->is_paired = true;
        receive->message = message;
    }
}

void messages_give_up(struct engine *engine, const struct channel *channel, struct message *message,
                      struct receive *receive)
{
    const struct process *other = message ? channel->receiver : channel->sender;
    const struct call *call = message ? &message->send : &receive->completion;
    /* Only weft counts what it skipped, and only when it resumes. */
    bool paused = other && (engine->model.is_weft ? other->paused : other->private->has_paused);
    /* A rank that was stopped leaves messages in flight, in both directions. */
    bool cut = !other || other->cut || (message && channel->sender->cut);
    if (!paused && !cut && (message || !receive->is_unrecorded))
        flaw_at(engine, RULE_MESSAGE_UNMATCHED, (struct moment){call->thread, call->time},
                message ? "rank %u never receives the message with tag %u"
                        : "rank %u never sent the message with tag %u",
                other->rank, channel->tag);
    enum message_fate fate = paused ? MESSAGE_PAUSED : MESSAGE_UNMATCHED;
    if (receive)
        deliver(engine, channel, nullptr, receive, fate);
    else
        settle(engine, message, engine->stopped_early && other ? MESSAGE_OUTSIDE : fate);
}

/* Fills in communicator, sender, receiver and tag. The peer is nullptr if the archive lacks it. */
static bool address(struct engine *engine, const struct thread *thread, struct envelope envelope,
                    bool sends, struct channel *result)
{
    if (envelope.comm >= engine->model.communicator_count)
        return is_defined(engine, thread, DEF_NONE, "communicator");
    const struct communicator *communicator = &engine->model.communicators[envelope.comm];
    if (envelope.peer >= (communicator->is_self ? 1 : communicator->size))
        return is_defined(engine, thread, DEF_NONE, "rank");
    const struct thread *peer = model_peer(communicator, thread, envelope.peer);
    const struct process *other = peer ? peer->process : nullptr;
    result->communicator = communicator;
    result->sender = sends ? thread->process : other;
    result->receiver = sends ? other : thread->process;
    result->tag = envelope.tag;
    return true;
}

static struct channel *channel_at(const struct channel *envelope)
{
    return channel_find(envelope->communicator, envelope->sender, envelope->receiver,
                        envelope->tag);
}

static void note_messenger(const struct thread *thread)
{
    struct process_private *process = thread->process->private;
    if (!process->messenger)
        process->messenger = thread;
    process->has_several_messengers |= process->messenger != thread;
}

static void stop_sending(struct message *message)
{
    message->sending = false;
    free_if_done(message);
}

void messages_end_sends(struct engine *engine, struct thread *thread)
{
    struct call call = current_call(engine, thread);
    for (struct message *message; (message = thread->finishing);) {
        thread->finishing = message->next_finishing;
        message->send_end = call;
        if (message->settled && message->fate == MESSAGE_MATCHED)
            EMIT(send_end, thread, message);
        stop_sending(message);
    }
}

static void finish_with_call(struct engine *engine, struct thread *thread, struct message *message)
{
    message->next_finishing = thread->finishing;
    thread->finishing = message;
    if (!thread->depth)
        messages_end_sends(engine, thread);
}

void message_send(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct channel envelope;
    if (!address(engine, thread, envelope_of(event), true, &envelope))
        return;
    note_messenger(thread);
    struct message *message = new_message(engine, &envelope, event->bytes);
    message->send = current_call(engine, thread);
    message->sending = true;
    message->shown = is_selected(engine, thread);
    EMIT(send, thread, message);
    if (envelope.receiver)
        channel_add_send(engine, channel_at(&envelope), message);
    else
        messages_give_up(engine, &envelope, message, nullptr);
    if (event->kind == EVENT_SEND) {
        finish_with_call(engine, thread, message);
        return;
    }
    struct id_map *sends = &thread->process->private->sends;
    struct message *forgotten = id_map_get(sends, event->id);
    if (forgotten)
        stop_sending(forgotten);
    id_map_put(sends, event->id, message);
}

static void report_unknown(struct engine *engine, const struct thread *thread, uint64_t request)
{
    if (!thread->process->private->has_paused)
        flaw(engine, RULE_UNKNOWN_REQUEST, thread, "request %" PRIu64 " is not open", request);
}

void message_send_complete(struct engine *engine, struct thread *thread, uint64_t request)
{
    struct message *message = id_map_take(&thread->process->private->sends, request);
    if (message)
        finish_with_call(engine, thread, message);
    else
        report_unknown(engine, thread, request);
}

static void claim_if_overtaken(struct engine *engine, struct receive *receive)
{
    const struct thread *thread = receive->post.thread;
    g_autofree struct envelope *foreseen =
        id_map_take(&thread->process->private->foresight->overtaken, receive->place);
    struct channel envelope;
    if (foreseen && address(engine, thread, *foreseen, false, &envelope) && envelope.sender) {
        receive->bytes = foreseen->bytes;
        channel_claim(channel_at(&envelope), receive);
    }
}

static int by_place(const void *left, const void *right)
{
    uint64_t a = (*(struct receive *const *)left)->place;
    uint64_t b = (*(struct receive *const *)right)->place;
    return ORDER(a, b);
}

void messages_foresee(struct engine *engine, const struct process *process)
{
    if (process->private->foresight)
        return;
    process->private->foresight = foresight_gather(&engine->model, process);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    size_t cursor = 0;
    for (struct receive *receive; (receive = id_map_next(&process->private->receives, &cursor));)
        g_ptr_array_add(open, receive);
    g_ptr_array_sort(open, by_place);
    for (unsigned i = 0; i < open->len; i++)
        claim_if_overtaken(engine, open->pdata[i]);
}

/* Foresight has seen that a receive with a claim or a partner completes, so this one has none. */
static bool forget_receive(struct process_private *process, uint64_t request)
{
    struct receive *receive = id_map_take(&process->receives, request);
    process->receives_done += receive && receive->place == process->receives_done;
    g_free(receive);
    return receive != nullptr;
}

void message_post(struct engine *engine, struct thread *thread, uint64_t request)
{
    struct process_private *process = thread->process->private;
    note_messenger(thread);
    forget_receive(process, request);
    if (!process->receives.count)
        process->receives_done = process->receives_posted;
    struct receive *receive = NEW(struct receive, .post = current_call(engine, thread),
                                  .place = process->receives_posted++);
    id_map_put(&process->receives, request, receive);
    if (process->foresight)
        claim_if_overtaken(engine, receive);
}

/* A receive that was posted and completed in one call, after all open ones. */
static struct receive *receive_at_once(struct engine *engine, struct thread *thread)
{
    if (thread->process->private->receives.count)
        messages_foresee(engine, thread->process);
    struct call call = current_call(engine, thread);
    return NEW(struct receive, .post = call, .completion = call, .place = UINT64_MAX);
}

static struct receive *complete_request(struct engine *engine, struct thread *thread,
                                        uint64_t request)
{
    struct process_private *process = thread->process->private;
    struct receive *receive = id_map_get(&process->receives, request);
    if (!receive) {
        report_unknown(engine, thread, request);
        return nullptr;
    }
    if (receive->place == process->receives_done)
        process->receives_done++;
    else if (process->receives.count > 1)
        messages_foresee(engine, thread->process);
    id_map_take(&process->receives, request);
    receive->completion = current_call(engine, thread);
    return receive;
}

/* For a RECV, an IRECV, or the skip that stands for one request's message. */
void message_receive(struct engine *engine, struct thread *thread, const struct event *event)
{
    bool is_skip = event->kind == EVENT_PARAMETER, has_request = event->kind != EVENT_RECV;
    uint64_t request = is_skip ? event_attribute(event, ATTRIBUTE_REQUEST) : event->id;
    struct channel envelope;
    if (!address(engine, thread, is_skip ? envelope_of_skip(event) : envelope_of(event), false,
                 &envelope)) {
        if (has_request)
            forget_receive(thread->process->private, request);
        return;
    }
    struct receive *receive = has_request ? complete_request(engine, thread, request) : nullptr;
    if (!receive) {
        note_messenger(thread);
        receive = receive_at_once(engine, thread);
        receive->post.time = receive->post.begin;
    }
    receive->bytes = event->bytes;
    receive->is_unrecorded = is_skip;
    if (receive->is_paired)
        deliver(engine, &envelope, receive->message, receive, MESSAGE_PAUSED);
    else if (!envelope.sender)
        messages_give_up(engine, &envelope, nullptr, receive);
    else if (!receive->is_queued)
        channel_add_receive(engine, channel_at(&envelope), receive);
} /* NOLINT(clang-analyzer-unix.Malloc): a queued receive belongs to its channel */

void message_cancel(struct engine *engine, struct thread *thread, uint64_t request)
{
    struct process_private *process = thread->process->private;
    if (forget_receive(process, request))
        return;
    struct message *message = id_map_take(&process->sends, request);
    if (!message) {
        report_unknown(engine, thread, request);
        return;
    }
    if (message->queued) {
        channel_withdraw_send(
            channel_find(message->communicator, message->sender, message->receiver, message->tag),
            message);
        settle(engine, message, MESSAGE_CANCELLED);
    }
    stop_sending(message);
}

void message_skip(struct engine *engine, struct thread *thread, const struct event *event,
                  bool sends)
{
    if (!sends && event_has(event, ATTRIBUTE_REQUEST)) {
        message_receive(engine, thread, event);
        return;
    }
    struct channel envelope;
    if (!address(engine, thread, envelope_of_skip(event), sends, &envelope) || !event->id ||
        !envelope.sender || !envelope.receiver)
        return;
    if (sends) {
        channel_add_send(engine, channel_at(&envelope), NEW(struct message, .skipped = event->id));
    } else {
        struct receive *receive = receive_at_once(engine, thread);
        receive->skipped = event->id;
        channel_add_receive(engine, channel_at(&envelope), receive);
    }
}

void messages_finish(struct engine *engine)
{
    for (uint32_t i = 0; i < engine->model.process_count; i++) {
        struct process_private *process = engine->model.processes[i].private;
        channels_finish(engine, &engine->model.processes[i]);
        size_t cursor = 0;
        for (struct receive *receive; (receive = id_map_next(&process->receives, &cursor));)
            if (receive->message)
                settle(engine, receive->message, MESSAGE_OUTSIDE);
        id_map_clear(&process->receives, g_free);
        g_clear_pointer(&process->foresight, foresight_free);
    }
    for (uint32_t i = 0; i < engine->model.process_count; i++)
        id_map_clear(&engine->model.processes[i].private->sends, g_free);
}
