#include "libtrace/journal/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a stamp's first byte is the kind");

#define HAS_TAIL_FIXED false
#define HAS_TAIL_TAILED true
#define AS_SHAPE(number, name, shape, ...) \
    [number] = {sizeof(record_stamp) + sizeof(struct record_##name), HAS_TAIL_##shape},
const struct record_shape record_shapes[256] = {RECORDS(AS_SHAPE)};

/* A named pipe must not make the reader wait. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

struct place {
    uint32_t sequence;
    off_t offset;
    GBytes *live; /* a copy of a live block's records; nullptr for a full block */
};

static struct place *place_at(const GArray *places, unsigned index)
{
    return &g_array_index(places, struct place, index);
}

static void place_release(void *place)
{
    g_bytes_unref(((struct place *)place)->live);
}

static void extend_to_lane(struct journal *journal, unsigned lane)
{
    while (journal->lanes->len <= lane) {
        GArray *places = g_array_new(false, false, sizeof(struct place));
        g_array_set_clear_func(places, place_release);
        g_ptr_array_add(journal->lanes, places);
    }
}

/* False with errno 0 at the end of the file. */
static bool read_at(int descriptor, void *bytes, size_t size, off_t offset)
{
    errno = 0;
    return pread(descriptor, bytes, size, offset) == (ssize_t)size;
}

static bool fail_to_read(const struct journal *journal, GError **error)
{
    return errno ? fail_errno(error, "%s", journal->path)
                 : fail(error, "%s: the journal is truncated", journal->path);
}

static bool fail_at_block(const struct journal *journal, off_t offset, GError **error)
{
    return fail(error, "%s: the block at byte %jd is damaged", journal->path, (intmax_t)offset);
}

static bool read_header(struct journal *journal, GError **error)
{
    struct journal_header *header = &journal->header;
    if (journal->descriptor < 0 || !read_at(journal->descriptor, header, sizeof *header, 0))
        return fail_to_read(journal, error);
    if (memcmp(header->magic, JOURNAL_MAGIC, sizeof header->magic) != 0)
        return fail(error, "%s: not a weft journal", journal->path);
    if (!JOURNAL_IS_READABLE(header->format))
        return fail(error, "%s: the journal has format %u, and this weft reads formats 1 to %d",
                    journal->path, header->format, JOURNAL_FORMAT);
    header->origin.job[JOURNAL_NAME_SIZE - 1] = header->origin.host[JOURNAL_NAME_SIZE - 1] = '\0';
    return (*header->origin.job && header->lanes <= THREAD_LIMIT + 1) ||
           fail_at_block(journal, 0, error);
}

bool journal_read_header(const char *path, struct journal_header *header, GError **error)
{
    struct journal journal = {.path = (char *)path, .descriptor = open(path, OPEN_FLAGS)};
    bool done = read_header(&journal, error);
    if (done)
        memcpy(header, &journal.header, sizeof *header);
    if (journal.descriptor >= 0)
        close(journal.descriptor);
    return done;
}

bool journal_read_live_block(int descriptor, off_t offset, struct block *block)
{
    for (int attempt = 0; attempt < 1000; attempt++) {
        struct block_header *before = &block->header, after;
        if (!read_at(descriptor, before, sizeof *before, offset) ||
            !read_at(descriptor, block->records, MIN(before->used, BLOCK_CAPACITY),
                     offset + (off_t)sizeof after) ||
            !read_at(descriptor, &after, sizeof after, offset))
            return false;
        if (after.sequence == before->sequence)
            return true;
    }
    errno = EAGAIN;
    return false;
}

static int by_sequence_full_first(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->live != nullptr) - (b->live != nullptr);
}

static GBytes *copy_records(const struct block *block)
{
    size_t size = block->header.used;
    return g_bytes_new_take(memcpy(g_malloc0(size + 1), block->records, size), size);
}

/* A lane's full blocks lie behind its live one, so all those before the copy are found. */
static bool find_blocks(struct journal *journal, GError **error)
{
    g_autofree struct block *block = g_new(struct block, 1);
    const struct block_header *header = &block->header;
    g_ptr_array_set_size(journal->lanes, 0);
    extend_to_lane(journal, JOURNAL_DEFINITION_LANE);
    journal->bytes = 0;
    for (off_t offset = JOURNAL_BLOCK;
         read_at(journal->descriptor, block, sizeof *header, offset) &&
         (header->kind != BLOCK_LIVE ||
          journal_read_live_block(journal->descriptor, offset, block));
         offset += JOURNAL_BLOCK) {
        if (header->kind == 0)
            continue;
        if ((header->kind != BLOCK_LIVE && header->kind != BLOCK_FULL) ||
            header->lane > THREAD_LIMIT || header->used > BLOCK_CAPACITY)
            return fail_at_block(journal, offset, error);
        extend_to_lane(journal, header->lane);
        struct place place = {header->sequence, offset,
                              header->kind == BLOCK_LIVE ? copy_records(block) : nullptr};
        g_array_append_val(journal->lanes->pdata[header->lane], place);
        journal->bytes += header->used;
    }
    if (errno)
        return fail_to_read(journal, error);
    for (unsigned lane = 0; lane < journal->lanes->len; lane++)
        g_array_sort(journal->lanes->pdata[lane], by_sequence_full_first);
    return true;
}

struct journal *journal_open(const char *path, GError **error)
{
    struct journal *journal = g_new0(struct journal, 1);
    journal->path = g_strdup(path);
    journal->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    journal->descriptor = open(path, OPEN_FLAGS);
    if (read_header(journal, error) && find_blocks(journal, error))
        return journal;
    journal_close(journal);
    return nullptr;
}

/* Keeps the lane's blocks from the first on without a gap. True if they reach the live block. */
static bool trim_lane(GArray *places)
{
    unsigned count = 0;
    bool has_end = false;
    while (!has_end && count < places->len && place_at(places, count)->sequence == count) {
        has_end = place_at(places, count++)->live;
        /* Seen between copying the live block and emptying it. */
        has_end |= count < places->len && place_at(places, count)->live &&
                   place_at(places, count)->sequence + 1 == count;
    }
    g_array_set_size(places, count);
    return has_end;
}

bool journal_require_whole(struct journal *journal, GError **error)
{
    extend_to_lane(journal, MAX(journal->header.lanes, 1) - 1);
    for (unsigned lane = 0; lane < journal->lanes->len; lane++) {
        GArray *places = journal->lanes->pdata[lane];
        bool ends_live = places->len && place_at(places, places->len - 1)->live;
        if (!trim_lane(places) || !ends_live)
            return fail(error,
                        "%s: block %u of lane %u is missing; the journal is truncated or damaged",
                        journal->path, places->len, lane);
    }
    return true;
}

/* Finds the time of the last sound record from that block on. False if unsound ones follow, which
 * are then dropped. */
static bool read_to_end(struct journal *journal, unsigned lane, unsigned first_block,
                        uint64_t *ticks)
{
    GArray *places = journal->lanes->pdata[lane];
    struct journal_cursor cursor = journal_cursor_start(journal, lane);
    g_autoptr(GError) error = nullptr;
    cursor.next_block = first_block;
    while (journal_cursor_next(&cursor, &error))
        *ticks = MAX(*ticks, cursor.record.ticks);
    journal_cursor_release(&cursor);
    if (!error)
        return true;
    struct place *place = place_at(places, cursor.next_block - 1);
    g_autoptr(GBytes) torn = g_steal_pointer(&place->live);
    if (torn)
        place->live = g_bytes_new_from_bytes(
            torn, 0, g_bytes_get_size(torn) - (size_t)(cursor.end - cursor.at));
    g_array_set_size(places, cursor.next_block - !torn);
    return false;
}

bool journal_take_snapshot(struct journal *journal, uint64_t last_alive, bool is_running,
                           GError **error)
{
    struct journal_header *header = &journal->header;
    uint64_t end = clock_ticks(last_alive, header->origin.start);
    for (unsigned lane = 0; lane < journal->lanes->len; lane++) {
        const GArray *places = journal->lanes->pdata[lane];
        read_to_end(journal, lane, MAX(places->len, 2) - 2, &end);
    }
    /* Whatever was recorded by then is in the file now, with all that it refers to. */
    if (!find_blocks(journal, error))
        return false;
    int cause = is_running ? EINPROGRESS : 0;
    for (unsigned lane = 0; lane < journal->lanes->len; lane++) {
        GArray *places = journal->lanes->pdata[lane];
        uint64_t reached = 0;
        bool is_whole = !places->len || trim_lane(places);
        if (!read_to_end(journal, lane, 0, &reached) || !is_whole) {
            end = MIN(end, reached);
            cause = cause ? cause : ENODATA;
        }
    }
    uint64_t stop = header->origin.start + end + 1;
    if (cause && (!header->stop_cause || stop < header->stop_time))
        header->stop_time = stop;
    /* A copy from a scratch disk always lacks its end, which is no news while the job runs. */
    if (cause && (!header->stop_cause || header->stop_cause == ENODATA))
        header->stop_cause = (uint32_t)cause;
    return true;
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
    static const unsigned char nothing;
    return (struct journal_cursor){journal, journal->lanes->pdata[lane], .at = &nothing,
                                   .end = &nothing};
}

struct journal_cursor journal_cursor_fork(const struct journal_cursor *cursor)
{
    struct journal_cursor copy = *cursor;
    copy.block = nullptr;
    return copy;
}

void journal_cursor_release(struct journal_cursor *cursor)
{
    g_clear_pointer(&cursor->block, g_aligned_free);
}

static bool reject_block(const struct journal_cursor *cursor, GError **error)
{
    return fail_at_block(cursor->journal, place_at(cursor->places, cursor->next_block - 1)->offset,
                         error);
}

static bool read_full_block(struct journal_cursor *cursor, off_t offset, GError **error)
{
    /* Some CPUs copy three times as slowly to where malloc() starts, 16 bytes into a page. */
    if (!cursor->block) {
        cursor->block = g_aligned_alloc(1, sizeof(struct block) + 1, CACHE_LINE);
        *(char *)(cursor->block + 1) = 0;
    }
    struct block *block = cursor->block;
    if (!read_at(cursor->journal->descriptor, block, sizeof *block, offset))
        return fail_to_read(cursor->journal, error);
    if (block->header.used > BLOCK_CAPACITY || block->header.checksum != block_checksum(block))
        return reject_block(cursor, error);
    cursor->at = cursor->begin = block->records;
    cursor->end = block->records + block->header.used;
    return true;
}

static void enter_epoch(struct journal_cursor *cursor, uint64_t epoch)
{
    cursor->epoch =
        clock_difference(epoch << STAMP_CLOCK_BITS, cursor->journal->header.origin.start);
}

static bool next_block(struct journal_cursor *cursor, GError **error)
{
    if (cursor->next_block == cursor->places->len)
        return false;
    const struct place *place = place_at(cursor->places, cursor->next_block++);
    enter_epoch(cursor, 0);
    if (!place->live)
        return read_full_block(cursor, place->offset, error);
    size_t size = g_bytes_get_size(place->live);
    if (size) {
        cursor->at = cursor->begin = g_bytes_get_data(place->live, nullptr);
        cursor->end = cursor->at + size;
    }
    return true;
}

RARE bool journal_cursor_pass(struct journal_cursor *cursor, GError **error)
{
    if (cursor->at == cursor->end)
        return next_block(cursor, error);
    if (*cursor->at != RECORD_epoch || (size_t)(cursor->end - cursor->at) < EPOCH_RECORD_SIZE)
        return reject_block(cursor, error);
    uint64_t epoch;
    memcpy(&epoch, cursor->at + sizeof(record_stamp), sizeof epoch);
    enter_epoch(cursor, epoch);
    cursor->at += EPOCH_RECORD_SIZE;
    return true;
}

G_GNUC_NO_INLINE struct record journal_cursor_look_ahead(const struct journal_cursor *cursor)
{
    struct journal_cursor ahead = journal_cursor_fork(cursor);
    bool has_next = journal_cursor_next(&ahead, nullptr);
    journal_cursor_release(&ahead);
    return has_next ? (struct record){ahead.record.kind, ahead.record.ticks, nullptr}
                    : (struct record){};
}
