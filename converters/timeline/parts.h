/* What timeline.c, which collects the records, shares with writing.c. */
#pragma once

#include "converters/timeline/timeline.h"

/* timeline.c */

/* Gives the block as a worker gets it. Several threads may load at once. */
MUST_CHECK bool timeline_load(const struct timeline *timeline, const struct block *block,
                              GByteArray *bytes, GError **error);
/* Frees the block's place in the spool. */
void timeline_release(struct timeline *timeline, const struct block *block);
/* Takes that many blocks out from the start, and leaves an empty one in their place. */
GArray *timeline_take_oldest(struct timeline *timeline, unsigned count);
/* Waits for what is being written in the background. Fails if any write has. */
MUST_CHECK bool timeline_settle(struct timeline *timeline, GError **error);

/* writing.c */

/* Starts writing the blocks that are unlikely to get more records, if the format allows it. */
MUST_CHECK bool writing_start_early(struct timeline *timeline, GError **error);
MUST_CHECK bool writing_wait(struct timeline *timeline, GError **error);

static inline struct block *block_at(const GArray *blocks, size_t index)
{
    return &g_array_index(blocks, struct block, index);
}

static inline size_t block_size(const struct block *block)
{
    return block->spooled + block->used;
}
