/* The bytes of collectives. As in Score-P, each pair of ranks counts, a rank with itself too,
 * unless its block stays in place. Arguments that mean nothing on this rank are never read. */
#include "mpi/communicators.h"
#include "mpi/operation.h"

#define NOBODY (-1)

/* The arguments for one direction: a count and a type, or an array of either. */
struct side {
    MPI_Count count;
    MPI_Datatype type;
    const void *counts;
    const MPI_Datatype *types;
    bool is_large;
};

struct volume {
    uint64_t sent, received;
};

ALWAYS_INLINE struct side sending(const struct call *call)
{
    return (struct side){COUNT(count), ARG(MPI_Datatype, type), ARG(const void *, counts),
                         ARG(const MPI_Datatype *, types), call->is_large};
}

/* A function with one set of arguments uses it for both directions. */
ALWAYS_INLINE struct side receiving(const struct call *call)
{
    if (!HAS(recv_type) && !HAS(recv_types))
        return sending(call);
    return (struct side){COUNT(recv_count), ARG(MPI_Datatype, recv_type),
                         ARG(const void *, recv_counts), ARG(const MPI_Datatype *, recv_types),
                         call->is_large};
}

static MPI_Count count_at(const struct side *side, int index)
{
    return !side->counts    ? side->count
           : side->is_large ? ((const MPI_Count *)side->counts)[index]
                            : ((const int *)side->counts)[index];
}

static uint64_t block(struct side side, int index)
{
    return bytes_of(count_at(&side, index), side.types ? side.types[index] : side.type);
}

/* The first `count` blocks, except one and those in a bit mask. */
static uint64_t blocks(struct side side, int count, int except, uint64_t absent)
{
    if (!side.counts)
        return bytes_of(side.count * (count - (except != NOBODY) - __builtin_popcountll(absent)),
                        side.type);
    uint64_t bytes = 0;
    MPI_Count elements = 0;
    for (int i = 0; i < count; i++) {
        if (i == except || (i < 64 && absent >> i & 1))
            continue;
        if (side.types)
            bytes += block(side, i);
        else
            elements += count_at(&side, i);
    }
    return bytes + bytes_of(elements, side.type);
}

/* From the root's `many` blocks to the `one` of each member. */
static struct volume spread(const struct call *call, const struct comm *comm, struct side many,
                            struct side one, word own_buffer)
{
    int root = ARG(int, root);
    bool is_root = comm->is_inter ? root == MPI_ROOT : root == comm->rank;
    bool stays = is_root && !comm->is_inter && (void *)own_buffer == MPI_IN_PLACE;
    bool is_member = root >= 0 && !stays;
    return (struct volume){is_root ? blocks(many, comm->peers, stays ? comm->rank : NOBODY, 0) : 0,
                           is_member ? block(one, 0) : 0};
}

static struct volume reversed(struct volume volume)
{
    return (struct volume){volume.received, volume.sent};
}

ALWAYS_INLINE struct volume volume_of(const struct call *call, const struct comm *comm)
{
    bool stays = ARG(void *, buffer) == MPI_IN_PLACE && !comm->is_inter;
    int rank = comm->rank, except = stays ? rank : NOBODY;
    uint64_t others = (uint64_t)(comm->peers - stays), bytes;
    switch (call->row->variant) {
    case OP(BCAST):
    case OP(SCATTER):
    case OP(SCATTERV):
        return spread(call, comm, sending(call), receiving(call), WORD(recv_buffer));
    case OP(REDUCE):
    case OP(GATHER):
    case OP(GATHERV):
        return reversed(spread(call, comm, receiving(call), sending(call), WORD(buffer)));
    case OP(ALLGATHER):
    case OP(ALLGATHERV):
        bytes = stays ? block(receiving(call), rank) : block(sending(call), 0);
        return (struct volume){others * bytes, blocks(receiving(call), comm->peers, except, 0)};
    case OP(ALLTOALL):
    case OP(ALLTOALLV):
    case OP(ALLTOALLW):
        bytes = blocks(receiving(call), comm->peers, except, 0);
        return (struct volume){stays ? bytes : blocks(sending(call), comm->peers, NOBODY, 0),
                               bytes};
    case OP(ALLREDUCE):
        bytes = others * bytes_of(COUNT(count), ARG(MPI_Datatype, type));
        return (struct volume){bytes, bytes};
    case OP(REDUCE_SCATTER):
    case OP(REDUCE_SCATTER_BLOCK):
        return (struct volume){blocks(sending(call), comm->size, except, 0),
                               others * block(sending(call), rank)};
    case OP(SCAN):
    case OP(EXSCAN): {
        int own = call->row->variant == OP(SCAN) && !stays;
        bytes = block(sending(call), 0);
        return (struct volume){bytes * (uint64_t)(comm->size - 1 - rank + own),
                               bytes * (uint64_t)(rank + own)};
    }
    default:
        return (struct volume){0, 0};
    }
}

ALWAYS_INLINE void perform_collective(struct call *call, const struct comm *comm,
                                      struct volume volume)
{
    int root = ARG(int, root);
    struct operation operation = {RECORD_mpi_collective,
                                  .collective = {.comm = comm->id,
                                                 .root = !HAS(root)         ? NOTED_NO_ROOT
                                                         : root == MPI_ROOT ? NOTED_OWN_ROOT
                                                                            : noted_peer(root),
                                                 .sent = volume.sent,
                                                 .received = volume.received}};
    perform(call, &operation);
}

void wrap_collective(struct call *call)
{
    const struct comm *comm = comm_of(ARG(MPI_Comm, comm));
    perform_collective(call, comm, comm->id ? volume_of(call, comm) : (struct volume){0, 0});
}

void wrap_neighbors(struct call *call)
{
    const struct comm *comm = comm_of(ARG(MPI_Comm, comm));
    perform_collective(
        call, comm,
        (struct volume){blocks(sending(call), comm->targets, NOBODY, comm->absent),
                        blocks(receiving(call), comm->sources, NOBODY, comm->absent)});
}
