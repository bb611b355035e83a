#include "libtrace/model/scratch.h"

#include "libtrace/support/write_fully.h"

#include <unistd.h>

static bool scratch_failed(GError **error)
{
    return fail_errno(error, "a temporary file in %s (TMPDIR chooses the place)", g_get_tmp_dir());
}

bool scratch_write(struct scratch *scratch, const void *data, size_t size, uint64_t offset,
                   GError **error)
{
    if (!scratch->is_open) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "weft-XXXXXX", nullptr);
        scratch->descriptor = g_mkstemp(path);
        if (scratch->descriptor < 0)
            return scratch_failed(error);
        scratch->is_open = true;
        unlink(path);
    }
    return write_fully(scratch->descriptor, data, size, (off_t)offset) || scratch_failed(error);
}

bool scratch_read(const struct scratch *scratch, void *data, size_t size, uint64_t offset,
                  GError **error)
{
    return pread(scratch->descriptor, data, size, (off_t)offset) == (ssize_t)size ||
           scratch_failed(error);
}

void scratch_close(struct scratch *scratch)
{
    if (scratch->is_open)
        close(scratch->descriptor);
    scratch->is_open = false;
}
