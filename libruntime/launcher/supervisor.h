/* Stands between the program and whoever started `weft run`, so that neither can tell. */
#pragma once

#include <glib.h>
#include <signal.h>

struct supervisor {
    sigset_t mask;             /* as inherited */
    struct sigaction on_child; /* likewise */
    pid_t program, witness;
    int line; /* to the witness */
};

/* From now on signals wait until they can be passed on. */
void supervisor_begin(struct supervisor *supervisor);
/* Gives this process its inherited signals again, before it runs the program. */
void supervisor_restore(const struct supervisor *supervisor);

/* Like fork(), for a child that dies with this process. */
pid_t fork_dependent(void);

/* Passes signals on until the program ends, and returns its wait status. Meanwhile `chore` runs in
 * another process. That is killed at the end, and gone after supervisor_reap(). `forewarn` is
 * called for the signals that mpirun and Slurm send shortly before SIGKILL. */
int supervisor_wait(struct supervisor *supervisor, void *(*chore)(void *), void (*forewarn)(void *),
                    void *context);
void supervisor_reap(struct supervisor *supervisor);

/* Returns the exit status, or dies of the same signal as the program. */
int supervisor_end_like(int wait_status);

/* Whoever waits for the end of a pipe, or for a lock, waits for the program alone. Standard error
 * stays open. */
void release_inherited_descriptors(void);
