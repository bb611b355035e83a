/* The records of a .prv file. All that happens to a row at one time becomes one line, and a state
 * or a channel's value that lasts no time is left out. */
#pragma once

#include "converters/paraver/layout.h"
#include "converters/paraver/numbering.h"
#include "converters/paraver/prv_text.h"
#include "converters/timeline/timeline.h"

struct prv_row {
    struct prv_place place;
    uint8_t place_size, state, next_state, events_size;
    bool touched, leads_task;
    uint64_t state_since;
    struct prv_opening *opening; /* of the state, or nullptr */
    uint64_t moves;              /* the timeline's, when that was written */
    uint32_t changed; /* a bit for each channel whose `next` differs from what is `shown` */
    uint64_t shown[CHANNEL_COUNT], next[CHANNEL_COUNT];
    uint8_t events[48];
};

struct prv_records {
    struct timeline *timeline;
    const struct model *model;
    struct prv_row *rows;
    uint32_t row_count;
    uint64_t now;
    struct prv_row **touched; /* at `now` */
    uint32_t touched_count;
    uint64_t steps, steps_between_splits; /* of `now`; 0 for no splits */
    uint64_t last_split;
    uint64_t types_used; /* a bit for each event_type in the file */
};

void prv_records_init(struct prv_records *records, struct timeline *timeline,
                      const struct model *model, const struct layout *layout,
                      enum prv_state first_state);
/* For a file that may be written before the run has ended. */
void prv_split_long_rests(struct prv_records *records);
void prv_records_clear(struct prv_records *records);

/* Makes `time` the present, and writes what happened before. */
void prv_advance(struct prv_records *records, uint64_t time);

/* A row, to be changed at that time by the three functions below. */
static inline struct prv_row *prv_touch_at(struct prv_records *records, uint32_t index,
                                           uint64_t time)
{
    if (time != records->now)
        prv_advance(records, time);
    struct prv_row *row = &records->rows[index];
    if (!row->touched)
        records->touched[records->touched_count++] = row;
    row->touched = true;
    return row;
}

static inline struct prv_row *prv_touch(struct prv_records *records, uint32_t index)
{
    return prv_touch_at(records, index, records->model->now);
}

static inline void prv_set_state(struct prv_row *row, enum prv_state state)
{
    row->next_state = (uint8_t)state;
}

static inline void prv_set_channel(struct prv_row *row, enum event_type channel, uint64_t value)
{
    if (LIKELY(row->next[channel] == value))
        return;
    row->next[channel] = value;
    row->changed = (row->changed & ~(1u << channel)) | (uint32_t)(value != row->shown[channel])
                                                           << channel;
}

/* Writes the row's events so far, to make room for more. */
void prv_write_early(struct prv_records *records, struct prv_row *row);

static inline void prv_add_event(struct prv_records *records, struct prv_row *row, uint32_t type,
                                 uint64_t value)
{
    if (UNLIKELY(row->events_size > sizeof row->events - 2 * (size_t)LONGEST_VARINT))
        prv_write_early(records, row);
    G_STATIC_ASSERT(TYPE_COUNT <= 64);
    if (type < TYPE_COUNT)
        records->types_used |= UINT64_C(1) << type;
    uint8_t *end = varint_put(varint_put(row->events + row->events_size, type), value);
    row->events_size = (uint8_t)(end - row->events);
}

/* One end of a line: when its call began, and when the thing itself happened. */
struct prv_line_end {
    uint32_t row;
    uint64_t logical, physical;
};
void prv_add_line(struct prv_records *records, struct prv_line_end from, struct prv_line_end to,
                  uint64_t size, uint64_t tag);

/* When the oldest state began that has not ended, in the file's time. Takes a struct prv_records.
 */
uint64_t prv_oldest_state(void *context);

/* After the run: ends each row's state and channels. */
void prv_finish(struct prv_records *records);
