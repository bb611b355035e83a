/* Several runs into one directory. They are numbered in the order in which their first ranks
 * start. The latest has the directory, and run N before it has DIR/earlier-N. Ranks agree on this
 * by renames alone, with no lock and no waiting, so it holds across nodes and after any kill. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

struct seat {
    char *job;    /* "N-ID", as journals and archives name the run */
    char *folder; /* of the launch */
    unsigned number;
    bool is_first; /* this rank has opened the run */
};

/* Creates the directory and the launch's folder. A rank that starts again under the same `id`
 * joins the next run. */
MUST_CHECK bool runs_join(const char *directory, const char *id, uint32_t rank, struct seat *seat,
                          GError **error);
void seat_clear(struct seat *seat);

/* The folders of the directory's launches whose names, N-ID.RANK, match the pattern. */
GPtrArray *runs_list_launches(const char *directory, const char *pattern);
char *runs_job_of_launch(const char *name);
uint32_t runs_rank_of_launch(const char *name);

/* Moves aside what earlier runs have left, unless that has been done. Returns the folder that
 * took the latest of it, or nullptr. */
char *runs_tidy(const char *directory);

/* A rank of an earlier run can start after the tidying. These take the name of its launch. */
bool runs_is_latest(const char *directory, const char *name);
void runs_move_launch_aside(const char *directory, const char *name);

/* Moves a whole archive to its place as that rank of the job, and returns the run's directory. */
char *runs_publish(const char *directory, const char *job, uint32_t rank, const char *archive,
                   GError **error);

/* Whether the directory's rank-N is a finished archive of that job. */
bool runs_has_archive(const char *directory, const char *job, uint32_t rank);

/* Makes rank-N a link to a snapshot in a launch's folder, unless it is a finished archive. */
MUST_CHECK bool runs_link_snapshot(const char *directory, uint32_t rank, const char *snapshot,
                                   GError **error);
