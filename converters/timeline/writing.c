/* Has the workers render a timeline's blocks, and writes them. A file of lines can be written
 * early, while the model still runs. That is a bet that no more records come for those blocks: once
 * it is lost, the rest waits in the spool, and the late records are merged in at the end. */
#include "converters/timeline/parts.h"
#include "converters/timeline/spool.h"

/* This many bytes of the newest records are never written early. */
#define BYTES_HELD_BACK (8 << 20)

struct stretch {
    struct timeline *timeline;
    GArray *blocks;
    unsigned first;
};

static bool load(void *context, size_t index, GByteArray *bytes, GError **error)
{
    const struct stretch *stretch = context;
    return timeline_load(stretch->timeline, block_at(stretch->blocks, stretch->first + index),
                         bytes, error);
}

static bool append(void *context, size_t index, const GByteArray *bytes, GError **error)
{
    const struct stretch *stretch = context;
    return draft_file_append(stretch->timeline->file, bytes, error);
}

static bool release_and_append(void *context, size_t index, const GByteArray *bytes, GError **error)
{
    const struct stretch *stretch = context;
    timeline_release(stretch->timeline, block_at(stretch->blocks, stretch->first + index));
    return append(context, index, bytes, error);
}

/* Returns the error. The spool belongs to the model's thread, which releases the blocks later. */
static void *write_leaving_blocks(void *argument)
{
    struct timeline *timeline = argument;
    struct stretch stretch = {timeline, timeline->leaving, 0};
    struct batch batch = {nullptr, timeline->format.job, stretch.blocks->len, &stretch, load,
                          append};
    GError *error = nullptr;
    return workers_run(&batch, &error) ? nullptr : error;
}

bool writing_wait(struct timeline *timeline, GError **error)
{
    GError *failure =
        timeline->writer ? g_thread_join(g_steal_pointer(&timeline->writer)) : nullptr;
    for (unsigned i = 0; timeline->leaving && i < timeline->leaving->len; i++)
        timeline_release(timeline, block_at(timeline->leaving, i));
    g_clear_pointer(&timeline->leaving, g_array_unref);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool has_late_records(const struct timeline *timeline)
{
    return timeline->has_written && block_size(block_at(timeline->blocks, 0)) > 0;
}

static unsigned count_settled_blocks(const struct timeline *timeline)
{
    uint64_t oldest_open = timeline->format.oldest_open(timeline->format.context);
    unsigned count = timeline->blocks->len - 1;
    for (size_t held = 0; count > 0; count--) {
        const struct block *block = block_at(timeline->blocks, count);
        held += block_size(block);
        if (held >= BYTES_HELD_BACK && block->start <= oldest_open)
            break;
    }
    return count;
}

bool writing_start_early(struct timeline *timeline, GError **error)
{
    if (!timeline->format.oldest_open || timeline->has_failed || has_late_records(timeline))
        return true;
    unsigned count = count_settled_blocks(timeline);
    if (count <= 1)
        return true;
    if (!writing_wait(timeline, error) || !spool_wait(timeline->spool, error))
        return false;
    if (!timeline->has_written)
        draft_file_keep_room(timeline->file, timeline->format.preface_size);
    timeline->has_written = true;
    timeline->written_until = block_at(timeline->blocks, count)->start;
    timeline->leaving = timeline_take_oldest(timeline, count);
    timeline->writer = g_thread_try_new("weft writer", write_leaving_blocks, timeline, nullptr);
    GError *failure = timeline->writer ? nullptr : write_leaving_blocks(timeline);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool write_blocks(struct timeline *timeline, unsigned first, unsigned end, GError **error)
{
    struct stretch stretch = {timeline, timeline->blocks, first};
    struct batch batch = {"writing", timeline->format.job, end - first, &stretch,
                          load,      release_and_append};
    return workers_run(&batch, error);
}

bool timeline_has_fixed_preface(const struct timeline *timeline)
{
    return timeline->has_written;
}

bool timeline_write(struct timeline *timeline, GByteArray *preface, GError **error)
{
    struct draft_file *file = timeline->file;
    if (!timeline_settle(timeline, error) ||
        (timeline->format.compress && !gzip_in_place(preface, error)))
        return false;
    if (!timeline->has_written)
        draft_file_keep_room(file, preface->len);
    unsigned late = 0;
    if (has_late_records(timeline)) {
        while (block_at(timeline->blocks, late)->start < timeline->written_until)
            late++;
        if (!draft_file_begin_merge(file, timeline->format.time_of, error) ||
            !write_blocks(timeline, 0, late, error) || !draft_file_end_merge(file, error))
            return false;
    }
    return write_blocks(timeline, late, timeline->blocks->len, error) &&
           draft_file_close(file, preface, error);
}

bool timeline_publish(struct timeline *timeline, GError **error)
{
    return draft_file_publish(timeline->file, error);
}
