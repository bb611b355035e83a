/* Resolves the members of communicators and thread teams to threads. */
#include "libtrace/model/engine.h"

/* Communicators on one group share what is worked out for it. */
struct resolved_group {
    struct thread **members;
    struct id_map *positions;
};

static void *own(struct engine *engine, void *memory)
{
    g_ptr_array_add(engine->owned, memory);
    return memory;
}

static void resolve(const struct engine *engine, const struct def_group *group,
                    const struct def_group *const *locations_of, struct thread **members)
{
    const struct def_group *all = locations_of[group->paradigm];
    for (uint32_t i = 0; i < group->count; i++) {
        uint64_t id = group->members[i];
        if (group->type == OTF2_GROUP_TYPE_COMM_GROUP)
            id = all && id < all->count ? all->members[id] : OTF2_UNDEFINED_LOCATION;
        uint32_t location = definitions_location_index(engine->model.definitions, id);
        struct thread *thread = location == DEF_NONE ? nullptr : engine->by_location[location];
        members[i] = thread && !thread->process->missing ? thread : nullptr;
    }
}

static struct resolved_group resolve_both(struct engine *engine, const struct def_group *first,
                                          const struct def_group *second,
                                          const struct def_group *const *locations_of)
{
    size_t size = (size_t)first->count + (second ? second->count : 0);
    struct thread **members = own(engine, g_new(struct thread *, size + 1));
    resolve(engine, first, locations_of, members);
    if (second)
        resolve(engine, second, locations_of, members + first->count);
    return (struct resolved_group){members, own(engine, g_new0(struct id_map, 1))};
}

void communicators_build(struct engine *engine)
{
    struct model *model = &engine->model;
    const struct definitions *definitions = model->definitions;
    const struct def_group *groups = definitions->groups.at, *locations_of[UINT8_MAX + 1] = {};
    for (uint32_t i = definitions->groups.count; i--;)
        if (groups[i].type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            locations_of[groups[i].paradigm] = &groups[i];

    g_autofree struct resolved_group *shared =
        g_new0(struct resolved_group, definitions->groups.count);
    model->communicator_count = definitions->comms.count;
    model->communicators = g_new(struct communicator, model->communicator_count);
    for (uint32_t i = 0; i < model->communicator_count; i++) {
        const struct def_comm *comm = &definitions->comms.at[i];
        struct communicator *communicator = &model->communicators[i];
        *communicator =
            (struct communicator){.index = i, .name = definitions_text(definitions, comm->name)};
        if (comm->group == DEF_NONE)
            continue;
        const struct def_group *group = &groups[comm->group];
        const struct def_group *second = comm->is_inter && comm->second_group != DEF_NONE
                                             ? &groups[comm->second_group]
                                             : nullptr;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): there is a group, so no size is 0 */
        if (!second && !shared[comm->group].members)
            shared[comm->group] = resolve_both(engine, group, nullptr, locations_of);
        struct resolved_group resolved =
            second ? resolve_both(engine, group, second, locations_of) : shared[comm->group];
        communicator->paradigm = group->paradigm;
        communicator->is_self = group->type == OTF2_GROUP_TYPE_COMM_SELF;
        communicator->size = group->count + (second ? second->count : 0);
        communicator->first_group_size = second ? group->count : 0;
        communicator->members = resolved.members;
        communicator->positions = resolved.positions;
    }
}

uint32_t communicator_position(const struct communicator *communicator, const struct thread *thread)
{
    const struct process *process = thread->process;
    if (process->rank < communicator->size && communicator->members[process->rank] &&
        communicator->members[process->rank]->process == process)
        return process->rank;
    if (!communicator->size)
        return DEF_NONE;
    if (!communicator->positions->count)
        for (uint32_t i = 0; i < communicator->size; i++)
            if (communicator->members[i])
                id_map_put(communicator->positions, communicator->members[i]->process->index,
                           GUINT_TO_POINTER(i + 1));
    return GPOINTER_TO_UINT(id_map_get(communicator->positions, process->index)) - 1;
}

const struct thread *model_peer(const struct communicator *communicator,
                                const struct thread *thread, uint32_t peer)
{
    if (communicator->is_self)
        return peer == 0 ? thread : nullptr;
    uint64_t position = peer;
    if (communicator->first_group_size &&
        communicator_position(communicator, thread) < communicator->first_group_size)
        position += communicator->first_group_size;
    return position < communicator->size ? communicator->members[position] : nullptr;
}
