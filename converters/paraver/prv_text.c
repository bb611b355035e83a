#include "converters/paraver/prv_text.h"

#include "converters/paraver/numbering.h"
#include "converters/timeline/block.h"

#include <string.h>

/* All of this file writes whole words and then steps on by the real length, which spares calls and
 * branches. Most of a conversion's time goes here. */

enum {
    GROUP = 10000,
    GROUP_DIGITS = 4,
};

static char groups[GROUP + 1][GROUP_DIGITS];
static uint8_t leading_zeros[GROUP];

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

/* Times near each other share all but their last eight digits. */
static _Thread_local struct {
    uint64_t number;
    uint8_t text[16], length;
} leading;

static inline uint8_t *print_time(uint8_t *out, uint64_t time)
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

static inline uint8_t *print_place(uint8_t *out, const uint8_t **at)
{
    out = mempcpy(print_field(out, varint_take(at)), ":1", 2);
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
    if (G_UNLIKELY(type >= TYPE_COUNT))
        return print_field(out, type);
    memcpy(out, &types[type], sizeof *types);
    return out + types[type].length;
}

static uint8_t *render(uint8_t *out, uint64_t time, const uint8_t *at, const uint8_t *end)
{
    enum record_kind kind = *out++ = *at++;
    out = print_time(print_place(out, &at), time);
    if (kind == RECORD_EVENTS) {
        while (at < end) {
            out = print_type(out, varint_take(&at));
            out = print_field(out, varint_take(&at));
        }
    } else {
        out = print_time(out, time + varint_take(&at));
        if (kind == RECORD_LINE) {
            out = print_place(out, &at);
            out = print_time(out, time + varint_take(&at));
            out = print_time(out, time + varint_take(&at));
            out = print_field(out, varint_take(&at));
        }
        out = print_field(out, varint_take(&at));
    }
    *out = '\n';
    return out + 1;
}

bool prv_render_job(const GByteArray *block, GByteArray *text, GError **error)
{
    fill_groups();
    return block_render(block, render, text, error);
}
