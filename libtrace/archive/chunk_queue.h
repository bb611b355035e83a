/* The chunks of event files on their way to the disk. Where the process has a second core, other
 * threads make the system calls while the next chunks are being filled. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

/* Those threads and the spare chunks. One thread at a time may use it and its queues. */
struct chunk_pool *chunk_pool_new(void);
/* Its queues are closed. */
void chunk_pool_free(struct chunk_pool *pool);

/* For one file. Takes the path. */
struct chunk_queue *chunk_queue_new(struct chunk_pool *pool, char *path);
/* The chunk to be filled, of ARCHIVE_EVENT_CHUNK bytes. */
uint8_t *chunk_queue_current(struct chunk_queue *queue);
/* Appends all of the current chunk. */
void chunk_queue_send(struct chunk_queue *queue);
/* Appends `size` bytes of the current chunk, waits for all writes, and frees the queue. */
MUST_CHECK bool chunk_queue_close(struct chunk_queue *queue, size_t size, GError **error);
