/* libgomp: locks, and the critical, ordered and atomic constructs. A release is noted first, so
 * that it precedes the next holder's note. */
#include "libruntime/gomp/entry_point.h"

/* The runtimes of the blocks that the thread is in. The end of a block is often a tail call, and
 * must reach the same runtime as its start wherever it returns to. */
static thread_local struct {
    const struct runtime *runtimes[8];
    unsigned depth;
} blocks;

#define BLOCK_LIMIT (sizeof blocks.runtimes / sizeof *blocks.runtimes)

static const struct runtime *runtime_entering(const void *code)
{
    const struct runtime *runtime = runtime_of(code);
    if (blocks.depth < BLOCK_LIMIT)
        blocks.runtimes[blocks.depth] = runtime;
    blocks.depth++;
    return runtime;
}

static const struct runtime *runtime_leaving(const void *code)
{
    if (!blocks.depth)
        return runtime_of(code);
    blocks.depth--;
    return blocks.depth < BLOCK_LIMIT ? blocks.runtimes[blocks.depth] : runtime_of(code);
}

/* The locks of constructs are named by addresses that no lock of the program can have. Threads
 * can be in the ordered blocks of successive nowait loops at the same time. */
#define UNNAMED_LOCK ((uintptr_t)call.runtime)
#define ATOMIC_LOCK ((uintptr_t)call.runtime + 1)
#define ORDERED_LOCK                                                                \
    ((uintptr_t)(current_frame()->team ? current_frame()->team : current_frame()) + \
     current_frame()->works_begun % 64)

#define ACQUIRE(name, construct, lock, ...)                                       \
    {                                                                             \
        note_scope_begin(GROUP_LOCKS, CONSTRUCT_##construct, site_of_call(call)); \
        REAL(call.runtime, name)(__VA_ARGS__);                                    \
        note_lock_acquired(CONSTRUCT_##construct, (uintptr_t)(lock));             \
    }

#define RELEASE(name, construct, lock, site, ...)                           \
    {                                                                       \
        note_lock_released(CONSTRUCT_##construct, (uintptr_t)(lock), site); \
        REAL(call.runtime, name)(__VA_ARGS__);                              \
    }

#define BLOCK(name, construct, lock)                                                           \
    INTERPOSE_PLAIN(void, name##_start, "GOMP_1.0", GROUP_LOCKS, runtime_entering(returns_to)) \
    ACQUIRE(name##_start, construct, lock, )                                                   \
    INTERPOSE_PLAIN(void, name##_end, "GOMP_1.0", GROUP_LOCKS, runtime_leaving(returns_to))    \
    RELEASE(name##_end, construct, lock, 0, )

/* clang-format off */
BLOCK(GOMP_critical, CRITICAL, UNNAMED_LOCK)
BLOCK(GOMP_atomic,   ATOMIC,   ATOMIC_LOCK)
BLOCK(GOMP_ordered,  ORDERED,  ORDERED_LOCK)

INTERPOSE(void, GOMP_critical_name_start, "GOMP_1.0", GROUP_LOCKS, runtime_entering(returns_to),
          (void **name), (name))
ACQUIRE(GOMP_critical_name_start, CRITICAL, name, name)
INTERPOSE(void, GOMP_critical_name_end, "GOMP_1.0", GROUP_LOCKS, runtime_leaving(returns_to),
          (void **name), (name))
RELEASE(GOMP_critical_name_end, CRITICAL, name, 0, name)
/* clang-format on */

/* Callers of version OMP_1.0, which has another layout of locks, go straight to the runtime. */
#define LOCK_ROUTINE(type, name) \
    INTERPOSE_VERSION(type, name, "OMP_3.0", GROUP_LOCKS, BY_CALLER, (void *lock), (lock))

/* A test that fails leaves no record, or a loop of them would fill the disk. */
#define TEST(name, construct)                                                    \
    {                                                                            \
        uint64_t clock = clock_now();                                            \
        int result = REAL(call.runtime, name)(lock);                             \
        if (result && scope_opens(GROUP_LOCKS))                                  \
            NOTE(scope_begin, clock, CONSTRUCT_##construct, site_of_call(call)); \
        if (result)                                                              \
            note_lock_acquired(CONSTRUCT_##construct, (uintptr_t)lock);          \
        return result;                                                           \
    }

#define LOCK(kind, construct)                            \
    LOCK_ROUTINE(void, omp_set_##kind)                   \
    ACQUIRE(omp_set_##kind, SET_##construct, lock, lock) \
    LOCK_ROUTINE(int, omp_test_##kind)                   \
    TEST(omp_test_##kind, TEST_##construct)              \
    LOCK_ROUTINE(void, omp_unset_##kind)                 \
    RELEASE(omp_unset_##kind, UNSET_##construct, lock, site_of_call(call), lock)

/* clang-format off */
LOCK(lock,       LOCK)
LOCK(lock_,      LOCK)
LOCK(nest_lock,  NEST_LOCK)
LOCK(nest_lock_, NEST_LOCK)
/* clang-format on */
