/* Moves definitions between memory and libotf2. reader.h and writer.h are the way in. */
#pragma once

#include "libtrace/archive/definitions.h"

/* Fills a new store. */
MUST_CHECK OTF2_ErrorCode definitions_read(struct definitions *definitions, OTF2_Reader *reader);
MUST_CHECK OTF2_ErrorCode definitions_write(const struct definitions *definitions,
                                            OTF2_GlobalDefWriter *writer);
