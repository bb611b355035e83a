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
    uint64_t start; /* the journal's */
    unsigned next_block;
    struct block *block;
    const unsigned char *at, *end;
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

bool journal_cursor_next_block(struct journal_cursor *cursor, GError **error);
bool journal_cursor_reject(const struct journal_cursor *cursor, GError **error);

struct record_shape {
    uint8_t size; /* with the stamp; 0 for an unknown kind */
    bool has_tail;
};
extern const struct record_shape record_shapes[256];

/* Moves to the next record. Returns false at the end, or with `error` set. */
ALWAYS_INLINE bool journal_cursor_next(struct journal_cursor *cursor, GError **error)
{
    if (G_UNLIKELY(cursor->at == cursor->end) && !journal_cursor_next_block(cursor, error))
        return false;
    const unsigned char *at = cursor->at;
    struct record_shape shape = record_shapes[*at];
    size_t size = shape.size, left = (size_t)(cursor->end - at);
    if (G_UNLIKELY(shape.has_tail) && size <= left)
        size += ((const struct record_name *)(at + sizeof(record_stamp)))->tail_size;
    if (G_UNLIKELY(size - 1 >= left))
        return journal_cursor_reject(cursor, error);

    record_stamp stamp;
    memcpy(&stamp, at, sizeof stamp);
    cursor->record = (struct record){*at, stamp_ticks(stamp, cursor->start), at + sizeof stamp};
    cursor->at = at + size;
    return true;
}
