/* Where a report or a table goes: standard output, or a file that appears whole or not at all. */
#pragma once

#include "libtrace/archive/publish.h"

#include <stdio.h>

struct output {
    FILE *stream;
    struct draft *draft;
    const char *path;
};

/* `path` is nullptr for standard output. A file there is replaced only if it is empty, or has
 * `mark` near its start and so is an earlier output of this kind. */
MUST_CHECK bool output_begin(struct output *output, const char *path, const char *mark,
                             GError **error);
/* Keeps the output if it is `complete` and was written well. Returns whether it was kept. */
MUST_CHECK bool output_end(struct output *output, bool complete, GError **error);
