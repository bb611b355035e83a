/* The little of the protocol buffer encoding that a writer needs. The caller provides the room. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
};

static inline uint8_t *put_base128(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_tag(uint8_t *at, unsigned field, enum wire_type type)
{
    return put_base128(at, field << 3 | type);
}

static inline uint8_t *put_number(uint8_t *at, unsigned field, uint64_t value)
{
    return put_base128(put_tag(at, field, WIRE_VARINT), value);
}

static inline uint8_t *put_fixed(uint8_t *at, unsigned field, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    return mempcpy(put_tag(at, field, WIRE_FIXED64), &value, sizeof value);
}

static inline uint8_t *put_bytes(uint8_t *at, unsigned field, const void *bytes, size_t size)
{
    return mempcpy(put_base128(put_tag(at, field, WIRE_BYTES), size), bytes, size);
}

/* Returns where the nested message starts. Give that and its end to end_message(). */
static inline uint8_t *begin_message(uint8_t *at, unsigned field)
{
    return put_tag(at, field, WIRE_BYTES) + 1;
}

static inline uint8_t *end_message(uint8_t *start, uint8_t *end)
{
    size_t size = (size_t)(end - start);
    if (UNLIKELY(size >= 0x80))
        memmove(start + (g_bit_storage(size) - 1) / 7, start, size);
    return put_base128(start - 1, size) + size;
}
