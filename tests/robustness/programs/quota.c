/* Preloaded, this fails each pwrite() past one megabyte as a quota does. Few kernels that run
 * tests can enforce a real one. It holds for the program that QUOTA_FOR begins the name of. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    const char *name = getenv("QUOTA_FOR");
    if (offset < 1 << 20 || !name ||
        strncmp(program_invocation_short_name, name, strlen(name)) != 0)
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = EDQUOT;
    return -1;
}
