/* The records of messages and collectives, from their beginning to their end. */
#include "libtrace/seal/mpi/state.h"

void seal_mpi_send(struct seal_thread *thread, const struct record_mpi_send *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    uint32_t peer = comm_peer(comm, record->peer);
    if (!function || peer == DEF_NONE)
        return;
    struct operation *send =
        function->shape == SHAPE_EXCHANGE ? &thread->mpi->second : &thread->mpi->operation;
    send->kind = OPERATION_SEND;
    send->comm = comm;
    send->peer = record->peer;
    send->tag = record->tag;
    if (function->mode == MODE_BLOCKING) {
        WRITE(thread, MpiSend, peer, comm->id, (uint32_t)record->tag, record->bytes);
        return;
    }
    send->id = ++thread->sealer->mpi->last_id;
    WRITE(thread, MpiIsend, peer, comm->id, (uint32_t)record->tag, record->bytes, send->id);
}

static inline bool can_receive(const struct communicator *comm, int32_t peer)
{
    return comm && (peer == NOTED_ANY || comm_peer(comm, peer) != DEF_NONE);
}

/* Also for a probe, which waits as a receive does. */
void seal_mpi_receive(struct seal_thread *thread, const struct record_mpi_receive *record)
{
    struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    if (!mpi_begin(thread, record->call, record->site) || !can_receive(comm, record->peer))
        return;
    struct operation *receive = &thread->mpi->operation;
    receive->kind = OPERATION_RECEIVE;
    receive->comm = comm;
    receive->peer = record->peer;
    receive->tag = record->tag;
}

void seal_mpi_received(struct seal_thread *thread, const struct record_mpi_received *record)
{
    const struct operation *operation = &mpi_thread(thread)->operation;
    uint32_t peer =
        operation->kind == OPERATION_RECEIVE ? comm_peer(operation->comm, record->peer) : DEF_NONE;
    if (peer != DEF_NONE)
        WRITE(thread, MpiRecv, peer, operation->comm->id, (uint32_t)record->tag, record->bytes);
    else if (operation->kind == OPERATION_TRANSFER)
        WRITE(thread, IoOperationComplete, operation->object, record->bytes, operation->id);
    mpi_leave(thread);
}

static void start_collective(struct seal_thread *thread, struct communicator *comm,
                             uint8_t collective)
{
    thread->mpi->operation = (struct operation){.kind = OPERATION_COLLECTIVE,
                                                .collective = collective,
                                                .peer = NOTED_NO_ROOT,
                                                .object = DEF_NONE,
                                                .comm = comm,
                                                .ordinal = comm ? comm->collectives++ : 0};
}

void mpi_begin_collective(struct seal_thread *thread, struct communicator *comm, uint8_t collective)
{
    start_collective(thread, comm, collective);
    WRITE(thread, MpiCollectiveBegin);
}

/* Without a communicator, it is on the one that it makes. */
void seal_mpi_collective(struct seal_thread *thread, const struct record_mpi_collective *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    if (!function || !mpi_comm(thread->sealer, COMM_SELF_ID))
        return;
    uint8_t collective = function->shape == SHAPE_NEW_COMM    ? OTF2_COLLECTIVE_OP_CREATE_HANDLE
                         : function->shape == SHAPE_FREE_COMM ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE
                                                              : function->variant;
    struct operation *operation = &thread->mpi->operation;
    if (function->mode == MODE_BLOCKING) {
        mpi_begin_collective(thread, comm, collective);
    } else {
        start_collective(thread, comm, collective);
        operation->id = ++thread->sealer->mpi->last_id;
        WRITE(thread, NonBlockingCollectiveRequest, operation->id);
    }
    operation->peer = record->root;
    operation->sent = record->sent;
    operation->received = record->received;
}

void seal_mpi_created(struct seal_thread *thread, const struct record_mpi_created *record)
{
    struct operation *operation = &mpi_thread(thread)->operation;
    struct communicator *made = mpi_comm(thread->sealer, record->comm);
    if (operation->kind != OPERATION_COLLECTIVE || !made)
        return;
    operation->object = made->id;
    if (!operation->comm) {
        operation->comm = made;
        made->collectives++;
    }
}

/* Writes what comes before the end of a collective, and returns its communicator. */
static uint32_t conclude_collective(struct seal_thread *thread, const struct operation *operation)
{
    const struct communicator *comm =
        operation->comm ? operation->comm : mpi_comm(thread->sealer, COMM_SELF_ID);
    if (operation->object != DEF_NONE)
        WRITE(thread, CommCreate, operation->object);
    else if (operation->collective == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        WRITE(thread, CommDestroy, comm->id);
    return comm->id;
}

/* In an intercommunicator, the root's own group is not told who the root is. */
static uint32_t root_of(const struct operation *operation)
{
    return operation->peer == NOTED_OWN_ROOT && operation->comm
               ? operation->comm->members.own_index
               : comm_peer(operation->comm, operation->peer);
}

void mpi_end_blocking(struct seal_thread *thread)
{
    struct operation *operation = &thread->mpi->operation;
    if (operation->kind == OPERATION_COLLECTIVE) {
        uint32_t comm = conclude_collective(thread, operation);
        WRITE(thread, MpiCollectiveEnd, operation->collective, comm, root_of(operation),
              operation->sent, operation->received);
    } else if (operation->kind == OPERATION_TRANSFER) {
        WRITE(thread, IoOperationComplete, operation->object, 0, operation->id);
    } else if (operation->kind == OPERATION_CLOSE) {
        WRITE(thread, IoDestroyHandle, operation->object);
    }
    operation->kind = OPERATION_NONE;
}

static void attach_channel(struct seal_thread *thread, const struct communicator *comm,
                           int32_t peer, int32_t tag)
{
    ATTACH(thread, COMM, comm->id);
    if (comm_peer(comm, peer) != DEF_NONE)
        ATTACH(thread, PEER, comm_peer(comm, peer));
    if (tag >= 0)
        ATTACH(thread, TAG, (uint32_t)tag);
}

/* A receive that is not recorded whole still takes a message, which readers must pass over. */
static void end_unrecorded_receive(struct seal_thread *thread, const struct operation *receive,
                                   int32_t peer, int32_t tag)
{
    thread->sealer->has_gaps = true;
    if (comm_peer(receive->comm, peer) == DEF_NONE || tag < 0) {
        WRITE(thread, MpiRequestCancelled, receive->id);
        return;
    }
    attach_channel(thread, receive->comm, peer, tag);
    ATTACH(thread, REQUEST, receive->id);
    seal_parameter(thread, PARAMETER_SKIPPED_RECEIVES, 1);
}

static inline void end_receive(struct seal_thread *thread, const struct operation *receive,
                               const struct record_mpi_completed *result)
{
    int32_t peer = result && receive->peer == NOTED_ANY ? result->peer : receive->peer;
    int32_t tag = result && receive->tag == NOTED_ANY ? result->tag : receive->tag;
    uint32_t index = comm_peer(receive->comm, peer);
    if (LIKELY(result && receive->kind == OPERATION_RECEIVE && index != DEF_NONE))
        WRITE(thread, MpiIrecv, index, receive->comm->id, (uint32_t)tag, result->bytes,
              receive->id);
    else
        end_unrecorded_receive(thread, receive, peer, tag);
}

void mpi_end_request(struct seal_thread *thread, const struct operation *operation,
                     const struct record_mpi_completed *result)
{
    bool is_cancelled = result && result->bytes == BYTES_CANCELLED;
    switch (operation->kind) {
    case OPERATION_SEND:
    case OPERATION_RECEIVE:
    case OPERATION_ADOPTED:
        if (UNLIKELY(is_cancelled))
            WRITE(thread, MpiRequestCancelled, operation->id);
        else if (operation->kind == OPERATION_SEND)
            WRITE(thread, MpiIsendComplete, operation->id);
        else
            end_receive(thread, operation, result);
        break;
    case OPERATION_COLLECTIVE: {
        uint32_t comm = conclude_collective(thread, operation);
        WRITE(thread, NonBlockingCollectiveComplete, operation->collective, comm,
              root_of(operation), operation->sent, operation->received, operation->id);
        break;
    }
    case OPERATION_ACCESS:
        WRITE(thread, RmaOpCompleteNonBlocking, operation->object, operation->id);
        break;
    case OPERATION_TRANSFER:
        WRITE(thread, IoOperationComplete, operation->object,
              result && !is_cancelled ? result->bytes : operation->sent, operation->id);
        break;
    default:
        break;
    }
}

void seal_mpi_skipped(struct seal_thread *thread, const struct record_mpi_skipped *record)
{
    struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    if (comm && record->kind == SKIPPED_COLLECTIVES) {
        comm->collectives += record->count;
        ATTACH(thread, COMM, comm->id);
        seal_parameter(thread, PARAMETER_SKIPPED_COLLECTIVES, record->count);
    } else if (comm_peer(comm, record->peer) != DEF_NONE) {
        attach_channel(thread, comm, record->peer, record->tag);
        seal_parameter(thread,
                       record->kind == SKIPPED_SENDS ? PARAMETER_SKIPPED_SENDS
                                                     : PARAMETER_SKIPPED_RECEIVES,
                       record->count);
    }
}

void mpi_write_unfinished(struct seal_thread *thread, enum parameter parameter,
                          const struct operation *operation)
{
    if (operation->kind == OPERATION_COLLECTIVE && operation->comm) {
        ATTACH(thread, COMM, operation->comm->id);
        ATTACH(thread, OPERATION, operation->ordinal);
        seal_parameter(thread, parameter, AWAITS_COLLECTIVE);
    } else if (operation->kind >= OPERATION_SEND && operation->kind <= OPERATION_ADOPTED) {
        attach_channel(thread, operation->comm, operation->peer, operation->tag);
        seal_parameter(thread, parameter,
                       operation->kind == OPERATION_SEND ? AWAITS_SEND : AWAITS_RECEIVE);
    }
}
