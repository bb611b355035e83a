#include "libtrace/archive/chunk_queue.h"

#include "libtrace/format/vocabulary.h"
#include "libtrace/support/cores.h"
#include "libtrace/support/write_fully.h"

#include <fcntl.h>

/* A local disk needs one, and a file server gains from a few. */
#define MOST_WRITERS 4
#define MOST_CHUNKS_IN_FLIGHT 8

struct chunk {
    uint8_t bytes[ARCHIVE_EVENT_CHUNK];
    struct chunk_queue *queue;
    int descriptor, failure;
    off_t offset;
    size_t size;
};

struct chunk_pool {
    GThreadPool *writers; /* nullptr: the caller writes */
    bool has_tried_writers;
    GAsyncQueue *written;
    unsigned in_flight;
    GQueue spare;
};

struct chunk_queue {
    struct chunk_pool *pool;
    char *path;
    struct chunk *current;
    unsigned in_flight;
    int descriptor, failure;
    off_t size;
};

struct chunk_pool *chunk_pool_new(void)
{
    struct chunk_pool *pool = g_new0(struct chunk_pool, 1);
    pool->written = g_async_queue_new();
    return pool;
}

void chunk_pool_free(struct chunk_pool *pool)
{
    if (pool->writers)
        g_thread_pool_free(pool->writers, false, true);
    g_async_queue_unref(pool->written);
    g_queue_clear_full(&pool->spare, g_free);
    g_free(pool);
}

struct chunk_queue *chunk_queue_new(struct chunk_pool *pool, char *path)
{
    struct chunk_queue *queue = g_new(struct chunk_queue, 1);
    *queue = (struct chunk_queue){.pool = pool, .path = path, .descriptor = -1};
    return queue;
}

static void write_chunk(void *item, void *written)
{
    struct chunk *chunk = item;
    if (!chunk->failure &&
        !write_fully(chunk->descriptor, chunk->bytes, chunk->size, chunk->offset))
        chunk->failure = errno;
    g_async_queue_push(written, chunk);
}

/* nullptr if no thread can be had, or if the rank is bound to one core and would gain nothing. */
static GThreadPool *start_writers(struct chunk_pool *pool)
{
    size_t cores = usable_cores();
    if (cores < 2)
        return nullptr;
    g_autoptr(GError) error = nullptr;
    GThreadPool *writers =
        g_thread_pool_new(write_chunk, pool->written, (int)MIN(cores, MOST_WRITERS), true, &error);
    if (error && writers)
        g_thread_pool_free(g_steal_pointer(&writers), true, false);
    return writers;
}

static void take_back(struct chunk_pool *pool, struct chunk *chunk)
{
    pool->in_flight--;
    chunk->queue->in_flight--;
    if (!chunk->queue->failure)
        chunk->queue->failure = chunk->failure;
    g_queue_push_head(&pool->spare, chunk);
}

uint8_t *chunk_queue_current(struct chunk_queue *queue)
{
    struct chunk_pool *pool = queue->pool;
    if (queue->current)
        return queue->current->bytes;
    while (pool->in_flight >= MOST_CHUNKS_IN_FLIGHT)
        take_back(pool, g_async_queue_pop(pool->written));
    for (struct chunk *chunk; (chunk = g_async_queue_try_pop(pool->written));)
        take_back(pool, chunk);
    queue->current = pool->spare.length ? g_queue_pop_head(&pool->spare) : g_new(struct chunk, 1);
    return queue->current->bytes;
}

static void append(struct chunk_queue *queue, size_t size)
{
    struct chunk_pool *pool = queue->pool;
    if (queue->descriptor < 0 && !queue->failure &&
        (queue->descriptor = open(queue->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        queue->failure = errno;
    struct chunk *chunk = g_steal_pointer(&queue->current);
    chunk->queue = queue;
    chunk->descriptor = queue->descriptor;
    chunk->failure = queue->failure;
    chunk->offset = queue->size;
    chunk->size = size;
    queue->size += (off_t)size;
    queue->in_flight++;
    pool->in_flight++;
    /* The caller waits for a last chunk anyway. */
    if (pool->writers && size == ARCHIVE_EVENT_CHUNK)
        g_thread_pool_push(pool->writers, chunk, nullptr);
    else
        write_chunk(chunk, pool->written);
}

void chunk_queue_send(struct chunk_queue *queue)
{
    struct chunk_pool *pool = queue->pool;
    if (!pool->has_tried_writers)
        pool->writers = start_writers(pool);
    pool->has_tried_writers = true;
    append(queue, ARCHIVE_EVENT_CHUNK);
}

bool chunk_queue_close(struct chunk_queue *queue, size_t size, GError **error)
{
    if (queue->current)
        append(queue, size);
    while (queue->in_flight)
        take_back(queue->pool, g_async_queue_pop(queue->pool->written));
    if (queue->descriptor >= 0 && close(queue->descriptor) != 0 && !queue->failure)
        queue->failure = errno;
    errno = queue->failure;
    bool done = !queue->failure || fail_errno(error, "cannot write %s", queue->path);
    g_free(queue->path);
    g_free(queue);
    return done;
}
