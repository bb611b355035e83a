/* FNV-1a, for names that must come out alike in every process. Needs libc alone. */
#pragma once

#include <stdint.h>

#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)

/* nullptr counts as the empty text. */
static inline uint64_t text_hash(uint64_t hash, const char *text)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * prime;
    return hash * prime;
}
