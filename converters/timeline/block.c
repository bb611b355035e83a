#include "converters/timeline/block.h"

#include <string.h>
#include <zlib.h>

/* Fresh memory for each block would cost more in page faults than the sorting does. */
static GPrivate scratch = G_PRIVATE_INIT(g_free);

/* Never grows in place, since that would copy, and so touch, all of it. */
static void *thread_scratch(size_t size)
{
    static thread_local size_t capacity;
    if (size > capacity)
        g_private_replace(&scratch, g_malloc(capacity = size + size / 4));
    return g_private_get(&scratch);
}

enum {
    MOST_DIGIT_BITS = 12,
};

static void sort_by_digit(const struct sorted_record *from, struct sorted_record *to, size_t count,
                          unsigned shift, unsigned bits)
{
    uint32_t places[1 << MOST_DIGIT_BITS], highest = (1u << bits) - 1;
    memset(places, 0, sizeof *places << bits);
    for (size_t i = 0; i < count; i++)
        places[from[i].time >> shift & highest]++;
    for (uint32_t digit = 0, place = 0; digit <= highest; digit++) {
        uint32_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].time >> shift & highest]++] = from[i];
}

/* Needs as much room again after the records. */
static struct sorted_record *sort_by_time(struct sorted_record *records, size_t count,
                                          uint64_t latest)
{
    struct sorted_record *other = records + count;
    unsigned width = g_bit_storage(latest), passes = (width - 1) / MOST_DIGIT_BITS + 1;
    for (unsigned shift = 0, bits = (width - 1) / passes + 1; shift < width; shift += bits) {
        sort_by_digit(records, other, count, shift, bits);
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
