#include "libtrace/journal/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a stamp's first byte is the kind");

#define HAS_TAIL_FIXED false
#define HAS_TAIL_TAILED true
#define AS_SHAPE(number, name, shape, ...) \
    [number] = {sizeof(record_stamp) + sizeof(struct record_##name), HAS_TAIL_##shape},
const struct record_shape record_shapes[256] = {RECORDS(AS_SHAPE)};

struct place {
    uint32_t sequence, kind;
    off_t offset;
};

static bool read_at(const char *path, int descriptor, void *bytes, size_t size, off_t offset,
                    GError **error)
{
    ssize_t got = pread(descriptor, bytes, size, offset);
    if (got < 0)
        return fail_errno(error, "%s", path);
    return (size_t)got == size ||
           fail(error, "%s: the journal is truncated at byte %jd", path, (intmax_t)(offset + got));
}

static bool read_header(const char *path, int descriptor, struct journal_header *header,
                        GError **error)
{
    if (descriptor < 0)
        return fail_errno(error, "%s", path);
    if (!read_at(path, descriptor, header, sizeof *header, 0, error))
        return false;
    if (memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) != 0)
        return fail(error, "%s: not a weft journal", path);
    if (header->format != JOURNAL_FORMAT)
        return fail(error, "%s: the journal has format %u, and this weft reads format %d", path,
                    header->format, JOURNAL_FORMAT);
    struct journal_origin *origin = &header->origin;
    origin->job[JOURNAL_NAME_SIZE - 1] = origin->host[JOURNAL_NAME_SIZE - 1] = '\0';
    origin->launch[JOURNAL_NAME_SIZE - 1] = '\0';
    return true;
}

bool journal_read_header(const char *path, struct journal_header *header, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool done = read_header(path, descriptor, header, error);
    if (descriptor >= 0)
        close(descriptor);
    return done;
}

static int by_sequence_full_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->kind == BLOCK_LIVE) - (b->kind == BLOCK_LIVE);
}

static bool order_lane(const struct journal *journal, unsigned lane, GError **error)
{
    GArray *places = journal->lanes->pdata[lane];
    g_array_sort(places, by_sequence_full_first);
    for (unsigned i = 0; i < places->len; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        if (place->kind == BLOCK_LIVE && place->sequence + 1 == i && i + 1 == places->len)
            g_array_set_size(places, i); /* killed between copying a block and emptying it */
        else if (place->sequence != i)
            return fail(error, "%s: block %u of lane %u is missing", journal->path, i, lane);
    }
    return true;
}

static bool find_blocks(struct journal *journal, GError **error)
{
    struct stat status;
    if (fstat(journal->descriptor, &status) != 0)
        return fail_errno(error, "%s", journal->path);
    for (off_t offset = JOURNAL_BLOCK; offset + JOURNAL_BLOCK <= status.st_size;
         offset += JOURNAL_BLOCK) {
        struct block_header header;
        if (!read_at(journal->path, journal->descriptor, &header, sizeof header, offset, error))
            return false;
        if (header.kind == 0)
            continue;
        if ((header.kind != BLOCK_LIVE && header.kind != BLOCK_FULL) || header.lane > THREAD_LIMIT)
            return fail(error, "%s: the block at byte %jd is damaged", journal->path,
                        (intmax_t)offset);
        while (journal->lanes->len <= header.lane)
            g_ptr_array_add(journal->lanes, g_array_new(false, false, sizeof(struct place)));
        struct place place = {header.sequence, header.kind, offset};
        g_array_append_val(journal->lanes->pdata[header.lane], place);
    }
    for (unsigned lane = 0; lane < journal->lanes->len; lane++)
        if (!order_lane(journal, lane, error))
            return false;
    return true;
}

struct journal *journal_open(const char *path, GError **error)
{
    struct journal *journal = g_new0(struct journal, 1);
    journal->path = g_strdup(path);
    journal->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_add(journal->lanes, g_array_new(false, false, sizeof(struct place)));
    journal->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (read_header(path, journal->descriptor, &journal->header, error) &&
        find_blocks(journal, error))
        return journal;
    journal_close(journal);
    return NULL;
}

void journal_close(struct journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    g_ptr_array_unref(journal->lanes);
    g_free(journal->path);
    g_free(journal);
}

struct journal_cursor journal_cursor_start(const struct journal *journal, unsigned lane)
{
    return (struct journal_cursor){.journal = journal, .places = journal->lanes->pdata[lane]};
}

struct journal_cursor journal_cursor_fork(const struct journal_cursor *cursor)
{
    struct journal_cursor copy = *cursor;
    copy.block = NULL;
    return copy;
}

void journal_cursor_release(struct journal_cursor *cursor)
{
    g_clear_pointer(&cursor->block, g_free);
}

bool journal_cursor_reject(const struct journal_cursor *cursor, GError **error)
{
    off_t offset = g_array_index(cursor->places, struct place, cursor->next_block - 1).offset;
    return fail(error, "%s: the block at byte %jd is damaged", cursor->journal->path,
                (intmax_t)offset);
}

bool journal_cursor_next_block(struct journal_cursor *cursor, GError **error)
{
    const struct journal *journal = cursor->journal;
    while (cursor->at == cursor->end) {
        if (cursor->next_block == cursor->places->len)
            return false;
        struct place place = g_array_index(cursor->places, struct place, cursor->next_block++);
        if (!cursor->block)
            cursor->block = g_new(struct block, 1);
        struct block *block = cursor->block;
        if (!read_at(journal->path, journal->descriptor, block, sizeof *block, place.offset, error))
            return false;
        if (block->header.sequence != place.sequence)
            return false; /* the program still runs, and has reused its live block */
        if (block->header.used > BLOCK_CAPACITY ||
            (place.kind == BLOCK_FULL && block->header.checksum != block_checksum(block)))
            return journal_cursor_reject(cursor, error);
        cursor->at = block->records;
        cursor->end = block->records + block->header.used;
    }
    return true;
}
