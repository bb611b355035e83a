/* From the journal's sites to source places, and from those to regions. */
#include "libtrace/seal/sealer.h"

struct site {
    struct object_file *object;
    uint64_t offset;
    struct place place; /* looked up at first use */
};

struct places {
    struct id_map objects, sites, regions;
};

struct places *places_new(void)
{
    return g_new0(struct places, 1);
}

static void site_free(void *site)
{
    place_clear(&((struct site *)site)->place);
    g_free(site);
}

void places_free(struct places *places)
{
    id_map_clear(&places->objects, (GDestroyNotify)object_file_free);
    id_map_clear(&places->sites, site_free);
    id_map_clear(&places->regions, nullptr);
    g_free(places);
}

void seal_object(struct seal_thread *thread, const struct record_object *record)
{
    struct id_map *objects = &thread->sealer->places->objects;
    if (record->build_id_size > record->tail_size || id_map_get(objects, record->object)) {
        seal_reject(thread->sealer, "the definition of object %u is damaged", record->object);
        return;
    }
    const unsigned char *tail = RECORD_TAIL(record);
    g_autofree char *path = g_strndup((const char *)tail + record->build_id_size,
                                      record->tail_size - record->build_id_size);
    struct object_identity identity = {path, tail, record->build_id_size, record->file_size,
                                       record->modified};
    id_map_put(objects, record->object, object_file_new(&identity));
}

void seal_site(struct seal_thread *thread, const struct record_site *record)
{
    struct places *places = thread->sealer->places;
    struct site site = {id_map_get(&places->objects, record->object), record->offset, {0}};
    if (site.object && !id_map_get(&places->sites, record->site))
        id_map_put(&places->sites, record->site, g_memdup2(&site, sizeof site));
}

struct object_file *seal_site_object(struct sealer *sealer, site_id id, uint64_t *offset)
{
    const struct site *site = id_map_get(&sealer->places->sites, id);
    *offset = site ? site->offset : 0;
    return site ? site->object : nullptr;
}

const struct place *seal_place(struct sealer *sealer, site_id id)
{
    static const struct place nowhere = {"", "", 0};
    struct site *site = id_map_get(&sealer->places->sites, id);
    if (site && !site->place.file)
        site->place = object_file_place_of_call(site->object, site->offset);
    return site ? &site->place : &nowhere;
}

void seal_set_place(struct sealer *sealer, site_id id, struct place place)
{
    struct site *site = id_map_get(&sealer->places->sites, id);
    place_clear(site ? &site->place : &place);
    if (!site)
        return;
    g_autofree char *as_typed = place.file;
    site->place = place;
    site->place.file = object_file_source_path(site->object, as_typed);
}

uint32_t seal_define_region(struct sealer *sealer, const char *name, const char *canonical_name,
                            OTF2_RegionRole role, OTF2_Paradigm paradigm, const struct place *place)
{
    struct definitions *definitions = sealer->definitions;
    struct def_region region = {.role = role, .paradigm = paradigm, .line = place->line};
    region.name = definitions_intern(definitions, name);
    region.canonical_name = definitions_intern(definitions, canonical_name);
    region.description = definitions_intern(definitions, place->function);
    region.file = definitions_intern(definitions, place->file);
    return definitions_unify_region(definitions, region);
}

G_GNUC_NO_INLINE uint32_t seal_recall_region(struct sealer *sealer, uint64_t key)
{
    uint32_t region = GPOINTER_TO_UINT(id_map_get(&sealer->places->regions, key)) - 1;
    if (region != DEF_NONE)
        *seal_recent_region(sealer, key) = (struct recent_region){key, region};
    return region;
}

void seal_cache_region(struct sealer *sealer, unsigned tag, uint32_t key, site_id site,
                       uint32_t region)
{
    seal_recent_region(sealer, region_key(tag, key, site))->key = 0;
    id_map_put(&sealer->places->regions, region_key(tag, key, site), GUINT_TO_POINTER(region + 1));
}

G_GNUC_NO_INLINE uint32_t seal_define_construct(struct sealer *sealer, enum construct id,
                                                site_id site)
{
    const struct construct_info *construct = &constructs[id];
    const struct place *place = seal_place(sealer, site);
    g_autofree char *file = g_path_get_basename(place->file);
    g_autofree char *at = place->line ? g_strdup_printf(" @%s:%u", file, place->line)
                                      : g_strconcat(*place->file ? " @" : "", place->file, nullptr);
    g_autofree char *name = g_strconcat(construct->name, at, nullptr);
    g_autofree char *canonical_name =
        g_strconcat(construct->name, construct->qualifier, at, nullptr);
    uint32_t region = seal_define_region(sealer, name, canonical_name, construct->role,
                                         OTF2_PARADIGM_OPENMP, place);
    seal_cache_region(sealer, id, 0, site, region);
    return region;
}
