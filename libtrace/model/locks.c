/* Who held each lock last. */
#include "libtrace/model/engine.h"

static struct lock *lock_of(const struct thread *thread, const struct event *event)
{
    struct id_map *locks = &thread->process->private->locks;
    uint64_t key = (uint64_t)event->operation << 32 | (uint32_t)event->id;
    struct lock *lock = id_map_get(locks, key);
    if (!lock) {
        lock = NEW(struct lock, .id = event->id);
        id_map_put(locks, key, lock);
    }
    return lock;
}

void lock_acquire(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct lock *lock = lock_of(thread, event);
    /* A runtime may report a release after the next thread has the lock. */
    if (lock->holder)
        lock->released = moment_now(engine, lock->holder);
    EMIT(engine, lock_acquire, thread, lock);
    lock->holder = thread;
    lock->held_by = thread->task->id;
    lock->held_in = innermost_region(thread);
}

void lock_release(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct lock *lock = lock_of(thread, event);
    if (lock->holder == thread) {
        lock->released = moment_now(engine, thread);
        lock->holder = NULL;
    }
    EMIT(engine, lock_release, thread, lock);
}
