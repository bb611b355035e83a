/* The tasks that have not completed, by id. Most complete soon, so a task first takes a seat that
 * needs no search, and moves to a map only when a newer one wants that. A zeroed table is empty. */
#pragma once

#include "libtrace/support/hot_path.h"
#include "libtrace/support/id_map.h"

#define TASK_SEATS 4096
/* Between the seats of two threads' tasks. It is far from any fraction of the whole. */
#define TASK_SEAT_STRIDE 1567

struct task;

struct task_table {
    size_t count;
    struct id_map unseated;
    struct id_map_slot seats[TASK_SEATS];
};

static inline struct id_map_slot *task_seat(struct task_table *table, uint64_t id)
{
    return &table->seats[(id + (id >> 32) * TASK_SEAT_STRIDE) % TASK_SEATS];
}

static inline void task_table_add(struct task_table *table, uint64_t id, struct task *task)
{
    struct id_map_slot *seat = task_seat(table, id);
    if (UNLIKELY(seat->value))
        id_map_put(&table->unseated, seat->id, seat->value);
    *seat = (struct id_map_slot){id, task};
    table->count++;
}

static inline struct task *task_table_get(struct task_table *table, uint64_t id)
{
    const struct id_map_slot *seat = task_seat(table, id);
    return LIKELY(seat->id == id) ? seat->value : id_map_get(&table->unseated, id);
}

/* The task must be there. */
static inline void task_table_remove(struct task_table *table, uint64_t id)
{
    struct id_map_slot *seat = task_seat(table, id);
    if (LIKELY(seat->id == id))
        *seat = (struct id_map_slot){};
    else
        id_map_take(&table->unseated, id);
    table->count--;
}

/* Moves all tasks to the map, and returns that. */
static inline struct id_map *task_table_gather(struct task_table *table)
{
    for (struct id_map_slot *seat = table->seats; seat < table->seats + TASK_SEATS; seat++) {
        if (seat->value)
            id_map_put(&table->unseated, seat->id, seat->value);
        *seat = (struct id_map_slot){};
    }
    return &table->unseated;
}
