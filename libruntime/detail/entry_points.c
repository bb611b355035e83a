/* `--detail runtime`: times the entry points of LLVM's runtime for which OMPT has no callback. */
#include "libruntime/openmp/ompt.h"

/* The start of a task as compilers lay it out. */
struct task {
    void *shared_variables, *routine;
    int32_t part;
};

static void enter(enum event_group group, enum construct construct, const void *caller)
{
    ompt_thread.wrapper_caller = caller;
    note_scope_begin(group, construct, ompt_site(caller));
}

#define DEFINE_WRAPPER(type, name, parameters) \
    EXPORT type name parameters;               \
    type name parameters

/* `is_timed` is false where an untied task queues its own next part: it is suspended inside the
 * call, so the call does not end in the task in which it began. */
#define TIMED(type, name, construct, is_timed, parameters, arguments)           \
    DEFINE_WRAPPER(type, name, parameters)                                      \
    {                                                                           \
        if (!(is_timed))                                                        \
            return WRAPPED(name) arguments;                                     \
        enter(GROUP_TASKS, CONSTRUCT_##construct, __builtin_return_address(0)); \
        type result = WRAPPED(name) arguments;                                  \
        note_scope_end(CONSTRUCT_##construct);                                  \
        return result;                                                          \
    }

TIMED(void *, __kmpc_omp_task_alloc, TASK_ALLOCATION, true,
      (void *place, int32_t thread, int32_t flags, size_t size, size_t shared_size, void *routine),
      (place, thread, flags, size, shared_size, routine))
TIMED(int32_t, __kmpc_omp_task, TASK_SCHEDULING, task->part == 0,
      (void *place, int32_t thread, struct task *task), (place, thread, task))
TIMED(int32_t, __kmpc_omp_task_with_deps, TASK_DEPENDENCES, true,
      (void *place, int32_t thread, struct task *task, int32_t count, void *items,
       int32_t unaliased_count, void *unaliased),
      (place, thread, task, count, items, unaliased_count, unaliased))
TIMED(int32_t, __kmpc_omp_taskyield, TASKYIELD, true, (void *place, int32_t thread, int part),
      (place, thread, part))

DEFINE_WRAPPER(void, __kmpc_end_critical, (void *place, int32_t thread, void *lock))
{
    enter(GROUP_LOCKS, CONSTRUCT_CRITICAL_RELEASE, __builtin_return_address(0));
    WRAPPED(__kmpc_end_critical)(place, thread, lock);
    note_scope_end(CONSTRUCT_CRITICAL_RELEASE);
}

/* The loop itself begins inside this call. Its callback opens both regions, in the right order. */
#define LOOP_INIT(name, bound, step)                                                     \
    DEFINE_WRAPPER(void, name,                                                           \
                   (void *place, int32_t thread, int schedule, bound lower, bound upper, \
                    step stride, step chunk))                                            \
    {                                                                                    \
        ompt_thread.wrapper_caller = __builtin_return_address(0);                        \
        ompt_thread.loop_init_clock = clock_now();                                       \
        WRAPPED(name)(place, thread, schedule, lower, upper, stride, chunk);             \
        ompt_thread.loop_init_clock = 0;                                                 \
        if (is_enabled(GROUP_WORKSHARING) && !(openmp_thread.scopes_left_out & 1))       \
            NOTE(scope_end, clock_now(), CONSTRUCT_LOOP_INIT);                           \
    }

LOOP_INIT(__kmpc_dispatch_init_4, int32_t, int32_t)
LOOP_INIT(__kmpc_dispatch_init_4u, uint32_t, int32_t)
LOOP_INIT(__kmpc_dispatch_init_8, int64_t, int64_t)
LOOP_INIT(__kmpc_dispatch_init_8u, uint64_t, int64_t)
