#include "libtrace/stream/stream.h"

#include "libtrace/stream/cursor.h"

#include <unistd.h>

#define BATCHES 8
/* The locations share this much for their windows, within the bounds for one. */
#define WINDOWS_SIZE (128u << 20)
#define SMALLEST_WINDOW (2u << 10)
#define LARGEST_WINDOW (64u << 10)
#define NANOSECONDS_PER_SECOND 1000000000u
#define SCALE_BITS 64

/* A cursor's ticks above its index, so that one comparison orders two of them. */
__extension__ typedef unsigned __int128 order_key;
#define NO_KEY (~(order_key)0)

struct stream {
    struct decoding decoding;
    GHashTable *translations;
    struct cursor *cursors;
    uint32_t count;
    /* A tournament: node n has the loser of its subtree, and node 0 the overall winner. */
    order_key *tree;
    uint64_t start, whole_scale, fraction_scale; /* nanoseconds a tick, in fixed point */
    struct batch *batches, *current;
    GAsyncQueue *empty, *full;
    GThread *decoder;
    gint closing;
    GError *error; /* of the decoder, which then hands over an empty batch */
};

static inline order_key key_of(const struct stream *stream, uint32_t index)
{
    const struct cursor *cursor = &stream->cursors[index];
    return cursor->finished
               ? NO_KEY
               : (order_key)cursor->ticks << 64 | (uint64_t)cursor->shift << 32 | index;
}

/* Fills the subtree's losers and returns its winner. */
static order_key play(struct stream *stream, size_t node)
{
    if (node >= stream->count)
        return key_of(stream, (uint32_t)(node - stream->count));
    order_key left = play(stream, 2 * node), right = play(stream, 2 * node + 1);
    stream->tree[node] = MAX(left, right);
    return MIN(left, right);
}

static inline order_key replay(struct stream *stream, uint32_t index)
{
    order_key winner = key_of(stream, index);
    for (size_t node = ((size_t)stream->count + index) / 2; node; node /= 2) {
        order_key other = stream->tree[node];
        stream->tree[node] = MAX(other, winner);
        winner = MIN(other, winner);
    }
    return winner;
}

static inline uint64_t to_nanoseconds(const struct stream *stream, uint64_t ticks)
{
    ticks -= stream->start;
    order_key time = (order_key)ticks * stream->whole_scale +
                     (((order_key)ticks * stream->fraction_scale) >> SCALE_BITS);
    return (uint64_t)MIN(time, INT64_MAX);
}

static void fill(struct stream *stream, struct batch *batch)
{
    union event_value *values = batch->values;
    const union event_value *last = values + G_N_ELEMENTS(batch->values) - EVENT_MOST_VALUES;
    order_key winner = stream->tree[0];
    unsigned count = 0;
    for (; winner != NO_KEY && count < BATCH_EVENTS && values <= last; count++) {
        struct event *event = &batch->events[count];
        if (!cursor_read(&stream->cursors[(uint32_t)winner], &stream->decoding, event, &values,
                         &stream->error)) {
            count = 0;
            break;
        }
        event->time = to_nanoseconds(stream, (uint64_t)(winner >> 64));
        winner = replay(stream, (uint32_t)winner);
    }
    stream->tree[0] = winner;
    batch->count = count;
}

static void *decode_ahead(void *data)
{
    struct stream *stream = data;
    for (bool more = true; more;) {
        struct batch *batch = g_async_queue_pop(stream->empty);
        if (g_atomic_int_get(&stream->closing))
            break;
        fill(stream, batch);
        more = batch->count > 0;
        g_async_queue_push(stream->full, batch);
    }
    return NULL;
}

const struct batch *stream_next(struct stream *stream, GError **error)
{
    if (stream->decoder) {
        g_async_queue_push(stream->empty, stream->current);
        stream->current = g_async_queue_pop(stream->full);
    } else {
        fill(stream, stream->current);
    }
    if (stream->current->count || !stream->error)
        return stream->current;
    g_propagate_error(error, g_steal_pointer(&stream->error));
    return NULL;
}

static uint8_t *find_attributes(const struct definitions *definitions)
{
#define AS_NAME(id, name, ...) name,
    static const char *const names[] = {ATTRIBUTES(AS_NAME)};
    G_STATIC_ASSERT(ATTRIBUTE_COUNT < 32);
    uint8_t *found = g_new(uint8_t, definitions->attributes.count);
    for (uint32_t i = 0; i < definitions->attributes.count; i++) {
        const struct def_attribute *attribute = &definitions->attributes.at[i];
        const char *name = definitions_text(definitions, attribute->name);
        for (found[i] = 0; found[i] < ATTRIBUTE_COUNT && strcmp(name, names[found[i]]) != 0;)
            found[i]++;
    }
    return found;
}

struct layout {
    const char *anchor;
    uint64_t event_chunk, definition_chunk;
    bool is_weft;
};

static bool read_layout(const struct archive_reader *archive, struct layout *layout, GError **error)
{
    g_autofree char *format = archive_property(archive, PROPERTY_FORMAT);
    *layout = (struct layout){.anchor = archive->anchor, .is_weft = format != NULL};
    if (!otf2_check(OTF2_Reader_GetChunkSize(archive->otf2, &layout->event_chunk,
                                             &layout->definition_chunk),
                    archive->anchor, error))
        return false;
    if (MIN(layout->event_chunk, layout->definition_chunk) < OTF2_CHUNK_SIZE_MIN ||
        MAX(layout->event_chunk, layout->definition_chunk) > OTF2_CHUNK_SIZE_MAX)
        return fail(error, "%s: its chunk size is not valid", archive->anchor);
    return archive->definitions->clock.ticks_per_second ||
           fail(error, "%s: its clock has no ticks in a second", archive->anchor);
}

/* Other tools leave out the files of a location that has nothing to say. */
static bool open_cursor(struct stream *stream, struct cursor *cursor, const struct layout *layout,
                        GError **error)
{
    static const struct translation identity;
    const struct def_location *location =
        &stream->decoding.definitions->locations.at[cursor->location];
    g_autofree char *events = archive_location_file(layout->anchor, location->id, "evt");
    g_autofree char *tables = archive_location_file(layout->anchor, location->id, "def");
    if (!layout->is_weft && !location->events && access(events, F_OK) != 0) {
        cursor->finished = true;
        return true;
    }
    cursor->translation = !layout->is_weft && access(tables, F_OK) != 0
                              ? &identity
                              : translation_load(stream->translations, g_steal_pointer(&tables),
                                                 (uint32_t)layout->definition_chunk, error);
    return cursor->translation &&
           record_file_open(&cursor->file, g_steal_pointer(&events), (uint32_t)layout->event_chunk,
                            CLAMP(WINDOWS_SIZE / stream->count, SMALLEST_WINDOW, LARGEST_WINDOW),
                            error) &&
           cursor_advance(cursor, error);
}

static void start_decoder(struct stream *stream)
{
    stream->empty = g_async_queue_new();
    stream->full = g_async_queue_new();
    for (unsigned i = 1; i < BATCHES; i++)
        g_async_queue_push(stream->empty, &stream->batches[i]);
    /* Without a thread to spare, stream_next() decodes. */
    stream->decoder = g_thread_try_new("decoder", decode_ahead, stream, NULL);
}

struct stream *stream_open(const struct archive_reader *archive, const uint32_t *locations,
                           uint32_t count, bool threaded, GError **error)
{
    struct layout layout;
    if (!read_layout(archive, &layout, error))
        return NULL;
    const struct definitions *definitions = archive->definitions;
    uint64_t rate = definitions->clock.ticks_per_second;
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){
        .decoding = {definitions, find_attributes(definitions)},
        .translations = translations_new(),
        .cursors = g_new0(struct cursor, count),
        .count = count,
        .tree = g_new(order_key, (size_t)count + 1),
        .whole_scale = NANOSECONDS_PER_SECOND / rate,
        /* Rounded up, so that a whole number of nanoseconds stays one. */
        .fraction_scale =
            (uint64_t)((((order_key)(NANOSECONDS_PER_SECOND % rate) << SCALE_BITS) + rate - 1) /
                       rate),
        .batches = g_new(struct batch, threaded ? BATCHES : 1),
    };
    stream->current = stream->batches;
    for (uint32_t i = 0; i < count; i++) {
        stream->cursors[i].location = locations ? locations[i] : i;
        if (!open_cursor(stream, &stream->cursors[i], &layout, error)) {
            stream_close(stream);
            return NULL;
        }
    }
    stream->tree[0] = count ? play(stream, 1) : NO_KEY;
    stream->start = (uint64_t)(stream->tree[0] >> 64);
    if (threaded)
        start_decoder(stream);
    return stream;
}

void stream_close(struct stream *stream)
{
    if (stream->decoder) {
        g_atomic_int_set(&stream->closing, true);
        g_async_queue_push(stream->empty, stream->current);
        g_thread_join(stream->decoder);
    }
    g_clear_pointer(&stream->empty, g_async_queue_unref);
    g_clear_pointer(&stream->full, g_async_queue_unref);
    g_clear_error(&stream->error);
    for (uint32_t i = 0; i < stream->count; i++)
        record_file_close(&stream->cursors[i].file);
    g_hash_table_unref(stream->translations);
    g_free(stream->decoding.attributes);
    g_free(stream->cursors);
    g_free(stream->tree);
    g_free(stream->batches);
    g_free(stream);
}
