/* Without `weft run`, a helper process watches the program in its place. */
#pragma once

#include <limits.h>

#pragma GCC visibility push(hidden)

/* Keeps the environment and the directory, which the program may change before it records. */
void helper_prepare(void);
/* Starts the helper, which is no child of the program, and gets the launch's folder from it.
 * On failure the user has been told. */
bool helper_start(char launch_folder[PATH_MAX]);

#pragma GCC visibility pop
