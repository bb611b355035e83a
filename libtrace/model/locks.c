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

static void end_hold(struct lock *lock, uint64_t now)
{
    lock->last = lock->open;
    lock->last.end = now;
    lock->open.thread = nullptr;
    /* A hold is recent for as long again as it lasted. */
    if (now - MIN(lock->last.begin, lock->longest.end) >= lock->longest.end - lock->longest.begin)
        lock->longest = lock->last;
}

void lock_acquire(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct lock *lock = lock_of(thread, event);
    /* A runtime may report a release after the next thread has the lock. */
    if (lock->open.thread)
        end_hold(lock, engine->model.now);
    EMIT(lock_acquire, thread, lock);
    lock->open =
        (struct hold){thread, innermost_region(thread), thread->task->id, engine->model.now, 0};
}

void lock_release(struct engine *engine, struct thread *thread, const struct event *event)
{
    struct lock *lock = lock_of(thread, event);
    if (lock->open.thread == thread)
        end_hold(lock, engine->model.now);
    EMIT(lock_release, thread, lock);
}
