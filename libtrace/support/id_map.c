#include "libtrace/support/id_map.h"

#include "libtrace/support/hot_path.h"

#include <glib.h>

RARE static void grow(struct id_map *map)
{
    struct id_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = g_new0(struct id_map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *id_map_probe(map, old.slots[i].id) = old.slots[i];
    g_free(old.slots);
}

void id_map_put(struct id_map *map, uint64_t id, void *value)
{
    if (2 * (map->count + 1) > map->capacity)
        grow(map);
    struct id_map_slot *slot = id_map_probe(map, id);
    map->count += !slot->value;
    *slot = (struct id_map_slot){id, value};
}

void *id_map_take(struct id_map *map, uint64_t id)
{
    if (!map->count)
        return nullptr;
    struct id_map_slot *slot = id_map_probe(map, id);
    void *value = slot->value;
    if (!value)
        return nullptr;

    /* Move later entries into the gap, so that no tombstone slows a long run down. */
    size_t mask = map->capacity - 1, gap = (size_t)(slot - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - id_map_home(map, map->slots[at].id)) & mask) >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value = nullptr;
    map->count--;
    return value;
}

void id_map_clear(struct id_map *map, void (*release)(void *))
{
    size_t cursor = 0;
    for (void *value; release && (value = id_map_next(map, &cursor));)
        release(value);
    g_free(map->slots);
    *map = (struct id_map){};
}
