/* How a Paraver trace groups its rows: threads in tasks, and tasks on nodes. It gives the header of
 * the .prv file and the names of the .row file. */
#pragma once

#include "libtrace/model/model.h"

/* Paraver drops further rows without a word. */
#define MOST_ROWS 65535

/* All count from 1. As with Extrae, each row has a CPU of its own on its task's node. */
struct place {
    uint32_t cpu, task, thread;
};

struct layout;

struct layout *layout_new(void);
void layout_free(struct layout *layout);

/* Returns the task's number. Rows go to the task added last. */
uint32_t layout_add_task(struct layout *layout, const char *node, const char *name);
/* Returns the row's index, from 0. */
uint32_t layout_add_row(struct layout *layout, const char *format, ...) G_GNUC_PRINTF(2, 3);
void layout_add_communicator(struct layout *layout, uint32_t number, const GArray *tasks);

/* These need all rows to be there. The caller frees the results. */
uint32_t layout_row_count(const struct layout *layout);
struct place *layout_places(const struct layout *layout);
/* With `is_padded` its size does not depend on the duration. */
GString *layout_header(const struct layout *layout, const struct model *model, bool is_padded);
GString *layout_row_file(const struct layout *layout);

/* Appends a line that Paraver takes as one label, whatever the text holds. */
void append_label(GString *file, const char *text);
