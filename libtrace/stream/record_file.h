/* Reads the records of one location's OTF2 file through a small window.
 *
 * libotf2's reader holds a whole chunk and a descriptor for each location, finds locations by
 * linear search, and trusts the lengths it reads. This one holds a few KiB and no descriptor, so
 * that tens of thousands can be open at once, and it checks every length. */
#pragma once

#include "libtrace/format/otf2_encoding.h"
#include "libtrace/support/failure.h"
#include "libtrace/support/number_bytes.h"

#include <stdint.h>
#include <string.h>

/* A record's fixed fields may be read before its length is checked: this many bytes past the
 * window's content are always readable. */
#define RECORD_SLACK 128

struct record_file {
    const uint8_t *at, *end; /* what is unread of the window */
    uint8_t *window;
    uint64_t window_offset, size;
    uint32_t capacity, chunk_size;
    int64_t events_due; /* that the current chunk's header promises and were not counted yet */
    char *path;
};

/* Takes the path, also on failure. */
MUST_CHECK bool record_file_open(struct record_file *file, char *path, uint32_t chunk_size,
                                 uint32_t window_size, GError **error);
void record_file_close(struct record_file *file);

static inline uint64_t record_file_offset(const struct record_file *file)
{
    return file->window_offset + (uint64_t)(file->at - file->window);
}

void record_file_seek(struct record_file *file, uint64_t offset);
/* Always false. */
bool record_file_damaged(const struct record_file *file, const char *cause, GError **error);

MUST_CHECK bool record_file_refill(struct record_file *file, uint64_t bytes, GError **error);
/* Steps from a MARK_CHUNK_END to the first record of the next chunk. */
MUST_CHECK bool record_file_next_chunk(struct record_file *file, GError **error);

/* Makes that many bytes available at file->at. Fails if the file has fewer. */
MUST_CHECK static inline bool record_file_need(struct record_file *file, uint64_t bytes,
                                               GError **error)
{
    return LIKELY((uint64_t)(file->end - file->at) >= bytes) ||
           record_file_refill(file, bytes, error);
}

static inline uint64_t record_fixed(const uint8_t **at)
{
    uint64_t value;
    memcpy(&value, *at, sizeof value);
    *at += sizeof value;
    return GUINT64_FROM_LE(value);
}

/* A length byte and that many bytes; the length 255 stands for a value with all bits set. A length
 * that cannot be is passed over as if it were 8, and the record's own length then disagrees. */
static inline uint64_t record_number(const uint8_t **at)
{
    unsigned length = *(*at)++;
    const uint8_t *bytes = *at;
    if (UNLIKELY(length >= 8))
        return length == UINT8_MAX ? UINT64_MAX : record_fixed(at);
    *at += length;
    return low_bytes(record_fixed(&bytes), length);
}

/* With file->at on the type of a record that states its length: loads the record, moves past it,
 * and returns its fields, which end at file->at. nullptr on failure. */
ALWAYS_INLINE const uint8_t *record_file_take(struct record_file *file, GError **error)
{
    if (!record_file_need(file, 2, error))
        return nullptr;
    uint64_t length = file->at[1], head = 2;
    if (UNLIKELY(length == UINT8_MAX)) {
        if (!record_file_need(file, head += 8, error))
            return nullptr;
        const uint8_t *at = file->at + 2;
        length = record_fixed(&at);
        if (length > file->chunk_size) {
            record_file_damaged(file, "a record is longer than a chunk", error);
            return nullptr;
        }
    }
    if (!record_file_need(file, head + length, error))
        return nullptr;
    file->at += head + length;
    return file->at - length;
}
