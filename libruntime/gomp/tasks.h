/* What the collectors of tasks, taskloops and target regions share. */
#pragma once

#include "libruntime/gomp/entry_point.h"

#pragma GCC visibility push(hidden)

typedef void (*copy_function)(void *copy, void *original);

/* The flags that GCC passes. */
enum {
    GOMP_UNTIED = 1 << 0,
    GOMP_FINAL = 1 << 1,
    GOMP_MERGEABLE = 1 << 2,
    GOMP_DEPEND = 1 << 3,
    GOMP_ASCENDS = 1 << 8,
    GOMP_GRAINSIZE = 1 << 9,
    GOMP_IF = 1 << 10,
    GOMP_NOGROUP = 1 << 11,
    GOMP_REDUCTION = 1 << 12,
    GOMP_DETACH = 1 << 13,
};

/* Stands before the program's data in the block that the runtime keeps for a task. */
struct task_header {
    uint64_t head[2]; /* where the runtime stores a taskloop's bounds */
    const struct runtime *runtime;
    body_function body;
    uint64_t task; /* its word */
    void *event;
    uint32_t data_offset;
    site_id site;
    uint8_t flags;
    bool has_bounds : 1;
    bool is_created_at_start : 1;
    bool is_discardable : 1;
};

/* Given to the runtime in place of the data, with task_copy() in place of the copy function.
 * So weft sees each task that is made, and none is discarded unseen. */
struct task_source {
    struct task_header header; /* the runtime stores an event's handle in the first word */
    void *data;
    copy_function copy;
    long size, alignment; /* of header and data together */
    bool has_event, was_copied;
};

/* `flags` are GCC's. */
void task_source_init(struct task_source *source, struct call call, body_function body, void *data,
                      copy_function copy, long size, long alignment, unsigned flags);
/* `data` is a struct task_source. */
void task_copy(void *block, void *data);
void task_run(void *block);

/* `depend` is GCC's list, or nullptr. Returns the task's word. */
uint64_t task_note_creation(const struct runtime *runtime, site_id site, unsigned flags,
                            void **depend);
void note_depend_list(const struct runtime *runtime, void **depend);

/* Around the body of a task. The caller has filled in the frame. */
void task_begin(struct frame *frame);
void task_end(struct frame *frame);

void taskgroup_begin(const struct runtime *runtime, site_id site);
void taskgroup_end(const struct runtime *runtime, site_id site);

/* events.c: the tasks whose events are yet to be fulfilled. */
void event_add(const struct runtime *runtime, void *handle, uint64_t task);
/* Renews the task's word. Returns false if the event has been fulfilled. */
bool event_update(void *handle, uint64_t task);
/* For a discarded task, which completes without its event. */
void event_abandon(void *handle);

#pragma GCC visibility pop
