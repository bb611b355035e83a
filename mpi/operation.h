/* What a call sets going: a send, a receive, a collective, an access to a window or a file. The
 * blocking, immediate and persistent forms of a function differ only in what is done with it. */
#pragma once

#include "libruntime/repeats.h"
#include "mpi/call.h"

#pragma GCC visibility push(hidden)

#define SEND_FIELDS(F) F(call) F(site) F(comm) F(peer) F(tag) F(bytes)
#define RECEIVE_FIELDS(F) F(call) F(site) F(comm) F(peer) F(tag)
#define COLLECTIVE_FIELDS(F) F(call) F(site) F(comm) F(root) F(sent) F(received)
#define ACCESS_FIELDS(F) F(call) F(site) F(window) F(peer) F(sent) F(received)
#define ISSUED_FIELDS(F) F(request)
#define RECEIVED_FIELDS(F) F(peer) F(tag) F(bytes)
#define COMPLETED_FIELDS(F) F(request) F(peer) F(tag) F(bytes)
#define EPOCH_FIELDS(F) F(call) F(site) F(window) F(peer) F(is_exclusive)

/* The record that begins it. With the kind RECORD_mpi_enter, the call is only timed. */
struct operation {
    uint8_t kind;
    union {
        struct record_mpi_enter enter;
        struct record_mpi_send send;
        struct record_mpi_receive receive;
        struct record_mpi_collective collective;
        struct record_mpi_access access;
        struct record_mpi_transfer transfer;
    };
};

/* skipped.c and requests.c do the rare parts. `status` is that of a blocking receive.
 * They take a copy, which lets the hot path keep the operation in registers. */
void skip_operation(struct operation operation, uint64_t request, const MPI_Status *status);
void prepare_persistent(struct call *call, struct operation operation);

ALWAYS_INLINE void operation_note(const struct operation *operation, uint64_t clock)
{
    switch (operation->kind) {
    case RECORD_mpi_send:
        NOTE_REPEATABLE(mpi_send, clock, operation->send, SEND_FIELDS);
        break;
    case RECORD_mpi_receive:
        NOTE_REPEATABLE(mpi_receive, clock, operation->receive, RECEIVE_FIELDS);
        break;
    case RECORD_mpi_collective:
        NOTE_REPEATABLE(mpi_collective, clock, operation->collective, COLLECTIVE_FIELDS);
        break;
    case RECORD_mpi_access:
        NOTE_REPEATABLE(mpi_access, clock, operation->access, ACCESS_FIELDS);
        break;
    case RECORD_mpi_transfer:
        thread_note(RECORD_mpi_transfer, clock, &operation->transfer, sizeof operation->transfer,
                    nullptr, 0);
        break;
    default:
        NOTE(mpi_enter, clock, operation->enter.call, operation->enter.site);
    }
}

ALWAYS_INLINE void operation_begin_at(const struct call *call, struct operation *operation,
                                      uint64_t clock)
{
    operation->enter = (struct record_mpi_enter){call->row->value, call->site};
    if (LIKELY(call->is_noted))
        operation_note(operation, call_begins_at(call, clock));
}

/* A pause needs no clock. */
ALWAYS_INLINE uint64_t clock_if_noted(const struct call *call)
{
    return LIKELY(call->is_noted) ? clock_now() : 0;
}

ALWAYS_INLINE void operation_begin(const struct call *call, struct operation *operation)
{
    operation_begin_at(call, operation, clock_if_noted(call));
}

/* What the program will name to complete the call's operation; NULL_REQUEST if it is complete. */
ALWAYS_INLINE uint64_t issued_request(const struct call *call)
{
    if (HAS(request) && call->row->mode == MODE_IMMEDIATE)
        return request_number(*ARG(MPI_Request *, request));
    if (HAS(message))
        return HANDLE_NUMBER(*ARG(MPI_Message *, message));
    return call->row->mode == MODE_IMMEDIATE ? WORD(file) : NULL_REQUEST;
}

ALWAYS_INLINE void note_received(const MPI_Status *status)
{
    struct record_mpi_received received = {noted_peer(status->MPI_SOURCE), status->MPI_TAG,
                                           status_bytes(status)};
    NOTE_REPEATABLE(mpi_received, thread_observe(), received, RECEIVED_FIELDS);
}

ALWAYS_INLINE void operation_end(const struct call *call, const struct operation *operation,
                                 bool has_succeeded, const MPI_Status *status)
{
    uint64_t request = has_succeeded ? issued_request(call) : NULL_REQUEST;
    if (UNLIKELY(!has_succeeded))
        call_leave(call, false);
    else if (UNLIKELY(!call->is_noted))
        skip_operation(*operation, request, status);
    else if (request != NULL_REQUEST)
        NOTE_REPEATABLE(mpi_issued, clock_now(), (struct record_mpi_issued){request},
                        ISSUED_FIELDS);
    else if (status)
        note_received(status);
    else if (call->row->shape == SHAPE_ACCESS)
        NOTE(mpi_leave, clock_now(), 0); /* The wait is in the call that completes it. */
    else
        NOTE(mpi_leave, thread_observe(), 0);
}

ALWAYS_INLINE void perform(struct call *call, struct operation *operation)
{
    if (UNLIKELY(call->row->mode == MODE_PERSISTENT)) {
        prepare_persistent(call, *operation);
        return;
    }
    MPI_Status spare;
    const MPI_Status *status = call_keep_status(call, &spare);
    operation_begin(call, operation);
    operation_end(call, operation, call_real(call), HAS(status) ? status : nullptr);
}

#pragma GCC visibility pop
