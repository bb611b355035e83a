/* The work beside a recording program: it takes a place in the trace directory, keeps the launch
 * file, brings the journals to disk, and seals them. */
#pragma once

#include "libruntime/job.h"
#include "libruntime/settings.h"
#include "libtrace/journal/launch.h"
#include "libtrace/seal/runs.h"

struct watch {
    /* The caller sets these three. */
    struct job job;
    const char *program;         /* as the user named it */
    struct launch_header header; /* its program_pid */

    char *id, *directory;
    struct seat seat;
    int file;
    struct mirror *mirror;
    bool mirror_has_failed;
};

static inline uint32_t watch_rank(const struct watch *watch)
{
    return watch->job.rank == JOURNAL_NO_RANK ? 0 : watch->job.rank;
}

/* Sets `id` and `directory`, which may be a new one. */
void watch_locate(struct watch *watch, const struct settings *settings);
MUST_CHECK bool watch_begin(struct watch *watch, const struct settings *settings, GError **error);
/* Saves the header and the node's topology. That takes a while, so the program runs already. */
void watch_describe_node(struct watch *watch);
/* Due every HEARTBEAT_SECONDS. */
void watch_beat(struct watch *watch);
/* A heartbeat that waits for no disk, so that a trace lasts until a kill that may follow. */
void watch_note_life(struct watch *watch);
/* Notes that the program has ended, with the header's status if it has one. */
void watch_end(struct watch *watch);
/* Tells the user of any failure. */
void watch_seal(struct watch *watch);
void watch_clear(struct watch *watch);
