/* A journal file: a header, then blocks, each JOURNAL_BLOCK bytes long.
 *
 * A block belongs to a lane, the sequence of records that one thread at a time appends to. Each
 * lane has one live block, mapped into the process. When that is full it is copied to the end of
 * the file and reused. Lane 0 holds the definitions, which a reader takes in first. */
#pragma once

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define JOURNAL_MAGIC "WEFTJRNL"
/* Each format so far has only added to the one before. */
#define JOURNAL_FORMAT 3
#define JOURNAL_IS_READABLE(format) ((format) >= 1 && (format) <= JOURNAL_FORMAT)
#define JOURNAL_SUFFIX ".journal"
/* Follows the name until the journal can be read. */
#define JOURNAL_UNBORN ".new"
#define JOURNAL_BLOCK (128 * 1024)
#define JOURNAL_DEFINITION_LANE 0
#define JOURNAL_NAME_SIZE 128
#define JOURNAL_NO_RANK UINT32_MAX

/* Who wrote the journal. Strings end in a zero. */
struct journal_origin {
    uint64_t start;     /* the clock when the program started */
    uint64_t world;     /* alike in the processes that one MPI launcher started together */
    uint64_t pid_space; /* see process.h */
    uint32_t pid;
    uint32_t rank, ranks; /* the launcher's word until MPI_Init; else JOURNAL_NO_RANK and 0 */
    uint32_t has_mpi;
    char job[JOURNAL_NAME_SIZE];
    char host[JOURNAL_NAME_SIZE];
};

struct journal_header {
    char magic[8];
    uint32_t format;
    _Atomic uint32_t stop_cause; /* an errno value, once recording has had to stop */
    _Atomic uint64_t stop_time;  /* the clock then; later records have gaps between them */
    struct journal_origin origin;
    uint32_t lanes; /* how many have a live block */
};

static inline const char *journal_stop_text(int cause)
{
    switch (cause) {
    case EMSGSIZE:
        return "the journal has reached --max-size";
    case ENOBUFS:
        return "the file system is nearly full, and the archive needs room too";
    case EFBIG:
        return "the archive would pass the file size limit";
    case EINPROGRESS:
        return "it was still running";
    case ENODATA:
        return "the end of its journal has not reached the trace directory";
    case EUSERS:
        return "the process has had more than 65,535 threads";
    case EOVERFLOW:
        return "a thread has created more than 4,294,967,295 tasks";
    default:
        return strerror(cause);
    }
}

enum {
    BLOCK_LIVE = 0x4556494c, /* "LIVE" */
    BLOCK_FULL = 0x4c4c5546, /* "FULL" */
};

struct block_header {
    uint32_t kind; /* 0 where a writer died before it filled its place in the file */
    uint32_t lane;
    uint32_t sequence;     /* within the lane. A full block outranks a live one of its number. */
    _Atomic uint32_t used; /* bytes of whole records */
    uint64_t checksum;     /* of a full block */
};

#define BLOCK_CAPACITY (JOURNAL_BLOCK - sizeof(struct block_header))

struct block {
    struct block_header header;
    unsigned char records[BLOCK_CAPACITY];
};

/* Fletcher's sums over 64-bit words: they find a torn or damaged block at the speed of memory. */
static inline uint64_t block_checksum(const struct block *block)
{
    uint64_t sum = (uint64_t)block->header.lane << 32 | block->header.sequence;
    uint64_t weighted = block->header.used;
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_CAPACITY; at += sizeof(uint64_t)) {
        uint64_t word;
        __builtin_memcpy(&word, block->records + at, sizeof word);
        sum += word;
        weighted += sum;
    }
    return sum ^ (weighted << 17 | weighted >> 47);
}

/* A record is a stamp, its fields, and for some kinds a tail of varying size. The stamp holds the
 * kind in its low byte and the low bits of the clock above. Nothing is aligned. */
typedef uint32_t record_stamp;
#define STAMP_CLOCK_BITS 24

/* This kind gives the rest of the clock's bits for the records after it in its block. */
#define RECORD_epoch 7
#define EPOCH_RECORD_SIZE (sizeof(record_stamp) + sizeof(uint64_t))

/* This kind stands for the record that starts that many bytes before it in its block. */
#define RECORD_repeat 12
#define REPEAT_RECORD_SIZE (sizeof(record_stamp) + sizeof(uint16_t))

/* Has 56 bits, whatever a damaged journal holds. */
static inline int64_t clock_difference(uint64_t clock, uint64_t start)
{
    return (int64_t)((clock - start) << 8) >> 8;
}

/* Clock ticks since `start`; 0 for a reading just before it. */
static inline uint64_t clock_ticks(uint64_t clock, uint64_t start)
{
    int64_t ticks = clock_difference(clock, start);
    return ticks < 0 ? 0 : (uint64_t)ticks;
}
