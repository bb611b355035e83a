/* Writes one location's events in OTF2's encoding. A job waits for this, and through libotf2's
 * writer sealing takes twice as long. tests/encoding/ checks that the bytes are the same. */
#pragma once

#include "libtrace/archive/chunk_queue.h"
#include "libtrace/format/otf2_encoding.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/support/failure.h"
#include "libtrace/support/number_bytes.h"

#include <string.h>

/* libotf2's name, the record's number, how many fields it has, and a letter for each: b is a byte,
 * w and l are unsigned numbers of 32 and 64 bits, and s is a signed one of 64. */
/* clang-format off */
#define SCALAR_EVENTS(X) \
    X(MeasurementOnOff, 11, 1, "b") X(Enter, 12, 1, "w") \
    X(Leave, 13, 1, "w") X(ProgramEnd, 84, 1, "s") \
    X(ParameterString, 32, 2, "ww") X(ParameterUnsignedInt, 34, 2, "wl") \
    X(ThreadFork, 53, 2, "bw") X(ThreadJoin, 54, 1, "b") \
    X(ThreadTeamBegin, 55, 1, "w") X(ThreadTeamEnd, 56, 1, "w") \
    X(ThreadAcquireLock, 57, 3, "bww") X(ThreadReleaseLock, 58, 3, "bww") \
    X(ThreadTaskCreate, 59, 3, "www") X(ThreadTaskSwitch, 60, 3, "www") \
    X(ThreadTaskComplete, 61, 3, "www") X(MpiSend, 14, 4, "wwwl") \
    X(MpiIsend, 15, 5, "wwwll") X(MpiIsendComplete, 16, 1, "l") \
    X(MpiRecv, 18, 4, "wwwl") X(MpiIrecv, 19, 5, "wwwll") \
    X(MpiIrecvRequest, 17, 1, "l") X(MpiRequestCancelled, 21, 1, "l") \
    X(MpiCollectiveBegin, 22, 0, "") X(MpiCollectiveEnd, 23, 5, "bwwll") \
    X(NonBlockingCollectiveRequest, 85, 1, "l") X(NonBlockingCollectiveComplete, 86, 6, "bwwlll") \
    X(CommCreate, 87, 1, "w") X(CommDestroy, 88, 1, "w") \
    X(RmaWinCreate, 35, 1, "w") X(RmaWinDestroy, 36, 1, "w") \
    X(RmaCollectiveBegin, 37, 0, "") X(RmaCollectiveEnd, 38, 6, "bwwwll") \
    X(RmaGroupSync, 39, 3, "www") X(RmaRequestLock, 40, 4, "wwlb") \
    X(RmaReleaseLock, 43, 3, "wwl") X(RmaSync, 44, 3, "wwb") \
    X(RmaPut, 46, 4, "wwll") X(RmaGet, 47, 4, "wwll") \
    X(RmaAtomic, 48, 6, "wwblll") X(RmaOpCompleteBlocking, 49, 2, "wl") \
    X(RmaOpCompleteNonBlocking, 50, 2, "wl") X(IoCreateHandle, 69, 4, "wbww") \
    X(IoDestroyHandle, 70, 1, "w") X(IoSeek, 72, 4, "wsbl") \
    X(IoDeleteFile, 74, 2, "bw") X(IoOperationBegin, 75, 5, "wbwll") \
    X(IoOperationIssued, 77, 2, "wl") X(IoOperationComplete, 78, 3, "wll")
/* A metric has one member here: its fields are the metric, 1, the value's type and its bits. */
#define WRITTEN_EVENTS(X) SCALAR_EVENTS(X) X(Metric, 31, 4, "wbbl")
/* clang-format on */

/* With its time stamp, its attributes, and the marks that may follow it. */
#define LONGEST_EVENT 512

/* A zeroed one is closed, and drops what it is given. */
struct event_file {
    uint8_t *at, *end;
    uint8_t *plain_end; /* `end`, or nullptr while attributes wait */
    uint64_t time, events;
    uint32_t attached; /* a bit for each enum attribute of the next event */
    bool went_back;
    struct chunk_queue *queue;
    uint64_t attributes[ATTRIBUTE_COUNT];
};

/* Takes the path. An open file has a descriptor and a chunk of memory. A file without events is
 * not created. */
void event_file_open(struct event_file *file, struct chunk_pool *pool, char *path);
/* Reports the first failure since it was opened. */
MUST_CHECK bool event_file_close(struct event_file *file, uint64_t *events, GError **error);

static inline void event_file_attach(struct event_file *file, enum attribute id, uint64_t value)
{
    file->plain_end = nullptr;
    file->attached |= 1u << id;
    file->attributes[id] = value;
}

/* EVENT_FILE_PUT(file, MpiSend, time, peer, comm, tag, bytes) */
#define EVENT_FILE_PUT(file, name, time, ...)                                           \
    do {                                                                                \
        const uint64_t fields[] = {0, __VA_ARGS__};                                     \
        static_assert(G_N_ELEMENTS(fields) == 1 + FIELDS_OF_##name, "wrong arguments"); \
        event_file_put_##name(file, time, fields + 1);                                  \
    } while (0)

/* `words` are the strings of the program's name and arguments. */
void event_file_begin_program(struct event_file *file, uint64_t time, const uint32_t *words,
                              uint32_t count);

/* The rest is here so that each event compiles to a few stores. */

/* Starts the next chunk if need be, and writes the time stamp and the attributes. */
uint8_t *event_file_prepare(struct event_file *file, uint64_t time);

ALWAYS_INLINE uint8_t *encode_fixed(uint8_t *at, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

/* A number is its length and its low bytes. An unsigned one with all bits set is the byte 255. */
ALWAYS_INLINE uint8_t *encode_field(uint8_t *at, char letter, uint64_t value)
{
    value = letter == 'w' ? (uint32_t)value : value;
    if (letter != 'b' && LIKELY(value - 1 < UINT8_MAX)) {
        at[0] = 1;
        at[1] = (uint8_t)value;
        return at + 2;
    }
    if (letter == 'b' || !value ||
        UNLIKELY(letter != 's' && value == (letter == 'w' ? UINT32_MAX : UINT64_MAX))) {
        *at = (uint8_t)value;
        return at + 1;
    }
    size_t length = bytes_needed(value);
    *at = (uint8_t)length;
    encode_fixed(at + 1, value);
    return at + 1 + length;
}

ALWAYS_INLINE uint8_t *event_file_stamp(struct event_file *file, uint8_t *at, uint64_t time)
{
    if (time == file->time)
        return at;
    if (UNLIKELY(time < file->time))
        file->went_back = true;
    file->time = time;
    __builtin_prefetch(at + LONGEST_EVENT - 1, true); /* the writing thread has had it last */
    *at = MARK_TIMESTAMP;
    return encode_fixed(at + 1, time);
}

/* Where the event goes, behind its time stamp and attributes. False if the file is closed. */
ALWAYS_INLINE bool event_file_begin(struct event_file *file, uint64_t time, uint8_t **start)
{
    if (UNLIKELY((uintptr_t)file->at >= (uintptr_t)file->plain_end))
        return (*start = event_file_prepare(file, time));
    *start = event_file_stamp(file, file->at, time);
    return true;
}

ALWAYS_INLINE void event_file_end(struct event_file *file, uint8_t *end)
{
    file->at = end;
    file->events++;
}

ALWAYS_INLINE void event_file_put(struct event_file *file, uint64_t time, uint8_t type,
                                  const char *letters, size_t count, const uint64_t *fields)
{
    uint8_t *start;
    if (!event_file_begin(file, time, &start))
        return;
    uint8_t *at = start + (record_is_bare(type) ? 1 : 2);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        at = encode_field(at, letters[i], fields[i]);
    start[0] = type;
    if (!record_is_bare(type))
        start[1] = (uint8_t)(at - start - 2);
    event_file_end(file, at);
}

/* The fields of the three task events. Each task has several, so they are encoded once. */
struct task_name {
    uint8_t size;       /* 0 for no name yet */
    uint8_t fields[23]; /* at most 15; the rest is for encode_field() to write over */
};
#define TASK_NAME_BYTES 16

static inline void task_name_implicit(struct task_name *name, uint32_t team, uint32_t creator)
{
    uint8_t *generation = encode_field(encode_field(name->fields, 'w', team), 'w', creator);
    name->size = (uint8_t)(encode_field(generation, 'w', 0) - name->fields);
}

static inline void task_name_child(struct task_name *name, const struct task_name *implicit,
                                   uint32_t generation)
{
    uint8_t *last_field = name->fields + implicit->size - 1;
    memcpy(name, implicit, TASK_NAME_BYTES);
    name->size = (uint8_t)(encode_field(last_field, 'w', generation) - name->fields);
}

ALWAYS_INLINE void event_file_put_task(struct event_file *file, uint64_t time, uint8_t type,
                                       const struct task_name *name)
{
    uint8_t *start;
    if (!event_file_begin(file, time, &start))
        return;
    start[0] = type;
    memcpy(start + 1, name, TASK_NAME_BYTES);
    event_file_end(file, start + 2 + name->size);
}

#define AS_WRITER(name, type, count, letters)                                        \
    enum {                                                                           \
        TYPE_OF_##name = type,                                                       \
        FIELDS_OF_##name = count                                                     \
    };                                                                               \
    ALWAYS_INLINE void event_file_put_##name(struct event_file *file, uint64_t time, \
                                             const uint64_t *fields)                 \
    {                                                                                \
        event_file_put(file, time, type, letters, FIELDS_OF_##name, fields);         \
    }
WRITTEN_EVENTS(AS_WRITER)
#undef AS_WRITER
