/* The steps before and of a merge that workers share. They all see the trace directory. */
#pragma once

#include "libtrace/archive/definitions.h"
#include "libtrace/workers/workers.h"

/* Seals the journals that a killed job left. */
MUST_CHECK bool seal_leftovers(const char *directory, GPtrArray *warnings, GError **error);
worker_job seal_share_job;

/* Links the event file of each of the merged locations into the archive begun in `directory`. */
MUST_CHECK bool link_events(const GPtrArray *anchors, const struct definitions *merged,
                            const char *directory, GError **error);
worker_job link_events_job;
