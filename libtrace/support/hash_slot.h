/* Needs no library, since the recorder uses it too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where a key belongs in a table of 2^bits slots. */
static inline size_t hash_slot(uint64_t key, unsigned bits)
{
    return (size_t)(key * 0x9e3779b97f4a7c15u >> (64 - bits));
}
