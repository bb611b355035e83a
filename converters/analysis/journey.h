/* A log of what each thread did and of whom it had to wait for, kept in a temporary file and read
 * backwards for the critical path and the timeline. */
#pragma once

#include "converters/analysis/analysis.h"

/* The thread's wait in `region` ended at `end`, because of what happened at `cause`. */
void journey_note_wait(struct journey *journey, const struct thread *thread,
                       const struct region *region, uint64_t end, struct moment cause);

/* Either a thread's new state and region from `time` on, or a wait that ended at `time`. */
struct step {
    uint64_t time;
    uint64_t cause_time;
    uint32_t thread, cause_thread;
    uint32_t region; /* index + 1, or 0 */
    uint8_t state;
    bool is_wait;
    bool is_ahead; /* its process had run ahead of the others */
};

/* Gives the steps from the last to the first, some at a time and these in reverse too. A wait may
 * come sooner than its time would say. */
typedef void step_reader(void *context, const struct step *steps, size_t count);
MUST_CHECK bool journey_read_backwards(struct journey *journey, step_reader *read, void *context,
                                       GError **error);

uint64_t journey_step_count(const struct journey *journey);
/* Where the last span of computing ended. */
struct moment journey_last_work(const struct journey *journey);
