#include "mpi/communicators.h"

#include "mpi/handle_table.h"
#include "mpi/operation.h"

#define BATCH 256
#define DIMENSION_LIMIT 32

struct comm world_comm;
static const struct comm no_comm;
static struct handle_table comms;
static MPI_Group world_group;
/* Keeps the records of one communicator together. */
static pthread_mutex_t definition_lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t last_id;

/* Returns the number of runs. */
static size_t pack_ranks(const int *ranks, int count, struct rank_run *runs)
{
    struct rank_run *end = runs;
    for (int i = 0; i < count; i++) {
        int32_t rank = ranks[i] >= 0 ? ranks[i] : NOTED_NOBODY;
        if (i > 0 && end[-1].count == 1)
            end[-1].stride = rank - end[-1].first;
        if (i > 0 && rank == end[-1].first + (int64_t)end[-1].stride * end[-1].count)
            end[-1].count++;
        else
            *end++ = (struct rank_run){rank, 0, 1};
    }
    return (size_t)(end - runs);
}

/* Into the thread's lane at `clock`, or with a clock of 0 into the definitions. */
static void write_members(MPI_Group group, uint64_t clock)
{
    int size = 0, own[BATCH], in_world[BATCH];
    struct rank_run runs[BATCH];
    PMPI(Group_size)(group, &size);
    for (int first = 0; first < size; first += BATCH) {
        int count = size - first < BATCH ? size - first : BATCH;
        for (int i = 0; i < count; i++)
            own[i] = first + i;
        PMPI(Group_translate_ranks)(group, count, own, world_group, in_world);
        size_t bytes = pack_ranks(in_world, count, runs) * sizeof *runs;
        if (clock)
            NOTE_TAILED(mpi_members, clock, runs, bytes, .unused = 0);
        else
            DEFINE_TAILED(mpi_members, runs, bytes, .unused = 0);
    }
}

void note_members(MPI_Group group, uint64_t clock)
{
    write_members(group, clock);
}

static void define_members(MPI_Comm handle, int (*get_group)(MPI_Comm, MPI_Group *))
{
    MPI_Group group;
    get_group(handle, &group);
    write_members(group, 0);
    PMPI(Group_free)(&group);
}

static void describe_grid(MPI_Comm handle, struct comm *comm)
{
    int count = 0, sizes[DIMENSION_LIMIT], periods[DIMENSION_LIMIT], own[DIMENSION_LIMIT];
    struct noted_dimension dimensions[DIMENSION_LIMIT];
    PMPI(Cartdim_get)(handle, &count);
    comm->sources = comm->targets = 2 * count;
    if (count == 0 || count > DIMENSION_LIMIT)
        return;
    PMPI(Cart_get)(handle, count, sizes, periods, own);
    for (int i = 0; i < count; i++) {
        dimensions[i] = (struct noted_dimension){(uint32_t)sizes[i], periods[i] != 0};
        uint64_t edges = (own[i] == 0) | (own[i] == sizes[i] - 1) << 1;
        comm->absent |= periods[i] ? 0 : edges << 2 * i;
    }
    DEFINE_TAILED(mpi_grid, dimensions, count * sizeof *dimensions, .comm = comm->id);
}

static void describe_topology(MPI_Comm handle, struct comm *comm)
{
    int topology = MPI_UNDEFINED, is_weighted;
    if (!comm->is_inter)
        PMPI(Topo_test)(handle, &topology);
    if (topology == MPI_CART) {
        describe_grid(handle, comm);
    } else if (topology == MPI_GRAPH) {
        PMPI(Graph_neighbors_count)(handle, comm->rank, &comm->sources);
        comm->targets = comm->sources;
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI(Dist_graph_neighbors_count)(handle, &comm->sources, &comm->targets, &is_weighted);
    }
}

/* For a copy, `handle` is its parent's: one from MPI_Comm_idup cannot be asked yet. */
static struct comm define_comm(MPI_Comm handle, enum mpi_comm_origin origin, uint32_t parent,
                               int tag)
{
    struct comm comm = {};
    int is_inter = false;
    PMPI(Comm_test_inter)(handle, &is_inter);
    PMPI(Comm_rank)(handle, &comm.rank);
    PMPI(Comm_size)(handle, &comm.size);
    comm.is_inter = is_inter;
    comm.peers = comm.size;
    if (is_inter)
        PMPI(Comm_remote_size)(handle, &comm.peers);

    pthread_mutex_lock(&definition_lock);
    comm.id = ++last_id;
    /* Translating ranks takes time in the square of their number, so leave out what is known. */
    if (origin != AS_COPY && comm.id != COMM_WORLD_ID)
        define_members(handle, PMPI(Comm_group));
    if (origin != AS_COPY && is_inter)
        define_members(handle, PMPI(Comm_remote_group));
    DEFINE(mpi_comm, comm.id, parent, (uint32_t)comm.size, (uint32_t)comm.rank, tag,
           (uint8_t)origin);
    describe_topology(handle, &comm);
    pthread_mutex_unlock(&definition_lock);
    return comm;
}

static const struct comm *remember(MPI_Comm handle, struct comm comm)
{
    const struct comm *stored = handle_table_put(&comms, HANDLE_NUMBER(handle), &comm, sizeof comm);
    return stored ? stored : &no_comm;
}

void comms_start(void)
{
    PMPI(Comm_group)(library.world, &world_group);
    world_comm = define_comm(library.world, FROM_MEMBERS, 0, 0);
    comm_find(library.self);
}

/* One that was made unseen, such as that of MPI_Comm_get_parent, is defined at its first use. */
RARE const struct comm *comm_find(MPI_Comm handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!handle || handle == library.no_comm)
        return &no_comm;
    const struct comm *comm = handle_table_get(&comms, HANDLE_NUMBER(handle));
    if (LIKELY(comm))
        return comm;
    pthread_mutex_lock(&lock);
    comm = handle_table_get(&comms, HANDLE_NUMBER(handle));
    if (!comm)
        comm = remember(handle, define_comm(handle, FROM_MEMBERS, 0, NOTED_ANY));
    pthread_mutex_unlock(&lock);
    return comm;
}

void comm_forget(const MPI_Comm *handle)
{
    if (handle && *handle != library.self)
        handle_table_remove(&comms, HANDLE_NUMBER(*handle));
}

static struct operation collective_on(uint32_t comm)
{
    return (struct operation){RECORD_mpi_collective,
                              .collective = {.comm = comm, .root = NOTED_NO_ROOT}};
}

void wrap_new_comm(struct call *call)
{
    enum mpi_comm_origin origin = call->row->variant;
    uint32_t parent = comm_of(ARG(MPI_Comm, comm))->id;
    struct operation operation = collective_on(origin == FROM_MEMBERS ? 0 : parent);
    operation_begin(call, &operation);
    bool has_succeeded = call_real(call);
    MPI_Comm made = has_succeeded ? *ARG(MPI_Comm *, new_comm) : library.no_comm;
    if (made != library.no_comm) {
        MPI_Comm model = origin == AS_COPY ? ARG(MPI_Comm, comm) : made;
        uint32_t id = remember(made, define_comm(model, origin, parent, ARG(int, tag)))->id;
        if (origin == FROM_MEMBERS)
            operation.collective.comm = id;
        if (call->is_noted)
            NOTE(mpi_created, clock_now(), id);
    }
    operation_end(call, &operation, has_succeeded, nullptr);
}

void wrap_free_comm(struct call *call)
{
    const MPI_Comm *handle = ARG(MPI_Comm *, old_comm);
    struct comm comm = handle ? *comm_of(*handle) : no_comm;
    struct operation operation = collective_on(comm.id);
    /* Beforehand, since another thread can get the same handle before this call returns. */
    comm_forget(handle);
    perform(call, &operation);
    if ((int)call->result != MPI_SUCCESS && comm.id > COMM_SELF_ID)
        remember(*handle, comm);
}

void wrap_name(struct call *call)
{
    const char *name = ARG(const char *, name);
    wrap_plain(call);
    if ((int)call->result == MPI_SUCCESS)
        NOTE_TAILED(mpi_name, clock_now(), name, name_size(name),
                    .comm = comm_of(ARG(MPI_Comm, comm))->id,
                    .window = HANDLE_NUMBER(ARG(MPI_Win, window)));
}
