/* A location's mapping tables and clock offsets: how its events' ids and times become global. */
#pragma once

#include "libtrace/archive/definitions.h"

struct mapping {
    uint32_t *dense;
    uint32_t count;
    struct id_map sparse; /* to the global id + 1 */
};

struct clock_offset {
    uint64_t time;
    int64_t offset;
    double slope; /* from the one before */
};

/* A zeroed struct changes nothing. */
struct translation {
    struct mapping mappings[OTF2_MAPPING_MAX];
    struct clock_offset *offsets;
    uint32_t offset_count;
};

/* Files with equal content share one translation, which this table owns. */
GHashTable *translations_new(void);
/* Takes the path of a location's .def file. */
const struct translation *translation_load(GHashTable *translations, char *path,
                                           uint32_t chunk_size, GError **error);

/* An id that the table lacks stays as it is. */
ALWAYS_INLINE uint32_t translation_map(const struct translation *translation, OTF2_MappingType type,
                                       uint32_t id)
{
    const struct mapping *mapping = &translation->mappings[type];
    if (LIKELY(id < mapping->count))
        return mapping->dense[id];
    void *found = id_map_get(&mapping->sparse, id);
    return found ? (uint32_t)(GPOINTER_TO_SIZE(found) - 1) : id;
}

/* For a translation with two offsets or more. Interpolates as libotf2 does. */
uint64_t translation_correct(const struct translation *translation, uint64_t time);
