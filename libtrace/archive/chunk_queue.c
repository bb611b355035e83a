#include "libtrace/archive/chunk_queue.h"

#include "libtrace/format/vocabulary.h"
#include "libtrace/support/cores.h"
#include "libtrace/support/write_fully.h"

#include <fcntl.h>

#define CHUNKS_IN_FLIGHT 4

struct chunk_queue {
    char *path;
    uint8_t *current;
    unsigned chunks;
    GThreadPool *writer; /* NULL: the caller writes */
    GAsyncQueue *written;
    /* These belong to whoever writes. */
    int descriptor, failure;
    off_t size;
};

struct chunk_queue *chunk_queue_new(char *path)
{
    struct chunk_queue *queue = g_new(struct chunk_queue, 1);
    *queue = (struct chunk_queue){
        .path = path, .written = g_async_queue_new_full(g_free), .descriptor = -1};
    return queue;
}

uint8_t *chunk_queue_current(struct chunk_queue *queue)
{
    if (queue->current || (queue->current = g_async_queue_try_pop(queue->written)))
        return queue->current;
    if (queue->chunks == CHUNKS_IN_FLIGHT)
        return queue->current = g_async_queue_pop(queue->written);
    queue->chunks++;
    return queue->current = g_malloc(ARCHIVE_EVENT_CHUNK);
}

static void append(struct chunk_queue *queue, const uint8_t *bytes, size_t size)
{
    if (queue->failure || !size)
        return;
    if (queue->descriptor < 0)
        queue->descriptor = open(queue->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (queue->descriptor < 0 || !write_fully(queue->descriptor, bytes, size, queue->size))
        queue->failure = errno;
    queue->size += (off_t)size;
}

static void write_chunk(void *chunk, void *context)
{
    struct chunk_queue *queue = context;
    append(queue, chunk, ARCHIVE_EVENT_CHUNK);
    g_async_queue_push(queue->written, chunk);
}

/* NULL if no thread can be had, or if the rank is bound to one core and would gain nothing. */
static GThreadPool *start_writer(struct chunk_queue *queue)
{
    if (usable_cores() < 2)
        return NULL;
    g_autoptr(GError) error = NULL;
    GThreadPool *writer = g_thread_pool_new(write_chunk, queue, 1, true, &error);
    if (error && writer)
        g_thread_pool_free(g_steal_pointer(&writer), true, false);
    return writer;
}

void chunk_queue_send(struct chunk_queue *queue)
{
    if (!queue->writer && !queue->size)
        queue->writer = start_writer(queue);
    if (queue->writer)
        g_thread_pool_push(queue->writer, g_steal_pointer(&queue->current), NULL);
    else
        write_chunk(g_steal_pointer(&queue->current), queue);
}

bool chunk_queue_close(struct chunk_queue *queue, size_t size, GError **error)
{
    if (queue->writer)
        g_thread_pool_free(queue->writer, false, true);
    append(queue, queue->current, size);
    if (queue->descriptor >= 0 && close(queue->descriptor) != 0 && !queue->failure)
        queue->failure = errno;
    errno = queue->failure;
    bool done = !queue->failure || fail_errno(error, "cannot write %s", queue->path);
    g_async_queue_unref(queue->written);
    g_free(queue->current);
    g_free(queue->path);
    g_free(queue);
    return done;
}
