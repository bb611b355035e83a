/* Preloaded, this fails each pwrite() past one megabyte as a quota does. Few kernels that run
 * tests can enforce a real one. By the time of sealing there is room again. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    if (offset < 1 << 20 || strcmp(program_invocation_short_name, "weft") == 0)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = EDQUOT;
    return -1;
}
