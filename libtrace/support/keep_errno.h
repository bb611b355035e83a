/* Inside the traced process, errno belongs to the program. */
#pragma once

#include <errno.h>

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

/* Restores errno when the enclosing block is left. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno
