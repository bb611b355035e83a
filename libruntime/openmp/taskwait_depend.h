/* `taskwait depend`, which also precedes an if(0) task with dependences. OMPT alone is not enough
 * here: LLVM 19 leaves the types inoutset, mutexinoutset and omp_all_memory unset, writes past its
 * buffer for the first two, and does not say that the wait belongs to the task. */
#pragma once

#include "libruntime/openmp/notes.h"

/* Adds the dependences of the wait that is beginning. False if none is. */
bool taskwait_depend_add_items(struct dependence_list *list);

/* Whether the wait just ended was part of the undeferred task that is created from `code`. */
bool taskwait_depend_was_for(const void *code);
