#include "libtrace/merge/unify.h"

#include "libtrace/format/vocabulary.h"

#include <string.h>

enum {
    PARADIGM_COUNT = UINT8_MAX + 1
};

/* A paradigm's one COMM_LOCATIONS group. */
struct roster {
    GArray *locations;
    uint32_t group;
    uint32_t rank_offset; /* where the current rank's locations start */
};

struct unifier {
    struct definitions *merged;
    uint32_t ranks;
    struct roster rosters[PARADIGM_COUNT];
    GHashTable *shared; /* "kind key detail" to id + 1, for what several ranks hold together */

    uint32_t rank;
    struct rank_mapping *mapping;
    struct id_map comm_keys, window_keys; /* own id to its key, a uint64_t in the rank's store */
    struct id_map opens;                  /* communicator and file, to how often it was opened */
};

void rank_mapping_clear(struct rank_mapping *mapping)
{
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        g_free(mapping->ids[kind]);
}

struct unifier *unifier_new(struct definitions *merged, uint32_t ranks)
{
    struct unifier *unifier = g_new0(struct unifier, 1);
    unifier->merged = merged;
    unifier->ranks = ranks;
    unifier->shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (uint32_t rank = 0; rank < ranks; rank++)
        definitions_add_location_group(merged, (struct def_location_group){});
    return unifier;
}

static uint32_t to_merged(void *mapping, enum def_kind kind, uint32_t id)
{
    const struct rank_mapping *map = mapping;
    return id < map->counts[kind] ? map->ids[kind][id] : DEF_NONE;
}

static uint32_t add_roster(struct unifier *unifier, const struct def_group *group)
{
    struct roster *roster = &unifier->rosters[group->paradigm];
    bool is_world = group->paradigm == OTF2_PARADIGM_MPI;
    if (!roster->locations) {
        roster->locations = g_array_new(false, false, sizeof(uint64_t));
        roster->group = definitions_add_group(unifier->merged, *group);
        for (uint64_t main_thread = 0; is_world && main_thread < unifier->ranks; main_thread++)
            g_array_append_val(roster->locations, main_thread);
    }
    if (!is_world) {
        roster->rank_offset = roster->locations->len;
        g_array_append_vals(roster->locations, group->members, group->count);
    }
    return roster->group;
}

static uint32_t add_group(struct unifier *unifier, const struct def_group *group)
{
    if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        return add_roster(unifier, group);
    uint64_t *members = (uint64_t *)group->members;
    for (uint32_t i = 0; i < group->count; i++) {
        if (group->type == OTF2_GROUP_TYPE_COMM_GROUP)
            members[i] += unifier->rosters[group->paradigm].rank_offset;
        else if (group->type == OTF2_GROUP_TYPE_REGIONS)
            members[i] = to_merged(unifier->mapping, DEF_REGION, (uint32_t)members[i]);
    }
    return definitions_unify_group(unifier->merged, *group);
}

/* Adds the row, unless another rank has added one with this key and detail. */
static uint32_t add_shared(struct unifier *unifier, enum def_kind kind, const void *row,
                           uint64_t key, uint32_t detail)
{
    g_autofree char *name = g_strdup_printf("%d %" G_GUINT64_FORMAT " %u", kind, key, detail);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(unifier->shared, name)) - 1;
    if (id == DEF_NONE) {
        id = definitions_add(unifier->merged, kind, row);
        g_hash_table_insert(unifier->shared, g_steal_pointer(&name), GUINT_TO_POINTER(id + 1));
    }
    return id;
}

static bool is_self(const struct definitions *merged, const struct def_comm *comm)
{
    return comm->group != DEF_NONE &&
           merged->groups.at[comm->group].type == OTF2_GROUP_TYPE_COMM_SELF;
}

static uint32_t add_comm(struct unifier *unifier, uint32_t own_id, const struct def_comm *comm)
{
    struct definitions *merged = unifier->merged;
    const uint64_t *key = id_map_get(&unifier->comm_keys, own_id);
    if (!key)
        return is_self(merged, comm) ? definitions_unify_comm(merged, *comm)
                                     : definitions_add_comm(merged, *comm);
    uint32_t id = add_shared(unifier, DEF_COMM, comm, *key, comm->group);
    /* Naming a communicator is a local act. */
    if (!*definitions_text(merged, merged->comms.at[id].name))
        merged->comms.at[id].name = comm->name;
    return id;
}

static uint32_t add_window(struct unifier *unifier, uint32_t own_id, const struct def_window *row)
{
    const uint64_t *key = id_map_get(&unifier->window_keys, own_id);
    return key ? add_shared(unifier, DEF_WINDOW, row, *key, row->comm)
               : definitions_add_window(unifier->merged, *row);
}

/* Opening is collective, so the members' Nth handles for a file are one. */
static uint32_t add_io_handle(struct unifier *unifier, const struct def_io_handle *handle)
{
    struct definitions *merged = unifier->merged;
    if (handle->comm == DEF_NONE || is_self(merged, &merged->comms.at[handle->comm]))
        return definitions_add_io_handle(merged, *handle);
    uint64_t key = (uint64_t)handle->comm << 32 | handle->file;
    uint32_t opens = GPOINTER_TO_UINT(id_map_get(&unifier->opens, key)) + 1;
    id_map_put(&unifier->opens, key, GUINT_TO_POINTER(opens));
    return add_shared(unifier, DEF_IO_HANDLE, handle, key, opens);
}

static uint32_t add_location_group(struct unifier *unifier, const struct def_location_group *group)
{
    if (group->type != OTF2_LOCATION_GROUP_TYPE_PROCESS)
        return definitions_add_location_group(unifier->merged, *group);
    unifier->merged->location_groups.at[unifier->rank] = *group;
    return unifier->rank;
}

/* Keys and clock offsets are instructions to the merge, and end here. */
static uint32_t add_process_property(struct unifier *unifier,
                                     const struct def_location_group_property *property)
{
    const char *name = definitions_text(unifier->merged, property->name);
    bool of_comm = g_str_has_prefix(name, PROPERTY_COMM_KEY);
    if (of_comm || g_str_has_prefix(name, PROPERTY_WINDOW_KEY))
        id_map_put(of_comm ? &unifier->comm_keys : &unifier->window_keys,
                   g_ascii_strtoull(strrchr(name, ':') + 1, nullptr, 10),
                   (void *)&property->value.uint64);
    else if (strcmp(name, PROPERTY_CLOCK_OFFSETS) != 0)
        return definitions_add_location_group_property(unifier->merged, *property);
    return DEF_NONE;
}

static uint32_t add_row(struct unifier *unifier, enum def_kind kind, uint32_t own_id, void *row)
{
    switch (kind) {
    case DEF_LOCATION_GROUP:
        return add_location_group(unifier, row);
    case DEF_LOCATION_GROUP_PROPERTY:
        return add_process_property(unifier, row);
    case DEF_LOCATION:
    case DEF_LOCATION_PROPERTY:
        return definitions_add(unifier->merged, kind, row);
    case DEF_GROUP:
        return add_group(unifier, row);
    case DEF_COMM:
        return add_comm(unifier, own_id, row);
    case DEF_WINDOW:
        return add_window(unifier, own_id, row);
    case DEF_IO_HANDLE:
        return add_io_handle(unifier, row);
    default:
        return definitions_unify(unifier->merged, kind, row);
    }
}

void unifier_add_rank(struct unifier *unifier, uint32_t rank, struct definitions *own,
                      struct rank_mapping *mapping)
{
    unifier->rank = rank;
    unifier->mapping = mapping;
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        mapping->ids[kind] = g_new(uint32_t, own->tables[kind].count);
        for (uint32_t id = 0; id < own->tables[kind].count; id++) {
            void *row = definitions_row(own, kind, id);
            definitions_translate(kind, row, to_merged, mapping);
            mapping->ids[kind][id] = add_row(unifier, kind, id, row);
            mapping->counts[kind]++;
        }
    }
    id_map_clear(&unifier->comm_keys, nullptr);
    id_map_clear(&unifier->window_keys, nullptr);
    id_map_clear(&unifier->opens, nullptr);
}

static void add_property(struct definitions *merged, uint32_t rank, const char *name,
                         OTF2_Type type, OTF2_AttributeValue value)
{
    definitions_add_location_group_property(
        merged,
        (struct def_location_group_property){rank, definitions_intern(merged, name), type, value});
}

/* A process with one silent thread, so that communicators keep all their members. */
void unifier_add_missing_rank(struct unifier *unifier, uint32_t rank)
{
    struct definitions *merged = unifier->merged;
    merged->location_groups.at[rank] =
        (struct def_location_group){definitions_printf(merged, "MPI Rank %u", rank),
                                    OTF2_LOCATION_GROUP_TYPE_PROCESS, DEF_NONE, DEF_NONE};
    definitions_add_location(
        merged, (struct def_location){rank, definitions_intern(merged, "Master thread"),
                                      OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank});
    add_property(merged, rank, PROPERTY_RANK, OTF2_TYPE_UINT64,
                 (OTF2_AttributeValue){.uint64 = rank});
    add_property(merged, rank, PROPERTY_CUT, OTF2_TYPE_STRING,
                 (OTF2_AttributeValue){.stringRef = definitions_intern(merged, MISSING_RANK_CUT)});
}

static void house_missing_ranks(struct definitions *merged, uint32_t ranks)
{
    uint32_t root = merged->nodes.count > 0 ? 0 : DEF_NONE;
    for (uint32_t rank = 0; rank < ranks; rank++)
        if (merged->location_groups.at[rank].node == DEF_NONE)
            merged->location_groups.at[rank].node = definitions_unify_node(
                merged, (struct def_node){definitions_intern(merged, "unknown host"),
                                          definitions_intern(merged, "node"), root});
}

void unifier_finish(struct unifier *unifier)
{
    struct definitions *merged = unifier->merged;
    house_missing_ranks(merged, unifier->ranks);
    for (int paradigm = 0; paradigm < PARADIGM_COUNT; paradigm++) {
        const struct roster *roster = &unifier->rosters[paradigm];
        if (!roster->locations)
            continue;
        struct def_group *group = &merged->groups.at[roster->group];
        group->count = roster->locations->len;
        group->members = (uint64_t *)g_array_free(roster->locations, false);
        g_ptr_array_add(merged->owned, (void *)group->members);
    }
    g_hash_table_unref(unifier->shared);
    g_free(unifier);
}
