/* What the collectors for LLVM's OpenMP runtime share. */
#pragma once

#include "libruntime/objects.h"
#include "libruntime/openmp/notes.h"

#include <omp-tools.h>

#pragma GCC visibility push(hidden)

/* Registers a function that sets its callbacks when the runtime starts. */
#define OMPT_COLLECTOR(function)                                                                  \
    __attribute__((used, section("weft_ompt_collectors"))) static void (*const function##_entry)( \
        ompt_function_lookup_t) = function

void ompt_listen(ompt_callbacks_t event, ompt_callback_t callback);
#define LISTEN(event, callback) ompt_listen(ompt_callback_##event, (ompt_callback_t)(callback))

/* The collector's bits in a task's word. */
#define WORD_PRIMARY (UINT64_C(1) << 48) /* implicit: its end is the team's */
#define WORD_JOINS (UINT64_C(1) << 49)   /* implicit: of a recorded team of several */
#define WORD_LEAGUE (UINT64_C(1) << 50)  /* the initial task of a team in a league */
#define WORD_IN_TEAM (UINT64_C(1) << 51) /* any task but a thread's initial one */
#define WORD_UNTIED (UINT64_C(1) << 52)
#define WORD_HELPER (UINT64_C(1) << 53) /* implicit: of the hidden helpers' team */
#define WORD_DISCARDED (UINT64_C(1) << 54)
#define WORD_IN_TASKLOOP (UINT64_C(1) << 55) /* it has met a taskloop and makes its tasks */
#define WORD_SPLITTER (UINT64_C(1) << 56)

struct ompt_thread {
    uint64_t running; /* a copy of the running task's word */
    /* Where the program called the wrapper that has called the runtime. */
    const void *wrapper_caller;
    uint64_t loop_init_clock; /* set while the wrapper of a dynamic loop's set-up runs */
    unsigned team_number;     /* in the league that it entered last */
    site_id target_site;      /* of the target task that it allocated last, or 0 */
};
extern thread_local struct ompt_thread ompt_thread;
extern struct loaded_object ompt_runtime, ompt_tool;
extern ompt_get_task_info_t ompt_task_info;
/* The address in the runtime that it passes for every taskloop and its tasks, if it does so. */
extern _Atomic(const void *) ompt_taskloop_code;

/* The site of a callback's code pointer. One into the runtime says nothing about the program. */
static inline site_id ompt_site(const void *code)
{
    if (UNLIKELY(object_contains(&ompt_tool, code)))
        code = ompt_thread.wrapper_caller;
    return object_contains(&ompt_runtime, code) ? 0 : site_of(code);
}

/* The same, but where the runtime passes an address of its own, this walks up the stack. */
site_id ompt_site_by_unwinding(const void *code);

void ompt_correct_running(ompt_data_t *task);

/* A thread can leave an untied task without a callback, if another thread reports its end. */
static inline void ompt_confirm_running(ompt_data_t *task)
{
    if (UNLIKELY(ompt_thread.running & WORD_UNTIED))
        ompt_correct_running(task);
}

#pragma GCC visibility pop
