/* Seals the journals in a trace directory. A journal is removed only once its archive is whole,
 * and only if its process is known to have ended. What the user should know is added to
 * `warnings` as allocated strings. */
#pragma once

#include "libtrace/support/failure.h"

/* For the watcher of a launch that is over. `folder` is where it has created the launch's folder.
 */
MUST_CHECK bool seal_own_launch(const char *folder, GPtrArray *warnings, GError **error);

/* Seals the share `index` of `count` of what killed jobs have left. A rank that may still run gets
 * a snapshot instead, and keeps its journal. Shares may run at once. */
MUST_CHECK bool seal_directory(const char *directory, unsigned index, unsigned count,
                               GPtrArray *warnings, GError **error);

/* Takes the user's word that no launch in the directory runs any more. */
MUST_CHECK bool seal_declare_over(const char *directory, GError **error);

/* Changes nothing in `directory`. Gives `view` a rank-N for each rank: a snapshot of its journal,
 * or a link to its archive. */
MUST_CHECK bool seal_view(const char *directory, const char *view, GError **error);
