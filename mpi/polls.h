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
    uint32_t stretch;                 /* the whole length of the current one, or 0 */
    uint32_t samples, samples_wanted; /* since the last stretch, and before the next */
    uint32_t remembered;
    uint64_t period_sum, inside_sum;  /* of that many recent samples */
    uint64_t timed_end, timed_inside; /* the record's values before the stretch */
    uint64_t suspicious_until, wary_until, reading_ticks;
};
extern thread_local struct polling polling;

/* Adds a poll that began at `begin` and found nothing. */
void polls_add_timed(const struct call *call, uint64_t begin);
/* Makes a polling call with a `flag`. True if it found something, which is the caller's to note. */
bool call_poll(struct call *call, uint64_t begin);
/* Takes back the last untimed poll, which is to be noted after all. */
void polls_retract_untimed(void);
/* Tells of a poll that found something, in case it took long. */
void polls_heed_success(uint64_t begin, uint64_t end);

ALWAYS_INLINE void polls_adjust(struct record_mpi_polls *record, int polls, poll_times step)
{
    poll_times times;
    unsigned char *place = (unsigned char *)record + offsetof(struct record_mpi_polls, ticks);
    memcpy(&times, place, sizeof times);
    times += step;
    memcpy(place, &times, sizeof times);
    record->polls += polls;
}

#pragma GCC visibility pop
