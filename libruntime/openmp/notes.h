/* The OpenMP records, for every collector. These functions apply the rules of a pause, so a
 * collector calls them whether or not recording is on. */
#pragma once

#include "libruntime/repeats.h"
#include "libruntime/sites.h"
#include "libtrace/format/constructs.h"
#include "libtrace/format/vocabulary.h"

#pragma GCC visibility push(hidden)

/* A collector keeps one word for each task. It holds the task's id, or for a task created in a
 * pause TASK_UNRECORDED, its site and its flags. Bits 48 to 62 are the collector's own. */
#define TASK_UNRECORDED (UINT64_C(1) << 63)
#define TASK_ID_BITS ((UINT64_C(1) << 48) - 1)

struct openmp_thread {
    uint64_t noted_task;      /* the running task, as far as the journal knows */
    uint64_t last_switch;     /* the task of its last switch record */
    uint64_t scopes_left_out; /* a bit for each open scope, innermost lowest */
    uint64_t last_opening;    /* the clock of its last scope_begin or task_create */
    uint32_t forks, generation;
    struct record_worker_begin last_begin;
    bool has_had_team;
};
extern thread_local struct openmp_thread openmp_thread;

#define FORK_FIELDS(F) F(requested) F(site) F(is_league)

/* Teams are noted even in a pause, so that those still open can appear when it ends.
 * Returns the team's name, which is never 0 and has at most 48 bits. */
static inline uint64_t note_fork(unsigned requested, site_id site, bool is_league)
{
    struct record_next_fork fork = {(uint16_t)requested, site, is_league};
    NOTE_REPEATABLE(next_fork, clock_now(), fork, FORK_FIELDS);
    openmp_thread.forks = next_team_number(openmp_thread.forks);
    return (uint64_t)this_thread.index << 32 | openmp_thread.forks;
}

static inline void note_worker_begin(uint64_t clock, struct record_worker_begin begin)
{
    struct record_worker_begin again = begin_after(openmp_thread.last_begin);
    if (LIKELY(begin.number == again.number && begin.forker == again.forker &&
               begin.member == again.member && begin.size == again.size))
        NOTE(worker_again, clock);
    else
        NOTE(worker_begin, clock, begin.number, begin.forker, begin.member, begin.size);
    openmp_thread.last_begin = begin;
}

static inline void note_team_begin(uint64_t team, unsigned member, unsigned size)
{
    openmp_thread.noted_task = IMPLICIT_TASK;
    uint64_t clock = thread_observe();
    /* The runtime binds a thread only after the thread's first callback. */
    if (UNLIKELY(!openmp_thread.has_had_team))
        thread_note_binding(clock);
    openmp_thread.has_had_team = true;
    if (member == 0)
        NOTE(primary_begin, clock, (uint16_t)size);
    else
        note_worker_begin(clock,
                          (struct record_worker_begin){(uint32_t)team, (uint16_t)(team >> 32),
                                                       (uint16_t)member, (uint16_t)size});
}

/* Each member of a team of several. The primary's note_team_end() ends it for all. */
static inline void note_join_barrier(void)
{
    if (is_recording(GROUP_TEAMS))
        NOTE(join_barrier, clock_now());
}

static inline void note_team_end(void)
{
    NOTE(team_end, clock_now(), 0);
}

static inline void note_join(void)
{
    openmp_thread.noted_task = TASK_BENEATH;
    NOTE(join, clock_now(), 0);
}

/* Call these two in pairs. Each says whether its end of the scope belongs in the journal. */
static inline bool scope_opens(enum event_group group)
{
    bool recorded = is_recording(group);
    openmp_thread.scopes_left_out = openmp_thread.scopes_left_out << 1 | !recorded;
    return recorded;
}

static inline bool scope_closes(void)
{
    bool recorded = !(openmp_thread.scopes_left_out & 1);
    openmp_thread.scopes_left_out >>= 1;
    return recorded;
}

static inline void note_scope_begin(enum event_group group, enum construct construct, site_id site)
{
    if (scope_opens(group))
        NOTE(scope_begin, openmp_thread.last_opening = clock_now(), construct, site);
}

static inline void note_scope_end(enum construct construct)
{
    if (scope_closes())
        NOTE(scope_end, clock_now(), construct);
}

/* For the end of a scope in which the thread may have slept. */
static inline void note_wait_end(enum construct construct)
{
    if (scope_closes())
        NOTE(scope_end, thread_observe(), construct);
}

static inline void note_chunk(uint64_t clock, uint64_t first, uint64_t iterations)
{
    if (LIKELY((first | iterations) <= UINT32_MAX))
        NOTE(short_chunk, clock, (uint32_t)first, (uint32_t)iterations);
    else
        NOTE(chunk, clock, first, iterations);
}

/* Returns the task's word. */
static inline uint64_t note_task_create(site_id site, unsigned flags, enum task_origin origin)
{
    if (UNLIKELY(!is_recording(GROUP_TASKS)))
        return TASK_UNRECORDED | (uint64_t)site << 8 | flags;
    uint64_t clock = openmp_thread.last_opening = clock_now();
    if (UNLIKELY(++openmp_thread.generation == 0))
        recorder_stop(EOVERFLOW, clock);
    NOTE(task_create, clock, site, (uint8_t)flags, origin);
    return task_id(this_thread.index, openmp_thread.generation);
}

/* Collects the dependences of a recorded task with ORIGIN_DEPENDENT, or of a recorded
 * CONSTRUCT_TASKWAIT_DEPEND scope. Start with count = 0. */
struct dependence_list {
    unsigned count;
    struct dependence items[64];
};

ALWAYS_INLINE void note_dependences(struct dependence_list *list, bool continues)
{
    NOTE_TAILED(dependences, openmp_thread.last_opening, list->items,
                list->count * sizeof *list->items, .continues = continues);
    list->count = 0;
}

static inline void dependence_list_add(struct dependence_list *list, const void *address,
                                       enum dependence_kind kind)
{
    if (UNLIKELY(list->count == sizeof list->items / sizeof *list->items))
        note_dependences(list, true);
    list->items[list->count++] = (struct dependence){(uintptr_t)address, kind};
}

static inline void dependence_list_finish(struct dependence_list *list)
{
    note_dependences(list, false);
}

/* Gives a task from a pause an id, if recording is on again. Returns false if it stays unknown. */
bool adopt_task(uint64_t *task);

static inline void note_task_switch(uint64_t *next)
{
    if (UNLIKELY(*next & TASK_UNRECORDED) && !adopt_task(next))
        return;
    uint64_t id = *next & TASK_ID_BITS;
    if (UNLIKELY(id == openmp_thread.noted_task) && id != TASK_BENEATH)
        return;
    openmp_thread.noted_task = openmp_thread.last_switch = id;
    uint64_t clock = thread_observe();
    uint64_t age = task_id(this_thread.index, openmp_thread.generation) - id;
    if (age <= UINT16_MAX && (uint32_t)id && id >> 32 == this_thread.index)
        NOTE(own_task_switch, clock, (uint16_t)age);
    else
        NOTE(task_switch, clock, id);
}

static inline void note_task_end(uint64_t task, enum task_outcome outcome, uint64_t *next)
{
    if (LIKELY(!(task & TASK_UNRECORDED))) {
        openmp_thread.noted_task = *next & TASK_UNRECORDED ? TASK_BENEATH : *next & TASK_ID_BITS;
        uint64_t clock = clock_now();
        if ((task & TASK_ID_BITS) == openmp_thread.last_switch)
            NOTE(last_task_end, clock, outcome);
        else
            NOTE(task_end, clock, task & TASK_ID_BITS, outcome);
    }
    if (UNLIKELY((task | *next) & TASK_UNRECORDED))
        note_task_switch(next);
}

void note_task_fulfil(uint64_t task);

/* A lock, or a critical, ordered or atomic construct: note_scope_begin(GROUP_LOCKS, ...) starts
 * the wait, and this ends it. Locks need not nest, so the sealer drops a release whose
 * acquisition fell in a pause. */
void note_lock_acquired(enum construct construct, uint64_t lock);
/* `construct` is the same, or for a lock the routine that unsets it. */
void note_lock_released(enum construct construct, uint64_t lock, site_id site);

#pragma GCC visibility pop
