/* The OpenMP regions of an archive, one row each. The collectors note a row's id, the sealer
 * names a region after it, and the model finds the row again by the region's canonical name. */
#pragma once

#include "libtrace/format/subsystems.h"

#include <stdint.h>

/* What a thread does while the region is the innermost one of its running task. */
enum activity {
    ACTIVITY_COMPUTE,     /* the user's code */
    ACTIVITY_RUNTIME,     /* the runtime's own work */
    ACTIVITY_BARRIER,     /* waits for the team */
    ACTIVITY_TASK_WAIT,   /* waits for tasks */
    ACTIVITY_LOCK_WAIT,   /* waits for a lock */
    ACTIVITY_DEVICE_WAIT, /* drives or waits for a device */
};

/* id, name, qualifier in the canonical name, OTF2 role, subsystem, activity, is it a label?
 * Journals store a row's position, so new rows go at the end. */
/* clang-format off */
#define CONSTRUCTS(X) \
    X(PARALLEL,          "!$omp parallel",          "",                   PARALLEL,         USER_MICROTASK,   COMPUTE,     false) \
    X(TEAMS,             "!$omp teams",             "",                   PARALLEL,         USER_MICROTASK,   COMPUTE,     false) \
    X(LOOP,              "!$omp for",               "",                   LOOP,             STATIC_CHUNK,     COMPUTE,     true) \
    X(LOOP_STATIC,       "!$omp for",               " schedule(static)",  LOOP,             STATIC_CHUNK,     COMPUTE,     true) \
    X(LOOP_DYNAMIC,      "!$omp for",               " schedule(dynamic)", LOOP,             DYNAMIC_CHUNK,    COMPUTE,     true) \
    X(LOOP_GUIDED,       "!$omp for",               " schedule(guided)",  LOOP,             DYNAMIC_CHUNK,    COMPUTE,     true) \
    X(LOOP_OTHER,        "!$omp for",               " schedule(other)",   LOOP,             DYNAMIC_CHUNK,    COMPUTE,     true) \
    X(DISTRIBUTE,        "!$omp distribute",        "",                   LOOP,             DISTRIBUTE,       COMPUTE,     true) \
    X(SECTIONS,          "!$omp sections",          "",                   SECTIONS,         SECTION,          COMPUTE,     true) \
    X(SINGLE,            "!$omp single",            "",                   SINGLE,           NONE,             RUNTIME,     false) \
    X(SINGLE_BLOCK,      "!$omp single sblock",     "",                   SINGLE_SBLOCK,    SINGLE,           COMPUTE,     true) \
    X(WORKSHARE,         "!$omp workshare",         "",                   WORKSHARE,        STATIC_CHUNK,     COMPUTE,     true) \
    X(SCOPE,             "!$omp scope",             "",                   CODE,             NONE,             COMPUTE,     false) \
    X(MASKED,            "!$omp masked",            "",                   MASTER,           NONE,             COMPUTE,     false) \
    X(TASKLOOP,          "!$omp taskloop",          "",                   LOOP,             TASK_SCHEDULE,    RUNTIME,     false) \
    X(REDUCTION,         "!$omp reduction",         "",                   CODE,             NONE,             RUNTIME,     false) \
    X(CANCEL,            "!$omp cancel",            "",                   CODE,             NONE,             RUNTIME,     false) \
    X(BARRIER,           "!$omp barrier",           "",                   BARRIER,          BARRIER_PLAIN,    BARRIER,     false) \
    X(IMPLICIT_BARRIER,  "!$omp implicit barrier",  "",                   IMPLICIT_BARRIER, BARRIER_PLAIN,    BARRIER,     false) \
    X(JOIN_BARRIER,      "!$omp implicit barrier",  " (join)",            IMPLICIT_BARRIER, BARRIER_JOIN,     BARRIER,     false) \
    X(RUNTIME_BARRIER,   "!$omp implicit barrier",  " (runtime)",         IMPLICIT_BARRIER, BARRIER_PLAIN,    BARRIER,     false) \
    X(CREATE_TASK,       "!$omp create task",       "",                   TASK_CREATE,      NONE,             RUNTIME,     false) \
    X(TASK,              "!$omp task",              "",                   TASK,             TASK_RUN,         COMPUTE,     true) \
    X(TASK_UNTIED,       "!$omp task untied",       "",                   TASK_UNTIED,      TASK_RUN,         COMPUTE,     true) \
    X(TASKWAIT,          "!$omp taskwait",          "",                   BARRIER,          TASKWAIT,         TASK_WAIT,   false) \
    X(TASKWAIT_DEPEND,   "!$omp taskwait",          " depend",            BARRIER,          TASKWAIT_DEPS,    TASK_WAIT,   false) \
    X(TASKGROUP,         "!$omp taskgroup",         "",                   CODE,             NONE,             COMPUTE,     false) \
    X(TASKGROUP_WAIT,    "!$omp taskgroup wait",    "",                   BARRIER,          TASKGROUP,        TASK_WAIT,   false) \
    X(TASKYIELD,         "!$omp taskyield",         "",                   CODE,             TASKYIELD,        RUNTIME,     false) \
    X(CRITICAL,          "!$omp critical",          "",                   CRITICAL,         CRITICAL_ACQUIRE, LOCK_WAIT,   false) \
    X(CRITICAL_BLOCK,    "!$omp critical sblock",   "",                   CRITICAL_SBLOCK,  CRITICAL_SECTION, COMPUTE,     false) \
    X(ORDERED,           "!$omp ordered",           "",                   ORDERED,          CRITICAL_ACQUIRE, LOCK_WAIT,   false) \
    X(ORDERED_BLOCK,     "!$omp ordered sblock",    "",                   ORDERED_SBLOCK,   CRITICAL_SECTION, COMPUTE,     false) \
    X(ATOMIC,            "!$omp atomic",            "",                   ATOMIC,           CRITICAL_ACQUIRE, LOCK_WAIT,   false) \
    X(ATOMIC_BLOCK,      "!$omp atomic sblock",     "",                   CODE,             CRITICAL_SECTION, COMPUTE,     false) \
    X(SET_LOCK,          "omp_set_lock",            "",                   WRAPPER,          CRITICAL_ACQUIRE, LOCK_WAIT,   false) \
    X(SET_NEST_LOCK,     "omp_set_nest_lock",       "",                   WRAPPER,          CRITICAL_ACQUIRE, LOCK_WAIT,   false) \
    X(TEST_LOCK,         "omp_test_lock",           "",                   WRAPPER,          CRITICAL_ACQUIRE, RUNTIME,     false) \
    X(TEST_NEST_LOCK,    "omp_test_nest_lock",      "",                   WRAPPER,          CRITICAL_ACQUIRE, RUNTIME,     false) \
    X(UNSET_LOCK,        "omp_unset_lock",          "",                   WRAPPER,          CRITICAL_RELEASE, RUNTIME,     false) \
    X(UNSET_NEST_LOCK,   "omp_unset_nest_lock",     "",                   WRAPPER,          CRITICAL_RELEASE, RUNTIME,     false) \
    X(SHUTDOWN_WAIT,     "OpenMP shutdown wait",    "",                   BARRIER,          SHUTDOWN_WAIT,    TASK_WAIT,   false) \
    X(INITIALIZATION,    "OpenMP initialization",   "",                   WRAPPER,          INITIALIZATION,   RUNTIME,     false) \
    X(LOOP_INIT,         "OpenMP loop set-up",      "",                   WRAPPER,          DYNAMIC_INIT,     RUNTIME,     false) \
    X(TASK_ALLOCATION,   "OpenMP task allocation",  "",                   WRAPPER,          TASK_ALLOCATION,  RUNTIME,     false) \
    X(TASK_SCHEDULING,   "OpenMP task scheduling",  "",                   WRAPPER,          TASK_SCHEDULE,    RUNTIME,     false) \
    X(TASK_DEPENDENCES,  "OpenMP dependence check", "",                   WRAPPER,          TASK_CHECK_DEPS,  RUNTIME,     false) \
    X(CRITICAL_RELEASE,  "OpenMP critical release", "",                   WRAPPER,          CRITICAL_RELEASE, RUNTIME,     false) \
    X(TARGET,            "!$omp target",            "",                   WRAPPER,          NONE,             DEVICE_WAIT, false) \
    X(TARGET_ENTER_DATA, "!$omp target enter data", "",                   DATA_TRANSFER,    NONE,             DEVICE_WAIT, false) \
    X(TARGET_EXIT_DATA,  "!$omp target exit data",  "",                   DATA_TRANSFER,    NONE,             DEVICE_WAIT, false) \
    X(TARGET_UPDATE,     "!$omp target update",     "",                   DATA_TRANSFER,    NONE,             DEVICE_WAIT, false) \
    X(TARGET_ALLOC,      "omp_target_alloc",        "",                   ALLOCATE,         NONE,             DEVICE_WAIT, false) \
    X(TARGET_FREE,       "omp_target_free",         "",                   DEALLOCATE,       NONE,             DEVICE_WAIT, false) \
    X(TARGET_MEMCPY,     "omp_target_memcpy",       "",                   DATA_TRANSFER,    NONE,             DEVICE_WAIT, false) \
    X(TARGET_ASSOCIATE,  "omp_target_associate_ptr", "",                  WRAPPER,          NONE,             DEVICE_WAIT, false) \
    X(TARGET_DISSOCIATE, "omp_target_disassociate_ptr", "",               WRAPPER,          NONE,             DEVICE_WAIT, false)
/* clang-format on */

#define AS_CONSTRUCT(id, ...) CONSTRUCT_##id,
enum construct {
    CONSTRUCTS(AS_CONSTRUCT) CONSTRUCT_COUNT
};
#undef AS_CONSTRUCT

struct construct_info {
    enum construct id;
    const char *name, *qualifier;
    uint8_t role; /* OTF2_RegionRole */
    enum subsystem subsystem;
    enum activity activity;
    bool is_label; /* it sets the label channel */
};

extern const struct construct_info constructs[CONSTRUCT_COUNT];

/* The row for a canonical region name, with or without its " @place". nullptr if there is none. */
const struct construct_info *construct_find(const char *canonical_name);

/* The bits of the attribute weft::task_flags. */
enum task_flag {
    TASK_UNDEFERRED = 1 << 0,
    TASK_UNTIED = 1 << 1,
    TASK_FINAL = 1 << 2,
    TASK_MERGEABLE = 1 << 3,
    TASK_TARGET = 1 << 4,
    TASK_ADOPTED = 1 << 5, /* created during a pause, so its parent is unknown */
};
