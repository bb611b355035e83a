/* Numbers in few bytes, for what a converter keeps for itself. One below 128 is a byte. Any other
 * is 128 plus its length, and then its bytes, which takes no loop.
 * Both functions may touch LONGEST_VARINT bytes, however short the number is. */
#pragma once

#include "libtrace/support/number_bytes.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

#define LONGEST_VARINT 9
#define VARINT_IS_LONG 0x80

static inline uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    if (value < VARINT_IS_LONG) {
        *at = (uint8_t)value;
        return at + 1;
    }
    size_t length = bytes_needed(value);
    *at = (uint8_t)(VARINT_IS_LONG + length);
    memcpy(at + 1, &(uint64_t){GUINT64_TO_LE(value)}, sizeof value);
    return at + 1 + length;
}

/* Only for bytes that varint_put() wrote. */
static inline uint64_t varint_take(const uint8_t **at)
{
    uint64_t value = *(*at)++;
    if (value < VARINT_IS_LONG)
        return value;
    size_t length = value - VARINT_IS_LONG;
    memcpy(&value, *at, sizeof value);
    *at += length;
    return low_bytes(GUINT64_FROM_LE(value), length);
}
