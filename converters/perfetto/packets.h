/* The packets of a Perfetto trace. Field numbers are those of its perfetto_trace.proto. */
#pragma once

#include "converters/timeline/timeline.h"

#include <string.h>

/* As in TrackEvent.Type. */
enum packet_type {
    SLICE_BEGIN = 1,
    SLICE_END = 2,
    INSTANT = 3,
    COUNTER = 4,
};

/* id, name. The viewer shows them as a slice's arguments. */
#define ARGUMENTS(X)                  \
    X(TASK, "task")                   \
    X(TEAM, "team")                   \
    X(MEMBER, "thread_number")        \
    X(BYTES, "bytes")                 \
    X(RECEIVED, "bytes_received")     \
    X(TAG, "tag")                     \
    X(PEER, "peer_rank")              \
    X(POLLS, "polls")                 \
    X(POLL_TIME, "poll_time_ns")      \
    X(TEAMS, "teams")                 \
    X(THREADS, "threads")             \
    X(HOST_OBSERVED, "host_observed") \
    X(MODE, "mode")                   \
    X(LABEL, "label")

#define AS_ARGUMENT(id, name) ARGUMENT_##id,
enum argument {
    NO_ARGUMENT,
    ARGUMENTS(AS_ARGUMENT) ARGUMENT_COUNT,
    FIRST_TEXT_ARGUMENT = ARGUMENT_MODE, /* from here on the value names an interned text */
};
#undef AS_ARGUMENT

/* Tracks, names, categories, places and texts count from 1, and 0 is none. */
struct packet {
    enum packet_type type;
    uint32_t track, name, category, place;
    bool ends_flow;
    uint64_t flow;
    double value; /* of a counter */
};

/* Begins a packet in the timeline. Add at most 8 arguments, then call timeline_end_record().
 * There it is its type and then varints, which is a third of its final size. */
G_ALWAYS_INLINE static inline uint8_t *packet_begin(struct timeline *timeline, uint64_t time,
                                                    const struct packet *packet)
{
    uint8_t *at = timeline_begin_record(timeline, time);
    *at = (uint8_t)packet->type;
    at = varint_put(at + 1, packet->track);
    if (packet->type == COUNTER)
        return mempcpy(at, &packet->value, sizeof packet->value);
    if (packet->type == SLICE_END)
        return at;
    at = varint_put(varint_put(at, packet->name), packet->category);
    return varint_put(varint_put(at, packet->place), packet->flow << 1 | packet->ends_flow);
}

static inline uint8_t *packet_add(uint8_t *at, enum argument argument, uint64_t value)
{
    *at = (uint8_t)argument;
    return varint_put(at + 1, value);
}

static inline uint8_t *packet_add_unless_zero(uint8_t *at, enum argument argument, uint64_t value)
{
    return value ? packet_add(at, argument, value) : at;
}

worker_job packets_render_job;

/* What the events refer to goes into a preface. */
enum interned {
    INTERNED_CATEGORY = 1,
    INTERNED_NAME = 2,
    INTERNED_ARGUMENT = 3,
    INTERNED_TEXT = 29,
};

GByteArray *preface_new(void);
void preface_intern(GByteArray *preface, enum interned table, uint32_t id, const char *text);
void preface_intern_place(GByteArray *preface, uint32_t id, const struct region *region);
void preface_add_process(GByteArray *preface, uint32_t track, uint32_t pid, const char *name);
void preface_add_thread(GByteArray *preface, uint32_t track, uint32_t pid, uint32_t tid,
                        const char *name);
void preface_add_child(GByteArray *preface, uint32_t track, uint32_t parent, const char *name,
                       bool is_counter);
