#include "libtrace/archive/event_file.h"

#include <otf2/OTF2_GeneralDefinitions.h>

#define LONGEST_WORD 5
#define PROGRAM_BEGIN 83
#define MOST_PROGRAM_WORDS 32768

static_assert(2 + ATTRIBUTE_COUNT * 12 < UINT8_MAX, "a list's length must fit one byte");

void event_file_open(struct event_file *file, struct chunk_pool *pool, char *path)
{
    *file = (struct event_file){.queue = chunk_queue_new(pool, path)};
}

/* Fills in the number of the last event, and returns how many bytes are used. */
static size_t finish_chunk(const struct event_file *file)
{
    uint8_t *chunk = file->end + LONGEST_EVENT - ARCHIVE_EVENT_CHUNK;
    encode_fixed(chunk + CHUNK_HEADER_SIZE - sizeof(uint64_t), file->events);
    return (size_t)(file->at - chunk);
}

G_GNUC_NO_INLINE static void start_chunk(struct event_file *file, uint64_t time)
{
    if (file->at) {
        memset(file->at, MARK_CHUNK_END, ARCHIVE_EVENT_CHUNK - finish_chunk(file));
        chunk_queue_send(file->queue);
    }
    uint8_t *chunk = chunk_queue_current(file->queue);
    chunk[0] = MARK_CHUNK_HEADER;
    chunk[1] = MARK_LITTLE_ENDIAN;
    encode_fixed(chunk + 2, file->events + 1);
    /* A reader may start at any chunk. */
    chunk[CHUNK_HEADER_SIZE] = MARK_TIMESTAMP;
    file->at = encode_fixed(chunk + CHUNK_HEADER_SIZE + 1, time);
    file->end = chunk + ARCHIVE_EVENT_CHUNK - LONGEST_EVENT;
    file->went_back |= time < file->time;
    file->time = time;
}

static uint8_t *encode_attributes(struct event_file *file, uint8_t *start)
{
#define AS_TYPE(id, name, type, description) OTF2_TYPE_##type,
    static const OTF2_Type types[] = {ATTRIBUTES(AS_TYPE)};
    /* Their count and their ids are small numbers. */
    uint8_t *at = start + 4, count = 0;
    for (uint32_t left = file->attached; left; left &= left - 1, count++) {
        unsigned id = (unsigned)__builtin_ctz(left);
        at = encode_field(at, 'w', id);
        *at++ = types[id]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): ids are in range */
        at = types[id] == OTF2_TYPE_UINT64  ? encode_field(at, 'l', file->attributes[id])
             : types[id] == OTF2_TYPE_UINT8 ? encode_field(at, 'b', file->attributes[id])
                                            : encode_field(at, 'w', file->attributes[id]);
    }
    start[0] = MARK_ATTRIBUTES;
    start[1] = (uint8_t)(at - start - 2);
    start[2] = 1;
    start[3] = count;
    file->attached = 0;
    return at;
}

RARE uint8_t *event_file_prepare(struct event_file *file, uint64_t time)
{
    if (UNLIKELY(file->at >= file->end)) {
        if (!file->queue)
            return nullptr;
        start_chunk(file, time);
    }
    file->plain_end = file->end;
    uint8_t *at = event_file_stamp(file, file->at, time);
    return file->attached ? encode_attributes(file, at) : at;
}

void event_file_begin_program(struct event_file *file, uint64_t time, const uint32_t *words,
                              uint32_t count)
{
    if (!file->queue)
        return;
    count = MIN(count, MOST_PROGRAM_WORDS);
    size_t longest = (count + 1) * LONGEST_WORD;
    if (file->end - file->at <= (ptrdiff_t)longest)
        start_chunk(file, time);
    uint8_t *start = event_file_prepare(file, time);
    uint8_t *fields = start + (longest < UINT8_MAX ? 2 : 2 + sizeof(uint64_t));
    uint8_t *at = encode_field(encode_field(fields, 'w', words[0]), 'w', count - 1);
    for (uint32_t i = 1; i < count; i++)
        at = encode_field(at, 'w', words[i]);
    start[0] = PROGRAM_BEGIN;
    start[1] = longest < UINT8_MAX ? (uint8_t)(at - fields) : UINT8_MAX;
    if (longest >= UINT8_MAX)
        encode_fixed(start + 2, (uint64_t)(at - fields));
    file->at = at;
    file->events++;
}

bool event_file_close(struct event_file *file, uint64_t *events, GError **error)
{
    if (file->at) {
        *file->at++ = MARK_FILE_END;
        *file->at++ = MARK_BUFFER_END;
    }
    bool done = chunk_queue_close(file->queue, file->at ? finish_chunk(file) : 0, error) &&
                (!file->went_back || fail(error, "an event is earlier than the one before it"));
    *events = file->events;
    *file = (struct event_file){};
    return done;
}
