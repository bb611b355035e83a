#include "libruntime/names.h"

#include "libruntime/thread.h"

/* A cache, so that a program which makes up names without end uses no more memory. An entry packs
 * 40 bits of the text's hash above the name's number, and the slot stands for 12 more. */
#define SLOT_BITS 12
#define WAYS 4
#define NUMBER_BITS 24

static _Atomic uint64_t slots[1 << SLOT_BITS][WAYS];
static _Atomic uint32_t last_name;

static uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        if (length >= sizeof word)
            memcpy(&word, text + (at + sizeof word <= length ? at : length - sizeof word),
                   sizeof word);
        for (size_t i = 0; length < sizeof word && i < length; i++)
            word = word << 8 | (unsigned char)text[i];
        for (int round = 0; round < 2; round++, word = 0) {
            hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
            hash ^= hash >> 32;
        }
    }
    return hash;
}

uint32_t name_of(const char *text)
{
    text = text ? text : "";
    size_t length = strnlen(text, NAME_LENGTH_LIMIT);
    uint64_t hash = hash_text(text, length);
    _Atomic uint64_t *ways = slots[hash % (1 << SLOT_BITS)];
    unsigned way = 0;
    for (uint64_t entry; way < WAYS && (entry = ways[way]); way++)
        if ((entry ^ hash) >> NUMBER_BITS == 0)
            return entry % (1 << NUMBER_BITS);

    uint32_t name = ++last_name;
    DEFINE_TAILED(name, text, length, .name = name);
    if (name >> NUMBER_BITS == 0)
        ways[way < WAYS ? way : name % WAYS] = hash >> NUMBER_BITS << NUMBER_BITS | name;
    return name;
}
