/* The CPUs' activities, kept sorted: row N shows the Nth smallest. */
#pragma once

#include "converters/paraver/prv_records.h"

/* A zeroed one may be cleared. */
struct breakdown {
    struct prv_records *records;
    GArray *bands; /* of equal values, the lowest first */
    /* If nodes run ahead of each other, their changes wait here to be put in order. */
    struct timeline *postponed;
};

/* The records are set up, and `path` is that of their file. */
MUST_CHECK bool breakdown_begin(struct breakdown *breakdown, struct prv_records *records,
                                struct model *model, const char *path, GError **error);
/* At the model's present time, one of the activities equal to `from` becomes `to`. */
void breakdown_change(struct breakdown *breakdown, uint32_t from, uint32_t to);
/* After the run. */
MUST_CHECK bool breakdown_finish(struct breakdown *breakdown, GError **error);
void breakdown_clear(struct breakdown *breakdown);
