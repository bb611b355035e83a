/* Spreads independent pieces of work over this machine's cores or, under mpirun, over the other
 * processes. A piece is bytes in and bytes out, so the result is the same either way. */
#pragma once

#include "libtrace/support/failure.h"

/* Uses nothing but its request. `answer` is empty at first. */
typedef bool worker_job(const GByteArray *request, GByteArray *answer, GError **error);

struct batch {
    const char *activity; /* for the progress line, or nullptr */
    worker_job *job;
    size_t count;
    void *context;
    /* Fills the empty request of a piece. Several threads may call it at once. */
    bool (*ask)(void *context, size_t piece, GByteArray *request, GError **error);
    /* Optional. Gets the answers in order, one at a time. */
    bool (*take)(void *context, size_t piece, const GByteArray *answer, GError **error);
};

/* Stops at the first piece that fails, and gives its error. */
MUST_CHECK bool workers_run(const struct batch *batch, GError **error);

/* Other processes of the same program. Process 0 leads. */
struct worker_network {
    int own, size;
    void (*send)(int peer, const void *bytes, size_t count);
    size_t (*await)(int peer); /* returns the size of the peer's next message */
    void (*receive)(int peer, void *bytes, size_t count);
};

/* Every process calls this with the same null-terminated jobs. The leader returns at once, and its
 * batches then use the network. The others work, and return when the leader dismisses them. */
void workers_connect(const struct worker_network *connected, worker_job *const *jobs);
void workers_dismiss(void);

/* How many pieces can be in work at once. */
size_t workers_count(void);
