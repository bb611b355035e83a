/* Which job a process belongs to, from the environment that its launcher gave it. */
#pragma once

#include "libtrace/journal/layout.h"

/* `weft run` sets this to the name of its launch file. */
#define LAUNCH_VARIABLE "WEFT_LAUNCH"

/* Fills in all but the start. All ranks of a job get the same `job` without talking. */
void job_identify(struct journal_origin *origin);
