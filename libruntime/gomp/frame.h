/* What a thread keeps about the implicit or explicit task that it runs. libgomp never moves a
 * task, so a frame lives on the stack of the thread. */
#pragma once

#include "libruntime/gomp/runtimes.h"
#include "libruntime/openmp/notes.h"

#pragma GCC visibility push(hidden)

typedef void (*body_function)(void *);

/* From a loop's variable to the number of an iteration. */
struct iteration_space {
    uint64_t start, step;
    bool descends;
};

/* A call in which the runtime may or may not wait. It shows once that is known. */
struct possible_wait {
    enum construct construct;
    site_id site;
    uint64_t clock; /* of its start; 0 if it is not to be shown */
    bool is_open;
};

struct frame {
    struct frame *outer;
    const struct runtime *runtime;
    body_function body;
    uint64_t task; /* its word */
    void *event;   /* of a task with a detach clause */
    struct possible_wait *wait;
    const void *creator_stack; /* while it creates tasks: undeferred ones lie below */
    bool is_final, is_cancelled;
    bool is_forking; /* it has met a parallel construct that has not ended */

    /* Of an implicit task. */
    const void *team; /* nullptr outside a parallel region */
    struct iteration_space space;
    site_id work_site;
    uint8_t work; /* the worksharing construct that it has begun and not ended, or 0 */
    uint8_t works_begun;
    bool is_work_recorded;
};

struct gomp_thread {
    struct frame *frame; /* nullptr until the thread has called the runtime */
    struct frame initial;
};
extern thread_local struct gomp_thread gomp_thread;

void thread_attach_first(enum openmp_thread_kind kind);

static inline void thread_attach(enum openmp_thread_kind kind)
{
    if (UNLIKELY(!gomp_thread.frame))
        thread_attach_first(kind);
}

static inline struct frame *current_frame(void)
{
    return gomp_thread.frame;
}

static inline void frame_push(struct frame *frame)
{
    frame->outer = gomp_thread.frame;
    gomp_thread.frame = frame;
}

static inline void frame_pop(struct frame *frame)
{
    gomp_thread.frame = frame->outer;
}

static inline struct possible_wait wait_may_begin(enum event_group group, enum construct construct,
                                                  site_id site)
{
    return (struct possible_wait){construct, site, is_recording(group) ? clock_now() : 0, false};
}

void wait_show(struct possible_wait *wait);
/* Ends the wait, if it was shown. */
void wait_end(struct possible_wait *wait);

#pragma GCC visibility pop
