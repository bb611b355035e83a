/* Whether a process still runs. Its id means something only in its own pid space: the same host,
 * since the same boot, in the same pid namespace. Needs libc alone. */
#pragma once

#include "libtrace/support/text_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* 0 if it cannot be told. */
static inline uint64_t own_pid_space(void)
{
    char host[128] = "", boot[64] = "", namespace[64] = "";
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    bool is_known = file >= 0 && read(file, boot, sizeof boot - 1) > 0 &&
                    readlink("/proc/self/ns/pid", namespace, sizeof namespace - 1) > 0 &&
                    gethostname(host, sizeof host - 1) == 0;
    if (file >= 0)
        close(file);
    return is_known ? text_hash(text_hash(text_hash(TEXT_HASH_START, host), boot), namespace) : 0;
}

enum process_state {
    PROCESS_UNKNOWN,
    PROCESS_ALIVE,
    PROCESS_DEAD,
};

/* Gives a living process that many milliseconds to end. */
static inline enum process_state process_state(uint64_t pid_space, uint32_t pid, int patience)
{
    if (!pid_space || pid_space != own_pid_space() || (pid_t)pid <= 0)
        return PROCESS_UNKNOWN;
    if (kill((pid_t)pid, 0) != 0 && errno == ESRCH)
        return PROCESS_DEAD;
    /* This also sees the end of a process that its parent has not yet waited for. */
    struct pollfd end = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};
    bool has_ended = end.fd < 0 && errno == ESRCH;
    has_ended = has_ended || poll(&end, 1, patience) > 0;
    if (end.fd >= 0)
        close(end.fd);
    return has_ended ? PROCESS_DEAD : PROCESS_ALIVE;
}
