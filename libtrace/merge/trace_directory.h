/* A directory that `weft run` wrote, brought to the state that converters read. */
#pragma once

#include "libtrace/support/failure.h"

/* Seals the journals that a killed job left, and merges the rank archives unless DIR/merged is up
 * to date. Returns the path of the merged anchor file, which the caller frees. What the user
 * should know, such as which ranks are missing, is added to `warnings` as allocated strings. */
char *trace_directory_prepare(const char *directory, GPtrArray *warnings, GError **error);
