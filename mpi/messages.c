/* Point-to-point calls. */
#include "mpi/communicators.h"
#include "mpi/operation.h"
#include "mpi/polls.h"

ALWAYS_INLINE struct operation send_of(const struct call *call)
{
    return (struct operation){RECORD_mpi_send,
                              .send = {.comm = comm_of(ARG(MPI_Comm, comm))->id,
                                       .peer = noted_peer(ARG(int, peer)),
                                       .tag = ARG(int, tag),
                                       .bytes = bytes_of(COUNT(count), ARG(MPI_Datatype, type))}};
}

ALWAYS_INLINE struct operation receive_of(const struct call *call)
{
    return (struct operation){RECORD_mpi_receive,
                              .receive = {.comm = comm_of(ARG(MPI_Comm, comm))->id,
                                          .peer = noted_peer(ARG(int, source)),
                                          .tag = noted_tag(ARG(int, recv_tag))}};
}

void wrap_send(struct call *call)
{
    struct operation send = send_of(call);
    perform(call, &send);
}

void wrap_receive(struct call *call)
{
    struct operation receive = receive_of(call);
    perform(call, &receive);
}

void wrap_exchange(struct call *call)
{
    struct operation send = send_of(call), receive = receive_of(call);
    MPI_Status spare;
    const MPI_Status *status = call_keep_status(call, &spare);
    uint64_t clock = clock_if_noted(call);
    operation_begin_at(call, &receive, clock);
    send.send.call = call->row->value | CALL_CONTINUES;
    if (call->is_noted)
        operation_note(&send, clock);
    bool has_succeeded = call_real(call);
    if (has_succeeded && !call->is_noted)
        skip_operation(send, NULL_REQUEST, nullptr);
    operation_end(call, &receive, has_succeeded, HAS(status) ? status : nullptr);
}

/* A matched probe takes the message, so it is what posts the receive. */
void wrap_probe(struct call *call)
{
    uint64_t begin = clock_if_noted(call);
    bool polls = call->row->mode == MODE_POLLING;
    if (polls && !call_poll(call, begin))
        return;
    struct operation receive = receive_of(call);
    operation_begin_at(call, &receive, begin);
    bool has_succeeded = polls || call_real(call);
    if (HAS(message))
        operation_end(call, &receive, has_succeeded, nullptr);
    else
        call_leave(call, has_succeeded);
}
