/* Writes a journal from inside the traced process, with libc alone. Nothing here changes errno.
 * After a failure the journal is stopped: it keeps what it has and takes no more blocks. */
#pragma once

#include "libtrace/journal/layout.h"
#include "libtrace/support/hot_path.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/types.h>

struct journal_limits {
    uint64_t size;              /* 0 for none */
    const char *archive_folder; /* on the file system that will take the archive */
};

struct journal_writer {
    pthread_mutex_t lock;
    struct journal_header *header; /* mapped; nullptr until journal_create() has succeeded */
    char path[PATH_MAX];
    int descriptor;
    dev_t device;
    ino_t inode;
    struct journal_limits limits;
    uint64_t size, next_space_check;
    int64_t space_at_start;
    uint32_t ranks;
};

/* One thread at a time appends to a lane, without a lock. A zeroed lane has no room. */
struct lane {
    struct block *block;
    uint32_t used, capacity;
    uint64_t epoch;
};

/* These return 0, or the errno value of the failure. */
int journal_create(struct journal_writer *journal, const char *path,
                   const struct journal_origin *origin, struct journal_limits limits);
/* Readers see the journal from now on. It must hold the first definitions. */
int journal_reveal(struct journal_writer *journal);
/* Empties a journal that was never revealed. */
void journal_abandon(struct journal_writer *journal);
int journal_add_lane(struct journal_writer *journal, struct lane *lane);
/* Copies the lane's block to the end of the file and empties it. */
int journal_flush_lane(struct journal_writer *journal, struct lane *lane);

/* Returns true for the first caller only. */
bool journal_stop(struct journal_writer *journal, int cause, uint64_t clock);

static inline bool lane_has_room(const struct lane *lane, size_t size)
{
    return lane->used + size <= lane->capacity;
}

static inline bool lane_is_in_epoch(const struct lane *lane, uint64_t clock)
{
    return clock >> STAMP_CLOCK_BITS == lane->epoch;
}

/* The caller has seen to room and epoch. Without `tail`, it has put the tail in its place. */
ALWAYS_INLINE void lane_append(struct lane *lane, uint8_t kind, uint64_t clock, const void *fields,
                               size_t size, const void *tail, size_t tail_size)
{
    record_stamp stamp = (record_stamp)clock << 8 | kind;
    struct block *block = lane->block;
    unsigned char *at = block->records + lane->used;
    uint32_t used = lane->used + (uint32_t)(sizeof stamp + size + tail_size);
    memcpy(at, &stamp, sizeof stamp);
    memcpy(at + sizeof stamp, fields, size);
    if (tail)
        memcpy(at + sizeof stamp + size, tail, tail_size);
    lane->used = used;
    /* Last, so that a kill at any instruction leaves whole records only. */
    atomic_store_explicit(&block->header.used, used, memory_order_release);
}

/* Takes up to EPOCH_RECORD_SIZE of the room. */
static inline void lane_enter_epoch(struct lane *lane, uint64_t clock)
{
    if (lane_is_in_epoch(lane, clock))
        return;
    lane->epoch = clock >> STAMP_CLOCK_BITS;
    lane_append(lane, RECORD_epoch, 0, &lane->epoch, sizeof lane->epoch, nullptr, 0);
}
