/* The ledger of wait states. The units that find them book here, and tell the journey. */
#pragma once

#include "converters/analysis/journey.h"
#include "converters/analysis/scope.h"

/* Name, key for scripts, label. */
#define WAIT_KINDS(X)                                             \
    X(LATE_SENDER, "late_sender", "Late sender")                  \
    X(LATE_RECEIVER, "late_receiver", "Late receiver")            \
    X(COLLECTIVE, "collective", "Waiting at a collective")        \
    X(IMBALANCE, "barrier_imbalance", "Imbalance at a barrier")   \
    X(SERIAL, "serial_code", "Idle workers in serial code")       \
    X(LOCK, "lock_contention", "Lock contention")                 \
    X(STARVED, "dependence_starvation", "Starved by dependences") \
    X(FULFIL, "fulfil", "Waiting for a fulfil")                   \
    X(DEVICE, "device", "Waiting for a device")                   \
    X(TASKS, "running_tasks", "Waiting for running tasks")        \
    X(WAKING, "waking", "Threads slow to wake")

#define AS_WAIT_KIND(id, ...) WAIT_##id,
enum wait_kind {
    WAIT_KINDS(AS_WAIT_KIND) WAIT_KIND_COUNT
};
#undef AS_WAIT_KIND

struct cause {
    const struct thread *thread; /* may be nullptr */
    const struct region *region; /* may be nullptr */
    uint64_t task;
};

struct waits {
    const struct model *model;
    const struct scope *scope;
    struct journey *journey;
    uint32_t *idle_workers; /* of each process: those in no team */
    struct id_map entries;
    GPtrArray *in_order;
};

/* `time` is summed over the threads that waited. `cost` adds the workers that idled behind them. */
void waits_book(struct waits *waits, enum wait_kind kind, const struct region *place,
                struct cause cause, uint64_t time, uint64_t cost);

/* Books one thread's wait that is known to have been measured. */
void waits_book_measured(struct waits *waits, enum wait_kind kind, const struct thread *thread,
                         const struct region *place, struct cause cause, uint64_t time,
                         uint32_t idle);
/* The same for one that ends now, if its rank is measured. */
void waits_book_thread(struct waits *waits, enum wait_kind kind, const struct thread *thread,
                       const struct region *place, struct cause cause, uint64_t time,
                       uint32_t idle);

static inline uint32_t waits_idle_behind(const struct waits *waits, const struct thread *thread)
{
    return thread->kind == THREAD_MAIN ? waits->idle_workers[thread->process->index] : 0;
}

const char *wait_kind_key(enum wait_kind kind);
