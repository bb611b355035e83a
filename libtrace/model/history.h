/* How each task and join node ended. A dependence can name any of them, however old, so the table
 * is kept in pages, and those not used lately wait in a temporary file. */
#pragma once

#include "libtrace/model/scratch.h"
#include "libtrace/support/id_map.h"

struct ending {
    uint64_t time, depth;
    uint32_t thread; /* index + 1, or 0 if nothing has ended */
    uint32_t tasks;  /* 1 for a task that has ended; for a join node, its members */
};

#define HISTORY_BATCH 64

struct history {
    /* Entered together, so that their cache misses overlap. */
    struct pending_ending {
        struct id_map *pages;
        uint64_t id;
        struct ending ending;
    } pending[HISTORY_BATCH];
    unsigned pending_count;
    struct scratch file;
    uint64_t file_size;
    struct history_page **resident; /* a ring, oldest first from `hand` */
    size_t capacity, hand;
    GError *error; /* of the file; endings are lost from then on */
};

void history_init(struct history *history, uint32_t threads);
/* `pages` is the table of one process. */
void history_put(struct history *history, struct id_map *pages, uint64_t id, struct ending ending);
/* The entry is valid until the next call. */
struct ending *history_edit(struct history *history, struct id_map *pages, uint64_t id);
struct ending history_get(struct history *history, const struct id_map *pages, uint64_t id);
/* Call this before freeing the tables' values with g_free(). */
void history_clear(struct history *history);
