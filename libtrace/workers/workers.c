#include "libtrace/workers/workers.h"

#include "libtrace/support/cores.h"
#include "libtrace/support/progress.h"

#include <stdint.h>
#include <string.h>

static const struct worker_network *network;
static worker_job *const *known_jobs;

static void empty(GByteArray *request, GByteArray *answer)
{
    g_byte_array_set_size(request, 0);
    g_byte_array_set_size(answer, 0);
}

static bool take(const struct batch *batch, size_t piece, const GByteArray *answer, GError **error)
{
    if (batch->activity)
        progress_show(batch->activity, (double)(piece + 1) / (double)batch->count);
    return !batch->take || batch->take(batch->context, piece, answer, error);
}

struct pool {
    const struct batch *batch;
    GMutex lock;
    GCond turn_changed;
    size_t next, turn;
    GError *error;
};

static bool claim_piece(struct pool *pool, size_t *piece)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    *piece = pool->next++;
    return *piece < pool->batch->count && !pool->error;
}

static bool await_turn(struct pool *pool, size_t piece)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    while (pool->turn != piece && !pool->error)
        g_cond_wait(&pool->turn_changed, &pool->lock);
    return !pool->error;
}

static void pass_turn(struct pool *pool, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    pool->error = error;
    pool->turn++;
    g_cond_broadcast(&pool->turn_changed);
}

static void *work_in_pool(void *argument)
{
    struct pool *pool = argument;
    const struct batch *batch = pool->batch;
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();
    for (size_t piece; claim_piece(pool, &piece); empty(request, answer)) {
        g_autoptr(GError) error = nullptr;
        bool done = batch->ask(batch->context, piece, request, &error) &&
                    batch->job(request, answer, &error);
        if (!await_turn(pool, piece))
            break;
        done = done && take(batch, piece, answer, &error);
        pass_turn(pool, done ? nullptr : g_steal_pointer(&error));
    }
    return nullptr;
}

static bool run_on_threads(const struct batch *batch, GError **error)
{
    struct pool pool = {.batch = batch};
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.turn_changed);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < MIN(usable_cores(), batch->count); i++) {
        GThread *thread = g_thread_try_new("weft worker", work_in_pool, &pool, nullptr);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    work_in_pool(&pool);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_cond_clear(&pool.turn_changed);
    g_mutex_clear(&pool.lock);
    if (pool.error)
        g_propagate_error(error, pool.error);
    return !pool.error;
}

/* A message ends in a mark: the job's number in a request, and success in an answer. */
enum {
    DISMISSED = UINT8_MAX
};

static void send_marked(int peer, GByteArray *message, uint8_t mark)
{
    g_byte_array_append(message, &mark, 1);
    network->send(peer, message->data, message->len);
}

static uint8_t receive_marked(int peer, GByteArray *message)
{
    g_byte_array_set_size(message, (unsigned)network->await(peer));
    network->receive(peer, message->data, message->len);
    return message->data[--message->len];
}

static void serve(void)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();
    for (uint8_t job; (job = receive_marked(0, request)) != DISMISSED; empty(request, answer)) {
        g_autoptr(GError) error = nullptr;
        bool done = known_jobs[job](request, answer, &error);
        if (!done) {
            empty(request, answer);
            g_byte_array_append(answer, (uint8_t *)error->message,
                                (unsigned)strlen(error->message));
        }
        send_marked(0, answer, done);
    }
}

static int process_for(size_t piece)
{
    return (int)(piece % (size_t)network->size);
}

static bool hand_out(const struct batch *batch, size_t piece, GByteArray *request, GError **error)
{
    uint8_t job = 0;
    while (known_jobs[job] != batch->job)
        g_assert(known_jobs[job++]);
    if (process_for(piece) == 0)
        return true;
    g_byte_array_set_size(request, 0);
    if (!batch->ask(batch->context, piece, request, error))
        return false;
    send_marked(process_for(piece), request, job);
    return true;
}

static bool collect(const struct batch *batch, size_t piece, GByteArray *request,
                    GByteArray *answer, GError **error)
{
    empty(request, answer);
    if (process_for(piece) == 0)
        return batch->ask(batch->context, piece, request, error) &&
               batch->job(request, answer, error);
    return receive_marked(process_for(piece), answer) ||
           fail(error, "%.*s", (int)answer->len, (const char *)answer->data);
}

/* Each process has one piece at a time. */
static bool run_on_network(const struct batch *batch, GError **error)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    g_autoptr(GByteArray) answer = g_byte_array_new();
    size_t handed = 0, collected = 0;
    bool well = true;
    while (well && collected < batch->count) {
        if (handed < MIN(batch->count, collected + (size_t)network->size)) {
            well = hand_out(batch, handed, request, error);
            handed += well;
        } else {
            well = collect(batch, collected, request, answer, error) &&
                   take(batch, collected, answer, error);
            collected++;
        }
    }
    for (; collected < handed; collected++)
        if (process_for(collected) != 0)
            receive_marked(process_for(collected), answer);
    return well;
}

bool workers_run(const struct batch *batch, GError **error)
{
    if (batch->activity)
        progress_show(batch->activity, 0);
    bool done = network ? run_on_network(batch, error) : run_on_threads(batch, error);
    if (batch->activity)
        progress_hide();
    return done;
}

void workers_connect(const struct worker_network *connected, worker_job *const *jobs)
{
    network = connected;
    known_jobs = jobs;
    if (network->own != 0)
        serve();
}

void workers_dismiss(void)
{
    for (int peer = 1; network->own == 0 && peer < network->size; peer++)
        network->send(peer, &(uint8_t){DISMISSED}, 1);
    network = nullptr;
}

size_t workers_count(void)
{
    return network ? (size_t)network->size : usable_cores();
}
