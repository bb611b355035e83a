/* Bytes that wait on disk. A thread writes them while the caller goes on. The files have no names,
 * so they go when the process does, and each goes as soon as all of it is released. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>
#include <sys/types.h>

struct extent {
    off_t offset;
    uint32_t file, size;
};

/* `path` is free for the spool to use. Errors name `purpose`. */
struct spool *spool_new(const char *path, const char *purpose);
void spool_free(struct spool *spool);

/* Takes over the allocated bytes, and queues them. */
struct extent spool_add(struct spool *spool, uint8_t *bytes, uint32_t size);
/* Waits for the writing under way, and starts on the queue. */
MUST_CHECK bool spool_start_writing(struct spool *spool, GError **error);
MUST_CHECK bool spool_wait(struct spool *spool, GError **error);

/* Only after waiting. Threads may read at once, and one may release what none is reading. */
MUST_CHECK bool spool_read(const struct spool *spool, struct extent extent, uint8_t *bytes,
                           GError **error);
void spool_release(struct spool *spool, struct extent extent);
