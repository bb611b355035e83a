#include "libtrace/model/channels.h"

/* How far a receive looks for a send of its own size, where threads raced to post. */
#define MOST_RACING_SENDS 256
#define CHANNELS_KEPT 16

static uint64_t hash_of(const struct communicator *communicator, const struct process *sender,
                        uint32_t tag)
{
    return envelope_hash(communicator->index, sender->index, tag);
}

struct channel *channel_find(const struct communicator *communicator, const struct process *sender,
                             const struct process *receiver, uint32_t tag)
{
    struct id_map *channels = &receiver->private->channels;
    uint64_t hash = hash_of(communicator, sender, tag);
    struct channel *first = id_map_get(channels, hash), *channel = first;
    while (channel && (channel->communicator != communicator || channel->sender != sender ||
                       channel->tag != tag))
        channel = channel->same_hash;
    if (!channel) {
        channel = NEW(struct channel, .same_hash = first, .communicator = communicator,
                      .sender = sender, .receiver = receiver, .tag = tag);
        id_map_put(channels, hash, channel);
    }
    return channel;
}

/* A program can use a new tag for each message, so only a few empty channels may stay. */
static void drop_if_empty(struct channel *channel)
{
    struct id_map *channels = &channel->receiver->private->channels;
    if (channels->count <= CHANNELS_KEPT || channel->sends || channel->receives || channel->claims)
        return;
    uint64_t hash = hash_of(channel->communicator, channel->sender, channel->tag);
    struct channel *first = id_map_take(channels, hash), **link = &first;
    while (*link != channel)
        link = &(*link)->same_hash;
    *link = channel->same_hash;
    if (first)
        id_map_put(channels, hash, first);
    RECYCLE(channel);
}

#define APPEND(first, last, entry)                       \
    do {                                                 \
        (entry)->next = nullptr;                         \
        *((first) ? &(last)->next : &(first)) = (entry); \
        (last) = (entry);                                \
    } while (0)

static struct message *remove_send(struct channel *channel, struct message *previous)
{
    struct message **link = previous ? &previous->next : &channel->sends, *message = *link;
    *link = message->next;
    if (channel->last_send == message)
        channel->last_send = previous;
    message->queued = false;
    return message;
}

static struct receive *remove_receive(struct channel *channel)
{
    struct receive *receive = channel->receives;
    channel->receives = receive->next;
    receive->is_queued = false;
    return receive;
}

/* The trace cannot tell in which order racing threads got into MPI, but the sizes often can. */
static struct message *take_send_for(struct channel *channel, const struct receive *receive)
{
    if (channel->sends->bytes != receive->bytes &&
        (channel->sender->private->has_several_messengers ||
         channel->receiver->private->has_several_messengers)) {
        struct message *previous = channel->sends;
        for (unsigned i = 0; i < MOST_RACING_SENDS && previous->next && !previous->next->skipped;
             i++, previous = previous->next)
            if (previous->next->bytes == receive->bytes)
                return remove_send(channel, previous);
    }
    return remove_send(channel, nullptr);
}

static void pair_heads(struct engine *engine, struct channel *channel)
{
    uint64_t *sends = &channel->sends->skipped, *receives = &channel->receives->skipped;
    if (!*sends && !*receives) {
        struct receive *receive = remove_receive(channel);
        messages_pair(engine, channel, take_send_for(channel, receive), receive);
        return;
    }
    uint64_t count = MIN(MAX(*sends, 1), MAX(*receives, 1));
    if (!*sends)
        messages_pair(engine, channel, remove_send(channel, nullptr), nullptr);
    else if (!(*sends -= count))
        g_free(remove_send(channel, nullptr));
    if (!*receives)
        messages_pair(engine, channel, nullptr, remove_receive(channel));
    else if (!(*receives -= count))
        g_free(remove_receive(channel));
}

static void pair_all(struct engine *engine, struct channel *channel)
{
    while (channel->sends && channel->receives)
        pair_heads(engine, channel);
}

void channel_add_send(struct engine *engine, struct channel *channel, struct message *message)
{
    message->queued = true;
    APPEND(channel->sends, channel->last_send, message);
    pair_all(engine, channel);
    drop_if_empty(channel);
}

void channel_withdraw_send(struct channel *channel, struct message *message)
{
    struct message *previous = nullptr;
    for (struct message *each = channel->sends; each != message; each = each->next)
        previous = each;
    remove_send(channel, previous);
    drop_if_empty(channel);
}

void channel_claim(struct channel *channel, struct receive *receive)
{
    receive->claimed = channel;
    APPEND(channel->claims, channel->last_claim, receive);
}

static void enqueue(struct engine *engine, struct channel *channel, struct receive *receive)
{
    receive->is_queued = true;
    APPEND(channel->receives, channel->last_receive, receive);
    pair_all(engine, channel);
}

/* Of two threads that post at nearly one time, the second may have been first in MPI. So another
 * thread's claim does not take the only message that this receive can have got. */
static bool goes_first(const struct channel *channel, const struct receive *claim,
                       const struct receive *receive)
{
    if (claim->place >= receive->place || claim->post.time > receive->post.time)
        return false;
    const struct message *only = channel->sends;
    return claim->post.thread == receive->post.thread || receive->skipped || !only || only->next ||
           only->skipped;
}

static void unclaim(struct channel *channel, struct receive *receive)
{
    struct receive *previous = nullptr, **link = &channel->claims;
    for (; *link != receive; link = &previous->next)
        previous = *link;
    *link = receive->next;
    if (channel->last_claim == receive)
        channel->last_claim = previous;
    receive->claimed = nullptr;
}

void channel_add_receive(struct engine *engine, struct channel *channel, struct receive *receive)
{
    for (struct receive *claim; (claim = channel->claims) && goes_first(channel, claim, receive);) {
        unclaim(channel, claim);
        enqueue(engine, channel, claim);
    }
    if (receive->claimed)
        unclaim(receive->claimed, receive);
    enqueue(engine, channel, receive);
    drop_if_empty(channel);
}

static void finish_channel(struct engine *engine, struct channel *channel)
{
    while (channel->sends) {
        struct message *message = remove_send(channel, nullptr);
        if (message->skipped)
            g_free(message);
        else
            messages_give_up(engine, channel, message, nullptr);
    }
    while (channel->receives) {
        struct receive *receive = remove_receive(channel);
        if (receive->skipped)
            g_free(receive);
        else if (receive->completion.thread)
            messages_give_up(engine, channel, nullptr, receive);
    }
}

void channels_finish(struct engine *engine, struct process *receiver)
{
    size_t cursor = 0;
    for (struct channel *channel; (channel = id_map_next(&receiver->private->channels, &cursor));) {
        while (channel) {
            struct channel *next = channel->same_hash;
            finish_channel(engine, channel);
            g_free(channel);
            channel = next;
        }
    }
    id_map_clear(&receiver->private->channels, nullptr);
}
