/* What the OpenMP runtime is doing on a thread: the values of the subsystem channel. */
#pragma once

/* clang-format off */
#define SUBSYSTEMS(X) \
    X(DISTRIBUTE,            "Work distribution: distribute") \
    X(DYNAMIC_CHUNK,         "Work distribution: dynamic chunk") \
    X(DYNAMIC_INIT,          "Work distribution: dynamic initialization") \
    X(STATIC_CHUNK,          "Work distribution: static chunk") \
    X(SECTION,               "Work distribution: section") \
    X(SINGLE,                "Work distribution: single") \
    X(TASK_ALLOCATION,       "Task: allocation") \
    X(TASK_CHECK_DEPS,       "Task: checking dependences") \
    X(TASK_DUPLICATE,        "Task: duplicating") \
    X(TASK_RELEASE_DEPS,     "Task: releasing dependences") \
    X(TASK_RUN,              "Task: running") \
    X(TASK_RUN_IF0,          "Task: running if0") \
    X(TASK_SCHEDULE,         "Task: scheduling") \
    X(TASKGROUP,             "Task: taskgroup") \
    X(TASKWAIT,              "Task: taskwait") \
    X(TASKWAIT_DEPS,         "Task: taskwait on dependences") \
    X(TASKYIELD,             "Task: taskyield") \
    X(CRITICAL_ACQUIRE,      "Critical: acquiring") \
    X(CRITICAL_RELEASE,      "Critical: releasing") \
    X(CRITICAL_SECTION,      "Critical: section") \
    X(BARRIER_FORK,          "Barrier: fork") \
    X(BARRIER_JOIN,          "Barrier: join") \
    X(BARRIER_PLAIN,         "Barrier: plain") \
    X(BARRIER_TASK,          "Barrier: task") \
    X(BARRIER_SPIN,          "Barrier: spin wait") \
    X(ATTACHED,              "Runtime: attached") \
    X(FORK_CALL,             "Runtime: fork call") \
    X(INITIALIZATION,        "Runtime: initialization") \
    X(INTERNAL_MICROTASK,    "Runtime: internal microtask") \
    X(USER_MICROTASK,        "Runtime: user microtask") \
    X(WORKER_LOOP,           "Runtime: worker loop") \
    X(SHUTDOWN_WAIT,         "Runtime: waiting for tasks at shutdown")
/* clang-format on */

#define AS_SUBSYSTEM(id, label) SUBSYSTEM_##id,
enum subsystem {
    SUBSYSTEM_NONE, /* for a construct: it leaves the channel as it is */
    SUBSYSTEMS(AS_SUBSYSTEM) SUBSYSTEM_COUNT
};
#undef AS_SUBSYSTEM

const char *subsystem_label(enum subsystem subsystem);
