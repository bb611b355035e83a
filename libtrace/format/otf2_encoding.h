/* How OTF2 lays out an event file: chunks of one size, each a header and whole records. A time
 * stamp holds for the events after it, and an attribute list for the next one. */
#pragma once

enum record_mark {
    MARK_CHUNK_END = 0,
    MARK_BUFFER_END = 1,
    MARK_FILE_END = 2,
    MARK_CHUNK_HEADER = 3,
    MARK_TIMESTAMP = 5,
    MARK_ATTRIBUTES = 6,
    MARK_FIRST_EVENT = 10,
    MARK_BIG_ENDIAN = 0x23,
    MARK_LITTLE_ENDIAN = 0x42,
};

/* Two marks, and the numbers of the chunk's first and last event. */
#define CHUNK_HEADER_SIZE 18

/* These records of OTF2's first version hold one number and do not state their length. */
static inline bool record_is_bare(unsigned type)
{
    const unsigned bare = 1u << 12 | 1u << 13 | 1u << 16 | 1u << 17 | 1u << 20 | 1u << 21 |
                          1u << 24 | 1u << 28 | 1u << 29 | 1u << 30;
    return type < 32 && bare >> type & 1;
}
