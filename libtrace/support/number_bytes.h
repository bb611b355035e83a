/* For numbers that are stored as their length and their low bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Not for 0. */
static inline size_t bytes_needed(uint64_t value)
{
    return (size_t)(63 - __builtin_clzll(value)) / 8 + 1;
}

/* Of up to 8. */
static inline uint64_t low_bytes(uint64_t value, size_t count)
{
    static const uint64_t masks[] = {0,
                                     UINT64_MAX >> 56,
                                     UINT64_MAX >> 48,
                                     UINT64_MAX >> 40,
                                     UINT64_MAX >> 32,
                                     UINT64_MAX >> 24,
                                     UINT64_MAX >> 16,
                                     UINT64_MAX >> 8,
                                     UINT64_MAX};
    return value & masks[count];
}
