#include "converters/paraver/prv_text.h"

#include "converters/paraver/numbering.h"
#include "converters/timeline/block.h"

#include <stdlib.h>
#include <string.h>

/* All of this file writes whole words and then steps on by the real length, which spares calls and
 * branches. Most of a conversion's time goes here. */

#define EIGHT_DIGITS UINT64_C(100000000)
#define ZEROS UINT64_C(0x3030303030303030)

/* The fields for varints of one byte, which most are. */
static struct short_field {
    char text[7];
    uint8_t length;
} short_fields[VARINT_IS_LONG];

/* A digit in each byte, the first in the lowest. */
static uint32_t four_digits[10000];

static void fill_tables(void)
{
    static gsize done;
    if (!g_once_init_enter(&done))
        return;
    for (unsigned number = 0; number < G_N_ELEMENTS(short_fields); number++) {
        struct short_field *field = &short_fields[number];
        field->length = (uint8_t)g_snprintf(field->text, sizeof field->text, ":%u", number);
    }
    for (uint32_t number = 1; number < G_N_ELEMENTS(four_digits); number++)
        four_digits[number] = four_digits[number / 10] >> 8 | number % 10 << 24;
    g_once_init_leave(&done, 1);
}

ALWAYS_INLINE uint64_t eight_digits(uint32_t number)
{
    return four_digits[number / 10000] | (uint64_t)four_digits[number % 10000] << 32;
}

ALWAYS_INLINE uint8_t *print_digits(uint8_t *out, uint64_t digits)
{
    return mempcpy(out, &(uint64_t){GUINT64_TO_LE(digits | ZEROS)}, sizeof digits);
}

ALWAYS_INLINE uint8_t *print_first_digits(uint8_t *out, uint64_t number)
{
    uint64_t digits = eight_digits((uint32_t)number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return print_digits(out, digits >> 8 * zeros) - zeros;
}

static uint8_t *print_long(uint8_t *out, uint64_t number)
{
    if ((int64_t)number < 0) {
        *out++ = '-';
        number = -number;
    }
    if (number < EIGHT_DIGITS)
        return print_first_digits(out, number);
    out = print_long(out, number / EIGHT_DIGITS);
    return print_digits(out, eight_digits((uint32_t)(number % EIGHT_DIGITS)));
}

static inline uint8_t *print_field(uint8_t *out, uint64_t number)
{
    *out++ = ':';
    return number < EIGHT_DIGITS ? print_first_digits(out, number) : print_long(out, number);
}

ALWAYS_INLINE uint8_t *print_short(uint8_t *out, uint8_t number)
{
    const struct short_field *field = &short_fields[number];
    uint8_t length = field->length;
    memcpy(out, field, sizeof *field);
    return out + length;
}

ALWAYS_INLINE uint8_t *print_varint(uint8_t *out, const uint8_t **at)
{
    return **at < VARINT_IS_LONG ? print_short(out, *(*at)++) : print_field(out, varint_take(at));
}

/* Times near each other share all but their last eight digits. */
static thread_local struct {
    uint64_t time; /* with those digits 0 */
    uint8_t text[16], length;
} leading;

static void find_leading_digits(uint64_t time)
{
    leading.time = time - time % EIGHT_DIGITS;
    leading.length = (uint8_t)(print_field(leading.text, time / EIGHT_DIGITS) - leading.text);
}

ALWAYS_INLINE uint8_t *print_time(uint8_t *out, uint64_t time)
{
    if (UNLIKELY(time < EIGHT_DIGITS))
        return print_field(out, time);
    if (UNLIKELY(time - leading.time >= EIGHT_DIGITS))
        find_leading_digits(time);
    memcpy(out, leading.text, sizeof leading.text);
    return print_digits(out + leading.length, eight_digits((uint32_t)(time - leading.time)));
}

ALWAYS_INLINE uint8_t *print_place(uint8_t *out, const uint8_t **at)
{
    size_t length = *(*at)++;
    if (!length) {
        out = mempcpy(print_varint(out, at), ":1", 2);
        return print_varint(print_varint(out, at), at);
    }
    memcpy(out, *at, sizeof(struct prv_place));
    *at += length;
    return out + length;
}

static inline uint8_t *print_type(uint8_t *out, uint64_t type)
{
#define AS_TEXT(id, number, ...) {":" #number, sizeof #number},
    static const struct {
        char text[15];
        uint8_t length;
    } types[] = {EVENT_TYPES(AS_TEXT)};
    if (UNLIKELY(type >= TYPE_COUNT))
        return print_field(out, type);
    memcpy(out, &types[type], sizeof *types);
    return out + types[type].length;
}

ALWAYS_INLINE uint8_t *print_head(uint8_t *out, enum record_kind kind, uint64_t time,
                                  const uint8_t **at)
{
    *out++ = kind;
    return print_time(print_place(out, at), time);
}

ALWAYS_INLINE uint8_t *render(uint8_t *out, uint64_t time, const uint8_t *at, const uint8_t *end)
{
    enum record_kind kind = *at++;
    struct prv_opening opening = {};
    if (kind == RECORD_OPENING) {
        opening = *(const struct prv_opening *)at;
        at += sizeof opening;
        kind = RECORD_EVENTS;
    }
    const uint8_t *place = at;
    out = print_head(out, kind, time, &at);
    if (kind == RECORD_EVENTS) {
        while (at < end) {
            out = print_type(out, varint_take(&at));
            out = print_varint(out, &at);
        }
    } else {
        out = print_time(out, time + varint_take(&at));
        if (kind == RECORD_LINE) {
            out = print_place(out, &at);
            out = print_time(out, time + varint_take(&at));
            out = print_time(out, time + varint_take(&at));
            out = print_varint(out, &at);
        }
        out = print_varint(out, &at);
    }
    *out++ = '\n';
    if (!opening.duration)
        return out;
    out = print_time(print_head(out, RECORD_STATE, time, &place), time + opening.duration);
    out = print_short(out, opening.state);
    *out = '\n';
    return out + 1;
}

bool prv_render_job(const GByteArray *block, GByteArray *text, GError **error)
{
    fill_tables();
    return block_render(block, render, text, error);
}

uint64_t prv_time_of_line(const char *line)
{
    for (int colons = 0; colons < 5; line++)
        colons += *line == ':';
    return strtoull(line, nullptr, 10);
}
