/* Seals the journals in a trace directory. A journal is removed only once its archive is whole. */
#pragma once

#include "libtrace/support/failure.h"

/* Seals the journals that one `weft run` has left, and says how many there were. */
MUST_CHECK bool seal_launch(const char *directory, const char *launch, unsigned *journals,
                            GError **error);

/* Seals what killed jobs have left: every `count`-th launch, starting at `index`. What the user
 * should know is added to `warnings` as allocated strings. */
MUST_CHECK bool seal_directory(const char *directory, unsigned index, unsigned count,
                               GPtrArray *warnings, GError **error);
