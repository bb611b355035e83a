/* Needs libc alone, since the recorder uses it too. */
#pragma once

#include <errno.h>
#include <unistd.h>

/* False with errno set. */
static inline bool write_fully(int descriptor, const void *bytes, size_t size, off_t offset)
{
    while (size) {
        errno = ENOSPC;
        ssize_t written = pwrite(descriptor, bytes, size, offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes = (const char *)bytes + written;
        size -= (size_t)written;
        offset += written;
    }
    return true;
}
