#include "libtrace/stream/stream.h"

#include "libtrace/stream/cursor.h"
#include "libtrace/stream/lineup.h"
#include "libtrace/support/hash_slot.h"

#include <unistd.h>

#define BATCHES 8
#define PREFETCH_DISTANCE 16
/* The locations share this much for their windows, within the bounds for their mean. */
#define WINDOWS_SIZE (256u << 20)
#define SMALLEST_WINDOW (2u << 10)
#define LARGEST_WINDOW (64u << 10)
#define NANOSECONDS_PER_SECOND 1000000000u
#define SCALE_BITS 64

/* How many events a group may run ahead at a time: the first, or the second for each location. */
#define LONGEST_TURN 512
#define TURN_FOR_A_LOCATION 64
#define TURN_WORTH_A_PREFETCH 4

struct stream {
    struct decoding decoding;
    GHashTable *translations;
    struct cursor *cursors;
    uint32_t count;
    struct tournament *groups;
    order_key *nodes; /* of all groups */
    struct lineup lineup;
    order_key next;        /* of the cursor whose turn it is */
    uint32_t turn;         /* how many events the winning group has run ahead */
    uint64_t strict_until; /* no group runs ahead before that time */
    uint64_t from, to;     /* of the grouping */
    uint64_t start, whole_scale, fraction_scale; /* nanoseconds a tick, in fixed point */
    bool ticks_are_nanoseconds;
    struct batch *batches, *current;
    GAsyncQueue *empty, *full;
    GThread *decoder;
    gint closing;
    GError *error; /* of the decoder, which then hands over an empty batch */
};

/* A cursor's ticks above its index, so that one comparison orders two of them. */
static inline order_key key_of(const struct stream *stream, uint32_t index)
{
    const struct cursor *cursor = &stream->cursors[index];
    return cursor->finished
               ? NO_KEY
               : (order_key)cursor->ticks << 64 | (uint64_t)cursor->shift << 32 | index;
}

static inline uint64_t to_nanoseconds(const struct stream *stream, uint64_t ticks)
{
    ticks -= stream->start;
    if (LIKELY(stream->ticks_are_nanoseconds))
        return MIN(ticks, INT64_MAX);
    order_key time = (order_key)ticks * stream->whole_scale +
                     (((order_key)ticks * stream->fraction_scale) >> SCALE_BITS);
    return (uint64_t)MIN(time, INT64_MAX);
}

/* Events of one time stay together. */
static inline bool may_run_ahead(struct stream *stream, const struct tournament *group,
                                 order_key last, order_key next, const struct event *event)
{
    /* Folded polls end without an event, so the others must not pass that time unawares. */
    if (UNLIKELY(event_has(event, ATTRIBUTE_POLL_TIME)))
        stream->strict_until =
            MAX(stream->strict_until,
                event->time + MIN(event_attribute(event, ATTRIBUTE_POLL_TIME), INT64_MAX));
    if (next == NO_KEY || event->time < stream->strict_until)
        return false;
    uint64_t time = to_nanoseconds(stream, (uint64_t)(next >> 64));
    return time <= (event->time < stream->from ? stream->from - 1 : stream->to) &&
           (stream->turn < MAX(LONGEST_TURN, TURN_FOR_A_LOCATION * group->players) ||
            next >> 64 == last >> 64) &&
           cursor_is_at_local_event(&stream->cursors[(uint32_t)next], &stream->decoding,
                                    &stream->error);
}

/* Since the group's last turn, its windows have left the cache. */
G_GNUC_NO_INLINE static void prefetch_group(const struct stream *stream,
                                            const struct tournament *group)
{
    for (uint32_t i = 1; i < MIN(group->players, LONGEST_TURN / 16); i++) {
        if (group->nodes[i] == NO_KEY)
            continue;
        const struct cursor *cursor = &stream->cursors[(uint32_t)group->nodes[i]];
        __builtin_prefetch(&cursor->finished);
        for (unsigned at = 0; at < 256; at += 64)
            __builtin_prefetch(cursor->file.at + at);
    }
}

/* In stages, since each needs what the one before has fetched. */
ALWAYS_INLINE void prefetch_lineup(const struct stream *stream)
{
    const order_key *front = stream->lineup.front;
    if (!stream->lineup.waiting || front[LINEUP_FRONT - 1] == NO_KEY)
        return;
    const struct cursor *last = &stream->cursors[(uint32_t)front[LINEUP_FRONT - 1]];
    __builtin_prefetch(last);
    __builtin_prefetch(&last->finished);
    const struct cursor *later = &stream->cursors[(uint32_t)front[LINEUP_FRONT / 2]];
    __builtin_prefetch(later->file.at);
    __builtin_prefetch(later->file.at + CACHE_LINE);
    __builtin_prefetch(&stream->groups[later->group]);
    __builtin_prefetch(&later->translation->mappings[OTF2_MAPPING_REGION]);
    __builtin_prefetch(&later->translation->offsets);
    const struct cursor *soon = &stream->cursors[(uint32_t)front[1]];
    const struct tournament *group = &stream->groups[soon->group];
    __builtin_prefetch(&group->nodes[1]);
    __builtin_prefetch(&group->nodes[(group->players + soon->seat) / 2]);
    __builtin_prefetch(soon->translation->mappings[OTF2_MAPPING_REGION].dense);
    __builtin_prefetch(soon->translation->offsets);
}

/* Finds the cursor to go on with after that one. */
static inline order_key choose_next(struct stream *stream, order_key last,
                                    const struct event *event)
{
    const struct cursor *cursor = &stream->cursors[(uint32_t)last];
    order_key next = key_of(stream, (uint32_t)last);
    if (next != last)
        next = tournament_replay(&stream->groups[cursor->group], cursor->seat, next);
    if (!stream->lineup.rest.players)
        return next;
    if (may_run_ahead(stream, &stream->groups[cursor->group], last, next, event)) {
        if (++stream->turn == TURN_WORTH_A_PREFETCH)
            prefetch_group(stream, &stream->groups[cursor->group]);
        return next;
    }
    stream->turn = 0;
    if (UNLIKELY(stream->error))
        return NO_KEY;
    next = lineup_exchange(&stream->lineup, next);
    prefetch_lineup(stream);
    return next;
}

__attribute__((flatten)) static void fill(struct stream *stream, struct batch *batch)
{
    union event_value *values = batch->values;
    const union event_value *last = values + G_N_ELEMENTS(batch->values) - EVENT_MOST_VALUES;
    order_key winner = stream->next;
    struct event *event = batch->events;
    for (; winner != NO_KEY && event < batch->events + BATCH_EVENTS && values <= last; event++) {
        /* The other thread has had this memory last. */
        __builtin_prefetch((char *)event + PREFETCH_DISTANCE * sizeof *event, true);
        *event = (struct event){.time = to_nanoseconds(stream, (uint64_t)(winner >> 64)),
                                .flags = stream->turn ? EVENT_IS_AHEAD : 0};
        if (!cursor_read(&stream->cursors[(uint32_t)winner], &stream->decoding, event, &values,
                         &stream->error))
            break;
        winner = choose_next(stream, winner, event);
    }
    stream->next = winner;
    batch->count = stream->error ? 0 : (unsigned)(event - batch->events);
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
    return nullptr;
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
    return nullptr;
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
    *layout = (struct layout){.anchor = archive->anchor, .is_weft = format != nullptr};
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

/* Sizes differ, or the windows of similar threads would all run out at once. */
static uint32_t window_size(const struct stream *stream, const struct cursor *cursor)
{
    uint32_t mean = CLAMP(WINDOWS_SIZE / stream->count, SMALLEST_WINDOW, LARGEST_WINDOW);
    return mean / 2 + mean / 64 * (uint32_t)hash_slot(cursor->location, 6);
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
                            window_size(stream, cursor), error) &&
           cursor_advance(cursor, error);
}

static void start_tournaments(struct stream *stream, const struct grouping *grouping)
{
    uint32_t count = grouping ? grouping->count : 1;
    struct tournament *groups = stream->groups = g_new0(struct tournament, count);
    for (uint32_t i = 0; i < stream->count; i++) {
        struct cursor *cursor = &stream->cursors[i];
        cursor->group = grouping ? grouping->group_of[cursor->location] : 0;
        cursor->seat = groups[cursor->group].players++;
    }
    order_key *nodes = stream->nodes = g_new(order_key, stream->count);
    for (uint32_t i = 0; i < count; nodes += groups[i++].players)
        groups[i].nodes = nodes;

    /* The players' keys lie as the nodes do. */
    order_key *keys = g_new(order_key, stream->count);
    order_key *winners = g_new(order_key, count);
    for (uint32_t i = 0; i < stream->count; i++) {
        const struct cursor *cursor = &stream->cursors[i];
        keys[groups[cursor->group].nodes - stream->nodes + cursor->seat] = key_of(stream, i);
    }
    for (uint32_t i = 0; i < count; i++)
        winners[i] = tournament_play(&groups[i], keys + (groups[i].nodes - stream->nodes));
    stream->next = lineup_start(&stream->lineup, winners, count, stream->count);
    g_free(keys);
    g_free(winners);
}

static void start_decoder(struct stream *stream)
{
    stream->empty = g_async_queue_new();
    stream->full = g_async_queue_new();
    for (unsigned i = 1; i < BATCHES; i++)
        g_async_queue_push(stream->empty, &stream->batches[i]);
    /* Without a thread to spare, stream_next() decodes. */
    stream->decoder = g_thread_try_new("decoder", decode_ahead, stream, nullptr);
}

struct stream *stream_open(const struct archive_reader *archive, const uint32_t *locations,
                           uint32_t count, const struct grouping *grouping, bool threaded,
                           GError **error)
{
    struct layout layout;
    if (!read_layout(archive, &layout, error))
        return nullptr;
    const struct definitions *definitions = archive->definitions;
    uint64_t rate = definitions->clock.ticks_per_second;
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){
        .decoding = {definitions, grouping ? grouping->is_local_region : nullptr,
                     grouping ? grouping->is_local_parameter : nullptr,
                     find_attributes(definitions)},
        .translations = translations_new(),
        .cursors = g_new0(struct cursor, count),
        .count = count,
        .from = grouping ? grouping->from : 0,
        .to = grouping ? grouping->to : UINT64_MAX,
        .whole_scale = NANOSECONDS_PER_SECOND / rate,
        /* Rounded up, so that a whole number of nanoseconds stays one. */
        .fraction_scale =
            (uint64_t)((((order_key)(NANOSECONDS_PER_SECOND % rate) << SCALE_BITS) + rate - 1) /
                       rate),
        .ticks_are_nanoseconds = rate == NANOSECONDS_PER_SECOND,
        .batches =
            g_aligned_alloc(threaded ? BATCHES : 1, sizeof(struct batch), alignof(struct batch)),
    };
    stream->current = stream->batches;
    for (uint32_t i = 0; i < count; i++) {
        stream->cursors[i].location = locations ? locations[i] : i;
        if (!open_cursor(stream, &stream->cursors[i], &layout, error)) {
            stream_close(stream);
            return nullptr;
        }
    }
    start_tournaments(stream, grouping);
    stream->start = (uint64_t)(stream->next >> 64);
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
    g_free(stream->groups);
    g_free(stream->nodes);
    lineup_clear(&stream->lineup);
    g_aligned_free(stream->batches);
    g_free(stream);
}
