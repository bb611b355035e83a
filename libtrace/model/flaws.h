/* The rules that a consistent trace keeps, and the record of where one broke them. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* clang-format off */
#define RULES(X) \
    X(TIME_ORDER,            "time-order",            "time goes back on a thread") \
    X(UNDEFINED_REFERENCE,   "undefined-reference",   "an event names something that is not defined") \
    X(UNBALANCED_LEAVE,      "unbalanced-leave",      "a region is left that is not the innermost open one") \
    X(UNBALANCED_ENTER,      "unbalanced-enter",      "a region is never left") \
    X(TASK_LIFE_CYCLE,       "task-life-cycle",       "a task is not created, run and completed in that order, once") \
    X(TASK_ON_TWO_THREADS,   "task-on-two-threads",   "a task runs on two threads at once") \
    X(TIED_TASK_MOVED,       "tied-task-moved",       "a tied task resumes on another thread") \
    X(DEPENDENCE_ORDER,      "dependence-order",      "a successor runs before its predecessor has completed") \
    X(UNKNOWN_PREDECESSOR,   "unknown-predecessor",   "a dependence names a task that was never created") \
    X(TEAM_INCOMPLETE,       "team-incomplete",       "a team lacks its fork, its join, or a member's begin or end") \
    X(MESSAGE_UNMATCHED,     "message-unmatched",     "a send or a receive has no partner") \
    X(MESSAGE_SIZE,          "message-size",          "a receive's size differs from its send's") \
    X(MESSAGE_EARLY,         "message-early",         "a message arrives before it is sent, by more than the clocks' error") \
    X(UNKNOWN_REQUEST,       "unknown-request",       "a request completes that was never started") \
    X(COLLECTIVE_MISMATCH,   "collective-mismatch",   "the members of a communicator disagree on a collective") \
    X(DEVICE_LAUNCH,         "device-launch",         "a device operation and its launch do not pair up in that order") \
    X(DEVICE_TASK,           "device-task",           "a device operation names another task than the one that launched it") \
    X(DEVICE_OVERLAP,        "device-overlap",        "operations on one stream overlap, or one never ends")
/* clang-format on */

#define AS_RULE(id, ...) RULE_##id,
enum rule {
    RULES(AS_RULE) RULE_COUNT
};
#undef AS_RULE

#define FLAW_EXAMPLES 5

struct flaws {
    uint64_t total;
    struct {
        uint64_t count;
        /* The first few, each like "rank 0, thread 1, at 0.000001200 s: rule: what". */
        char *examples[FLAW_EXAMPLES];
    } of[RULE_COUNT];
};

const char *rule_name(enum rule rule);
const char *rule_meaning(enum rule rule);
