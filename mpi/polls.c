#include "mpi/polls.h"

#include "libtrace/support/hash_slot.h"

#include <sys/param.h>

/* Some 40 microseconds, or 130 on the system's clock. */
#define STRETCH_TICKS (1 << 17)
#define SHORTEST_STRETCH 16
#define LONGEST_STRETCH 512
#define SLOWEST_PACE (STRETCH_TICKS / SHORTEST_STRETCH)
#define SAMPLES_REMEMBERED 2048
#define SAMPLES_AT_FIRST 256
#define SAMPLES_BETWEEN_STRETCHES 2
/* Within a stretch, a long poll cannot be told from a long computation. If either recurs, all polls
 * are timed for this many times as long, which bounds the share of time that is in doubt. */
#define WARINESS 16

enum {
    POLL_INSIDE,
    POLL_WHOLE
};

thread_local struct polling polling = {.samples_wanted = SAMPLES_AT_FIRST};

static uint64_t per_sample(uint64_t sum)
{
    return sum / MAX(polling.remembered, 1);
}

static uint64_t mean_period(void)
{
    return per_sample(polling.period_sum) + 1;
}

static void grow_wary(uint64_t end, uint64_t delay)
{
    polling.wary_until = MAX(polling.wary_until, end + WARINESS * delay);
}

/* By how much that many polls were too slow for a steady loop, or 0. Short delays are left to the
 * sample. */
static uint64_t delay_of(uint64_t polls, uint64_t begin, uint64_t end)
{
    uint64_t expected = begin + polls * mean_period();
    return LIKELY(end <= expected + polls * mean_period() + STRETCH_TICKS) ? 0 : end - expected;
}

/* Most delays are the machine's, and those come alone. So the first only raises suspicion. */
static bool heed_delay(uint64_t polls, uint64_t begin, uint64_t end)
{
    uint64_t delay = delay_of(polls, begin, end);
    if (LIKELY(!delay))
        return false;
    if (end - delay < polling.suspicious_until)
        grow_wary(end, delay);
    polling.suspicious_until = MAX(polling.suspicious_until, end + WARINESS * delay);
    return true;
}

void polls_heed_success(uint64_t begin, uint64_t end)
{
    grow_wary(end, delay_of(1, begin, end));
}

/* What that many untimed polls take, at most `ticks`. A sample holds one reading of the clock. */
static uint64_t time_inside(uint64_t polls, uint64_t ticks)
{
    uint64_t readings = MIN(polling.remembered * polling.reading_ticks, polling.inside_sum / 2);
    return MIN(ticks, per_sample(polls * (polling.inside_sum - readings)));
}

static void take_sample(uint64_t last_end, uint64_t begin, uint64_t end)
{
    if (UNLIKELY(begin < last_end || end <= begin))
        return;
    uint64_t period = end - last_end;
    heed_delay(1, last_end, end);
    polling.period_sum += MIN(period, STRETCH_TICKS);
    /* One interrupt would pass for hundreds. Long polls that recur are timed instead. */
    if (UNLIKELY(end - begin > SLOWEST_PACE))
        grow_wary(end, end - begin);
    polling.inside_sum += MIN(end - begin, SLOWEST_PACE);
    polling.samples++;
    if (++polling.remembered == SAMPLES_REMEMBERED) {
        polling.remembered /= 2;
        polling.period_sum /= 2;
        polling.inside_sum /= 2;
    }
}

static void begin_stretch_if_steady(struct record_mpi_polls *record)
{
    if (polling.samples < polling.samples_wanted || record->end < polling.wary_until)
        return;
    uint64_t period = mean_period();
    if (period > SLOWEST_PACE)
        return;
    if (!polling.reading_ticks)
        polling.reading_ticks = clock_reading_ticks();
    /* Of varying length, or the sample could fall in step with the program's loop. */
    uint32_t longest = (uint32_t)MIN(STRETCH_TICKS / period, LONGEST_STRETCH);
    polling.stretch = longest - (uint32_t)hash_slot(record->end, 3);
    /* Untimed polls are faster than the sample. */
    uint64_t pace = this_thread.untimed.pace[POLL_WHOLE];
    if (!pace || pace > period)
        pace = period / 2;
    this_thread.untimed = (struct untimed_polls){
        polling.stretch, polling.run.used, record, {time_inside(1, pace), pace}};
    polling.timed_end = record->end;
    polling.timed_inside = record->ticks;
    polling.samples = 0;
    polling.samples_wanted = SAMPLES_BETWEEN_STRETCHES;
}

/* Replaces what was assumed of the stretch with what the clock says. */
static void end_stretch(uint64_t now)
{
    struct record_mpi_polls *record = STILL_LAST(mpi_polls, polling.run);
    uint64_t polls = polling.stretch - this_thread.untimed.left;
    polling.stretch = this_thread.untimed.left = 0;
    /* After a delay what was assumed stands, so the excess counts as the program's own. */
    if (!record || heed_delay(polls + 1, polling.timed_end, now))
        return;
    uint64_t ticks = now - MIN(now, polling.timed_end);
    this_thread.untimed.pace[POLL_WHOLE] = ticks / (polls + 1);
    ticks = ticks * polls / (polls + 1);
    record->ticks = polling.timed_inside + time_inside(polls, ticks);
    record->end = polling.timed_end + ticks;
}

void polls_retract_untimed(void)
{
    struct record_mpi_polls *record = STILL_LAST(mpi_polls, polling.run);
    if (record) {
        this_thread.untimed.left++;
        polls_adjust(record, -1, -this_thread.untimed.pace);
    }
    end_stretch(clock_now());
}

void polls_add_timed(const struct call *call, uint64_t begin)
{
    if (!call->is_noted)
        return;
    uint64_t end = clock_now();
    bool follows_stretch = polling.stretch;
    if (follows_stretch)
        end_stretch(begin);
    struct record_mpi_polls *record = STILL_LAST(mpi_polls, polling.run);
    if (UNLIKELY(!record)) {
        BEGIN(mpi_polls, begin, 1, end - begin, end);
        polling.run = thread_mark();
        return;
    }
    if (!follows_stretch && !call->outcome)
        take_sample(record->end, begin, end);
    record->end = end;
    record->ticks += end - begin;
    record->polls++;
    begin_stretch_if_steady(record);
}

bool call_poll(struct call *call, uint64_t begin)
{
    bool has_found = call_real(call) && *ARG(int *, flag);
    if (!has_found)
        polls_add_timed(call, begin);
    return has_found;
}
