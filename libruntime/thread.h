/* The hot path: a thread appends a record to its own lane, with no lock and no system call. */
#pragma once

#include "libruntime/clock.h"
#include "libruntime/recorder.h"
#include "libtrace/journal/records.h"

#include <sched.h>

#pragma GCC visibility push(hidden)

/* The `ticks` and `end` of a record of polls, so that one instruction adds to both. */
typedef uint64_t poll_times __attribute__((vector_size(16)));

/* The current stretch of mpi/polls.h. It is here so that a poll finds all at one address. */
struct untimed_polls {
    uint32_t left; /* 0 once the record's block has gone */
    uint32_t used; /* of the lane, behind the record */
    struct record_mpi_polls *record;
    poll_times pace; /* what is assumed of each poll */
};

struct thread {
    struct lane lane;
    uint16_t index;           /* 0 for the main thread; valid once the thread has noted something */
    uint16_t first_team_size; /* with `index`, the wish of thread_prefer_index() */
    bool is_finished;
    int cpu;
    struct untimed_polls untimed;
    /* Of mpi/nesting.h: the stack frame of the MPI call that this thread is in, or 0. */
    uintptr_t open_call_frame;
};
extern thread_local struct thread this_thread;

void threads_start(void);

/* Users know a worker by its number in its team, and workers start in any order. So a thread that
 * has noted nothing yet gets that number as its index, if it is free. */
static inline void thread_prefer_index(unsigned member, unsigned size)
{
    if (UNLIKELY(!this_thread.lane.block) && !this_thread.is_finished && size <= THREAD_LIMIT) {
        this_thread.index = (uint16_t)member;
        this_thread.first_team_size = (uint16_t)size;
    }
}

/* Readies the thread's lane for a record. False if the thread cannot record. */
bool thread_make_room(uint64_t clock, size_t size);
/* Notes the CPUs that the thread may use. The latest note counts. */
void thread_note_binding(uint64_t clock);
void thread_note_changes(uint64_t clock, int cpu);

ALWAYS_INLINE bool thread_is_ready(uint64_t clock, size_t size)
{
    const struct lane *lane = &this_thread.lane;
    return LIKELY(lane_has_room(lane, size) && lane_is_in_epoch(lane, clock)) ||
           thread_make_room(clock, size);
}

ALWAYS_INLINE void thread_note(uint8_t kind, uint64_t clock, const void *fields, size_t size,
                               const void *tail, size_t tail_size)
{
    if (thread_is_ready(clock, sizeof(record_stamp) + size + tail_size))
        lane_append(&this_thread.lane, kind, clock, fields, size, tail, tail_size);
}

/* NOTE(task_switch, clock_now(), .next = id). Callers ask is_recording() first. */
#define NOTE(name, clock, ...)                                              \
    thread_note(RECORD_##name, clock, &(struct record_##name){__VA_ARGS__}, \
                sizeof(struct record_##name), nullptr, 0)
/* The tail has at most RECORD_TAIL_LIMIT bytes. */
#define NOTE_TAILED(name, clock, tail, size, ...)                                    \
    thread_note(RECORD_##name, clock,                                                \
                &(struct record_##name){.tail_size = (uint16_t)(size), __VA_ARGS__}, \
                sizeof(struct record_##name), tail, size)

/* The place behind the thread's last record. */
struct mark {
    uint32_t used, sequence;
};

ALWAYS_INLINE struct mark thread_mark(void)
{
    const struct lane *lane = &this_thread.lane;
    return lane->capacity ? (struct mark){lane->used, lane->block->header.sequence}
                          : (struct mark){};
}

/* The fields of the record before the mark, which may be changed for as long as it is the thread's
 * last. Else nullptr. */
#define STILL_LAST(name, mark) \
    ((struct record_##name *)thread_fields_before(mark, sizeof(struct record_##name)))

ALWAYS_INLINE void *thread_fields_before(struct mark mark, size_t size)
{
    struct mark now = thread_mark();
    bool is_last = mark.used && now.used == mark.used && now.sequence == mark.sequence;
    return is_last ? this_thread.lane.block->records + mark.used - size : nullptr;
}

/* Reads the clock, and also keeps the thread's CPU and the clock pairs up to date. For places
 * where a thread may just have slept: the start of a team or task, the end of a wait. */
ALWAYS_INLINE uint64_t thread_observe(void)
{
    uint64_t clock = clock_now();
    int cpu = sched_getcpu();
    if (UNLIKELY(cpu != this_thread.cpu ||
                 clock >= atomic_load_explicit(&recorder.next_clock_pair, memory_order_relaxed)))
        thread_note_changes(clock, cpu);
    return clock;
}

#pragma GCC visibility pop
