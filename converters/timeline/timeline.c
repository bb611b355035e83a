#include "converters/timeline/timeline.h"

#include "converters/timeline/interruption.h"
#include "converters/timeline/spool.h"
#include "libtrace/support/write_fully.h"

#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_BLOCK = 256 * 1024,        /* bytes, before late records are added */
    LARGEST_BLOCK = 4 * 1024 * 1024, /* beyond this, late records split a block */
    MOST_BUFFERED = 16 * 1024 * 1024,
};

static struct block *block_at(const struct timeline *timeline, size_t index)
{
    return &g_array_index(timeline->blocks, struct block, index);
}

static struct block *insert_block(struct timeline *timeline, unsigned index, uint64_t start)
{
    struct block block = {start, .extents = g_array_new(false, false, sizeof(struct extent))};
    g_array_insert_val(timeline->blocks, index, block);
    timeline->last = block_at(timeline, timeline->blocks->len - 1);
    return block_at(timeline, index);
}

static void clear_block(void *block)
{
    g_free(((struct block *)block)->buffer);
    g_array_unref(((struct block *)block)->extents);
}

struct timeline *timeline_new(const char *path, struct model *model, GError **error)
{
    struct draft *draft = draft_begin(path, error);
    if (!draft)
        return NULL;
    int file = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        fail_errno(error, "cannot write %s", path);
        draft_discard(draft);
        return NULL;
    }
    interruption_watch(draft);
    /* Freed buffers are soon needed again. Giving them back would cost a page fault for each page.
     */
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * MOST_BUFFERED);
    g_autofree char *spool_path = g_strconcat(draft->path, ".spool", NULL);
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){.blocks = g_array_new(false, false, sizeof(struct block)),
                                  .model = model,
                                  .draft = draft,
                                  .spool = spool_new(spool_path, path),
                                  .file = file};
    g_array_set_clear_func(timeline->blocks, clear_block);
    insert_block(timeline, 0, 0);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    spool_free(timeline->spool);
    if (timeline->file >= 0)
        close(timeline->file);
    interruption_forget(timeline->draft);
    g_clear_pointer(&timeline->draft, draft_discard);
    g_array_unref(timeline->blocks);
    g_free(timeline);
}

static void give_up(struct timeline *timeline, GError *error)
{
    if (timeline->has_failed)
        g_error_free(error);
    else
        model_abort(timeline->model, error);
    timeline->has_failed = true;
}

static void spool_blocks(struct timeline *timeline)
{
    for (unsigned i = 0; i < timeline->blocks->len; i++) {
        struct block *block = block_at(timeline, i);
        if (!block->buffer)
            continue;
        struct extent extent =
            spool_add(timeline->spool, g_steal_pointer(&block->buffer), block->used);
        g_array_append_val(block->extents, extent);
        block->spooled += block->used;
        block->used = block->capacity = 0;
    }
    timeline->buffered = 0;
    GError *error = NULL;
    if (!spool_start_writing(timeline->spool, &error))
        give_up(timeline, error);
}

static void release_block(struct timeline *timeline, size_t index)
{
    const GArray *extents = block_at(timeline, index)->extents;
    for (unsigned i = 0; i < extents->len; i++)
        spool_release(timeline->spool, g_array_index(extents, struct extent, i));
}

static bool load_block(void *context, size_t index, GByteArray *bytes, GError **error)
{
    const struct timeline *timeline = context;
    const struct block *block = block_at(timeline, index);
    struct block_header header = {block->start, timeline->compress};
    g_byte_array_set_size(bytes, (unsigned)(sizeof header + block->spooled));
    uint8_t *at = mempcpy(bytes->data, &header, sizeof header);
    for (unsigned i = 0; i < block->extents->len; i++) {
        struct extent extent = g_array_index(block->extents, struct extent, i);
        if (!spool_read(timeline->spool, extent, at, error))
            return false;
        at += extent.size;
    }
    g_byte_array_append(bytes, block->buffer, block->used);
    g_byte_array_append(bytes, (uint8_t[BLOCK_SLACK]){0}, BLOCK_SLACK);
    return true;
}

/* The last block mostly fills up, and others get a few late records. */
static struct block *grow(struct timeline *timeline, struct block *block)
{
    if (block->capacity - block->used >= UINT8_MAX)
        return block;
    uint32_t growth = block == timeline->last && block->capacity == 0
                          ? USUAL_BLOCK
                          : MAX(block->capacity / 4, 4 * UINT8_MAX);
    block->capacity += growth;
    timeline->buffered += growth;
    block->buffer = g_realloc(block->buffer, block->capacity);
    return block;
}

/* Even records of one time may part, since new ones go to the last block that could hold them. */
static void split_block(struct timeline *timeline, unsigned index)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GError *error = NULL;
    if (!spool_wait(timeline->spool, &error) || !load_block(timeline, index, bytes, &error)) {
        give_up(timeline, error);
        return;
    }
    release_block(timeline, index);
    size_t count;
    const struct sorted_record *records = block_sort(bytes, &count);
    uint64_t start = block_at(timeline, index)->start;
    g_array_remove_index(timeline->blocks, index);
    struct block *block = insert_block(timeline, index, start);
    for (const struct sorted_record *record = records; record < records + count; record++) {
        if (block->used >= 2 * USUAL_BLOCK)
            block = insert_block(timeline, ++index, start + record->time);
        timeline->open = grow(timeline, block);
        uint8_t *at =
            varint_put(block->buffer + block->used + 1, start + record->time - block->start);
        const uint8_t *payload = record_payload(record);
        timeline_end_record(timeline, mempcpy(at, payload, (size_t)(record_end(record) - payload)));
    }
}

static unsigned find_block(const struct timeline *timeline, uint64_t time)
{
    unsigned low = 0, high = timeline->blocks->len - 1;
    /* Most late records are only a little late. */
    for (unsigned step = 1; step < high && low == 0; step *= 2) {
        if (block_at(timeline, high - step)->start <= time)
            low = high - step;
        else
            high -= step;
    }
    while (low < high) {
        unsigned middle = high - (high - low) / 2;
        if (block_at(timeline, middle)->start <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static struct block *choose_block(struct timeline *timeline, uint64_t time)
{
    if (timeline->buffered > MOST_BUFFERED)
        spool_blocks(timeline);
    unsigned index = find_block(timeline, time);
    struct block *block = block_at(timeline, index);
    size_t size = block->spooled + block->used;
    if (size + UINT8_MAX > USUAL_BLOCK && time >= timeline->latest)
        return insert_block(timeline, index + 1, time);
    if (size < LARGEST_BLOCK || timeline->has_failed)
        return block;
    split_block(timeline, index);
    return block_at(timeline, find_block(timeline, time));
}

struct block *timeline_make_room(struct timeline *timeline, uint64_t time)
{
    return grow(timeline, choose_block(timeline, time));
}

/* Records can still be added after the run, when aborting it tells nobody. */
static bool is_whole(struct timeline *timeline, GError **error)
{
    return spool_wait(timeline->spool, error) &&
           (!timeline->has_failed || fail(error, "cannot write %s", timeline->draft->target));
}

bool timeline_visit(struct timeline *timeline, record_visitor *visit, void *context, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool well = is_whole(timeline, error);
    for (unsigned index = 0; well && index < timeline->blocks->len; index++) {
        size_t count = 0;
        well = load_block(timeline, index, bytes, error);
        const struct sorted_record *records = well ? block_sort(bytes, &count) : NULL;
        for (size_t i = 0; well && i < count; i++)
            well = visit(context, block_at(timeline, index)->start + records[i].time,
                         record_payload(&records[i]), error);
    }
    return well;
}

static bool write_out(struct timeline *timeline, const GByteArray *bytes, GError **error)
{
    off_t offset = timeline->written;
    timeline->written += bytes->len;
    return write_fully(timeline->file, bytes->data, bytes->len, offset) ||
           fail_errno(error, "cannot write %s", timeline->draft->target);
}

static bool write_rendered(void *timeline, size_t index, const GByteArray *bytes, GError **error)
{
    release_block(timeline, index);
    return write_out(timeline, bytes, error);
}

bool timeline_write(struct timeline *timeline, GByteArray *preface, worker_job *job, bool compress,
                    GError **error)
{
    timeline->compress = compress;
    struct batch batch = {"writing", job,        timeline->blocks->len,
                          timeline,  load_block, write_rendered};
    if (!is_whole(timeline, error) || (compress && !gzip_in_place(preface, error)) ||
        !write_out(timeline, preface, error) || !workers_run(&batch, error))
        return false;
    /* Network file systems report a full disk only now. */
    int closed = close(timeline->file);
    timeline->file = -1;
    return closed == 0 || fail_errno(error, "cannot write %s", timeline->draft->target);
}

bool timeline_publish(struct timeline *timeline, GError **error)
{
    interruption_forget(timeline->draft);
    return draft_publish(g_steal_pointer(&timeline->draft), error);
}
