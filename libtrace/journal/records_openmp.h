/* The journal's OpenMP records, numbers 32 to 95. records.h explains the columns.
 * They do not depend on the runtime: each collector turns what it sees into these. */
#pragma once

#include <stdint.h>

enum openmp_thread_kind {
    OPENMP_THREAD_GONE,
    OPENMP_THREAD_INITIAL,
    OPENMP_THREAD_WORKER,
    OPENMP_THREAD_HELPER, /* of the runtime's own team, which runs `target nowait` */
};

/* Where a new task's dependences come from. */
enum task_origin {
    ORIGIN_PLAIN,
    ORIGIN_DEPENDENT, /* `dependences` records follow */
    ORIGIN_AWAITED,   /* an if(0) task: those of the `taskwait depend` just before */
    ORIGIN_TASKLOOP,  /* it has none, and its place is that of the open taskloop */
};

enum task_outcome {
    OUTCOME_COMPLETED,
    OUTCOME_CANCELLED,
    OUTCOME_DETACHED,
};

enum dependence_kind {
    DEPEND_IN,
    DEPEND_OUT,
    DEPEND_MUTEXINOUTSET,
    DEPEND_INOUTSET,
    DEPEND_ALL_MEMORY,
};

struct __attribute__((packed, may_alias)) dependence {
    uint64_t address;
    uint8_t kind;
};

/* In place of a task id: the thread's innermost implicit task. */
#define IMPLICIT_TASK 0
/* In place of a task id: whichever task the running one had suspended on this thread. */
#define TASK_BENEATH (UINT64_C(1) << 32)

/* A team's number is never 0. */
static inline uint32_t next_team_number(uint32_t number)
{
    return number + 1 ? number + 1 : 1;
}

/* clang-format off */
#define OPENMP_RECORDS(X) \
    X(32, openmp_thread, FIXED,  uint8_t kind;) \
    /* A team is named by its forking thread's index and that thread's count of forks. */ \
    X(33, fork,          FIXED,  uint32_t number; uint16_t requested; site_id site; uint8_t is_league;) \
    X(34, primary_begin, FIXED,  uint16_t size;) \
    X(35, worker_begin,  FIXED,  uint32_t number; uint16_t forker, member, size;) \
    /* By the primary, for the whole team: a worker cannot tell when the join barrier ends. */ \
    X(36, team_end,      FIXED,  uint8_t unused;) \
    X(37, join,          FIXED,  uint8_t unused;) \
    X(38, scope_begin,   FIXED,  uint8_t construct; site_id site;) \
    X(39, scope_end,     FIXED,  uint8_t construct;) \
    X(40, chunk,         FIXED,  uint64_t first, iterations;) \
    /* The task's generation is the thread's count of these records. */ \
    X(41, task_create,   FIXED,  site_id site; uint8_t flags, origin;) \
    /* Of the open `taskwait depend`, or else of the task created last. All parts but the last continue. */ \
    X(42, dependences,   TAILED, uint8_t continues;) \
    X(43, task_switch,   FIXED,  uint64_t next;) \
    /* The thread returns to the task beneath. A discarded task ends without having run. */ \
    X(44, task_end,      FIXED,  uint64_t task; uint8_t outcome;) \
    X(45, task_fulfil,   FIXED,  uint64_t task;) \
    /* The wait is a scope_begin of the construct, which lock_acquired or scope_end ends. */ \
    X(46, lock_acquired, FIXED,  uint64_t lock; uint8_t construct;) \
    X(47, lock_released, FIXED,  uint64_t lock; uint8_t construct; site_id site;) \
    /* A definition: the runtime made this task only to split a large taskloop. */ \
    X(48, splitter,      FIXED,  uint64_t task;) \
    X(49, short_chunk,   FIXED,  uint32_t first, iterations;) \
    /* A scope_begin, with its chunk unless that has no iterations. */ \
    X(50, static_begin,  FIXED,  uint8_t construct; site_id site; uint32_t first, iterations;) \
    /* To the task that the thread has created that many before its newest. */ \
    X(51, own_task_switch, FIXED, uint16_t age;) \
    /* A task_end of the task that the thread's last switch named. */ \
    X(52, last_task_end, FIXED,  uint8_t outcome;) \
    /* A fork with the number after that of the thread's last one. */ \
    X(53, next_fork,     FIXED,  uint16_t requested; site_id site; uint8_t is_league;) \
    /* The thread's last worker_begin once more, with the next number. */ \
    X(54, worker_again,  FIXED,  ) \
    X(55, join_barrier,  FIXED,  ) \
    /* A static_begin of a loop. */ \
    X(56, small_loop,    FIXED,  site_id site; uint16_t first, iterations;) \
    /* A definition: no task_fulfil is earlier than the first of these. */ \
    X(57, first_fulfil,  FIXED,  uint8_t unused;)
/* clang-format on */
