/* Decodes the events of one location, in order. */
#pragma once

#include "libtrace/stream/event.h"
#include "libtrace/stream/record_file.h"
#include "libtrace/stream/translation.h"

/* The most that one event adds to the values. */
#define EVENT_MOST_VALUES (ATTRIBUTE_COUNT + UINT8_MAX)

/* What the cursors of one archive share. */
struct decoding {
    const struct definitions *definitions;
    const bool *is_local_region, *is_local_parameter;
    uint8_t *attributes; /* for each definition: enum attribute, or ATTRIBUTE_COUNT */
};

struct cursor {
    struct record_file file;
    const struct translation *translation;
    uint64_t ticks; /* of the next event, on the global clock */
    uint32_t shift; /* what the correction took off; it orders times that it made equal */
    uint32_t location;
    uint32_t group, seat; /* in that group */
    bool went_back, finished;
};

/* Moves to the next event, or sets `finished`. */
MUST_CHECK bool cursor_advance(struct cursor *cursor, GError **error);

/* Whether that event concerns its own process alone. False also on failure. */
bool cursor_is_at_local_event(struct cursor *cursor, const struct decoding *decoding,
                              GError **error);

/* Fills a cleared event with all but its time, and advances. Its values go to *values, which moves
 * on. */
MUST_CHECK bool cursor_read(struct cursor *cursor, const struct decoding *decoding,
                            struct event *event, union event_value **values, GError **error);
