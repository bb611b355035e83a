/* Opens any tool's OTF2 archive and loads its global definitions. */
#pragma once

#include "libtrace/archive/definitions.h"
#include "libtrace/archive/otf2_errors.h"

struct archive_reader {
    char *anchor;
    OTF2_Reader *otf2; /* threads may share it; no location is selected yet */
    struct definitions *definitions;
};

/* Refuses an archive that a newer weft wrote. */
struct archive_reader *archive_open(const char *anchor, GError **error);
void archive_close(struct archive_reader *archive);

/* A property of the anchor file, or nullptr. The caller frees it. */
char *archive_property(const struct archive_reader *archive, const char *name);
/* The same without loading the definitions. nullptr also if the file cannot be read. */
char *archive_peek_property(const char *anchor, const char *name);

/* The path of a location's file; the extension is "evt" or "def". The caller frees it. */
char *archive_location_file(const char *anchor, uint64_t location, const char *extension);
