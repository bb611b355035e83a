/* Joins rank archives into one without rewriting an event: it unifies the definitions, links the
 * event files, and gives each location mapping tables and clock offsets. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

/* Of a merged archive: a digest of the rank archives that it was made from. */
#define PROPERTY_SOURCES "WEFT::SOURCES"

/* Of a rank archive: "true" if messages went unrecorded, in a pause or by the user's choice. */
#define PROPERTY_GAPS "WEFT::GAPS"

#define MOST_RANKS (1u << 20)

/* `anchors` has an anchor file for each rank, or nullptr for a missing one. The last is not
 * nullptr. */
MUST_CHECK bool merge_archives(const GPtrArray *anchors, const char *sources, const char *directory,
                               GError **error);
