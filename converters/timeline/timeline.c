#include "converters/timeline/parts.h"
#include "converters/timeline/spool.h"

#include <malloc.h>
#include <string.h>

enum {
    USUAL_BLOCK = 256 * 1024,        /* bytes, before late records are added */
    LARGEST_BLOCK = 4 * 1024 * 1024, /* beyond this, late records split a block */
    MOST_BUFFERED = 16 * 1024 * 1024,
};

static struct block *insert_block(struct timeline *timeline, unsigned index, uint64_t start)
{
    struct block block = {start, .extents = g_array_new(false, false, sizeof(struct extent))};
    g_array_insert_val(timeline->blocks, index, block);
    timeline->last = block_at(timeline->blocks, timeline->blocks->len - 1);
    return block_at(timeline->blocks, index);
}

static void clear_block(void *block)
{
    g_free(((struct block *)block)->buffer);
    g_array_unref(((struct block *)block)->extents);
}

static GArray *new_blocks(void)
{
    GArray *blocks = g_array_new(false, false, sizeof(struct block));
    g_array_set_clear_func(blocks, clear_block);
    return blocks;
}

struct timeline *timeline_new(const char *path, struct model *model, struct timeline_format format,
                              GError **error)
{
    struct draft_file *file = draft_file_new(path, error);
    if (!file)
        return nullptr;
    /* Freed buffers are soon needed again, and giving them back costs a fault for each page. */
    mallopt(M_MMAP_THRESHOLD, 4 * LARGEST_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * MOST_BUFFERED);
    g_autofree char *spool_path = draft_file_spare_path(file);
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){.blocks = new_blocks(),
                                  .model = model,
                                  .format = format,
                                  .file = file,
                                  .spool = spool_new(spool_path, path)};
    insert_block(timeline, 0, 0);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    G_GNUC_UNUSED bool is_of_no_interest = writing_wait(timeline, nullptr);
    spool_free(timeline->spool);
    draft_file_free(timeline->file);
    g_array_unref(timeline->blocks);
    g_free(timeline);
}

GArray *timeline_take_oldest(struct timeline *timeline, unsigned count)
{
    GArray *taken = timeline->blocks;
    timeline->blocks =
        g_array_append_vals(new_blocks(), block_at(taken, count), taken->len - count);
    taken->len = count; /* the rest have moved, and must not be cleared */
    for (unsigned i = 0; i < count; i++)
        timeline->buffered -= block_at(taken, i)->allocated;
    insert_block(timeline, 0, 0);
    return taken;
}

static void give_up(struct timeline *timeline, GError *error)
{
    if (timeline->has_failed)
        g_error_free(error);
    else
        model_abort(timeline->model, error);
    timeline->has_failed = true;
}

/* The last block stays, so that `moves`, and with it the file, does not depend on spooling. */
static void spool_blocks(struct timeline *timeline)
{
    for (unsigned i = 0; i + 1 < timeline->blocks->len; i++) {
        struct block *block = block_at(timeline->blocks, i);
        if (!block->buffer)
            continue;
        struct extent extent =
            spool_add(timeline->spool, g_steal_pointer(&block->buffer), block->used);
        g_array_append_val(block->extents, extent);
        block->spooled += block->used;
        block->used = block->capacity = block->allocated = 0;
    }
    timeline->buffered = timeline->last->allocated;
    GError *error = nullptr;
    if (!spool_start_writing(timeline->spool, &error))
        give_up(timeline, error);
}

void timeline_release(struct timeline *timeline, const struct block *block)
{
    for (unsigned i = 0; i < block->extents->len; i++)
        spool_release(timeline->spool, g_array_index(block->extents, struct extent, i));
}

bool timeline_load(const struct timeline *timeline, const struct block *block, GByteArray *bytes,
                   GError **error)
{
    struct block_header header = {block->start, timeline->format.compress};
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

/* The last block mostly fills up, and then gets a few late records. Those fit without a move. */
static struct block *grow(struct timeline *timeline, struct block *block)
{
    if (block->capacity - block->used >= UINT8_MAX)
        return block;
    if (block == timeline->last && block->capacity == 0) {
        block->capacity = USUAL_BLOCK;
        block->allocated = USUAL_BLOCK + USUAL_BLOCK / 32;
        block->buffer = g_malloc(block->allocated);
        timeline->buffered += block->allocated;
        return block;
    }
    if (block->allocated - block->used < UINT8_MAX) {
        uint32_t growth = MAX(block->allocated / 4, 4 * UINT8_MAX);
        block->buffer = g_realloc(block->buffer, block->allocated += growth);
        timeline->buffered += growth;
    }
    block->capacity = block->allocated;
    return block;
}

/* Even records of one time may part, since new ones go to the last block that could hold them. */
static void split_block(struct timeline *timeline, unsigned index)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GError *error = nullptr;
    if (!spool_wait(timeline->spool, &error) ||
        !timeline_load(timeline, block_at(timeline->blocks, index), bytes, &error)) {
        give_up(timeline, error);
        return;
    }
    timeline_release(timeline, block_at(timeline->blocks, index));
    timeline->buffered -= block_at(timeline->blocks, index)->allocated;
    size_t count;
    const struct sorted_record *records = block_sort(bytes, &count);
    uint64_t start = block_at(timeline->blocks, index)->start;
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
        if (block_at(timeline->blocks, high - step)->start <= time)
            low = high - step;
        else
            high -= step;
    }
    while (low < high) {
        unsigned middle = high - (high - low) / 2;
        if (block_at(timeline->blocks, middle)->start <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void free_memory(struct timeline *timeline)
{
    GError *error = nullptr;
    if (!writing_start_early(timeline, &error))
        give_up(timeline, error);
    if (timeline->buffered > MOST_BUFFERED / 4 * 3)
        spool_blocks(timeline);
}

static struct block *choose_block(struct timeline *timeline, uint64_t time)
{
    if (timeline->buffered > MOST_BUFFERED)
        free_memory(timeline);
    unsigned index = find_block(timeline, time);
    struct block *block = block_at(timeline->blocks, index);
    size_t size = block_size(block);
    if (size + UINT8_MAX > USUAL_BLOCK && time >= timeline->latest)
        return insert_block(timeline, index + 1, time);
    if (size < LARGEST_BLOCK || timeline->has_failed)
        return block;
    split_block(timeline, index);
    return block_at(timeline->blocks, find_block(timeline, time));
}

struct block *timeline_make_room(struct timeline *timeline, uint64_t time)
{
    timeline->moves++;
    return grow(timeline, choose_block(timeline, time));
}

/* Records can still be added after the run, when aborting it tells nobody. */
bool timeline_settle(struct timeline *timeline, GError **error)
{
    return writing_wait(timeline, error) && spool_wait(timeline->spool, error) &&
           (!timeline->has_failed ||
            fail(error, "cannot write %s", draft_file_target(timeline->file)));
}

bool timeline_visit(struct timeline *timeline, record_visitor *visit, void *context, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool well = timeline_settle(timeline, error);
    for (unsigned index = 0; well && index < timeline->blocks->len; index++) {
        size_t count = 0;
        well = timeline_load(timeline, block_at(timeline->blocks, index), bytes, error);
        const struct sorted_record *records = well ? block_sort(bytes, &count) : nullptr;
        for (size_t i = 0; well && i < count; i++)
            well = visit(context, block_at(timeline->blocks, index)->start + records[i].time,
                         record_payload(&records[i]), error);
    }
    return well;
}
