#include "converters/paraver/breakdown.h"

static uint32_t count_below(const uint32_t *sorted, uint32_t count, uint64_t value)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Each band of equal values between the two moves by one row, which changes only a row at its edge.
 * So the cost follows the number of activities, and not of CPUs. */
void breakdown_change(struct prv_records *records, uint32_t *sorted, uint32_t from, uint32_t to)
{
    uint32_t count = records->row_count;
    while (from != to) {
        uint32_t row;
        if (from < to) {
            row = count_below(sorted, count, (uint64_t)from + 1) - 1;
            from = row + 1 < count ? MIN(sorted[row + 1], to) : to;
        } else {
            row = count_below(sorted, count, from);
            from = row > 0 ? MAX(sorted[row - 1], to) : to;
        }
        sorted[row] = from;
        prv_set_channel(prv_touch(records, row), TYPE_ACTIVITY, from);
    }
}
