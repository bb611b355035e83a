/* Programs do the same things again and again. Noting such a record as a reference to its
 * earlier copy halves the journal, and with it the time that the kernel takes to store it. */
#pragma once

#include "libruntime/thread.h"
#include "libtrace/support/hash_slot.h"

#pragma GCC visibility push(hidden)

#define REPEAT_SLOT_BITS 7
/* The low bits of where in the lane's block a record with that hash began. Only a hint: whatever
 * lies there now serves if it has the right bytes. */
extern thread_local uint16_t repeat_slots[1 << REPEAT_SLOT_BITS];

struct repeat {
    uint16_t *slot, distance;
    const void *fields; /* of an earlier record that may be the same, or nullptr */
};

ALWAYS_INLINE struct repeat repeat_find(uint64_t key, uint8_t kind, size_t size)
{
    const struct lane *lane = &this_thread.lane;
    uint16_t *slot = &repeat_slots[hash_slot(key, REPEAT_SLOT_BITS)];
    struct repeat repeat = {slot, (uint16_t)(lane->used - *slot), nullptr};
    if (UNLIKELY(repeat.distance < size || repeat.distance > lane->used))
        return repeat;
    const unsigned char *stamp = lane->block->records + lane->used - repeat.distance;
    repeat.fields = *stamp == kind ? stamp + sizeof(record_stamp) : nullptr;
    return repeat;
}

/* False if the caller must append the whole record, which later ones may then repeat. */
ALWAYS_INLINE bool repeat_note(struct repeat repeat, bool is_same, uint64_t clock)
{
    struct lane *lane = &this_thread.lane;
    if (LIKELY(is_same))
        lane_append(lane, RECORD_repeat, clock, &repeat.distance, sizeof repeat.distance, nullptr,
                    0);
    else
        *repeat.slot = (uint16_t)lane->used;
    return is_same;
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
        struct repeat repeat = repeat_find(key, RECORD_##name, size);                           \
        const struct record_##name *earlier = repeat.fields;                                    \
        if (!repeat_note(repeat, earlier FIELDS(AND_SAME_FIELD), time))                         \
            lane_append(lane, RECORD_##name, time, &(struct record_##name){FIELDS(COPY_FIELD)}, \
                        sizeof now, nullptr, 0);                                                \
    } while (0)
#define MIX_FIELD(field) key = key * 9 + (uint64_t)now.field;
#define AND_SAME_FIELD(field) &&earlier->field == now.field
#define COPY_FIELD(field) .field = now.field,

#pragma GCC visibility pop
