/* Where each thread stood when its rank's trace ends, and what it had left unfinished. */
#pragma once

#include "libtrace/model/model.h"

#define ANY_TAG UINT32_MAX

/* An MPI operation that has not completed. */
struct unfinished {
    const struct thread *thread;
    enum awaited kind;
    bool is_awaited; /* by the thread's call; else it is a request that was left to itself */
    const struct communicator *communicator;
    const struct process *peer; /* nullptr for any source, and for a collective */
    uint32_t tag;
    uint64_t ordinal; /* of a collective, on its communicator */
};

struct stand {
    bool is_known; /* false for a thread that had ended, or whose rank has finished */
    struct status status;
    GPtrArray *regions; /* the open ones, outermost first */
    uint64_t since, end;
    /* The region that it left last, unless it has entered one since. */
    const struct region *left;
    uint64_t left_begin;
    bool is_polling; /* in `left` */
};

struct rank_stand {
    GArray *unfinished;
    struct id_map collectives; /* by communicator: how many it has started */
    bool has_reached_finalize;
};

/* A task whose body has ended, and whose event nobody has fulfilled. */
struct unfulfilled {
    const struct process *process;
    const struct region *type; /* may be nullptr */
    uint32_t label;
    uint64_t duration;
};

struct standstill {
    struct model *model;
    struct stand *threads;    /* by the model's index */
    struct rank_stand *ranks; /* by the process's index */
    GArray *unfulfilled;
    GHashTable *in_flight; /* the envelopes of messages that were sent and not received */
};

/* It is filled in by the model's run. */
struct standstill *standstill_observe(struct model *model);
void standstill_free(struct standstill *standstill);

bool standstill_is_in_flight(const struct standstill *standstill,
                             const struct communicator *communicator, const struct process *sender,
                             const struct process *receiver, uint32_t tag);
