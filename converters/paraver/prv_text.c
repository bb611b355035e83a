#include "converters/paraver/prv_text.h"

#include "converters/paraver/numbering.h"
#include "converters/timeline/block.h"

#include <stdlib.h>
#include <string.h>

/* All of this file writes whole words and then steps on by the real length, which spares calls and
 * branches. Most of a conversion's time goes here. */

enum {
    GROUP = 10000,
    GROUP_DIGITS = 4,
};

static char groups[GROUP + 1][GROUP_DIGITS];
static uint8_t leading_zeros[GROUP];
/* The fields for varints of one byte, which most are. */
static struct short_field {
    char text[7];
    uint8_t length;
} short_fields[0x80];

static void fill_groups(void)
{
    static gsize done;
    if (!g_once_init_enter(&done))
        return;
    for (unsigned number = 0; number < GROUP; number++) {
        leading_zeros[number] = (number < 10) + (number < 100) + (number < 1000);
        for (unsigned rest = number, digit = GROUP_DIGITS; digit-- > 0; rest /= 10)
            groups[number][digit] = (char)('0' + rest % 10);
    }
    for (unsigned number = 0; number < G_N_ELEMENTS(short_fields); number++) {
        struct short_field *field = &short_fields[number];
        field->length = (uint8_t)g_snprintf(field->text, sizeof field->text, ":%u", number);
    }
    g_once_init_leave(&done, 1);
}

static inline uint8_t *print_group(uint8_t *out, uint64_t number)
{
    return mempcpy(out, groups[number], GROUP_DIGITS);
}

static inline uint8_t *print_first_group(uint8_t *out, uint64_t number)
{
    unsigned zeros = leading_zeros[number];
    memcpy(out, (const char *)groups + GROUP_DIGITS * number + zeros, GROUP_DIGITS);
    return out + GROUP_DIGITS - zeros;
}

static uint8_t *print_long(uint8_t *out, uint64_t number)
{
    if ((int64_t)number < 0) {
        *out++ = '-';
        number = -number;
    }
    if (number < (uint64_t)GROUP * GROUP)
        return number < GROUP ? print_first_group(out, number)
                              : print_group(print_first_group(out, number / GROUP), number % GROUP);
    uint64_t lower[4];
    unsigned count = 0;
    for (; number >= GROUP; number /= GROUP)
        lower[count++] = number % GROUP;
    out = print_first_group(out, number);
    while (count > 0)
        out = print_group(out, lower[--count]);
    return out;
}

static inline uint8_t *print_field(uint8_t *out, uint64_t number)
{
    *out++ = ':';
    return number < GROUP ? print_first_group(out, number) : print_long(out, number);
}

ALWAYS_INLINE uint8_t *print_varint(uint8_t *out, const uint8_t **at)
{
    if (**at >= 0x80)
        return print_field(out, varint_take(at));
    const struct short_field *field = &short_fields[*(*at)++];
    uint8_t length = field->length;
    memcpy(out, field, sizeof *field);
    return out + length;
}

/* Times near each other share all but their last eight digits. */
static _Thread_local struct {
    uint64_t number;
    uint8_t text[16], length;
} leading;

ALWAYS_INLINE uint8_t *print_time(uint8_t *out, uint64_t time)
{
    uint64_t high = time / ((uint64_t)GROUP * GROUP);
    uint32_t low = (uint32_t)(time % ((uint64_t)GROUP * GROUP));
    if (G_UNLIKELY(high == 0))
        return print_field(out, time);
    if (G_UNLIKELY(high != leading.number)) {
        leading.number = high;
        leading.length = (uint8_t)(print_field(leading.text, high) - leading.text);
    }
    memcpy(out, leading.text, sizeof leading.text);
    return print_group(print_group(out + leading.length, low / GROUP), low % GROUP);
}

ALWAYS_INLINE uint8_t *print_place(uint8_t *out, const uint8_t **at)
{
    out = mempcpy(print_varint(out, at), ":1", 2);
    out = print_varint(out, at);
    return print_varint(out, at);
}

static inline uint8_t *print_type(uint8_t *out, uint64_t type)
{
#define AS_TEXT(id, number, ...) {":" #number, sizeof #number},
    static const struct {
        char text[15];
        uint8_t length;
    } types[] = {EVENT_TYPES(AS_TEXT)};
    if (G_UNLIKELY(type >= TYPE_COUNT))
        return print_field(out, type);
    memcpy(out, &types[type], sizeof *types);
    return out + types[type].length;
}

ALWAYS_INLINE uint8_t *render(uint8_t *out, uint64_t time, const uint8_t *at, const uint8_t *end)
{
    enum record_kind kind = *out++ = *at++;
    out = print_time(print_place(out, &at), time);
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
    *out = '\n';
    return out + 1;
}

bool prv_render_job(const GByteArray *block, GByteArray *text, GError **error)
{
    fill_groups();
    return block_render(block, render, text, error);
}

uint64_t prv_time_of_line(const char *line)
{
    for (int colons = 0; colons < 5; line++)
        colons += *line == ':';
    return strtoull(line, NULL, 10);
}
