#include "mpi/skipped.h"

#include "libtrace/support/hash_slot.h"
#include "libtrace/support/order.h"
#include "mpi/operation.h"

#include <search.h>
#include <stdlib.h>

/* With more channels than this, the counts are noted early, to keep the memory flat. */
#define CHANNEL_LIMIT 40000
#define FRONT_BITS 7

/* A request from the pause that is still open. `comm` is 0 unless it receives. */
struct open_request {
    struct record_mpi_adopted noted;
    uint64_t serial; /* tells equal handles apart; 0 matches any */
};

_Atomic bool has_skipped;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *channels, *requests; /* trees of struct record_mpi_skipped and struct open_request */
static unsigned channel_count;
static uint64_t last_serial;
/* In front of the trees, by hash. A free place for a request holds NULL_REQUEST. */
static struct record_mpi_skipped *recent_channels[1 << FRONT_BITS];
static struct record_mpi_adopted recent_requests[1 << FRONT_BITS];
static uint64_t shared_requests;

/* A lock would wait for MPI's stores to other cores, so it is left out where it can be. */
static void take_lock(void)
{
    if (library.is_concurrent)
        pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    if (library.is_concurrent)
        pthread_mutex_unlock(&lock);
}

static size_t front_slot(uint64_t key)
{
    return hash_slot(key, FRONT_BITS);
}

static int compare_channels(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct record_mpi_skipped, count));
}

static int compare_requests(const void *first, const void *second)
{
    const struct open_request *a = first, *b = second;
    int order = ORDER(a->noted.request, b->noted.request);
    return order || !a->serial || !b->serial ? order : ORDER(a->serial, b->serial);
}

static void insert(void **tree, const void *item, size_t size,
                   int (*compare)(const void *, const void *))
{
    void *copy = malloc(size);
    if (!copy || !tsearch(memcpy(copy, item, size), tree, compare)) {
        free(copy);
        recorder_stop(ENOMEM, clock_now());
    }
}

static void note_channel(void *channel)
{
    thread_note(RECORD_mpi_skipped, clock_now(), channel, sizeof(struct record_mpi_skipped),
                nullptr, 0);
    free(channel);
}

static void note_request(void *request)
{
    thread_note(RECORD_mpi_adopted, clock_now(), request, sizeof(struct record_mpi_adopted),
                nullptr, 0);
    free(request);
}

static void note_channels(void)
{
    tdestroy(channels, note_channel);
    channels = nullptr;
    channel_count = 0;
    memset(recent_channels, 0, sizeof recent_channels);
}

RARE void skipped_note_all(void)
{
    take_lock();
    note_channels();
    tdestroy(requests, note_request);
    requests = nullptr;
    for (; shared_requests; shared_requests--)
        NOTE(mpi_adopted, clock_now(), .request = SHARED_REQUEST);
    for (struct record_mpi_adopted *open = recent_requests;
         open < recent_requests + (1 << FRONT_BITS); open++) {
        if (open->request != NULL_REQUEST)
            NOTE(mpi_adopted, clock_now(), open->request, open->comm, open->peer, open->tag);
        open->request = NULL_REQUEST;
    }
    has_skipped = false;
    release_lock();
}

static void count_one(enum skipped_kind kind, uint32_t comm, int32_t peer, int32_t tag)
{
    struct record_mpi_skipped channel = {kind, comm, peer, tag, 1};
    if (!comm || peer < 0 || tag < 0)
        return;
    struct record_mpi_skipped **recent = &recent_channels[front_slot(
        (((uint64_t)comm << 2 | kind) << 20 ^ (uint64_t)peer) << 20 ^ (uint64_t)tag)];
    if (*recent && (*recent)->kind == kind && (*recent)->comm == comm && (*recent)->peer == peer &&
        (*recent)->tag == tag) {
        (*recent)->count++;
        return;
    }
    struct record_mpi_skipped **known = tfind(&channel, &channels, compare_channels);
    if (known) {
        *recent = *known;
        (*known)->count++;
        return;
    }
    atomic_store_explicit(&has_skipped, true, memory_order_relaxed);
    if (channel_count == CHANNEL_LIMIT)
        note_channels();
    channel_count++;
    insert(&channels, &channel, sizeof channel, compare_channels);
}

static void add_request(struct record_mpi_adopted noted)
{
    struct record_mpi_adopted *recent = &recent_requests[front_slot(noted.request)];
    atomic_store_explicit(&has_skipped, true, memory_order_relaxed);
    if (noted.request == SHARED_REQUEST && !noted.comm) {
        shared_requests++;
    } else if (recent->request == NULL_REQUEST) {
        *recent = noted;
    } else {
        struct open_request open = {noted, ++last_serial};
        insert(&requests, &open, sizeof open, compare_requests);
    }
}

static bool take_request(uint64_t request, struct record_mpi_adopted *noted)
{
    struct record_mpi_adopted *recent = &recent_requests[front_slot(request)];
    if (request == SHARED_REQUEST && shared_requests) {
        shared_requests--;
        *noted = (struct record_mpi_adopted){.request = request};
        return true;
    }
    if (request != NULL_REQUEST && recent->request == request) {
        *noted = *recent;
        recent->request = NULL_REQUEST;
        return true;
    }
    struct open_request key = {.noted.request = request};
    struct open_request **found = tfind(&key, &requests, compare_requests);
    struct open_request *open = found ? *found : nullptr;
    if (!open)
        return false;
    *noted = open->noted;
    tdelete(open, &requests, compare_requests);
    free(open);
    return true;
}

RARE void skip_operation(struct operation operation, uint64_t request, const MPI_Status *status)
{
    const struct record_mpi_receive *receive = &operation.receive;
    struct record_mpi_adopted open = {.request = request};
    take_lock();
    if (operation.kind == RECORD_mpi_send)
        count_one(SKIPPED_SENDS, operation.send.comm, operation.send.peer, operation.send.tag);
    else if (operation.kind == RECORD_mpi_collective)
        count_one(SKIPPED_COLLECTIVES, operation.collective.comm, 0, 0);
    else if (operation.kind == RECORD_mpi_receive && status)
        count_one(SKIPPED_RECEIVES, receive->comm, status->MPI_SOURCE, status->MPI_TAG);
    else if (operation.kind == RECORD_mpi_receive && receive->peer != NOTED_NOBODY)
        open = (struct record_mpi_adopted){request, receive->comm, receive->peer, receive->tag};
    if (request != NULL_REQUEST)
        add_request(open);
    release_lock();
}

RARE bool skipped_finish(uint64_t request, const MPI_Status *status)
{
    struct record_mpi_adopted open;
    take_lock();
    bool is_skipped = take_request(request, &open);
    if (is_skipped && !(status && status_is_cancelled(status)))
        count_one(SKIPPED_RECEIVES, open.comm,
                  status && open.peer == NOTED_ANY ? status->MPI_SOURCE : open.peer,
                  status && open.tag == NOTED_ANY ? status->MPI_TAG : open.tag);
    release_lock();
    return is_skipped;
}

RARE bool skipped_rename(uint64_t request, uint64_t new_request)
{
    struct record_mpi_adopted open;
    take_lock();
    bool is_skipped = take_request(request, &open);
    open.request = new_request;
    if (is_skipped)
        add_request(open);
    release_lock();
    return is_skipped;
}
