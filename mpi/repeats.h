/* Programs send the same messages again and again. Noting such a record as a reference to its
 * earlier copy halves the journal, and with it the time that the kernel takes to store it. */
#pragma once

#include "libruntime/thread.h"
#include "libtrace/support/hash_slot.h"

#pragma GCC visibility push(hidden)

#define REPEAT_SLOT_BITS 7
/* The low bits of where in the lane's block a record with that hash began. Only a hint: whatever
 * lies there now serves if it has the right bytes. */
extern _Thread_local uint16_t repeat_slots[1 << REPEAT_SLOT_BITS];

static inline uint16_t *repeat_slot(uint64_t key)
{
    return &repeat_slots[hash_slot(key, REPEAT_SLOT_BITS)];
}

/* The fields of a record of that kind that many bytes back, or NULL. */
ALWAYS_INLINE const void *repeat_candidate(uint16_t distance, uint8_t kind, size_t size)
{
    const struct lane *lane = &this_thread.lane;
    if (UNLIKELY(distance < size || distance > lane->used))
        return NULL;
    const unsigned char *stamp = lane->block->records + lane->used - distance;
    return *stamp == kind ? stamp + sizeof(record_stamp) : NULL;
}

/* Notes a wait. Its tail is written in place, since a copy would have to wait for the stores that
 * it reads. */
ALWAYS_INLINE void note_wait(uint16_t function, site_id site, uint64_t clock,
                             const uint64_t *requests, int count)
{
    struct lane *lane = &this_thread.lane;
    const size_t head = sizeof(record_stamp) + sizeof(struct record_mpi_wait);
    if (!thread_is_ready(clock, head + AWAITED_LIMIT * sizeof *requests))
        return;
    unsigned char *tail = lane->block->records + lane->used + head;
    uint16_t size = 0;
    uint64_t key = site;
    for (int i = 0; i < count && size < AWAITED_LIMIT * sizeof *requests; i++) {
        memcpy(tail + size, &requests[i], sizeof *requests);
        size += requests[i] > SHARED_REQUEST ? sizeof *requests : 0;
        key = key * 9 + requests[i];
    }
    uint16_t *slot = repeat_slot(key), distance = (uint16_t)(lane->used - *slot);
    const struct record_mpi_wait *earlier =
        repeat_candidate(distance, RECORD_mpi_wait, head + size);
    bool is_same =
        earlier && earlier->tail_size == size && earlier->call == function && earlier->site == site;
    for (size_t at = 0; is_same && at < size; at += sizeof *requests)
        is_same = memcmp(tail + at - distance, tail + at, sizeof *requests) == 0;
    if (is_same) {
        lane_append(lane, RECORD_repeat, clock, &distance, sizeof distance, NULL, 0);
        return;
    }
    *slot = (uint16_t)lane->used;
    lane_append(lane, RECORD_mpi_wait, clock, &(struct record_mpi_wait){size, function, site},
                sizeof(struct record_mpi_wait), NULL, size);
}

/* Notes `record`, a struct record_NAME. FIELDS(F) gives F(field) for each of its fields in order:
 * taken one by one, they never have to leave their registers. */
#define NOTE_REPEATABLE(name, clock, record, FIELDS)                                            \
    do {                                                                                        \
        const struct record_##name now = record;                                                \
        const size_t size = sizeof(record_stamp) + sizeof now;                                  \
        struct lane *lane = &this_thread.lane;                                                  \
        uint64_t key = 0, time = clock;                                                         \
        if (!thread_is_ready(time, size))                                                       \
            break;                                                                              \
        FIELDS(MIX_FIELD)                                                                       \
        uint16_t *slot = repeat_slot(key), distance = (uint16_t)(lane->used - *slot);           \
        const struct record_##name *earlier = repeat_candidate(distance, RECORD_##name, size);  \
        if (LIKELY(earlier FIELDS(AND_SAME_FIELD))) {                                           \
            lane_append(lane, RECORD_repeat, time, &distance, sizeof distance, NULL, 0);        \
        } else {                                                                                \
            *slot = (uint16_t)lane->used;                                                       \
            lane_append(lane, RECORD_##name, time, &(struct record_##name){FIELDS(COPY_FIELD)}, \
                        sizeof now, NULL, 0);                                                   \
        }                                                                                       \
    } while (0)
#define MIX_FIELD(field) key = key * 9 + (uint64_t)now.field;
#define AND_SAME_FIELD(field) &&earlier->field == now.field
#define COPY_FIELD(field) .field = now.field,

#define SEND_FIELDS(F) F(call) F(site) F(comm) F(peer) F(tag) F(bytes)
#define RECEIVE_FIELDS(F) F(call) F(site) F(comm) F(peer) F(tag)
#define COLLECTIVE_FIELDS(F) F(call) F(site) F(comm) F(root) F(sent) F(received)
#define ACCESS_FIELDS(F) F(call) F(site) F(window) F(peer) F(sent) F(received)
#define ISSUED_FIELDS(F) F(request)
#define RECEIVED_FIELDS(F) F(peer) F(tag) F(bytes)
#define COMPLETED_FIELDS(F) F(request) F(peer) F(tag) F(bytes)

#pragma GCC visibility pop
