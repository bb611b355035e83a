/* Programs do the same things again and again. Noting such a record as a reference to its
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

ALWAYS_INLINE void note_repeat(uint64_t clock, uint16_t distance)
{
    lane_append(&this_thread.lane, RECORD_repeat, clock, &distance, sizeof distance, NULL, 0);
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
            note_repeat(time, distance);                                                        \
        } else {                                                                                \
            *slot = (uint16_t)lane->used;                                                       \
            lane_append(lane, RECORD_##name, time, &(struct record_##name){FIELDS(COPY_FIELD)}, \
                        sizeof now, NULL, 0);                                                   \
        }                                                                                       \
    } while (0)
#define MIX_FIELD(field) key = key * 9 + (uint64_t)now.field;
#define AND_SAME_FIELD(field) &&earlier->field == now.field
#define COPY_FIELD(field) .field = now.field,

#pragma GCC visibility pop
