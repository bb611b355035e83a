#include "converters/merge/excerpt_definitions.h"

struct copy {
    const struct definitions *source;
    struct definitions *target;
    uint32_t *strings, *groups; /* the new id of each */
    bool *keeps_group;
};

static uint32_t translate(void *context, enum def_kind kind, uint32_t id)
{
    const struct copy *copy = context;
    return kind == DEF_STRING           ? copy->strings[id]
           : kind == DEF_LOCATION_GROUP ? copy->groups[id]
                                        : id;
}

static bool has_location(const struct copy *copy, uint64_t location)
{
    return definitions_location_index(copy->target, location) != DEF_NONE;
}

static bool keeps_group(const struct copy *copy, uint32_t group)
{
    return group != DEF_NONE && copy->keeps_group[group];
}

static bool keeps(const struct copy *copy, enum def_kind kind, uint32_t index)
{
    const struct definitions *source = copy->source;
    switch (kind) {
    case DEF_LOCATION_GROUP:
        return keeps_group(copy, index);
    case DEF_LOCATION_GROUP_PROPERTY:
        return keeps_group(copy, source->location_group_properties.at[index].group);
    case DEF_LOCATION:
        return keeps_group(copy, source->locations.at[index].group);
    case DEF_LOCATION_PROPERTY:
        return has_location(copy, source->location_properties.at[index].location);
    case DEF_STRING:
    case DEF_METRIC:
    case DEF_METRIC_RECORDER:
        return false;
    default:
        return true;
    }
}

/* Members keep their places, as in a rank's archive. */
static void blank_absent_members(const struct copy *copy, const struct def_group *group)
{
    if (group->type != OTF2_GROUP_TYPE_COMM_LOCATIONS && group->type != OTF2_GROUP_TYPE_LOCATIONS)
        return;
    for (uint32_t i = 0; i < group->count; i++)
        if (!has_location(copy, group->members[i]))
            ((uint64_t *)group->members)[i] = OTF2_UNDEFINED_LOCATION;
}

/* The model numbers another tool's intercommunicator through both groups, as weft does its own. */
static void join_groups(struct definitions *target, struct def_comm *comm)
{
    if (!comm->is_inter || comm->group == DEF_NONE || comm->second_group == DEF_NONE)
        return;
    struct def_group joint = target->groups.at[comm->group];
    const struct def_group *second = &target->groups.at[comm->second_group];
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(members, joint.members, joint.count);
    g_array_append_vals(members, second->members, second->count);
    joint.count = members->len;
    joint.members = (const uint64_t *)members->data;
    comm->group = definitions_add_group(target, joint);
    comm->is_inter = false;
}

static void copy_rows(struct copy *copy, enum def_kind kind)
{
    for (uint32_t index = 0; index < copy->source->tables[kind].count; index++) {
        if (!keeps(copy, kind, index))
            continue;
        uint32_t id =
            definitions_add(copy->target, kind, definitions_row(copy->source, kind, index));
        void *row = definitions_row(copy->target, kind, id);
        definitions_translate(kind, row, translate, copy);
        if (kind == DEF_COMM)
            join_groups(copy->target, row);
        else if (kind == DEF_GROUP)
            blank_absent_members(copy, row);
        else if (kind == DEF_LOCATION)
            ((struct def_location *)row)->events = 0;
    }
}

struct definitions *excerpt_definitions(const struct model *model)
{
    const struct definitions *source = model->definitions;
    g_autofree uint32_t *strings = g_new(uint32_t, source->strings.count);
    g_autofree uint32_t *groups = g_new(uint32_t, source->location_groups.count);
    g_autofree bool *kept = g_new0(bool, source->location_groups.count);
    struct copy copy = {source, definitions_new(), strings, groups, kept};
    for (uint32_t i = 0; i < source->strings.count; i++)
        strings[i] = definitions_intern(copy.target, definitions_text(source, i));
    for (uint32_t i = 0; i < model->thread_count; i++) {
        uint32_t group = source->locations.at[model->threads[i].location].group;
        if (group != DEF_NONE && model->threads[i].process->selected)
            kept[group] = true;
    }
    for (uint32_t i = 0, next = 0; i < source->location_groups.count; i++)
        groups[i] = kept[i] ? next++ : DEF_NONE;
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        copy_rows(&copy, kind);
    for (uint32_t member = 0; member < source->metric_members.count; member++)
        definitions_add_metric(copy.target,
                               (struct def_metric){.count = 1,
                                                   .members = &member,
                                                   .occurrence = OTF2_METRIC_ASYNCHRONOUS});
    return copy.target;
}
