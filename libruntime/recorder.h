/* The life cycle of recording in a process. It starts at the first use of MPI, OpenMP or weft.h,
 * so a shell that merely has the library preloaded leaves nothing behind. */
#pragma once

#include "libruntime/settings.h"
#include "libtrace/journal/writer.h"

#define EXPORT __attribute__((visibility("default")))

#pragma GCC visibility push(hidden)

struct recorder {
    _Atomic unsigned recording; /* the event groups noted now: none during a pause */
    _Atomic unsigned enabled;   /* those noted outside a pause: none once recording has stopped */
    _Atomic uint64_t next_clock_pair;
    struct settings settings;
    struct journal_writer journal;
    char shared_folder[PATH_MAX]; /* DIR/journals, which all ranks see, also with --scratch */
};
extern struct recorder recorder;

static inline bool is_recording(enum event_group group)
{
    return atomic_load_explicit(&recorder.recording, memory_order_relaxed) & group;
}

static inline bool is_enabled(enum event_group group)
{
    return atomic_load_explicit(&recorder.enabled, memory_order_relaxed) & group;
}

/* Starts recording, the first time. Returns whether this process has a journal. */
bool recorder_start(void);
/* Gives up for good and says why. `cause` is an errno value; all records before `clock` are kept.
 */
void recorder_stop(int cause, uint64_t clock);
void recorder_set_rank(uint32_t rank, uint32_t ranks);
void recorder_take_clock_pair(void);

/* Prints "weft: text" as one line on standard error, without touching the program's streams. */
void recorder_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Appends to the definition lane, under a lock. The sealer sees definitions before any event. */
void recorder_define(uint8_t kind, uint64_t clock, const void *fields, size_t size,
                     const void *tail, size_t tail_size);

#define DEFINE(name, ...)                                                             \
    recorder_define(RECORD_##name, clock_now(), &(struct record_##name){__VA_ARGS__}, \
                    sizeof(struct record_##name), nullptr, 0)
/* The tail has at most RECORD_TAIL_LIMIT bytes. */
#define DEFINE_TAILED(name, tail, size, ...)                                             \
    recorder_define(RECORD_##name, clock_now(),                                          \
                    &(struct record_##name){.tail_size = (uint16_t)(size), __VA_ARGS__}, \
                    sizeof(struct record_##name), tail, size)

#pragma GCC visibility pop
