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

/* Needs as much room again after the records. */
static struct sorted_record *sort_by_time(struct sorted_record *records, size_t count,
                                          uint64_t latest)
{
    struct sorted_record *other = records + count;
    for (unsigned shift = 0; shift < 64 && latest >> shift; shift += DIGIT_BITS) {
        sort_by_digit(records, other, count, shift);
        struct sorted_record *sorted = other;
        other = records;
        records = sorted;
    }
    return records;
}

/* Most records come in order. Only the others are sorted, and then merged in from the end. */
const struct sorted_record *block_sort(const GByteArray *block, size_t *count)
{
    const uint8_t *at = block->data + sizeof(struct block_header);
    const uint8_t *end = block->data + block->len - BLOCK_SLACK;
    /* Only the part in use takes memory. */
    size_t most = block->len / 2;
    struct sorted_record *records = thread_scratch(3 * most * sizeof *records);
    struct sorted_record *late = records + most;
    size_t timely_count = 0, late_count = 0;
    uint64_t latest = 0;
    for (; at < end; at += *at) {
        const uint8_t *digits = at + 1;
        uint64_t time = varint_take(&digits);
        bool is_late = time < latest;
        *(is_late ? &late[late_count] : &records[timely_count]) = (struct sorted_record){time, at};
        timely_count += !is_late;
        late_count += is_late;
        latest = MAX(latest, time);
    }
    late = sort_by_time(late, late_count, latest);
    *count = timely_count + late_count;
    for (; late_count > 0; late_count--) {
        struct sorted_record record = late[late_count - 1];
        for (; timely_count > 0 && records[timely_count - 1].time > record.time; timely_count--)
            records[timely_count + late_count - 1] = records[timely_count - 1];
        records[timely_count + late_count - 1] = record;
    }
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
