#include "converters/timeline/timeline.h"

#include "libtrace/archive/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_BLOCK = 256 * 1024,        /* bytes, before late records are added */
    LARGEST_BLOCK = 4 * 1024 * 1024, /* beyond this, late records split a block */
    MOST_BUFFERED = 16 * 1024 * 1024,
};

struct extent {
    off_t offset;
    size_t size;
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
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .model = model, .draft = draft_begin(path, error), .spool = -1, .file = -1};
    timeline->blocks = g_array_new(false, false, sizeof(struct block));
    g_array_set_clear_func(timeline->blocks, clear_block);
    insert_block(timeline, 0, 0);
    if (timeline->draft) {
        /* The spool has no name, so that it goes when this process does. */
        const char *draft = timeline->draft->path;
        timeline->spool = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (timeline->spool >= 0 && unlink(draft) == 0)
            timeline->file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (timeline->file >= 0)
            return timeline;
        fail_errno(error, "cannot write %s", path);
    }
    timeline_free(timeline);
    return NULL;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    if (timeline->spool >= 0)
        close(timeline->spool);
    if (timeline->file >= 0)
        close(timeline->file);
    g_clear_pointer(&timeline->draft, draft_discard);
    g_clear_error(&timeline->error);
    g_array_unref(timeline->blocks);
    g_free(timeline);
}

static bool write_all(const struct timeline *timeline, int file, const uint8_t *bytes, size_t size,
                      GError **error)
{
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno != EINTR)
            return fail_errno(error, "cannot write %s", timeline->draft->target);
        bytes += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
    return true;
}

static void give_up(struct timeline *timeline)
{
    model_abort(timeline->model, g_error_copy(timeline->error));
}

static void spool_blocks(struct timeline *timeline)
{
    for (unsigned i = 0; i < timeline->blocks->len; i++) {
        struct block *block = block_at(timeline, i);
        if (block->used > 0 && !timeline->error) {
            if (!write_all(timeline, timeline->spool, block->buffer, block->used, &timeline->error))
                give_up(timeline);
            g_array_append_vals(block->extents, &(struct extent){timeline->spool_size, block->used},
                                1);
            timeline->spool_size += block->used;
            block->spooled += block->used;
        }
        g_clear_pointer(&block->buffer, g_free);
        block->used = block->capacity = 0;
    }
    timeline->buffered = 0;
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
        if (pread(timeline->spool, at, extent.size, extent.offset) != (ssize_t)extent.size)
            return fail_errno(error, "cannot read back the draft of %s", timeline->draft->target);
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
    if (!load_block(timeline, index, bytes, &timeline->error)) {
        give_up(timeline);
        return;
    }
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
    if (size < LARGEST_BLOCK || timeline->error)
        return block;
    split_block(timeline, index);
    return block_at(timeline, find_block(timeline, time));
}

struct block *timeline_make_room(struct timeline *timeline, uint64_t time)
{
    return grow(timeline, choose_block(timeline, time));
}

bool timeline_visit(struct timeline *timeline, record_visitor *visit, void *context, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool well = !timeline->error || fail(error, "%s", timeline->error->message);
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

static bool write_rendered(void *context, size_t index, const GByteArray *bytes, GError **error)
{
    const struct timeline *timeline = context;
    return write_all(timeline, timeline->file, bytes->data, bytes->len, error);
}

bool timeline_write(struct timeline *timeline, GByteArray *preface, worker_job *job, bool compress,
                    GError **error)
{
    if (timeline->error)
        return fail(error, "%s", timeline->error->message);
    timeline->compress = compress;
    struct batch batch = {"writing", job,        timeline->blocks->len,
                          timeline,  load_block, write_rendered};
    if ((compress && !gzip_in_place(preface, error)) ||
        !write_all(timeline, timeline->file, preface->data, preface->len, error) ||
        !workers_run(&batch, error))
        return false;
    /* Network file systems report a full disk only now. */
    int closed = close(timeline->file);
    timeline->file = -1;
    return closed == 0 || fail_errno(error, "cannot write %s", timeline->draft->target);
}

bool timeline_publish(struct timeline *timeline, GError **error)
{
    return draft_publish(g_steal_pointer(&timeline->draft), error);
}
