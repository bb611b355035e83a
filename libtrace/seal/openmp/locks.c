/* Locks, and the critical, ordered and atomic constructs. */
#include "libtrace/seal/openmp/state.h"

struct lock {
    uint32_t id, order;
    uint32_t depth; /* 0 if free; above 1 for a nested lock */
    struct seal_thread *holder;
    uint64_t holding_task;
    uint64_t release_time;
    enum construct construct;
};

/* For a lock, whose holding is no region: CONSTRUCT_COUNT. */
static enum construct block_of(unsigned construct)
{
    switch (construct) {
    case CONSTRUCT_CRITICAL:
        return CONSTRUCT_CRITICAL_BLOCK;
    case CONSTRUCT_ORDERED:
        return CONSTRUCT_ORDERED_BLOCK;
    case CONSTRUCT_ATOMIC:
        return CONSTRUCT_ATOMIC_BLOCK;
    default:
        return CONSTRUCT_COUNT;
    }
}

static bool is_nestable(enum construct construct)
{
    return construct == CONSTRUCT_SET_NEST_LOCK || construct == CONSTRUCT_TEST_NEST_LOCK;
}

static void release(struct seal_thread *thread, struct lock *lock, site_id site)
{
    uint32_t depth = thread->stack->depth;
    bool has_block = block_of(lock->construct) != CONSTRUCT_COUNT;
    if (has_block)
        seal_leave_tag(thread, block_of(lock->construct));
    else
        seal_enter_construct(
            thread, is_nestable(lock->construct) ? CONSTRUCT_UNSET_NEST_LOCK : CONSTRUCT_UNSET_LOCK,
            site);
    WRITE(thread, ThreadReleaseLock, OTF2_PARADIGM_OPENMP, lock->id, lock->order);
    if (has_block)
        seal_leave_tag(thread, lock->construct);
    else
        seal_leave_to(thread, depth);
    if (--lock->depth == 0)
        lock->holder->locks_held--;
    lock->release_time = thread->time;
}

static bool is_held_by(const struct lock *lock, const struct seal_thread *thread)
{
    return lock->depth &&
           (lock->holder == thread ||
            (lock->holding_task && lock->holding_task == openmp_running_task(thread)));
}

/* The runtime reports a release after the fact, so the next holder's note can be the earlier. */
RARE static void release_before(struct lock *lock, uint64_t time)
{
    struct seal_thread *holder = lock->holder;
    const struct record *next = seal_next_record(holder);
    site_id site = next && next->kind == RECORD_lock_released
                       ? ((const struct record_lock_released *)next->fields)->site
                       : 0;
    holder->time = MAX(holder->time, time - 1);
    while (lock->depth)
        release(holder, lock, site);
}

void seal_lock_acquired(struct seal_thread *thread, const struct record_lock_acquired *record)
{
    struct id_map *locks = &thread->sealer->openmp->locks;
    const struct frame *wait = seal_top(thread);
    if (!wait || wait->tag != record->construct)
        return;
    site_id site = wait->site;
    struct lock *lock = id_map_get(locks, record->lock);
    if (!lock) {
        lock = g_new0(struct lock, 1);
        lock->id = (uint32_t)locks->count;
        id_map_put(locks, record->lock, lock);
    }
    if (lock->depth && !(is_nestable(record->construct) && is_held_by(lock, thread)))
        release_before(lock, thread->time);
    seal_after(thread, lock->release_time);
    if (lock->depth)
        lock->holder->locks_held--;
    lock->order += lock->depth++ == 0;
    lock->holder = thread;
    thread->locks_held++;
    seal_limit_turn(thread);
    lock->holding_task = openmp_running_task(thread);
    lock->construct = record->construct;

    WRITE(thread, ThreadAcquireLock, OTF2_PARADIGM_OPENMP, lock->id, lock->order);
    if (block_of(record->construct) != CONSTRUCT_COUNT)
        seal_enter_construct(thread, block_of(record->construct), site);
    else
        seal_leave_tag(thread, record->construct);
}

void seal_lock_released(struct seal_thread *thread, const struct record_lock_released *record)
{
    struct lock *lock = id_map_get(&thread->sealer->openmp->locks, record->lock);
    if (lock && is_held_by(lock, thread))
        release(thread, lock, record->site);
}
