/* libgomp: the events of tasks with a detach clause. The program keeps the runtime's own handle. */
#include "libruntime/gomp/must_have.h"
#include "libruntime/gomp/tasks.h"
#include "libtrace/support/keep_errno.h"
#include "libtrace/support/order.h"

#include <search.h>

struct event {
    void *handle;
    uint64_t task;
    const struct runtime *runtime;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *unfulfilled;

static int by_handle(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct event *)left)->handle;
    uintptr_t b = (uintptr_t)((const struct event *)right)->handle;
    return ORDER(a, b);
}

static struct event *find(void *handle)
{
    struct event **node = tfind(&(struct event){.handle = handle}, &unfulfilled, by_handle);
    return node ? *node : nullptr;
}

void event_add(const struct runtime *runtime, void *handle, uint64_t task)
{
    KEEP_ERRNO;
    pthread_mutex_lock(&lock);
    struct event *event = find(handle);
    if (event) {
        *event = (struct event){handle, task, runtime};
    } else {
        event = must_have(malloc(sizeof *event));
        *event = (struct event){handle, task, runtime};
        must_have(tsearch(event, &unfulfilled, by_handle));
    }
    pthread_mutex_unlock(&lock);
}

bool event_update(void *handle, uint64_t task)
{
    pthread_mutex_lock(&lock);
    struct event *event = find(handle);
    if (event)
        event->task = task;
    pthread_mutex_unlock(&lock);
    return event;
}

/* Returns the event's runtime, or nullptr if it is not known or has been fulfilled. The note is
 * taken under the lock, so that it precedes the end of a task that finds its event gone. */
static const struct runtime *take(void *handle, bool is_fulfilled)
{
    pthread_mutex_lock(&lock);
    struct event *event = find(handle);
    const struct runtime *runtime = event ? event->runtime : nullptr;
    if (event && is_fulfilled)
        note_task_fulfil(event->task);
    if (event)
        tdelete(event, &unfulfilled, by_handle);
    pthread_mutex_unlock(&lock);
    free(event);
    return runtime;
}

static const struct runtime *note_fulfilment(void *handle, const void *returns_to)
{
    const struct runtime *runtime = take(handle, true);
    return runtime ? runtime : runtime_of(returns_to);
}

/* Any thread may fulfil an event, without becoming one of OpenMP's. Fortran passes the value. */
#define FULFIL(name)                                                                          \
    IMPORT(void, name, "OMP_5.0.1", (void *handle));                                          \
    DEFINE_SYMBOL(void, name, "OMP_5.0.1", (void *handle))                                    \
    {                                                                                         \
        const struct runtime *runtime = note_fulfilment(handle, __builtin_return_address(0)); \
        JUMP REAL(runtime, name)(handle);                                                     \
    }

FULFIL(omp_fulfill_event)
FULFIL(omp_fulfill_event_)

void event_abandon(void *handle)
{
    const struct runtime *runtime = take(handle, false);
    if (runtime)
        REAL(runtime, omp_fulfill_event)(handle);
}
