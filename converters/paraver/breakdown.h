/* The CPUs' activities, kept sorted: row N shows the Nth smallest. */
#pragma once

#include "converters/paraver/prv_records.h"

/* `sorted` has a value for each row. One of those equal to `from` becomes `to`. */
void breakdown_change(struct prv_records *records, uint32_t *sorted, uint32_t from, uint32_t to);
