/* The chunks of an event file on their way to the disk. Where the process has a second core,
 * another thread makes the system calls while the next chunk is being filled. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

/* Takes the path. */
struct chunk_queue *chunk_queue_new(char *path);
/* The chunk to be filled, of ARCHIVE_EVENT_CHUNK bytes. */
uint8_t *chunk_queue_current(struct chunk_queue *queue);
/* Appends all of the current chunk. */
void chunk_queue_send(struct chunk_queue *queue);
/* Appends `size` bytes of the current chunk, waits for all writes, and frees the queue. */
MUST_CHECK bool chunk_queue_close(struct chunk_queue *queue, size_t size, GError **error);
