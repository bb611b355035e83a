/* The launch file, LAUNCH.launch beside the journals: what is known outside the traced process.
 * It is this header followed by `cpu_count` CPUs. */
#pragma once

#include <stdint.h>

#define LAUNCH_MAGIC "WEFTLNCH"
#define LAUNCH_SUFFIX ".launch"
/* Under the trace directory. */
#define JOURNAL_FOLDER "journals"

struct launch_cpu {
    uint32_t number, core, numa_node, package;
};

struct launch_header {
    char magic[8];
    uint32_t format; /* JOURNAL_FORMAT */
    uint32_t cpu_count;
    uint32_t program_pid;
    uint32_t has_ended;
    int32_t wait_status;
    uint32_t unused;
    uint64_t last_alive; /* the journal's clock when the program was last seen */
};
