/* The calls that start, complete and free requests. The recorder only notes handles: the sealer
 * knows what each stands for. */
#include "mpi/handle_table.h"
#include "mpi/operation.h"
#include "mpi/polls.h"
#include "mpi/skipped.h"

#include <stdlib.h>

#define REQUESTS_ON_STACK 128

struct persistent {
    struct operation operation;
    bool is_active;
};

static struct handle_table persistents;

void prepare_persistent(struct call *call, struct operation operation)
{
    struct persistent persistent = {operation, false};
    persistent.operation.enter.call = call->row->value | CALL_CONTINUES;
    call_enter(call);
    bool has_succeeded = call_real(call);
    if (has_succeeded)
        handle_table_put(&persistents, request_number(*ARG(MPI_Request *, request)), &persistent,
                         sizeof persistent);
    call_leave(call, has_succeeded);
}

ALWAYS_INLINE int request_count(const struct call *call)
{
    int count = HAS(count) ? ARG(int, count) : 1;
    return WORD(request) && count > 0 ? count : 0;
}

void wrap_start(struct call *call)
{
    const MPI_Request *requests = ARG(MPI_Request *, request);
    int count = request_count(call);
    uint64_t clock = clock_now();
    if (call->is_noted)
        BEGIN(mpi_enter, clock);
    for (int i = 0; i < count; i++) {
        uint64_t request = request_number(requests[i]);
        struct persistent *persistent = handle_table_get(&persistents, request);
        if (!persistent)
            continue;
        persistent->is_active = true;
        if (!call->is_noted) {
            skip_operation(persistent->operation, request, nullptr);
            continue;
        }
        operation_note(&persistent->operation, clock);
        NOTE(mpi_issued, clock, request);
    }
    call_leave(call, call_real(call));
}

/* False for a persistent request that had not been started. */
RARE static bool deactivate(uint64_t request)
{
    struct persistent *persistent = handle_table_get(&persistents, request);
    if (!persistent)
        return true;
    bool was_active = persistent->is_active;
    persistent->is_active = false;
    return was_active;
}

/* A call that may complete requests. A poll is noted only once it has completed one, and in a
 * pause so is a wait: what began before the pause is recorded to its end. */
struct completion {
    struct call *call;
    uint64_t begin, end;
    bool has_begun;
    uint32_t shared;
};

/* The tail is written in place, since a copy would have to wait for the stores that it reads. */
ALWAYS_INLINE void note_wait(const struct call *call, uint64_t clock, const uint64_t *requests,
                             int count)
{
    struct lane *lane = &this_thread.lane;
    const size_t head = sizeof(record_stamp) + sizeof(struct record_mpi_wait);
    if (!thread_is_ready(clock, head + AWAITED_LIMIT * sizeof *requests))
        return;
    unsigned char *tail = lane->block->records + lane->used + head;
    uint16_t size = 0;
    uint64_t key = call->site;
    for (int i = 0; i < count && size < AWAITED_LIMIT * sizeof *requests; i++) {
        memcpy(tail + size, &requests[i], sizeof *requests);
        size += requests[i] > SHARED_REQUEST ? sizeof *requests : 0;
        key = key * 9 + requests[i];
    }
    struct repeat repeat = repeat_find(key, RECORD_mpi_wait, head + size);
    const struct record_mpi_wait *earlier = repeat.fields;
    bool is_same = earlier && earlier->tail_size == size && earlier->call == call->row->value &&
                   earlier->site == call->site;
    for (size_t at = 0; is_same && at < size; at += sizeof *requests)
        is_same = memcmp(tail + at - repeat.distance, tail + at, sizeof *requests) == 0;
    if (!repeat_note(repeat, is_same, clock))
        lane_append(lane, RECORD_mpi_wait, clock,
                    &(struct record_mpi_wait){size, call->row->value, call->site},
                    sizeof(struct record_mpi_wait), nullptr, size);
}

ALWAYS_INLINE struct completion completion_begin(struct call *call, const uint64_t *requests,
                                                 int count)
{
    struct completion completion = {.call = call, .begin = clock_now()};
    if (!call->is_noted || call->row->mode == MODE_POLLING)
        return completion;
    note_wait(call, call_begins_at(call, completion.begin), requests, count);
    completion.has_begun = true;
    return completion;
}

/* Returns the time of the call's end. */
ALWAYS_INLINE uint64_t completion_show(struct completion *completion)
{
    const struct call *call = completion->call;
    if (!completion->has_begun)
        BEGIN(mpi_enter, completion->begin);
    completion->has_begun = true;
    if (!completion->end)
        completion->end = thread_observe();
    return completion->end;
}

ALWAYS_INLINE void completion_add(struct completion *completion, uint64_t request,
                                  const MPI_Status *status)
{
    if (UNLIKELY(!completion->call->is_noted) && skipped_finish(request, status))
        return;
    uint64_t end = completion_show(completion);
    if (request == SHARED_REQUEST) {
        completion->shared++;
        return;
    }
    struct record_mpi_completed completed = {
        request, noted_peer(status->MPI_SOURCE), status->MPI_TAG,
        status_is_cancelled(status) ? BYTES_CANCELLED : status_bytes(status)};
    NOTE_REPEATABLE(mpi_completed, end, completed, COMPLETED_FIELDS);
}

ALWAYS_INLINE void completion_end(struct completion *completion)
{
    if (UNLIKELY(completion->shared > UINT8_MAX)) {
        NOTE(mpi_shared_done, completion->end, completion->shared);
        completion->shared = 0;
    }
    if (!completion->has_begun) {
        /* A copy, so that the call's address stays unknown and its row can be folded. */
        struct call copy = *completion->call;
        polls_add_timed(&copy, completion->begin);
        return;
    }
    NOTE(mpi_leave, completion_show(completion), (uint8_t)completion->shared);
    if (completion->call->row->mode == MODE_POLLING)
        polls_heed_success(completion->begin, completion->end);
}

ALWAYS_INLINE int count_completed(const struct call *call, int count)
{
    if (HAS(flag) && !*ARG(int *, flag))
        return 0;
    if (HAS(done))
        return *ARG(int *, done) == MPI_UNDEFINED ? 0 : *ARG(int *, done);
    return HAS(indices) ? *ARG(int *, indices) != MPI_UNDEFINED : count;
}

/* `before` and `spare` have room for all requests. */
ALWAYS_INLINE void complete(struct call *call, int count, uint64_t *before, MPI_Status *spare)
{
    const MPI_Request *requests = ARG(MPI_Request *, request);
    for (int i = 0; i < count; i++)
        before[i] = request_number((call->outcome ? call->outcome->requests_before : requests)[i]);
    const MPI_Status *statuses = call_keep_status(call, spare);

    struct completion completion = completion_begin(call, before, count);
    int completed = call_real(call) && count ? count_completed(call, count) : 0;
    bool has_errors = (int)call->result != MPI_SUCCESS && HAS(statuses);
    for (int i = 0; i < completed; i++) {
        int at = HAS(indices) ? ARG(int *, indices)[i] : i;
        if (at < 0 || at >= count || before[at] == NULL_REQUEST ||
            (has_errors && statuses[i].MPI_ERROR == MPI_ERR_PENDING))
            continue;
        if (requests[at] == library.no_request || deactivate(before[at]))
            completion_add(&completion, before[at], &statuses[i]);
    }
    completion_end(&completion);
}

void wrap_complete(struct call *call)
{
    uint64_t few_before[REQUESTS_ON_STACK];
    MPI_Status few_spare[REQUESTS_ON_STACK];
    int count = request_count(call);
    uint64_t *many = nullptr;
    if (UNLIKELY(count > REQUESTS_ON_STACK) &&
        !(many = malloc(count * (sizeof *few_before + sizeof *few_spare)))) {
        recorder_stop(ENOMEM, clock_now());
        call_real(call);
        return;
    }
    complete(call, count, many ? many : few_before, many ? (void *)(many + count) : few_spare);
    if (many)
        free(many);
}

static void complete_one(struct call *call, uint64_t request)
{
    MPI_Status spare;
    const MPI_Status *status = call_keep_status(call, &spare);
    struct completion completion = completion_begin(call, &request, 1);
    if (call_real(call))
        completion_add(&completion, request, status);
    completion_end(&completion);
}

/* The file stands for the request, since it can have only one split access at a time. */
void wrap_split_end(struct call *call)
{
    complete_one(call, WORD(file));
}

/* The message stands for the request until MPI_Imrecv gives it one. */
void wrap_matched(struct call *call)
{
    uint64_t message = WORD(message) ? HANDLE_NUMBER(*ARG(MPI_Message *, message)) : NULL_REQUEST;
    if (call->row->mode == MODE_BLOCKING) {
        complete_one(call, message);
        return;
    }
    struct completion completion = completion_begin(call, &message, 1);
    if (call_real(call) && (call->is_noted || !skipped_rename(message, issued_request(call))))
        NOTE(mpi_reissued, completion_show(&completion), message, issued_request(call));
    completion_end(&completion);
}

void wrap_release(struct call *call)
{
    MPI_Request handle = WORD(request) ? *ARG(MPI_Request *, request) : library.no_request;
    uint64_t request = request_number(handle);
    struct completion completion = completion_begin(call, nullptr, 0);
    /* The last chance to learn whether a receive was cancelled or whose message it got. */
    bool is_active = request != NULL_REQUEST && deactivate(request);
    int is_complete = false;
    MPI_Status status;
    if (is_active)
        PMPI(Request_get_status)(handle, &is_complete, &status);
    handle_table_remove(&persistents, request);
    if (is_complete)
        completion_add(&completion, request, &status);
    else if (is_active && (call->is_noted || !skipped_finish(request, nullptr)))
        NOTE(mpi_released, completion_show(&completion), request);
    call_real(call);
    completion.end = clock_now();
    completion_end(&completion);
}
