/* Finds a call's activity records. They reach the journal late and only roughly in the order of
 * their calls, so a second cursor reads just far enough ahead, and memory follows the disorder. */
#include "libtrace/seal/device/state.h"
#include "libtrace/support/order.h"

#define BATCH_SIZE 1024
/* An activity whose call is this far in the past has none in the journal: it fell into a pause. */
#define CALL_DISORDER (1 << 16)

struct activities {
    struct journal_cursor cursor;
    uint64_t count;
    /* For each batch of records the lowest correlation number; once prepared, of later ones too. */
    GArray *lowest;
    bool is_prepared;
    unsigned batches_read;
    struct id_map waiting; /* by correlation number, a GArray */
};

struct activities *activities_new(const struct journal *journal)
{
    struct activities *activities = g_new0(struct activities, 1);
    activities->cursor = journal_cursor_start(journal, JOURNAL_DEFINITION_LANE);
    activities->lowest = g_array_new(false, false, sizeof(uint32_t));
    return activities;
}

void activities_free(struct activities *activities)
{
    journal_cursor_release(&activities->cursor);
    g_array_unref(activities->lowest);
    id_map_clear(&activities->waiting, (GDestroyNotify)g_array_unref);
    g_free(activities);
}

void seal_gpu_activity(struct seal_thread *thread, const struct record_gpu_activity *record)
{
    struct activities *activities = thread->sealer->device->activities;
    if (activities->count++ % BATCH_SIZE == 0)
        g_array_append_vals(activities->lowest, &(uint32_t){UINT32_MAX}, 1);
    uint32_t *lowest = &g_array_index(activities->lowest, uint32_t, activities->lowest->len - 1);
    *lowest = MIN(*lowest, record->correlation);
}

static void include_later_batches(GArray *batches)
{
    uint32_t *lowest = (uint32_t *)batches->data;
    for (unsigned batch = batches->len; batch > 1; batch--)
        lowest[batch - 2] = MIN(lowest[batch - 2], lowest[batch - 1]);
}

static void keep(struct activities *activities, const struct record_gpu_activity *activity)
{
    GArray *found = id_map_get(&activities->waiting, activity->correlation);
    if (!found)
        id_map_put(&activities->waiting, activity->correlation,
                   found = g_array_new(false, false, sizeof *activity));
    g_array_append_vals(found, activity, 1);
}

static void read_batch(struct sealer *sealer, struct activities *activities, uint32_t sought)
{
    const struct record *record = &activities->cursor.record;
    activities->batches_read++;
    for (unsigned count = 0; count < BATCH_SIZE && !sealer->error &&
                             journal_cursor_next(&activities->cursor, &sealer->error);) {
        if (record->kind != RECORD_gpu_activity)
            continue;
        const struct record_gpu_activity *activity = record->fields;
        if ((uint64_t)activity->correlation + CALL_DISORDER >= sought)
            keep(activities, activity);
        count++;
    }
}

static int by_start(const void *left, const void *right)
{
    const struct record_gpu_activity *a = left, *b = right;
    return ORDER(a->start, b->start);
}

GArray *activities_take(struct sealer *sealer, uint32_t correlation)
{
    struct activities *activities = sealer->device->activities;
    if (!activities->is_prepared)
        include_later_batches(activities->lowest);
    activities->is_prepared = true;
    while (activities->batches_read < activities->lowest->len &&
           g_array_index(activities->lowest, uint32_t, activities->batches_read) <= correlation)
        read_batch(sealer, activities, correlation);

    GArray *found = id_map_take(&activities->waiting, correlation);
    if (found)
        g_array_sort(found, by_start);
    return found;
}
