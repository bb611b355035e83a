/* Tells the files that `weft paraver` and `weft perfetto` wrote from the user's own. */
#pragma once

#define OUTPUT_MARK "Written by weft"

/* Whether the text stands near the start of the file, which may be compressed. */
bool output_has_mark(const char *path, const char *mark);

/* A .prv or .row file has no room for the mark, and counts if its .pcf file has it. */
bool output_is_wefts(const char *path);
