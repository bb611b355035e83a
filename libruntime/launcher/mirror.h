/* Brings a launch's journals to the trace directory's disk while they grow, since other nodes
 * cannot see this node's unwritten pages, nor its scratch disk. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

/* Writes out the journals that lie in the folder itself. */
void mirror_sync(const char *folder);

struct mirror;

struct mirror *mirror_new(const char *scratch);
void mirror_free(struct mirror *mirror);

/* Brings the copies in `folder` up to date. They hold all that was recorded before `clock`, which
 * is 0 once the processes have ended. A kill at any point leaves copies that can be read. */
MUST_CHECK bool mirror_update(struct mirror *mirror, const char *folder, uint64_t clock,
                              GError **error);
