/* The events of an archive's locations, merged in order of time, and then of location. */
#pragma once

#include "libtrace/archive/reader.h"
#include "libtrace/stream/event.h"

/* Enough that waking the other thread costs little beside them. */
#define BATCH_EVENTS 8192

struct batch {
    unsigned count; /* 0 after the last event */
    alignas(CACHE_LINE) struct event events[BATCH_EVENTS];
    union event_value values[BATCH_EVENTS];
};

struct stream;

/* With thousands of locations, strict order makes each event a miss in the CPU's caches. So a
 * group of locations may run ahead of the others, through events that concern nobody else. Each
 * group stays in order, and any other event still comes after all earlier ones. */
struct grouping {
    uint32_t count;
    const uint32_t *group_of;                         /* each location */
    const bool *is_local_region, *is_local_parameter; /* for each definition */
    uint64_t from, to; /* all groups reach the first together, and stay in step after the second */
};

/* `locations` are indexes in the definitions; nullptr stands for all. Time 0 is the first event of
 * those locations. With `threaded`, a second thread decodes while the caller works. `grouping` may
 * be nullptr, and must last as long as the stream. */
struct stream *stream_open(const struct archive_reader *archive, const uint32_t *locations,
                           uint32_t count, const struct grouping *grouping, bool threaded,
                           GError **error);
/* Valid until the next call. nullptr on failure. */
const struct batch *stream_next(struct stream *stream, GError **error);
void stream_close(struct stream *stream);
