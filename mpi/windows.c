/* One-sided communication. */
#include "mpi/communicators.h"
#include "mpi/operation.h"
#include "mpi/polls.h"

void wrap_new_window(struct call *call)
{
    call_enter(call);
    bool has_succeeded = call_real(call);
    if (has_succeeded)
        NOTE(mpi_window, clock_now(), HANDLE_NUMBER(*ARG(MPI_Win *, new_window)),
             comm_of(ARG(MPI_Comm, comm))->id, call->row->variant != OP(CREATE_HANDLE));
    call_leave(call, has_succeeded);
}

void wrap_free_window(struct call *call)
{
    if (call->is_noted)
        BEGIN(mpi_epoch, clock_now(),
              WORD(old_window) ? HANDLE_NUMBER(*ARG(MPI_Win *, old_window)) : 0, NOTED_ANY, false);
    call_leave(call, call_real(call));
}

void wrap_access(struct call *call)
{
    bool is_single = HAS(type) && !HAS(count);
    uint64_t sent = 0, received = is_single
                                      ? bytes_of(1, ARG(MPI_Datatype, type))
                                      : bytes_of(COUNT(recv_count), ARG(MPI_Datatype, recv_type));
    if (!HAS(op) || ARG(MPI_Op, op) != library.no_op)
        sent = bytes_of(is_single ? 1 + (call->row->variant == RMA_SWAP) : COUNT(count),
                        ARG(MPI_Datatype, type));
    struct operation operation = {RECORD_mpi_access,
                                  .access = {.window = HANDLE_NUMBER(ARG(MPI_Win, window)),
                                             .peer = noted_peer(ARG(int, peer)),
                                             .sent = sent,
                                             .received = received}};
    perform(call, &operation);
}

void wrap_epoch(struct call *call)
{
    uint64_t begin = clock_if_noted(call);
    bool polls = call->row->mode == MODE_POLLING;
    if (polls && !call_poll(call, begin))
        return;
    struct record_mpi_epoch epoch = {call->row->value, call->site,
                                     HANDLE_NUMBER(ARG(MPI_Win, window)),
                                     HAS(peer) ? noted_peer(ARG(int, peer)) : NOTED_ANY,
                                     HAS(lock) && ARG(int, lock) == MPI_LOCK_EXCLUSIVE};
    if (call->is_noted)
        NOTE_REPEATABLE(mpi_epoch, call_begins_at(call, begin), epoch, EPOCH_FIELDS);
    bool has_succeeded = polls || call_real(call);
    if (call->is_noted && has_succeeded && HAS(group))
        note_members(ARG(MPI_Group, group), clock_now());
    call_leave(call, has_succeeded);
}
