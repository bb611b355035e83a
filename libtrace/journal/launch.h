/* A launch is one rank of one job: its program, and the watcher beside it, which is `weft run` or
 * a helper. Its folder DIR/journals/JOB.RANK holds a journal for each process that records, and the
 * launch file. JOB starts with the number of the run in DIR. Needs libc alone. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_MAGIC "WEFTLNCH"
#define LAUNCH_FILE "launch"
/* `weft run` sets this to the launch's folder. */
#define LAUNCH_VARIABLE "WEFT_LAUNCH"
#define HEARTBEAT_SECONDS 3

/* Under the trace directory. A later run moves run N into the second, which is then its DIR. */
#define JOURNAL_FOLDER "journals"
#define EARLIER_PREFIX "earlier-"

struct launch_cpu {
    uint32_t number, core, numa_node, package;
};

enum {
    OVER_AS_WATCHED = 1,
    OVER_BY_DECLARATION, /* of the user; the node may have been lost */
};

/* What is known outside the traced process. In the file `cpu_count` CPUs follow. */
struct launch_header {
    char magic[8];
    uint32_t format; /* JOURNAL_FORMAT */
    uint32_t cpu_count;
    uint32_t program_pid, watcher_pid;
    uint64_t pid_space, world; /* as in a journal */
    uint32_t has_status;       /* only a parent learns it */
    int32_t wait_status;
    uint64_t is_over;    /* 0 while a process may still record */
    uint64_t last_alive; /* the journal's clock when the program was last seen */
    int64_t last_beat;   /* the same instant, in microseconds since 1970 */
    /* Where the journals are written, if not empty. The launch's folder then has copies. */
    char scratch[PATH_MAX];
};

/* Where a launch's folder, or a file in it, is once its run has been moved aside. */
static inline bool launch_path_moved(const char *path, char moved[PATH_MAX])
{
    const char *folder = NULL, *part = "/" JOURNAL_FOLDER "/";
    for (const char *at = path; (at = strstr(at, part)); at++)
        folder = at;
    return folder && snprintf(moved, PATH_MAX, "%.*s/" EARLIER_PREFIX "%lu%s", (int)(folder - path),
                              path, strtoul(folder + strlen(part), NULL, 10), folder) < PATH_MAX;
}

/* Opens a file in a launch's folder, wherever that is now. */
static inline int launch_open(const char *path, int flags)
{
    char moved[PATH_MAX];
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    return descriptor < 0 && errno == ENOENT && launch_path_moved(path, moved)
               ? open(moved, flags | O_CLOEXEC, 0666)
               : descriptor;
}
