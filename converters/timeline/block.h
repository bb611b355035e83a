/* A stretch of a timeline, as a worker gets it: a header, then records in any order. A record is
 * its size in one byte, its time since the block's start as a varint, and its payload. */
#pragma once

#include "converters/timeline/varint.h"
#include "libtrace/support/failure.h"

#include <string.h>

#define LONGEST_PAYLOAD (UINT8_MAX - 1 - LONGEST_VARINT)

/* Unused bytes at the end, so that a renderer may read that far past a payload. */
#define BLOCK_SLACK 32

struct block_header {
    uint64_t start;
    uint64_t compress;
};

struct sorted_record {
    uint64_t time; /* since the block's start */
    const uint8_t *bytes;
};

/* The records in order of time, and of adding where times are equal. The array is this thread's,
 * and is valid until its next call. */
const struct sorted_record *block_sort(const GByteArray *block, size_t *count);

static inline const uint8_t *record_payload(const struct sorted_record *record)
{
    const uint8_t *at = record->bytes + 1;
    varint_take(&at);
    return at;
}

static inline const uint8_t *record_end(const struct sorted_record *record)
{
    return record->bytes + *record->bytes;
}

/* Turns a payload into at most LONGEST_RENDERING bytes of the file, and returns their end. */
#define LONGEST_RENDERING 2048
typedef uint8_t *record_renderer(uint8_t *out, uint64_t time, const uint8_t *payload,
                                 const uint8_t *end);

/* Replaces the bytes by a gzip member. Members can simply be joined. */
MUST_CHECK bool gzip_in_place(GByteArray *bytes, GError **error);

/* The body of a format's worker_job. */
MUST_CHECK ALWAYS_INLINE bool block_render(const GByteArray *block, record_renderer *render,
                                           GByteArray *answer, GError **error)
{
    struct block_header header;
    memcpy(&header, block->data, sizeof header);
    size_t count, used = 0;
    const struct sorted_record *records = block_sort(block, &count);
    for (const struct sorted_record *record = records; record < records + count; record++) {
        if (answer->len < used + LONGEST_RENDERING)
            g_byte_array_set_size(answer, (unsigned)used + 64 * LONGEST_RENDERING);
        uint8_t *end = render(answer->data + used, header.start + record->time,
                              record_payload(record), record_end(record));
        used = (size_t)(end - answer->data);
    }
    g_byte_array_set_size(answer, (unsigned)used);
    return !header.compress || gzip_in_place(answer, error);
}
