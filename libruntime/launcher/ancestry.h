/* Without `weft run`, nothing marks the processes that belong to one launch but their descent. */
#pragma once

#include "libruntime/job.h"

#include <sys/types.h>

/* The process that stands for the launch to which `pid` belongs. Under an MPI launcher that is the
 * one that it started, perhaps a script. Otherwise it is the oldest ancestor that records. */
pid_t ancestry_find_root(pid_t pid, const struct job *job);

/* Tells the process from any other that has had its id, on any host. */
uint64_t ancestry_identify(pid_t pid);
