/* A nameless file in $TMPDIR, for what would otherwise grow in memory with the trace. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

/* A zeroed struct is an empty file; it is created by the first write. */
struct scratch {
    bool is_open;
    int descriptor;
};

MUST_CHECK bool scratch_write(struct scratch *scratch, const void *data, size_t size,
                              uint64_t offset, GError **error);
MUST_CHECK bool scratch_read(const struct scratch *scratch, void *data, size_t size,
                             uint64_t offset, GError **error);
void scratch_close(struct scratch *scratch);
