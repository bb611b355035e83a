/* From the measurements of a node's clock to the offsets and the error bound that merge uses. */
#include "libtrace/seal/mpi/state.h"

#include <inttypes.h>

/* How much the rate of a crystal is taken to change during a run. */
#define WANDER_BOUND 0.2e-6

void seal_mpi_clock(struct seal_thread *thread, const struct record_mpi_clock *record)
{
    g_array_append_vals(mpi_of(thread->sealer)->clock_readings, record, 1);
}

void mpi_finish_clocks(struct sealer *sealer)
{
    const GArray *readings = sealer->mpi->clock_readings;
    if (!readings->len)
        return;
    const struct record_mpi_clock *last =
        &g_array_index(readings, struct record_mpi_clock, readings->len - 1);
    const struct record_mpi_clock *first = readings->len > 1 ? last - 1 : last;
    double span = (double)(int64_t)(last->nanoseconds - first->nanoseconds);
    uint64_t error = MAX(first->error, last->error);
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%" PRIu64 ":%" PRId64, first->nanoseconds, first->offset);
    if (span >= CLOCK_SHORTEST_SPAN) {
        g_string_append_printf(text, " %" PRIu64 ":%" PRId64, last->nanoseconds, last->offset);
        error += (uint64_t)(span * WANDER_BOUND);
    } else if (last != first) {
        error += MIN((uint64_t)last->offset - (uint64_t)first->offset,
                     (uint64_t)first->offset - (uint64_t)last->offset);
    } else {
        uint64_t end = ((const struct seal_thread *)sealer->threads->pdata[0])->time;
        error += (end - MIN(end, first->nanoseconds)) / CLOCK_DRIFT_DIVISOR;
    }
    seal_text_property(sealer, PROPERTY_CLOCK_OFFSETS, text->str);
    seal_number_property(sealer, PROPERTY_CLOCK_ERROR, error);
}
