#include "libtrace/merge/clock_offsets.h"

#include <math.h>

static const struct clock_offset *point(const GArray *offsets, unsigned index)
{
    return &g_array_index(offsets, struct clock_offset, index);
}

static bool parse_pair(const char *text, struct clock_offset *pair)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    return parts[1] &&
           g_ascii_string_to_unsigned(parts[0], 10, 0, INT64_MAX, &pair->time, nullptr) &&
           g_ascii_string_to_signed(parts[1], 10, INT64_MIN / 2, INT64_MAX / 2, &pair->offset,
                                    nullptr);
}

GArray *clock_offsets_parse(const char *text, GError **error)
{
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(struct clock_offset));
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        struct clock_offset pair;
        if (!**word)
            continue;
        if (!parse_pair(*word, &pair) ||
            (offsets->len > 0 && pair.time <= point(offsets, offsets->len - 1)->time)) {
            fail(error, "the clock offsets '%s' are not time:offset pairs in rising order", text);
            return nullptr;
        }
        g_array_append_val(offsets, pair);
    }
    return g_steal_pointer(&offsets);
}

uint64_t clock_offsets_apply(const GArray *offsets, uint64_t time)
{
    if (offsets->len < 2)
        return offsets->len ? time + (uint64_t)point(offsets, 0)->offset : time;
    unsigned last = 1;
    while (last + 1 < offsets->len && point(offsets, last)->time < time)
        last++;
    const struct clock_offset *from = point(offsets, last - 1), *to = point(offsets, last);
    double slope = (double)(to->offset - from->offset) / (double)(to->time - from->time);
    return time + (uint64_t)from->offset +
           (uint64_t)llrint(slope * (double)(int64_t)(time - from->time));
}

OTF2_ErrorCode clock_offsets_write(const GArray *offsets, OTF2_DefWriter *writer)
{
    OTF2_ErrorCode code = OTF2_SUCCESS;
    for (unsigned i = 0; code == OTF2_SUCCESS && i < offsets->len; i++)
        code = OTF2_DefWriter_WriteClockOffset(writer, point(offsets, i)->time,
                                               point(offsets, i)->offset, 0);
    /* Readers ignore a single record. */
    if (code == OTF2_SUCCESS && offsets->len == 1)
        code = OTF2_DefWriter_WriteClockOffset(writer, point(offsets, 0)->time + 1,
                                               point(offsets, 0)->offset, 0);
    return code;
}
