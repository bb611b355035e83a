/* Communicators: their groups, keys, names and topologies. */
#include "libtrace/merge/merge.h"
#include "libtrace/seal/mpi/state.h"

#include <inttypes.h>

uint64_t mpi_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 1;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 29;
}

void mpi_key_property(struct sealer *sealer, const char *prefix, uint32_t id, uint64_t key)
{
    char name[64];
    g_snprintf(name, sizeof name, "%s%" PRIu32, prefix, id);
    seal_number_property(sealer, name, key);
}

static void add_members(struct seal_thread *thread, struct rank_run run)
{
    GArray *members = mpi_thread(thread)->members;
    if (run.count > 2 * MOST_RANKS - members->len) {
        seal_reject(thread->sealer, "a group has more than %u members", 2 * MOST_RANKS);
        return;
    }
    for (uint32_t i = 0; i < run.count; i++) {
        int64_t rank = run.first + (int64_t)run.stride * i;
        uint32_t member = rank >= 0 && rank < thread->sealer->ranks ? (uint32_t)rank : DEF_NONE;
        g_array_append_val(members, member);
    }
}

void seal_mpi_members(struct seal_thread *thread, const struct record_mpi_members *record)
{
    const struct rank_run *runs = RECORD_TAIL(record);
    for (size_t i = 0; i < record->tail_size / sizeof *runs; i++)
        add_members(thread, runs[i]);
}

static uint32_t define_group(struct sealer *sealer, const GArray *ranks)
{
    return definitions_unify_group(sealer->definitions,
                                   (struct def_group){.type = OTF2_GROUP_TYPE_COMM_GROUP,
                                                      .paradigm = OTF2_PARADIGM_MPI,
                                                      .count = ranks->len,
                                                      .members = (const uint64_t *)ranks->data});
}

/* Appends those in the world to `joint`, and puts each one's index there in place of its rank. */
static void join(GArray *joint, uint32_t *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t rank = members[i];
        if (rank == DEF_NONE)
            continue;
        members[i] = joint->len;
        g_array_append_val(joint, rank);
    }
}

uint32_t mpi_take_group(struct seal_thread *thread)
{
    GArray *members = mpi_thread(thread)->members;
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint64_t));
    join(ranks, (uint32_t *)members->data, members->len);
    g_array_set_size(members, 0);
    return define_group(thread->sealer, ranks);
}

static uint32_t lowest(const uint32_t *members, uint32_t count)
{
    uint32_t rank = DEF_NONE;
    for (uint32_t i = 0; i < count; i++)
        rank = MIN(rank, members[i]);
    return rank;
}

/* The thread has noted the local group, and then any remote one. In the joint group, the one with
 * the lowest world rank comes first, so that both sides agree. */
static struct membership take_membership(struct seal_thread *thread, uint32_t local_size,
                                         uint32_t own_rank)
{
    GArray *noted = thread->mpi->members;
    uint32_t *local = (uint32_t *)noted->data, *remote = local + local_size;
    uint32_t remote_size = noted->len - local_size;
    bool remote_leads = lowest(remote, remote_size) < lowest(local, local_size);
    g_autoptr(GArray) joint = g_array_new(false, false, sizeof(uint64_t));
    join(joint, remote, remote_leads ? remote_size : 0);
    join(joint, local, local_size);
    join(joint, remote, remote_leads ? 0 : remote_size);

    const uint32_t *peers = remote_size ? remote : local;
    struct membership members = {.group = define_group(thread->sealer, joint),
                                 .hash = remote_leads ? remote_size : local_size,
                                 .own_index = local[own_rank],
                                 .peers = remote_size ? remote_size : local_size,
                                 .first_peer = peers[0]};
    for (uint32_t i = 0; i < joint->len; i++)
        members.hash = mpi_mix(members.hash, g_array_index(joint, uint64_t, i));
    if (joint->len < noted->len) {
        members.indexes = g_memdup2(peers, members.peers * sizeof *peers);
        g_ptr_array_add(thread->sealer->mpi->owned, (void *)members.indexes);
    }
    g_array_set_size(noted, 0);
    return members;
}

/* Members make communicators of one parent, tag and membership in the same order, so counting
 * those gives all of them the same key. */
static uint64_t make_key(struct mpi_sealer *mpi, const struct communicator *parent, int32_t tag,
                         const struct membership *members)
{
    uint64_t origin = mpi_mix(mpi_mix(members->hash, parent ? parent->key : 0), (uint32_t)tag);
    gsize births = GPOINTER_TO_SIZE(id_map_get(&mpi->births, origin)) + 1;
    id_map_put(&mpi->births, origin, GSIZE_TO_POINTER(births));
    return mpi_mix(origin, births);
}

void seal_mpi_comm(struct seal_thread *thread, const struct record_mpi_comm *record)
{
    struct sealer *sealer = thread->sealer;
    struct definitions *definitions = sealer->definitions;
    const GArray *noted = mpi_thread(thread)->members;
    const struct communicator *parent = mpi_comm(sealer, record->parent);
    bool is_copy = record->origin == AS_COPY && parent;
    if (record->comm == COMM_WORLD_ID)
        add_members(thread, (struct rank_run){0, 1, sealer->ranks});
    if (record->comm != sealer->mpi->comms->len ||
        (!is_copy && (record->local_size > noted->len || record->rank >= record->local_size))) {
        seal_reject(sealer, "the definition of communicator %u is damaged", record->comm);
        return;
    }
    struct communicator *comm = g_new0(struct communicator, 1);
    g_ptr_array_add(sealer->mpi->comms, comm);
    comm->members =
        is_copy ? parent->members : take_membership(thread, record->local_size, record->rank);
    comm->key = make_key(sealer->mpi, parent, record->tag, &comm->members);

    struct def_comm row = {.group = comm->members.group,
                           .parent = parent ? parent->id : DEF_NONE,
                           .flags = OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS,
                           .second_group = DEF_NONE};
    if (record->comm == COMM_WORLD_ID)
        row.name = definitions_intern(definitions, "MPI_COMM_WORLD");
    if (record->comm == COMM_SELF_ID) {
        row.name = definitions_intern(definitions, "MPI_COMM_SELF");
        row.group = definitions_unify_group(
            definitions,
            (struct def_group){.type = OTF2_GROUP_TYPE_COMM_SELF, .paradigm = OTF2_PARADIGM_MPI});
    }
    comm->id = definitions_add_comm(definitions, row);
    if (record->comm != COMM_SELF_ID)
        mpi_key_property(sealer, PROPERTY_COMM_KEY, comm->id, comm->key);
}

void seal_mpi_grid(struct seal_thread *thread, const struct record_mpi_grid *record)
{
    struct definitions *definitions = thread->sealer->definitions;
    const struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    const struct noted_dimension *noted = RECORD_TAIL(record);
    uint32_t count = record->tail_size / sizeof *noted;
    uint32_t dimensions[UINT8_MAX], coordinates[UINT8_MAX];
    if (!comm || comm->members.indexes || count > UINT8_MAX)
        return;
    for (uint32_t i = count, rest = comm->members.own_index; i--;) {
        uint32_t size = MAX(noted[i].size, 1);
        dimensions[i] = definitions_unify_dimension(
            definitions, (struct def_dimension){definitions_printf(definitions, "Dimension %u", i),
                                                size, noted[i].is_periodic != 0});
        coordinates[i] = rest % size;
        rest /= size;
    }
    uint32_t topology = definitions_add_topology(
        definitions, (struct def_topology){definitions_intern(definitions, "MPI_Cartesian"),
                                           comm->id, count, dimensions});
    definitions_add_coordinate(
        definitions,
        (struct def_coordinate){topology, comm->members.own_index, count, coordinates});
}

void seal_mpi_name(struct seal_thread *thread, const struct record_mpi_name *record)
{
    struct sealer *sealer = thread->sealer;
    const struct communicator *comm = mpi_comm(sealer, record->comm);
    uint32_t name = mpi_tail_string(sealer, RECORD_TAIL(record), record->tail_size);
    if (comm)
        sealer->definitions->comms.at[comm->id].name = name;
    else
        mpi_name_window(sealer, record->window, name);
}
