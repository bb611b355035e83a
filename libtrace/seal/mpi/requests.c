/* Which operation a request's handle stands for.
 *
 * MPI can give a handle out again before the call that completed its last request has returned on
 * another thread. So a handle has a list of requests, the newest first, and a call means the newest
 * one that is older than the call. Requests that share a handle end in the order of their issue, on
 * the thread that issued them if it completes any. */
#include "libtrace/seal/mpi/state.h"
#include "libtrace/support/order.h"

#define SHARED_SEARCH_LIMIT 4096

static inline struct request *request_new(struct seal_thread *thread, struct operation *operation)
{
    struct mpi_sealer *mpi = thread->sealer->mpi;
    struct request *request = mpi->spare_requests;
    if (LIKELY(request))
        mpi->spare_requests = request->next;
    else
        g_ptr_array_add(mpi->owned, request = g_new(struct request, 1));
    *request = (struct request){*operation, .thread = thread, .time = thread->time};
    operation->kind = OPERATION_NONE;
    return request;
}

static inline void add_request(struct mpi_sealer *mpi, uint64_t handle, struct request *request)
{
    if (handle == SHARED_REQUEST) {
        request->next = nullptr;
        *(mpi->first_shared ? &mpi->last_shared->next : &mpi->first_shared) = request;
        mpi->last_shared = request;
    } else {
        request->next = id_map_get(&mpi->requests, handle);
        id_map_put(&mpi->requests, handle, request);
    }
}

/* The thread's own oldest, or else the oldest of all. */
static inline struct request *take_shared(struct mpi_sealer *mpi, const struct seal_thread *thread)
{
    struct request *request = mpi->first_shared, *before = nullptr;
    for (int left = SHARED_SEARCH_LIMIT; request && request->thread != thread && left; left--) {
        before = request;
        request = request->next;
    }
    if (!request || request->thread != thread) {
        request = mpi->first_shared;
        before = nullptr;
    }
    if (request)
        *(before ? &before->next : &mpi->first_shared) = request->next;
    if (request == mpi->last_shared)
        mpi->last_shared = before;
    return request;
}

/* nullptr if the handle is not known. */
static inline struct request *take_request(struct seal_thread *thread, uint64_t handle)
{
    uint64_t entered = mpi_thread(thread)->entered;
    struct mpi_sealer *mpi = thread->sealer->mpi;
    if (handle == SHARED_REQUEST)
        return take_shared(mpi, thread);
    struct request *newest = id_map_take(&mpi->requests, handle), **link = &newest;
    while (*link && (*link)->next && (*link)->time > entered)
        link = &(*link)->next;
    struct request *request = *link;
    if (request)
        *link = request->next;
    if (UNLIKELY(newest))
        id_map_put(&mpi->requests, handle, newest);
    return request;
}

static void issue(struct seal_thread *thread, uint64_t handle, struct operation *operation)
{
    struct mpi_sealer *mpi = thread->sealer->mpi;
    struct mpi_seal_thread *state = thread->mpi;
    if (operation->kind == OPERATION_RECEIVE || operation->kind == OPERATION_ADOPTED)
        WRITE(thread, MpiIrecvRequest, operation->id = ++mpi->last_id);
    else if (operation->kind == OPERATION_TRANSFER)
        WRITE(thread, IoOperationIssued, operation->object, operation->id);
    struct request *request = request_new(thread, operation);
    if (UNLIKELY(state->second.kind != OPERATION_NONE))
        request->partner = request_new(thread, &state->second);
    request->lacks_status =
        state->function && state->function->shape == SHAPE_EXCHANGE && !mpi->has_exchange_status;
    add_request(mpi, handle, request);
}

void seal_mpi_issued(struct seal_thread *thread, const struct record_mpi_issued *record)
{
    struct mpi_seal_thread *state = mpi_thread(thread);
    issue(thread, record->request, &state->operation);
    if (state->function && state->function->shape != SHAPE_START)
        mpi_leave(thread);
}

void seal_mpi_reissued(struct seal_thread *thread, const struct record_mpi_reissued *record)
{
    struct request *request = take_request(thread, record->message);
    if (request)
        add_request(thread->sealer->mpi, record->request, request);
}

void seal_mpi_adopted(struct seal_thread *thread, const struct record_mpi_adopted *record)
{
    mpi_leave(thread);
    struct communicator *comm = mpi_comm(thread->sealer, record->comm);
    issue(thread, record->request,
          &(struct operation){.kind = comm ? OPERATION_ADOPTED : OPERATION_NONE,
                              .peer = record->peer,
                              .tag = record->tag,
                              .comm = comm});
}

/* Returns false if there is no such request. */
static inline bool end_request(struct seal_thread *thread, uint64_t handle,
                               const struct record_mpi_completed *result)
{
    struct request *first = take_request(thread, handle);
    struct mpi_sealer *mpi = thread->sealer->mpi;
    for (struct request *request = first; request; request = request->partner) {
        mpi_end_request(thread, &request->operation, first->lacks_status ? nullptr : result);
        request->next = mpi->spare_requests;
        mpi->spare_requests = request;
    }
    return first;
}

void seal_mpi_completed(struct seal_thread *thread, const struct record_mpi_completed *record)
{
    end_request(thread, record->request, record);
}

RARE void seal_mpi_shared_done(struct seal_thread *thread,
                               const struct record_mpi_shared_done *record)
{
    for (uint32_t left = record->requests; left && end_request(thread, SHARED_REQUEST, nullptr);)
        left--;
}

void seal_mpi_released(struct seal_thread *thread, const struct record_mpi_released *record)
{
    end_request(thread, record->request, nullptr);
}

void seal_mpi_wait(struct seal_thread *thread, const struct record_mpi_wait *record)
{
    if (!mpi_begin(thread, record->call, record->site))
        return;
    struct mpi_seal_thread *state = thread->mpi;
    state->awaited_count = MIN(record->tail_size / sizeof *state->awaited, AWAITED_LIMIT);
    memcpy(state->awaited, RECORD_TAIL(record), state->awaited_count * sizeof *state->awaited);
}

static void write_request(struct seal_thread *thread, enum parameter parameter,
                          struct request *request)
{
    for (; request; request = request->partner) {
        mpi_write_unfinished(thread, parameter, &request->operation);
        request->is_awaited = true;
    }
}

static int compare_ages(const void *first, const void *second)
{
    const struct request *a = *(struct request *const *)first,
                         *b = *(struct request *const *)second;
    return ORDER(a->operation.id, b->operation.id);
}

void mpi_finish_requests(struct sealer *sealer)
{
    struct id_map *requests = &sealer->mpi->requests;
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct seal_thread *thread = sealer->threads->pdata[i];
        const struct mpi_seal_thread *state = thread->mpi;
        if (!state)
            continue;
        mpi_write_unfinished(thread, PARAMETER_AWAITS, &state->operation);
        mpi_write_unfinished(thread, PARAMETER_AWAITS, &state->second);
        for (uint32_t at = 0; at < state->awaited_count; at++)
            write_request(thread, PARAMETER_AWAITS, id_map_get(requests, state->awaited[at]));
    }

    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    size_t cursor = 0;
    for (struct request *request; (request = id_map_next(requests, &cursor));)
        if (!request->is_awaited)
            g_ptr_array_add(pending, request);
    g_ptr_array_sort(pending, compare_ages);
    for (unsigned i = 0; i < pending->len; i++) {
        struct request *request = pending->pdata[i];
        write_request(seal_is_open(request->thread) ? request->thread : sealer->threads->pdata[0],
                      PARAMETER_PENDING, request);
    }
}
