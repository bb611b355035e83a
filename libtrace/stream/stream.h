/* The events of an archive's locations, merged in order of time, and then of location. */
#pragma once

#include "libtrace/archive/reader.h"
#include "libtrace/stream/event.h"

#define BATCH_EVENTS 2048

struct batch {
    unsigned count; /* 0 after the last event */
    struct event events[BATCH_EVENTS];
    union event_value values[BATCH_EVENTS];
};

struct stream;

/* `locations` are indexes in the definitions; NULL stands for all. Time 0 is the first event of
 * those locations. With `threaded`, a second thread decodes while the caller works. */
struct stream *stream_open(const struct archive_reader *archive, const uint32_t *locations,
                           uint32_t count, bool threaded, GError **error);
/* Valid until the next call. NULL on failure. */
const struct batch *stream_next(struct stream *stream, GError **error);
void stream_close(struct stream *stream);
