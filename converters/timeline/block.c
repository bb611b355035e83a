#include "converters/timeline/block.h"

#include <string.h>
#include <zlib.h>

/* Fresh memory for each block would cost more in page faults than the sorting does. */
static GPrivate scratch = G_PRIVATE_INIT((GDestroyNotify)g_byte_array_unref);

static void *thread_scratch(size_t size)
{
    if (!g_private_get(&scratch))
        g_private_set(&scratch, g_byte_array_new());
    return g_byte_array_set_size(g_private_get(&scratch), (unsigned)size)->data;
}

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

static void sort_by_digit(const struct sorted_record *from, struct sorted_record *to, size_t count,
                          unsigned shift)
{
    uint32_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[from[i].time >> shift & (DIGITS - 1)]++;
    for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
        uint32_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].time >> shift & (DIGITS - 1)]++] = from[i];
}

const struct sorted_record *block_sort(const GByteArray *block, size_t *count)
{
    const uint8_t *at = block->data + sizeof(struct block_header), *end = block->data + block->len;
    /* Only the part in use takes memory. */
    size_t most = block->len / 2;
    struct sorted_record *records = thread_scratch(2 * most * sizeof *records);
    uint64_t bits = 0;
    size_t found = 0;
    for (; at < end; at += *at) {
        const uint8_t *time = at + 1;
        records[found] = (struct sorted_record){varint_take(&time), at};
        bits |= records[found++].time;
    }
    struct sorted_record *other = records + found;
    for (unsigned shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
        sort_by_digit(records, other, found, shift);
        struct sorted_record *sorted = other;
        other = records;
        records = sorted;
    }
    *count = found;
    return records;
}

bool block_render(const GByteArray *block, record_renderer *render, GByteArray *answer,
                  GError **error)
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

bool gzip_in_place(GByteArray *bytes, GError **error)
{
    enum {
        GZIP_FRAME = 16,
        MEMORY_LEVEL = 8
    };
    z_stream stream = {.next_in = bytes->data, .avail_in = bytes->len};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_FRAME, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return fail(error, "cannot compress: out of memory");
    stream.avail_out = (unsigned)deflateBound(&stream, bytes->len);
    uint8_t *packed = stream.next_out = thread_scratch(stream.avail_out);
    int status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    g_byte_array_append(g_byte_array_set_size(bytes, 0), packed, (unsigned)stream.total_out);
    return status == Z_STREAM_END || fail(error, "cannot compress: %s", zError(status));
}
