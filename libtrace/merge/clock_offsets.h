/* What to add to a rank's times to get rank 0's clock: measured points, joined by lines. */
#pragma once

#include "libtrace/support/failure.h"

#include <otf2/otf2.h>

struct clock_offset {
    uint64_t time;
    int64_t offset;
};

/* Parses the property weft::clock_offsets, which may be empty, into an array of clock_offset. */
GArray *clock_offsets_parse(const char *text, GError **error);

/* The time that a reader of the merged archive sees. */
uint64_t clock_offsets_apply(const GArray *offsets, uint64_t time);

MUST_CHECK OTF2_ErrorCode clock_offsets_write(const GArray *offsets, OTF2_DefWriter *writer);
