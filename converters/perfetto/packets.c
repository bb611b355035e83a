#include "converters/perfetto/packets.h"

#include "converters/perfetto/protobuf.h"

/* clang-format off */
enum field {
    TRACE_PACKET = 1,
    PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12,
    PACKET_FLAGS = 13, PACKET_TRACK = 60,
    EVENT_CATEGORY = 3, EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME = 10, EVENT_TRACK = 11,
    EVENT_PLACE = 34, EVENT_COUNTER_VALUE = 44, EVENT_FLOW = 47, EVENT_ENDED_FLOW = 48,
    ANNOTATION_NAME = 1, ANNOTATION_NUMBER = 3, ANNOTATION_TEXT = 17,
    INTERNED_PLACES = 4, ENTRY_ID = 1, ENTRY_TEXT = 2, PLACE_FUNCTION = 3, PLACE_LINE = 4,
    TRACK_ID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1, PROCESS_NAME = 6, THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5,
};
/* clang-format on */

enum {
    ONLY_SEQUENCE = 1,
    CLEARS_INTERNED = 1,
    NEEDS_INTERNED = 2,
};

static uint8_t *render_identity(uint8_t *out, const uint8_t **at)
{
    out = put_number(out, EVENT_NAME, varint_take(at));
    out = put_number(out, EVENT_CATEGORY, varint_take(at));
    uint64_t place = varint_take(at), flow = varint_take(at);
    if (place)
        out = put_number(out, EVENT_PLACE, place);
    return flow ? put_fixed(out, flow & 1 ? EVENT_ENDED_FLOW : EVENT_FLOW, flow >> 1) : out;
}

static uint8_t *render_argument(uint8_t *out, const uint8_t **at)
{
    enum argument argument = *(*at)++;
    uint8_t *annotation = begin_message(out, EVENT_ANNOTATION);
    out = put_number(annotation, ANNOTATION_NAME, argument);
    out = put_number(out, argument < FIRST_TEXT_ARGUMENT ? ANNOTATION_NUMBER : ANNOTATION_TEXT,
                     varint_take(at));
    return end_message(annotation, out);
}

static uint8_t *begin_packet(uint8_t *out, uint8_t **packet)
{
    *packet = begin_message(out, TRACE_PACKET);
    return put_number(*packet, PACKET_SEQUENCE, ONLY_SEQUENCE);
}

static uint8_t *render(uint8_t *out, uint64_t time, const uint8_t *at, const uint8_t *end)
{
    enum packet_type type = *at++;
    uint8_t *packet;
    out = put_number(begin_packet(out, &packet), PACKET_TIMESTAMP, time);
    uint8_t *event = begin_message(put_number(out, PACKET_FLAGS, NEEDS_INTERNED), PACKET_EVENT);
    out = put_number(put_number(event, EVENT_TYPE, type), EVENT_TRACK, varint_take(&at));
    if (type == COUNTER) {
        uint64_t bits;
        memcpy(&bits, at, sizeof bits);
        at += sizeof bits;
        out = put_fixed(out, EVENT_COUNTER_VALUE, bits);
    } else if (type != SLICE_END) {
        out = render_identity(out, &at);
    }
    while (at < end)
        out = render_argument(out, &at);
    return end_message(packet, end_message(event, out));
}

bool packets_render_job(const GByteArray *block, GByteArray *packets, GError **error)
{
    return block_render(block, render, packets, error);
}

/* A packet of the preface, with one message in it, being written. */
struct entry {
    GByteArray *preface;
    uint8_t *packet, *message;
};

static struct entry begin_entry(GByteArray *preface, enum field field, size_t text_size)
{
    enum {
        ROOM_FOR_NUMBERS = 128
    };
    unsigned used = preface->len;
    g_byte_array_set_size(preface, used + ROOM_FOR_NUMBERS + (unsigned)text_size);
    struct entry entry = {.preface = preface};
    uint8_t *at = begin_packet(preface->data + used, &entry.packet);
    if (used == 0)
        at = put_number(at, PACKET_FLAGS, CLEARS_INTERNED);
    entry.message = begin_message(at, field);
    return entry;
}

static void end_entry(struct entry entry, uint8_t *end)
{
    end = end_message(entry.packet, end_message(entry.message, end));
    g_byte_array_set_size(entry.preface, (unsigned)(end - entry.preface->data));
}

static uint8_t *put_text(uint8_t *at, enum field field, const char *text)
{
    return put_bytes(at, field, text, strlen(text));
}

GByteArray *preface_new(void)
{
    GByteArray *preface = g_byte_array_new();
#define AS_INTERNING(id, name) preface_intern(preface, INTERNED_ARGUMENT, ARGUMENT_##id, name);
    ARGUMENTS(AS_INTERNING)
    return preface;
}

void preface_intern(GByteArray *preface, enum interned table, uint32_t id, const char *text)
{
    struct entry entry = begin_entry(preface, PACKET_INTERNED, strlen(text));
    uint8_t *item = begin_message(entry.message, table);
    end_entry(entry, end_message(item, put_text(put_number(item, ENTRY_ID, id), ENTRY_TEXT, text)));
}

void preface_intern_place(GByteArray *preface, uint32_t id, const struct region *region)
{
    struct entry entry =
        begin_entry(preface, PACKET_INTERNED, strlen(region->file) + strlen(region->function));
    uint8_t *item = begin_message(entry.message, INTERNED_PLACES);
    uint8_t *at = put_text(put_number(item, ENTRY_ID, id), ENTRY_TEXT, region->file);
    at = put_number(put_text(at, PLACE_FUNCTION, region->function), PLACE_LINE, region->line);
    end_entry(entry, end_message(item, at));
}

void preface_add_process(GByteArray *preface, uint32_t track, uint32_t pid, const char *name)
{
    struct entry entry = begin_entry(preface, PACKET_TRACK, strlen(name));
    uint8_t *process = begin_message(put_number(entry.message, TRACK_ID, track), TRACK_PROCESS);
    uint8_t *at = put_text(put_number(process, PROCESS_PID, pid), PROCESS_NAME, name);
    end_entry(entry, end_message(process, at));
}

void preface_add_thread(GByteArray *preface, uint32_t track, uint32_t pid, uint32_t tid,
                        const char *name)
{
    struct entry entry = begin_entry(preface, PACKET_TRACK, strlen(name));
    uint8_t *thread = begin_message(put_number(entry.message, TRACK_ID, track), TRACK_THREAD);
    uint8_t *at = put_number(put_number(thread, THREAD_PID, pid), THREAD_TID, tid);
    end_entry(entry, end_message(thread, put_text(at, THREAD_NAME, name)));
}

void preface_add_child(GByteArray *preface, uint32_t track, uint32_t parent, const char *name,
                       bool is_counter)
{
    struct entry entry = begin_entry(preface, PACKET_TRACK, strlen(name));
    uint8_t *at = put_number(put_number(entry.message, TRACK_ID, track), TRACK_PARENT, parent);
    at = put_text(at, TRACK_NAME, name);
    end_entry(entry, is_counter ? put_text(at, TRACK_COUNTER, "") : at);
}
