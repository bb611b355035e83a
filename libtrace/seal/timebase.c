#include "libtrace/seal/timebase.h"

/* No CPU's counter is slower than this; a steeper line comes from damage. */
#define STEEPEST_SLOPE 100.0

struct pair {
    uint64_t ticks, nanoseconds;
};

void timebase_init(struct timebase *timebase)
{
    *timebase = (struct timebase){.pairs = g_array_new(false, false, sizeof(struct pair))};
}

void timebase_release(struct timebase *timebase)
{
    g_array_unref(timebase->pairs);
}

static double slope_between(const struct pair *earlier, const struct pair *later)
{
    return (double)(later->nanoseconds - earlier->nanoseconds) /
           (double)(later->ticks - earlier->ticks);
}

void timebase_add_pair(struct timebase *timebase, uint64_t ticks, uint64_t nanoseconds)
{
    struct pair pair = {ticks, nanoseconds & INT64_MAX / 2};
    if (timebase->pairs->len) {
        /* Two threads can take pairs at once and define them in the other order. */
        const struct pair *last =
            &g_array_index(timebase->pairs, struct pair, timebase->pairs->len - 1);
        if (ticks <= last->ticks || pair.nanoseconds <= last->nanoseconds ||
            slope_between(last, &pair) > STEEPEST_SLOPE)
            return;
    }
    g_array_append_val(timebase->pairs, pair);
    timebase->length = 0;
}

RARE void timebase_seek(struct timebase *timebase, uint64_t ticks)
{
    const struct pair *pairs = (const struct pair *)timebase->pairs->data;
    unsigned count = timebase->pairs->len, low = 0;
    for (unsigned high = count; high - low > 1;) {
        unsigned middle = (low + high) / 2;
        *(pairs[middle].ticks <= ticks ? &low : &high) = middle;
    }
    timebase->from = low ? pairs[low].ticks : 0;
    timebase->nanoseconds = count ? pairs[low].nanoseconds : 0;
    double slope;
    if (low + 1 < count) {
        timebase->length = pairs[low + 1].ticks - timebase->from;
        slope = slope_between(&pairs[low], &pairs[low + 1]);
    } else {
        /* Beyond the last pair the longest baseline gives the best slope. */
        timebase->length = UINT64_MAX - timebase->from;
        slope = low ? slope_between(&pairs[0], &pairs[low]) : 1;
    }
    timebase->slope = (uint64_t)(slope * (double)(UINT64_C(1) << SLOPE_BITS));
}
