#include "converters/paraver/prv_records.h"

#include <string.h>

/* In the timeline a record is its kind, then its numbers as varints. Later times count from the
 * record's own, and an event's type is an event_type. */
enum record_kind {
    RECORD_STATE = '1',
    RECORD_EVENTS = '2',
    RECORD_LINE = '3',
};

static uint64_t since_start(const struct prv_records *records, uint64_t time)
{
    return MAX(time, records->model->from) - records->model->from;
}

static uint8_t *put_place(uint8_t *at, struct place place)
{
    return varint_put(varint_put(varint_put(at, place.cpu), place.task), place.thread);
}

static uint8_t *begin_record(struct prv_records *records, enum record_kind kind,
                             const struct prv_row *row, uint64_t time)
{
    uint8_t *at = timeline_begin_record(records->timeline, since_start(records, time));
    *at = kind;
    return put_place(at + 1, row->place);
}

static void end_state(struct prv_records *records, struct prv_row *row)
{
    if (records->now > row->state_since) {
        uint8_t *at = begin_record(records, RECORD_STATE, row, row->state_since);
        at = varint_put(at, records->now - row->state_since);
        timeline_end_record(records->timeline, varint_put(at, row->state));
    }
    row->state = row->next_state;
    row->state_since = records->now;
}

static void write_events(struct prv_records *records, struct prv_row *row)
{
    G_STATIC_ASSERT(sizeof row->events + (CHANNEL_COUNT + 3) * (1 + LONGEST_VARINT) <=
                    LONGEST_PAYLOAD);
    uint8_t *at = begin_record(records, RECORD_EVENTS, row, records->now);
    /* A copy of fixed size needs no call. */
    memcpy(at, row->events, sizeof row->events);
    at += row->events_size;
    row->events_size = 0;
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
        if (row->next_state != row->state)
            end_state(records, row);
        if (row->events_size || row->changed)
            write_events(records, row);
        row->touched = false;
    }
    records->touched_count = 0;
    records->now = time;
}

void prv_add_event(struct prv_records *records, struct prv_row *row, uint32_t type, uint64_t value)
{
    if (G_UNLIKELY(row->events_size > sizeof row->events - 2 * LONGEST_VARINT)) {
        uint32_t changed = row->changed;
        row->changed = 0;
        write_events(records, row);
        row->changed = changed;
    }
    uint8_t *end = varint_put(varint_put(row->events + row->events_size, type), value);
    row->events_size = (uint8_t)(end - row->events);
}

void prv_add_line(struct prv_records *records, struct prv_line_end from, struct prv_line_end to,
                  uint64_t size, uint64_t tag)
{
    uint64_t start = since_start(records, from.logical);
    uint8_t *at = begin_record(records, RECORD_LINE, &records->rows[from.row], from.logical);
    at = varint_put(at, since_start(records, from.physical) - start);
    at = put_place(at, records->rows[to.row].place);
    /* A receive may be posted before the send. The difference then wraps around, and back. */
    at = varint_put(at, since_start(records, to.logical) - start);
    at = varint_put(at, since_start(records, to.physical) - start);
    timeline_end_record(records->timeline, varint_put(varint_put(at, size), tag));
}

/* This also keeps the file from having no record, which Paraver refuses. */
static void mark_application(struct prv_records *records, uint64_t value)
{
    for (struct prv_row *row = records->rows; row < records->rows + records->row_count; row++) {
        if (row->place.thread == 1)
            prv_add_event(records, row, TYPE_APPLICATION, value);
        if (row->events_size || row->changed)
            write_events(records, row);
    }
}

void prv_records_init(struct prv_records *records, struct timeline *timeline,
                      const struct model *model, const struct layout *layout,
                      enum prv_state first_state)
{
    uint32_t count = layout_row_count(layout);
    *records = (struct prv_records){timeline, model,       g_new(struct prv_row, count),
                                    count,    model->from, g_new(struct prv_row *, count),
                                    0};
    g_autofree struct place *places = layout_places(layout);
    for (uint32_t i = 0; i < count; i++)
        records->rows[i] =
            (struct prv_row){places[i], first_state, first_state, .state_since = model->from};
    mark_application(records, 1);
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

/* The digits of a number below 10^8, one to a byte, the first in the lowest. */
static inline uint64_t eight_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static inline uint8_t *print_digits(uint8_t *out, uint64_t digits, unsigned count)
{
    uint64_t text = GUINT64_TO_LE(digits | 0x3030303030303030);
    memcpy(out, &text, sizeof text);
    return out + count;
}

/* For 1 to 10^8 - 1. */
static inline uint8_t *print_short(uint8_t *out, uint32_t number)
{
    uint64_t digits = eight_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits) / 8;
    return print_digits(out, digits >> 8 * zeros, 8 - zeros);
}

static uint8_t *print_long(uint8_t *out, uint64_t number)
{
    const uint64_t limit = 100000000;
    if ((int64_t)number < 0) {
        *out++ = '-';
        number = -number;
    }
    if (number < limit)
        return print_short(out, (uint32_t)number);
    uint64_t high = number / limit;
    if (high < limit)
        out = print_short(out, (uint32_t)high);
    else
        out = print_digits(print_short(out, (uint32_t)(high / limit)),
                           eight_digits((uint32_t)(high % limit)), 8);
    return print_digits(out, eight_digits((uint32_t)(number % limit)), 8);
}

/* Prints a colon and the number as a signed one. Most of the file's time goes here. */
static inline uint8_t *print_field(uint8_t *out, uint64_t number)
{
    *out++ = ':';
    if (number >= 10)
        return print_long(out, number);
    *out = (uint8_t)('0' + number);
    return out + 1;
}

static inline uint8_t *print_place(uint8_t *out, const uint8_t **at)
{
    out = print_field(print_field(out, varint_take(at)), 1);
    out = print_field(out, varint_take(at));
    return print_field(out, varint_take(at));
}

static inline uint8_t *print_type(uint8_t *out, uint64_t type)
{
#define AS_TEXT(id, number, ...) {":" #number, sizeof #number},
    static const struct {
        char text[15];
        uint8_t length;
    } types[] = {EVENT_TYPES(AS_TEXT)};
    if (type >= TYPE_COUNT)
        return print_field(out, type);
    memcpy(out, &types[type], sizeof *types);
    return out + types[type].length;
}

static uint8_t *render(uint8_t *out, uint64_t time, const uint8_t *at, const uint8_t *end)
{
    enum record_kind kind = *out++ = *at++;
    out = print_field(print_place(out, &at), time);
    if (kind != RECORD_EVENTS)
        out = print_field(out, time + varint_take(&at));
    if (kind == RECORD_LINE) {
        out = print_place(out, &at);
        out = print_field(out, time + varint_take(&at));
        out = print_field(out, time + varint_take(&at));
    }
    while (at < end) {
        if (kind == RECORD_EVENTS)
            out = print_type(out, varint_take(&at));
        out = print_field(out, varint_take(&at));
    }
    *out = '\n';
    return out + 1;
}

bool prv_render_job(const GByteArray *block, GByteArray *text, GError **error)
{
    return block_render(block, render, text, error);
}
