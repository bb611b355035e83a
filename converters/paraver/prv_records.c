#include "converters/paraver/prv_records.h"

#include <string.h>

#define FEWEST_STEPS_BETWEEN_SPLITS 65536
#define STEPS_FOR_A_ROW 64

static uint64_t since_start(const struct prv_records *records, uint64_t time)
{
    return MAX(time, records->model->from) - records->model->from;
}

/* A copy of fixed size needs no call. */
static inline uint8_t *put_place(uint8_t *at, const struct prv_row *row)
{
    memcpy(at, &row->place, sizeof row->place);
    return at + row->place_size;
}

static inline uint8_t *begin_record(struct prv_records *records, enum record_kind kind,
                                    struct prv_row *row, uint64_t time)
{
    uint8_t *at = timeline_begin_record(records->timeline, since_start(records, time));
    /* A late record is nearly always followed by a move. */
    if (kind == RECORD_OPENING && records->timeline->open != records->timeline->last)
        kind = RECORD_EVENTS;
    *at++ = kind;
    if (kind == RECORD_OPENING) {
        row->opening = (struct prv_opening *)at;
        row->moves = records->timeline->moves;
        *row->opening = (struct prv_opening){.state = row->state};
        at += sizeof *row->opening;
    }
    return put_place(at, row);
}

static inline void write_state(struct prv_records *records, struct prv_row *row, uint64_t end)
{
    uint64_t duration = end - row->state_since;
    if (row->opening && row->moves == records->timeline->moves && duration <= UINT32_MAX) {
        row->opening->duration = (uint32_t)duration;
    } else if (end > row->state_since) {
        uint8_t *at = begin_record(records, RECORD_STATE, row, row->state_since);
        timeline_end_record(records->timeline, varint_put(varint_put(at, duration), row->state));
    }
    row->opening = nullptr;
    row->state_since = end;
}

static inline void end_state(struct prv_records *records, struct prv_row *row)
{
    write_state(records, row, records->now);
    row->state = row->next_state;
}

/* A state is filed under its start, so nothing after that can be written before it ends. A thread
 * that has exited, or that a runtime keeps in reserve, would hold up the whole file. */
G_GNUC_NO_INLINE static void split_long_rests(struct prv_records *records)
{
    uint64_t time = MIN(records->now, records->model->settled);
    for (struct prv_row *row = records->rows; row < records->rows + records->row_count; row++)
        if ((row->state == PRV_IDLE || row->state == PRV_NOT_CREATED) &&
            row->state_since < records->last_split)
            write_state(records, row, MAX(time, row->state_since));
    records->last_split = time;
    records->steps = 0;
}

ALWAYS_INLINE void write_events(struct prv_records *records, struct prv_row *row,
                                enum record_kind kind)
{
    G_STATIC_ASSERT(1 + sizeof *row->opening + sizeof row->place + sizeof row->events +
                        CHANNEL_COUNT * (1 + LONGEST_VARINT) <=
                    LONGEST_PAYLOAD);
    uint8_t *at = begin_record(records, kind, row, records->now);
    memcpy(at, row->events, sizeof row->events);
    at += row->events_size;
    row->events_size = 0;
    records->types_used |= row->changed;
    for (; row->changed; row->changed &= row->changed - 1) {
        int channel = __builtin_ctz(row->changed);
        row->shown[channel] = row->next[channel];
        *at = (uint8_t)channel;
        at = varint_put(at + 1, row->next[channel]);
    }
    timeline_end_record(records->timeline, at);
}

void prv_advance(struct prv_records *records, uint64_t time)
{
    for (uint32_t i = 0; i < records->touched_count; i++) {
        struct prv_row *row = records->touched[i];
        bool opens_state = row->next_state != row->state;
        if (opens_state)
            end_state(records, row);
        if (row->events_size || row->changed)
            write_events(records, row, opens_state ? RECORD_OPENING : RECORD_EVENTS);
        row->touched = false;
    }
    records->touched_count = 0;
    if (UNLIKELY(++records->steps == records->steps_between_splits))
        split_long_rests(records);
    records->now = time;
}

void prv_write_early(struct prv_records *records, struct prv_row *row)
{
    uint32_t changed = row->changed;
    row->changed = 0;
    write_events(records, row, RECORD_EVENTS);
    row->changed = changed;
}

void prv_add_line(struct prv_records *records, struct prv_line_end from, struct prv_line_end to,
                  uint64_t size, uint64_t tag)
{
    uint64_t start = since_start(records, from.logical);
    uint8_t *at = begin_record(records, RECORD_LINE, &records->rows[from.row], from.logical);
    at = varint_put(at, since_start(records, from.physical) - start);
    at = put_place(at, &records->rows[to.row]);
    /* A receive may be posted before the send. The difference then wraps around, and back. */
    at = varint_put(at, since_start(records, to.logical) - start);
    at = varint_put(at, since_start(records, to.physical) - start);
    timeline_end_record(records->timeline, varint_put(varint_put(at, size), tag));
}

uint64_t prv_oldest_state(void *context)
{
    const struct prv_records *records = context;
    uint64_t oldest = UINT64_MAX;
    for (uint32_t i = 0; i < records->row_count; i++)
        oldest = MIN(oldest, records->rows[i].state_since);
    return since_start(records, oldest);
}

/* This also keeps the file from having no record, which Paraver refuses. */
static void mark_application(struct prv_records *records, uint64_t value)
{
    for (struct prv_row *row = records->rows; row < records->rows + records->row_count; row++) {
        if (row->leads_task)
            prv_add_event(records, row, TYPE_APPLICATION, value);
        if (row->events_size || row->changed)
            write_events(records, row, RECORD_EVENTS);
    }
}

static void set_place(struct prv_row *row, struct place place)
{
    uint8_t *bytes = row->place.bytes;
    int length = g_snprintf((char *)bytes, sizeof row->place.bytes, ":%u:1:%u:%u", place.cpu,
                            place.task, place.thread);
    row->place.length = length <= LONGEST_PLACE_TEXT ? (uint8_t)length : 0;
    if (!row->place.length)
        length =
            (int)(varint_put(varint_put(varint_put(bytes, place.cpu), place.task), place.thread) -
                  bytes);
    row->place_size = (uint8_t)(1 + length);
}

void prv_records_init(struct prv_records *records, struct timeline *timeline,
                      const struct model *model, const struct layout *layout,
                      enum prv_state first_state)
{
    uint32_t count = layout_row_count(layout);
    *records = (struct prv_records){.timeline = timeline,
                                    .model = model,
                                    .rows = g_new(struct prv_row, count),
                                    .row_count = count,
                                    .now = model->from,
                                    .touched = g_new(struct prv_row *, count)};
    g_autofree struct place *places = layout_places(layout);
    for (uint32_t i = 0; i < count; i++) {
        struct prv_row *row = &records->rows[i];
        *row = (struct prv_row){.leads_task = places[i].thread == 1,
                                .state = first_state,
                                .next_state = first_state,
                                .state_since = model->from};
        set_place(row, places[i]);
    }
    mark_application(records, 1);
}

void prv_split_long_rests(struct prv_records *records)
{
    records->steps_between_splits =
        MAX(FEWEST_STEPS_BETWEEN_SPLITS, STEPS_FOR_A_ROW * records->row_count);
}

void prv_finish(struct prv_records *records)
{
    prv_advance(records, MAX(records->now, records->model->end));
    for (struct prv_row *row = records->rows; row < records->rows + records->row_count; row++) {
        end_state(records, row);
        for (enum event_type channel = 0; channel < CHANNEL_COUNT; channel++)
            prv_set_channel(row, channel, 0);
    }
    mark_application(records, 0);
}

void prv_records_clear(struct prv_records *records)
{
    g_free(records->rows);
    g_free(records->touched);
}
