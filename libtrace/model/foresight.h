/* A request's record does not say what it will turn out to be, yet MPI orders receives and
 * collectives by when they were posted. When that first matters for a process, its events are read
 * once more, ahead of the model. */
#pragma once

#include "libtrace/model/model.h"

struct envelope {
    uint32_t comm, peer, tag;
    uint64_t bytes;
};

struct foreseen_collective {
    uint32_t comm, root; /* `comm` is DEF_NONE if the request never completes */
    OTF2_CollectiveOp operation;
    uint64_t sent, received;
};

struct foresight {
    /* Envelopes of the receives that may complete after a later one with the same envelope, by
     * their place among the process's IRECV_REQUEST events, from 0. */
    struct id_map overtaken;
    GArray *collectives; /* one for each ICOLLECTIVE_REQUEST */
};

/* On failure the model is aborted, and the result is what was seen until then. */
struct foresight *foresight_gather(struct model *model, const struct process *process);
void foresight_free(struct foresight *foresight);

/* The envelope that a weft::skipped_* parameter is about. */
static inline struct envelope envelope_of_skip(const struct event *event)
{
    return (struct envelope){
        .comm = event_has(event, ATTRIBUTE_COMM)
                    ? (uint32_t)MIN(event_attribute(event, ATTRIBUTE_COMM), DEF_NONE)
                    : DEF_NONE,
        .peer = (uint32_t)event_attribute(event, ATTRIBUTE_PEER),
        .tag = (uint32_t)event_attribute(event, ATTRIBUTE_TAG),
    };
}

static inline struct envelope envelope_of(const struct event *event)
{
    return (struct envelope){event->ref, event->peer, event->tag, event->bytes};
}

static inline uint64_t envelope_hash(uint32_t comm, uint32_t peer, uint32_t tag)
{
    return ((uint64_t)comm << 32 | peer) * 0x9e3779b97f4a7c15u + tag;
}
