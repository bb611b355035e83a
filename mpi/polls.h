/* Folds a thread's polls that find nothing into one record. That is updated where it lies for as
 * long as it is the thread's last, so it spans no other event, and a killed job has it too.
 *
 * Two readings of the clock can take as long as a poll. So in a fast and steady loop only a sample
 * is timed, and a poll in the stretches in between is taken to last as long as the sample's do. */
#pragma once

#include "mpi/call.h"

#pragma GCC visibility push(hidden)

struct polling {
    struct mark run;
    /* The current stretch. this_thread.untimed_polls has how much of it is left. */
    struct record_mpi_polls *record;
    uint64_t pace_inside, pace;       /* the ticks assumed for each poll */
    uint32_t stretch;                 /* its whole length, or 0 */
    uint32_t samples, samples_wanted; /* since the last stretch, and before the next */
    uint32_t remembered;
    uint64_t period_sum, inside_sum;  /* of that many recent samples */
    uint64_t timed_end, timed_inside; /* the record's values before the stretch */
    uint64_t wary_until, reading_ticks;
};
extern _Thread_local struct polling polling;

/* Adds a poll that began at `begin` and found nothing. */
void polls_add_timed(const struct call *call, uint64_t begin);
/* Makes a polling call with a `flag`. True if it found something, which is the caller's to note. */
bool call_poll(struct call *call, uint64_t begin);
/* Takes back the last untimed poll, which is to be noted after all. */
void polls_retract_untimed(void);
/* Tells of a poll that found something, in case it took long. */
void polls_heed_success(uint64_t begin, uint64_t end);

/* Adds a poll before it is made, if it may go untimed. */
ALWAYS_INLINE bool polls_add_untimed(void)
{
    if (UNLIKELY(!this_thread.untimed_polls || this_thread.lane.used != polling.run.used ||
                 open_call_frame))
        return false;
    struct record_mpi_polls *record = polling.record;
    this_thread.untimed_polls--;
    record->polls++;
    record->ticks += polling.pace_inside;
    record->end += polling.pace;
    return true;
}

#pragma GCC visibility pop
