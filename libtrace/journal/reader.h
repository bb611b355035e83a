/* Reads a journal, lane by lane, with one block in memory for each. Checks all that it reads. */
#pragma once

#include "libtrace/journal/layout.h"
#include "libtrace/journal/records.h"
#include "libtrace/support/failure.h"

struct journal {
    char *path;
    int descriptor;
    struct journal_header header;
    GPtrArray *lanes; /* for each lane, a GArray of its blocks' places in the file, in order */
    uint64_t bytes;   /* of records */
    /* Nanoseconds from the launch's last heartbeat until the process was seen from its own node. */
    uint64_t alive_since_beat;
};

struct record {
    uint8_t kind;
    uint64_t ticks;     /* since the program's start */
    const void *fields; /* the struct record_NAME, valid until its cursor moves */
};

struct journal_cursor {
    const struct journal *journal;
    const GArray *places;
    int64_t epoch; /* in ticks since the program's start */
    unsigned next_block;
    struct block *block;
    const unsigned char *begin, *at, *end; /* the byte at `end` may be read too */
    struct record record;
};

MUST_CHECK bool journal_read_header(const char *path, struct journal_header *header,
                                    GError **error);
/* Reads the header and finds the blocks. One of the next two comes before the first cursor. */
struct journal *journal_open(const char *path, GError **error);
/* For a journal whose process has ended: fails unless all blocks are there. */
MUST_CHECK bool journal_require_whole(struct journal *journal, GError **error);
/* For one that may still grow, or whose node may have been lost: keeps what all threads had
 * recorded up to one instant, which is no earlier than the clock `last_alive` if nothing is
 * missing. Sets the header's stop if that leaves something out. */
MUST_CHECK bool journal_take_snapshot(struct journal *journal, uint64_t last_alive, bool is_running,
                                      GError **error);
void journal_close(struct journal *journal);

/* The cursor stands before the lane's first record. */
struct journal_cursor journal_cursor_start(const struct journal *journal, unsigned lane);
/* A second cursor at the same place. It may be used only until the first one moves. */
struct journal_cursor journal_cursor_fork(const struct journal_cursor *cursor);
void journal_cursor_release(struct journal_cursor *cursor);

/* Copies a live block, although its thread may be writing. False with errno set on failure. */
bool journal_read_live_block(int descriptor, off_t offset, struct block *block);

struct record_shape {
    uint8_t size; /* with the stamp; 0 for an unknown kind */
    bool has_tail;
};
/* Of the rows of records.h, and so of neither an epoch nor a repeat. */
extern const struct record_shape record_shapes[256];

/* 0 if the kind has no shape, or if the record is longer than `left` bytes. */
static inline size_t record_size(const unsigned char *stamp, size_t left)
{
    const struct record_shape *shape = &record_shapes[*stamp];
    size_t size = shape->size;
    if (UNLIKELY(shape->has_tail) && size <= left)
        size += ((const struct record_name *)(stamp + sizeof(record_stamp)))->tail_size;
    return size <= left ? size : 0;
}

/* Passes an epoch or the end of a block. False at the lane's end, or with `error` set if neither
 * is there. */
bool journal_cursor_pass(struct journal_cursor *cursor, GError **error);
/* The next record without its fields. Its kind is 0 at the end, and at damage, which is left for
 * the real reading to find. */
struct record journal_cursor_look_ahead(const struct journal_cursor *cursor);

/* The record that the one at the cursor is or repeats, with the bytes that it takes there. nullptr
 * if there is no such record. */
ALWAYS_INLINE const unsigned char *journal_cursor_meant(const struct journal_cursor *cursor,
                                                        size_t *size)
{
    const unsigned char *at = cursor->at;
    size_t left = (size_t)(cursor->end - at);
    if (*at != RECORD_repeat)
        return (*size = record_size(at, left)) ? at : nullptr;
    if (UNLIKELY(left < REPEAT_RECORD_SIZE))
        return nullptr;
    uint16_t distance;
    memcpy(&distance, at + sizeof(record_stamp), sizeof distance);
    *size = REPEAT_RECORD_SIZE;
    return LIKELY(distance <= at - cursor->begin && record_size(at - distance, distance))
               ? at - distance
               : nullptr;
}

/* Moves to the next record. Returns false at the end, or with `error` set. */
ALWAYS_INLINE bool journal_cursor_next(struct journal_cursor *cursor, GError **error)
{
    size_t size;
    const unsigned char *meant;
    while (UNLIKELY(!(meant = journal_cursor_meant(cursor, &size))))
        if (!journal_cursor_pass(cursor, error))
            return false;
    record_stamp stamp;
    memcpy(&stamp, cursor->at, sizeof stamp);
    int64_t ticks = cursor->epoch + (stamp >> 8);
    cursor->record = (struct record){*meant, (uint64_t)MAX(ticks, 0), meant + sizeof stamp};
    cursor->at += size;
    return true;
}

/* The kind of the next record, or 0. Not for kinds that are ever repeated. */
static inline uint8_t journal_cursor_peek(const struct journal_cursor *cursor)
{
    return LIKELY(cursor->at != cursor->end && *cursor->at != RECORD_epoch)
               ? *cursor->at
               : journal_cursor_look_ahead(cursor).kind;
}
