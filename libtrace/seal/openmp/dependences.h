/* Rebuilds the dependence graph among the children of one task from their depend clauses. The
 * runtime reports only the edges to tasks that have not finished. */
#pragma once

#include "libtrace/seal/sealer.h"
#include "libtrace/support/id_list.h"

struct dependence_graph;

/* Appends the record's items, one number each. */
void dependences_collect(struct id_list *items, const struct record_dependences *record);
/* Adds a task, and writes its predecessors. Task 0 is a taskwait, which adds nothing.
 * `items` are reordered. The graph is created at first use. */
void dependences_write(struct seal_thread *thread, struct dependence_graph **graph, uint64_t task,
                       struct id_list *items);
void dependence_graph_free(struct dependence_graph *graph);
