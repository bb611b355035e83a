/* The three views. Each is a Paraver trace of its own. */
#pragma once

#include "converters/paraver/breakdown.h"
#include "converters/paraver/prv_records.h"

enum view_kind {
    VIEW_THREAD,
    VIEW_CPU,
    VIEW_BREAKDOWN,
    VIEW_COUNT,
};

struct view {
    struct layout *layout; /* nullptr if the view is not wanted */
    struct prv_records records;
};

/* The functions named _new fill the layouts and observe the model. The records and the
 * breakdown must be set up before it runs. */

/* A row for each thread and device stream. `lines` has a bit for each link_kind to draw. */
struct thread_view *thread_view_new(struct model *model, const struct region_numbers *numbers,
                                    struct view *output, unsigned lines);
/* One more than the highest CPU number in the view. */
uint32_t thread_view_cpus_seen(const struct thread_view *view);
void thread_view_free(struct thread_view *view);

/* A row for each CPU, in either view or both. */
struct cpu_views *cpu_views_new(struct model *model, const struct region_numbers *numbers,
                                struct view *cpu_view, struct view *breakdown_view,
                                struct breakdown *breakdown);
void cpu_views_free(struct cpu_views *views);

/* The text of a view's .pcf file. */
GString *pcf_text(const struct model *model, const struct region_numbers *numbers,
                  enum view_kind view, uint32_t cpus_seen);

/* Steps through the names of a view's .cfg files; start with *cursor = 0. `text` lacks the first
 * line, and is nullptr where the trace has none of the file's events, since Paraver would refuse
 * it.
 */
const char *configuration_next(const struct prv_records *records, enum view_kind view,
                               unsigned *cursor, GString **text);

/* The three channels that a thread's row and a CPU's row share. */
static inline void show_status(struct prv_row *row, const struct region_numbers *numbers,
                               const struct status *status)
{
    prv_set_state(row, number_state(numbers, status));
    prv_set_channel(row, TYPE_SUBSYSTEM, status->subsystem);
    prv_set_channel(row, TYPE_LABEL, status->label);
    prv_set_channel(row, TYPE_TASK, status->task);
}
