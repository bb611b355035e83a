/* A file of records in order of time, made from records that come in nearly any order, in bounded
 * memory. A state is known only at its end and a line only at its arrival, but files list both by
 * their start. So records are kept in compact form in blocks of time, on disk beyond some
 * megabytes. Workers then sort the blocks and render them in the file's format. */
#pragma once

#include "converters/timeline/block.h"
#include "converters/timeline/draft_file.h"
#include "libtrace/model/model.h"
#include "libtrace/workers/workers.h"

struct block {
    uint64_t start;
    uint8_t *buffer; /* the newest records */
    uint32_t used, capacity, allocated;
    size_t spooled;  /* bytes in `extents` */
    GArray *extents; /* of the spool, with the older records */
};

struct timeline_format {
    worker_job *job; /* calls block_render() */
    bool compress;
    /* Optional: what it takes to write an uncompressed file of lines while the model still runs. */
    size_t preface_size;
    line_clock *time_of;
    /* The time of the oldest record that is known to be still to come. */
    uint64_t (*oldest_open)(void *context);
    void *context;
};

/* Private; here so that adding a record needs no call. */
struct timeline {
    struct block *last;
    struct block *open; /* the one that the record being written goes to */
    uint64_t latest;
    uint64_t moves; /* a record stays where it was written until this changes */
    GArray *blocks;
    size_t buffered;
    struct model *model;
    struct timeline_format format;
    struct draft_file *file;
    struct spool *spool;
    bool has_failed, has_written;
    uint64_t written_until;
    GArray *leaving; /* the blocks that the writer has */
    GThread *writer;
};

/* A failed write aborts the model's run. timeline_visit() needs no format. */
struct timeline *timeline_new(const char *path, struct model *model, struct timeline_format format,
                              GError **error);
void timeline_free(struct timeline *timeline);

/* The block for that time, with room for a record. */
struct block *timeline_make_room(struct timeline *timeline, uint64_t time);

/* Write a payload of at most LONGEST_PAYLOAD bytes at the result, and give its end. */
static inline uint8_t *timeline_begin_record(struct timeline *timeline, uint64_t time)
{
    struct block *block = timeline->last;
    if (UNLIKELY(time < block->start || block->capacity - block->used < UINT8_MAX))
        block = timeline_make_room(timeline, time);
    timeline->latest = MAX(timeline->latest, time);
    timeline->open = block;
    __builtin_prefetch(block->buffer + block->used + UINT8_MAX - 1, true);
    return varint_put(block->buffer + block->used + 1, time - block->start);
}

static inline void timeline_end_record(struct timeline *timeline, const uint8_t *end)
{
    struct block *block = timeline->open;
    uint8_t *record = block->buffer + block->used;
    block->used += (uint32_t)(end - record);
    *record = (uint8_t)(end - record);
}

/* For a result that is not one file: shows the records in order, until one fails. */
typedef bool record_visitor(void *context, uint64_t time, const uint8_t *payload, GError **error);
MUST_CHECK bool timeline_visit(struct timeline *timeline, record_visitor *visit, void *context,
                               GError **error);

/* Whether writing has begun, so that the preface must have the size that the format states. */
bool timeline_has_fixed_preface(const struct timeline *timeline);
/* Writes the preface and the records into a draft of the file. */
MUST_CHECK bool timeline_write(struct timeline *timeline, GByteArray *preface, GError **error);
MUST_CHECK bool timeline_publish(struct timeline *timeline, GError **error);
