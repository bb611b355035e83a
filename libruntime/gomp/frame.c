#include "libruntime/gomp/entry_point.h"

thread_local struct gomp_thread gomp_thread;

static pthread_key_t exit_key;

static void detach_thread(void *unused)
{
    NOTE(openmp_thread, clock_now(), OPENMP_THREAD_GONE);
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, detach_thread);
}

void thread_attach_first(enum openmp_thread_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, &gomp_thread);
    gomp_thread.frame = &gomp_thread.initial;
    NOTE(openmp_thread, thread_observe(), kind);
}

const struct runtime *runtime_among_several(const void *code)
{
    static thread_local const struct runtime *last;
    const struct frame *frame = current_frame();
    bool ends_body = frame && frame->runtime && object_contains(&weft_object, code);
    const struct runtime *runtime = ends_body ? frame->runtime : runtime_bound_to(code);
    /* Code without a runtime, such as an interpreter, has called a function that ends in a jump. */
    if (!runtime)
        runtime = last ? last : any_runtime();
    return last = runtime;
}

void wait_show(struct possible_wait *wait)
{
    if (!wait->clock)
        return;
    NOTE(scope_begin, wait->clock, wait->construct, wait->site);
    wait->clock = 0;
    wait->is_open = true;
}

void wait_end(struct possible_wait *wait)
{
    if (wait->is_open)
        NOTE(scope_end, thread_observe(), wait->construct);
    wait->is_open = false;
}
