/* OMPT: locks, and the critical, ordered and atomic constructs. */
#include "libruntime/openmp/ompt.h"

/* The acquisition under way. A test that fails is followed by no callback, so a test is noted only
 * once it has succeeded. */
static thread_local struct {
    enum construct construct;
    site_id site;
    uint64_t test_clock;
} attempt;

static enum construct construct_of(ompt_mutex_t kind, bool is_release)
{
    switch (kind) {
    case ompt_mutex_critical:
        return CONSTRUCT_CRITICAL;
    case ompt_mutex_ordered:
        return CONSTRUCT_ORDERED;
    case ompt_mutex_atomic:
        return CONSTRUCT_ATOMIC;
    case ompt_mutex_nest_lock:
        return is_release ? CONSTRUCT_UNSET_NEST_LOCK : CONSTRUCT_SET_NEST_LOCK;
    case ompt_mutex_test_nest_lock:
        return is_release ? CONSTRUCT_UNSET_NEST_LOCK : CONSTRUCT_TEST_NEST_LOCK;
    case ompt_mutex_test_lock:
        return is_release ? CONSTRUCT_UNSET_LOCK : CONSTRUCT_TEST_LOCK;
    default:
        return is_release ? CONSTRUCT_UNSET_LOCK : CONSTRUCT_SET_LOCK;
    }
}

static void mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                          ompt_wait_id_t lock, const void *code)
{
    attempt.construct = construct_of(kind, false);
    attempt.site = ompt_site(code);
    attempt.test_clock =
        kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock ? clock_now() : 0;
    if (!attempt.test_clock)
        note_scope_begin(GROUP_LOCKS, attempt.construct, attempt.site);
}

static void mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    if (attempt.test_clock && scope_opens(GROUP_LOCKS))
        NOTE(scope_begin, attempt.test_clock, attempt.construct, attempt.site);
    note_lock_acquired(attempt.construct, lock);
}

static void mutex_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    note_lock_released(construct_of(kind, true), lock, ompt_site(code));
}

static void nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t lock, const void *code)
{
    (endpoint == ompt_scope_begin ? mutex_acquired : mutex_released)(ompt_mutex_nest_lock, lock,
                                                                     code);
}

static void collect_locks(ompt_function_lookup_t lookup)
{
    if (!is_enabled(GROUP_LOCKS))
        return;
    LISTEN(mutex_acquire, mutex_acquire);
    LISTEN(mutex_acquired, mutex_acquired);
    LISTEN(mutex_released, mutex_released);
    LISTEN(nest_lock, nest_lock);
}
OMPT_COLLECTOR(collect_locks);
