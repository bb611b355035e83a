/* A hash map from 64-bit ids to pointers, for lookups made once per event, where GHashTable's
 * indirect calls show in the profile. A zeroed struct is an empty map. Values are never nullptr. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct id_map_slot {
    uint64_t id;
    void *value; /* nullptr in a free slot */
};

struct id_map {
    struct id_map_slot *slots;
    size_t capacity, count;
};

static inline size_t id_map_home(const struct id_map *map, uint64_t id)
{
    id ^= id >> 32;
    return (size_t)((id * 0x9e3779b97f4a7c15u) >> 32) & (map->capacity - 1);
}

/* The slot that holds the id, or the free one where it belongs. The map has slots. */
static inline struct id_map_slot *id_map_probe(const struct id_map *map, uint64_t id)
{
    size_t at = id_map_home(map, id);
    while (map->slots[at].value && map->slots[at].id != id)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static inline void *id_map_get(const struct id_map *map, uint64_t id)
{
    return map->count ? id_map_probe(map, id)->value : nullptr;
}

void id_map_put(struct id_map *map, uint64_t id, void *value);
/* Removes the id. Returns its value, or nullptr. */
void *id_map_take(struct id_map *map, uint64_t id);
/* Empties the map and releases its memory. `release` may be nullptr. */
void id_map_clear(struct id_map *map, void (*release)(void *));

/* Steps through the values; start with *cursor = 0. The map must not change meanwhile. */
static inline void *id_map_next(const struct id_map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return nullptr;
}
