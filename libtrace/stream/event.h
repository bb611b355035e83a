/* One decoded OTF2 event. References are indexes into the archive's definitions, or DEF_NONE. */
#pragma once

#include "libtrace/format/vocabulary.h"

#include <stdint.h>

/* Name, OTF2's record number, and the fields in file order. A field is ENCODING(member), where
 * BYTE and NUMBER are plain and the others name the kind of definition referred to. Other records
 * are counted and passed over. */
/* clang-format off */
#define EVENT_KINDS(X) \
    X(MEASUREMENT,         11, BYTE(operation)) \
    X(ENTER,               12, REGION(ref)) \
    X(LEAVE,               13, REGION(ref)) \
    X(SEND,                14, NUMBER(peer) COMM(ref) NUMBER(tag) NUMBER(bytes)) \
    X(ISEND,               15, NUMBER(peer) COMM(ref) NUMBER(tag) NUMBER(bytes) NUMBER(id)) \
    X(ISEND_COMPLETE,      16, NUMBER(id)) \
    X(IRECV_REQUEST,       17, NUMBER(id)) \
    X(RECV,                18, NUMBER(peer) COMM(ref) NUMBER(tag) NUMBER(bytes)) \
    X(IRECV,               19, NUMBER(peer) COMM(ref) NUMBER(tag) NUMBER(bytes) NUMBER(id)) \
    X(REQUEST_CANCELLED,   21, NUMBER(id)) \
    X(COLLECTIVE_BEGIN,    22, ) \
    X(COLLECTIVE_END,      23, BYTE(operation) COMM(ref) NUMBER(peer) NUMBER(bytes) NUMBER(received)) \
    X(METRIC,              31, METRIC(ref) BYTE(count)) \
    X(PARAMETER_STRING,    32, PARAMETER(ref) STRING(id)) \
    X(PARAMETER,           34, PARAMETER(ref) NUMBER(id)) \
    X(RMA_COLLECTIVE_BEGIN, 37, ) \
    X(RMA_COLLECTIVE_END,  38, BYTE(operation) NUMBER(tag) WINDOW(ref) NUMBER(peer) NUMBER(bytes) NUMBER(received)) \
    X(RMA_PUT,             46, WINDOW(ref) NUMBER(peer) NUMBER(bytes) NUMBER(id)) \
    X(RMA_GET,             47, WINDOW(ref) NUMBER(peer) NUMBER(bytes) NUMBER(id)) \
    X(RMA_ATOMIC,          48, WINDOW(ref) NUMBER(peer) BYTE(operation) NUMBER(bytes) NUMBER(received) NUMBER(id)) \
    X(RMA_COMPLETE,        49, WINDOW(ref) NUMBER(id)) \
    X(FORK,                53, BYTE(operation) NUMBER(peer)) \
    X(JOIN,                54, BYTE(operation)) \
    X(TEAM_BEGIN,          55, COMM(ref)) \
    X(TEAM_END,            56, COMM(ref)) \
    X(LOCK_ACQUIRE,        57, BYTE(operation) NUMBER(id) NUMBER(tag)) \
    X(LOCK_RELEASE,        58, BYTE(operation) NUMBER(id) NUMBER(tag)) \
    X(TASK_CREATE,         59, COMM(ref) NUMBER(peer) NUMBER(tag)) \
    X(TASK_SWITCH,         60, COMM(ref) NUMBER(peer) NUMBER(tag)) \
    X(TASK_COMPLETE,       61, COMM(ref) NUMBER(peer) NUMBER(tag)) \
    X(CONTEXT_ENTER,       66, CALLING_CONTEXT(ref)) \
    X(CONTEXT_LEAVE,       67, CALLING_CONTEXT(ref)) \
    X(IO_BEGIN,            75, NUMBER(tag) BYTE(operation) NUMBER(peer) NUMBER(bytes) NUMBER(id)) \
    X(IO_COMPLETE,         78, NUMBER(tag) NUMBER(bytes) NUMBER(id)) \
    X(ICOLLECTIVE_REQUEST, 85, NUMBER(id)) \
    X(ICOLLECTIVE_END,     86, BYTE(operation) COMM(ref) NUMBER(peer) NUMBER(bytes) NUMBER(received) NUMBER(id))
/* clang-format on */

#define AS_EVENT_KIND(name, number, fields) EVENT_##name = number,
enum event_kind {
    EVENT_KINDS(AS_EVENT_KIND)
};
#undef AS_EVENT_KIND

enum event_flag {
    EVENT_WENT_BACK = 1 << 0, /* the file's time was before the previous event's; it was raised */
    EVENT_IS_LAST = 1 << 1,   /* of its location */
    EVENT_IS_AHEAD = 1 << 2,  /* other groups may still have earlier events */
};

/* A FORK has the `ref` of the TEAM_BEGIN that follows it, and a COLLECTIVE_BEGIN the fields of
 * its COLLECTIVE_END. Without such a record `ref` is DEF_NONE. */
struct event {
    uint64_t time;     /* nanoseconds since the archive's first event */
    uint32_t location; /* index in the definitions */
    uint8_t kind, flags, operation, count;
    uint32_t ref;
    uint32_t peer;       /* also a root, or the creating thread of a task */
    uint32_t tag;        /* also a task's generation, or a lock's acquisition order */
    uint32_t attributes; /* one bit for each enum attribute */
    uint64_t bytes, received;
    uint64_t id; /* of a request or lock; a parameter's value */
    /* The attributes that are present, in the order of their bits; then `count` metric values. */
    const union event_value {
        uint64_t number;
        double real;
    } *values;
};

static inline bool event_has(const struct event *event, enum attribute attribute)
{
    return event->attributes >> attribute & 1;
}

/* 0 if the event lacks the attribute. */
static inline uint64_t event_attribute(const struct event *event, enum attribute attribute)
{
    if (!event_has(event, attribute))
        return 0;
    return event->values[__builtin_popcount(event->attributes & ((1u << attribute) - 1))].number;
}

static inline double event_metric(const struct event *event, unsigned index)
{
    return event->values[(unsigned)__builtin_popcount(event->attributes) + index].real;
}
