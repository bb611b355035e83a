/* MPI matches the sends and receives that share communicator, sender, receiver and tag in the order
 * they were posted. A channel holds those of one such envelope that still lack their partner. */
#pragma once

#include "libtrace/model/engine.h"
#include "libtrace/model/foresight.h"

struct receive {
    struct receive *next;
    struct call post, completion; /* completion.thread is nullptr while it is open */
    uint64_t place;               /* among the process's posted receives */
    uint64_t bytes;
    uint64_t skipped;        /* if not 0, it stands for that many receives in a pause */
    struct channel *claimed; /* whose `claims` hold it */
    struct message *message; /* its partner, if it got one while it was open */
    bool is_queued, is_paired;
    bool is_unrecorded; /* a request whose message fell into a pause */
};

/* At most one of `sends` and `receives` has entries. */
struct channel {
    struct channel *same_hash;
    const struct communicator *communicator;
    const struct process *sender, *receiver;
    uint32_t tag;
    struct message *sends, *last_send;
    struct receive *receives, *last_receive;
    /* Open receives that foresight says will end up here, in the order of their places. */
    struct receive *claims, *last_claim;
};

struct channel *channel_find(const struct communicator *communicator, const struct process *sender,
                             const struct process *receiver, uint32_t tag);
/* Each of these three may free the channel. */
void channel_add_send(struct engine *engine, struct channel *channel, struct message *message);
/* After the claims that were posted before it. */
void channel_add_receive(struct engine *engine, struct channel *channel, struct receive *receive);
void channel_withdraw_send(struct channel *channel, struct message *message);

void channel_claim(struct channel *channel, struct receive *receive);
/* Gives up on everything that waits for the process. */
void channels_finish(struct engine *engine, struct process *receiver);

/* messages.c: these take the entries that leave a channel. A partner that is nullptr fell into a
 * pause. The envelope is the channel's. */
void messages_pair(struct engine *engine, const struct channel *channel, struct message *message,
                   struct receive *receive);
void messages_give_up(struct engine *engine, const struct channel *channel, struct message *message,
                      struct receive *receive);
