#include "libruntime/openmp/notes.h"

#define ACQUIRED_FIELDS(F) F(lock) F(construct)
#define RELEASED_FIELDS(F) F(lock) F(construct) F(site)

thread_local struct openmp_thread openmp_thread;

/* Recorded acquisitions that this thread has not released. A pause notes releases only for them. */
static thread_local unsigned locks_held;

bool adopt_task(uint64_t *task)
{
    if (!is_recording(GROUP_TASKS))
        return false;
    uint64_t own_bits = *task & ~(TASK_UNRECORDED | TASK_ID_BITS);
    *task = own_bits |
            note_task_create((site_id)(*task >> 8), (uint8_t)*task | TASK_ADOPTED, ORIGIN_PLAIN);
    return !(*task & TASK_UNRECORDED);
}

void note_task_fulfil(uint64_t task)
{
    static _Atomic bool is_announced;
    if (task & TASK_UNRECORDED)
        return;
    if (UNLIKELY(!is_announced)) {
        DEFINE(first_fulfil, 0);
        is_announced = true;
    }
    NOTE(task_fulfil, thread_observe(), task & TASK_ID_BITS);
}

void note_lock_acquired(enum construct construct, uint64_t lock)
{
    if (!scope_closes())
        return;
    locks_held++;
    /* Or the time could be from before the previous holder had the lock. */
    clock_wait_for_earlier_work();
    struct record_lock_acquired acquired = {lock, construct};
    NOTE_REPEATABLE(lock_acquired, thread_observe(), acquired, ACQUIRED_FIELDS);
}

void note_lock_released(enum construct construct, uint64_t lock, site_id site)
{
    if (!is_recording(GROUP_LOCKS) && !locks_held)
        return;
    struct record_lock_released released = {lock, construct, site};
    NOTE_REPEATABLE(lock_released, clock_now(), released, RELEASED_FIELDS);
    /* In a pause this may be an unrecorded lock, with the recorded one still to come. */
    if (locks_held && is_recording(GROUP_LOCKS))
        locks_held--;
}
