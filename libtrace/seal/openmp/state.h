/* The teams, tasks and locks that are alive at the current point of the journal. */
#pragma once

#include "libtrace/seal/openmp/dependences.h"
#include "libtrace/seal/openmp/openmp.h"
#include "libtrace/seal/openmp/task_table.h"
#include "libtrace/support/id_list.h"

#include <sys/queue.h>

struct task {
    uint64_t id; /* generation 0: an implicit task */
    struct stack stack;
    struct seal_thread *thread; /* where it runs or lies suspended under another task */
    struct task *beneath;       /* the task that it suspended there */
    struct task *shown;         /* itself, or for a splitter the task that seems to run */
    uint64_t parent;            /* of a splitter: the task that met the taskloop */
    uint64_t last_time;         /* of what last happened to it */
    struct dependence_graph *children;
    struct id_list *awaited; /* the dependences of its last `taskwait depend` */
    site_id site;
    uint8_t body; /* its construct */
    bool has_started, is_detached, is_fulfilled, is_splitter;
    struct task_name name; /* an implicit task gets it when it is needed */
};

/* A thread's place in a team. */
struct membership {
    struct team *team;
    struct seal_thread *thread; /* nullptr until the thread is known */
    struct membership *outer;
    struct task implicit;
    uint32_t number; /* among those that are known */
    bool has_begun;
};

struct team {
    uint32_t number; /* among those of its forker */
    struct seal_thread *forker;
    struct team *outer_fork; /* the forker's enclosing one */
    TAILQ_ENTRY(team) link;  /* in openmp_sealer.teams */
    uint32_t comm;           /* once `size` is known */
    uint32_t parent_comm;
    uint32_t region, barrier_region; /* DEF_NONE until they are needed */
    uint64_t fork_time, end_time;
    uint32_t size, capacity;
    struct membership *members;
    site_id site;
    uint16_t requested;
    bool is_league, is_shown, has_ended;
};

struct openmp_seal_thread {
    struct task *running;
    struct task initial;
    struct membership *membership; /* the innermost */
    struct team *fork;             /* the innermost that it has not joined */
    uint32_t last_fork, generation;
    struct record_worker_begin last_begin;
    uint64_t last_switch;
    struct task *creating; /* whose dependences are still to come */
    bool is_named;
    /* Its last team, since most programs fork the same one again and again. */
    struct {
        uint32_t comm, parent;
        GArray *locations;
    } last_team;
    struct id_list dependences; /* the parts seen so far */
};

struct openmp_sealer {
    uint32_t locations_group; /* DEF_NONE in a program without OpenMP */
    uint64_t *locations;
    TAILQ_HEAD(team_list, team) teams; /* in the order of their forks */
    struct id_map splitters, locks;
    struct team *spare_teams; /* linked through `outer_fork` */
    struct task *spare_tasks; /* linked through `beneath` */
    struct id_list predecessors;
    uint64_t joins;
    struct task_table tasks;
};

struct openmp_seal_thread *openmp_thread_new(struct seal_thread *thread);

static inline struct openmp_seal_thread *openmp_of(struct seal_thread *thread)
{
    return LIKELY(thread->openmp) ? thread->openmp : openmp_thread_new(thread);
}

static inline struct task *implicit_task_of(struct openmp_seal_thread *state)
{
    return state->membership ? &state->membership->implicit : &state->initial;
}

static inline void task_clear(struct task *task)
{
    if (UNLIKELY(task->children))
        dependence_graph_free(g_steal_pointer(&task->children));
    if (UNLIKELY(task->awaited))
        id_list_free(g_steal_pointer(&task->awaited));
}

/* Looks the region up only for the first member. */
ALWAYS_INLINE void team_enter(struct seal_thread *thread, const struct team *team,
                              enum construct construct, uint32_t *region)
{
    if (UNLIKELY(*region == DEF_NONE))
        *region = seal_construct_region(thread->sealer, construct, team->site);
    seal_enter(thread, (struct frame){*region, construct, team->site});
}

/* teams.c */
void teams_cut(struct sealer *sealer);
void team_free(void *pointer);
/* Gives the thread's innermost implicit task its name in OTF2. */
void team_name_implicit_task(struct seal_thread *thread);
/* scouting.c: finds the workers that have not begun yet. */
void team_find_members(struct sealer *sealer, struct team *team);

/* tasks.c */
/* Ends, as unfinished, the tasks that the thread runs on top of `base`. */
void tasks_cut_above(struct seal_thread *thread, struct task *base);
void tasks_cut_waiting(struct sealer *sealer);
void task_free(void *pointer);
