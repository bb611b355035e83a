/* What the rest of the sealer asks of its OpenMP part. */
#pragma once

#include "libtrace/seal/sealer.h"

/* Whether the thread is in a team or an explicit task. */
bool openmp_is_busy(const struct seal_thread *thread);
/* The id of the explicit task that the thread runs, or 0. */
uint64_t openmp_running_task(const struct seal_thread *thread);
/* A Comm over these locations, given by their `location`. Equal ones get one id. */
uint32_t openmp_define_comm(struct sealer *sealer, const uint64_t *locations, uint32_t count,
                            uint32_t parent);

/* `main` has ended on this thread. */
void openmp_begin_shutdown(struct seal_thread *thread);
/* This thread has ended a pause: the teams forked in it that are still open appear. */
void openmp_show_teams(struct seal_thread *thread);
