/* The node's CPUs, from hwloc. This runs in the launcher, so it cannot clash with the program's. */
#pragma once

#include <glib.h>

/* An array of struct launch_cpu, by rising CPU number. Empty if hwloc fails. */
GArray *topology_read(void);
