#include "converters/paraver/breakdown.h"

/* The rows that have one value. */
struct band {
    uint32_t value, end;
};

/* Adds an empty band if there is none. */
static unsigned band_of(GArray *bands, uint32_t value)
{
    unsigned low = 0;
    for (unsigned high = bands->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(bands, struct band, middle).value < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == bands->len || g_array_index(bands, struct band, low).value != value) {
        struct band band = {value, low ? g_array_index(bands, struct band, low - 1).end : 0};
        g_array_insert_val(bands, low, band);
    }
    return low;
}

/* Each band between the two moves by one row, which changes only a row at its edge. So the cost
 * follows the number of activities, and not of CPUs. */
static void apply(struct breakdown *breakdown, uint64_t time, uint32_t from, uint32_t to)
{
    unsigned target = band_of(breakdown->bands, to), source = band_of(breakdown->bands, from);
    struct band *bands = (struct band *)breakdown->bands->data;
    for (unsigned at = source; at != target;) {
        uint32_t row = at < target ? --bands[at++].end : bands[--at].end++;
        prv_set_channel(prv_touch_at(breakdown->records, row, time), TYPE_ACTIVITY,
                        bands[at].value);
    }
    if (bands[source].end == (source ? bands[source - 1].end : 0))
        g_array_remove_index(breakdown->bands, source);
}

bool breakdown_begin(struct breakdown *breakdown, struct prv_records *records, struct model *model,
                     const char *path, GError **error)
{
    *breakdown =
        (struct breakdown){records, g_array_new(false, false, sizeof(struct band)), nullptr};
    g_array_append_vals(breakdown->bands, &(struct band){0, records->row_count}, 1);
    return !model->lets_processes_run_ahead ||
           (breakdown->postponed = timeline_new(path, model, (struct timeline_format){}, error));
}

void breakdown_change(struct breakdown *breakdown, uint32_t from, uint32_t to)
{
    uint64_t now = breakdown->records->model->now;
    if (from == to)
        return;
    if (!breakdown->postponed) {
        apply(breakdown, now, from, to);
    } else {
        uint8_t *at = timeline_begin_record(breakdown->postponed, now);
        timeline_end_record(breakdown->postponed, varint_put(varint_put(at, from), to));
    }
}

static bool apply_postponed(void *breakdown, uint64_t time, const uint8_t *payload, GError **error)
{
    uint32_t from = (uint32_t)varint_take(&payload);
    apply(breakdown, time, from, (uint32_t)varint_take(&payload));
    return true;
}

bool breakdown_finish(struct breakdown *breakdown, GError **error)
{
    bool done = !breakdown->postponed ||
                timeline_visit(breakdown->postponed, apply_postponed, breakdown, error);
    g_clear_pointer(&breakdown->postponed, timeline_free);
    return done;
}

void breakdown_clear(struct breakdown *breakdown)
{
    timeline_free(breakdown->postponed);
    g_clear_pointer(&breakdown->bands, g_array_unref);
}
