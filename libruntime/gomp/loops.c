/* libgomp: the start and the chunks of loops. GCC computes most static schedules inline. */
#include "libruntime/gomp/entry_point.h"
#include "libruntime/gomp/work.h"

#define SCHEDULE_MODIFIERS (~0x7fffffffL)

typedef unsigned long long wide;

IMPORT(void, omp_get_schedule, "OMP_3.0", (int *schedule, int *chunk));

enum construct loop_construct(const struct runtime *runtime, long schedule)
{
    schedule &= ~SCHEDULE_MODIFIERS;
    if (schedule == SCHEDULE_RUNTIME || schedule == SCHEDULE_NONMONOTONIC_RUNTIME) {
        int chosen, chunk;
        REAL(runtime, omp_get_schedule)(&chosen, &chunk);
        schedule = chosen & ~SCHEDULE_MODIFIERS;
    }
    /* `auto` is static. */
    return schedule == SCHEDULE_DYNAMIC  ? CONSTRUCT_LOOP_DYNAMIC
           : schedule == SCHEDULE_GUIDED ? CONSTRUCT_LOOP_GUIDED
                                         : CONSTRUCT_LOOP_STATIC;
}

static void begin_loop(struct call call, long schedule, struct iteration_space space)
{
    current_frame()->space = space;
    work_begin(loop_construct(call.runtime, schedule), site_of_call(call));
}

static void note_iterations(uint64_t from, uint64_t to)
{
    const struct frame *frame = current_frame();
    const struct iteration_space *space = &frame->space;
    if (!frame->is_work_recorded || !is_recording(GROUP_CHUNKS))
        return;
    uint64_t step = space->descends ? -space->step : space->step;
    uint64_t first = space->descends ? space->start - from : from - space->start;
    uint64_t length = space->descends ? from - to : to - from;
    if (step > 1) {
        first /= step;
        length = (length - 1) / step + 1;
    }
    note_chunk(clock_now(), first, length);
}

/* How a loop's iterations are given: the variable's type, the parameters, and their space. */
#define SIGNED_TYPE long
#define SIGNED_PARAMETERS long start, long end, long step
#define SIGNED_ARGUMENTS start, end, step
#define SIGNED_SPACE signed_space(start, step)
#define WIDE_TYPE wide
#define WIDE_PARAMETERS bool ascends, wide start, wide end, wide step
#define WIDE_ARGUMENTS ascends, start, end, step
#define WIDE_SPACE ((struct iteration_space){start, step, !ascends})
#define SIGNED_DOACROSS_TYPE long
#define SIGNED_DOACROSS_PARAMETERS unsigned depth, long *counts
#define SIGNED_DOACROSS_ARGUMENTS depth, counts
#define SIGNED_DOACROSS_SPACE signed_space(0, 1)
#define WIDE_DOACROSS_TYPE wide
#define WIDE_DOACROSS_PARAMETERS unsigned depth, wide *counts
#define WIDE_DOACROSS_ARGUMENTS depth, counts
#define WIDE_DOACROSS_SPACE signed_space(0, 1)

/* `from` is nullptr where the program only wants the memory for a reduction or scan. */
#define LOOP_START(name, version, range, schedule, parameters, arguments)                     \
    INTERPOSE(bool, name, version, GROUP_WORKSHARING, BY_CALLER,                              \
              (range##_PARAMETERS, SPREAD parameters), (range##_ARGUMENTS, SPREAD arguments)) \
    {                                                                                         \
        begin_loop(call, schedule, range##_SPACE);                                            \
        bool has_chunk = REAL(call.runtime, name)(range##_ARGUMENTS, SPREAD arguments);       \
        if (has_chunk && from)                                                                \
            note_iterations((uint64_t)*from, (uint64_t)*to);                                  \
        return has_chunk;                                                                     \
    }

#define CHUNKED_START(name, version, range, schedule)     \
    LOOP_START(name, version, range, SCHEDULE_##schedule, \
               (range##_TYPE chunk, range##_TYPE * from, range##_TYPE * to), (chunk, from, to))
#define RUNTIME_START(name, version, range, schedule)     \
    LOOP_START(name, version, range, SCHEDULE_##schedule, \
               (range##_TYPE * from, range##_TYPE * to), (from, to))
#define GENERAL_START(name, range)                                                       \
    LOOP_START(name, "GOMP_5.0", range, schedule,                                        \
               (long schedule, range##_TYPE chunk, range##_TYPE *from, range##_TYPE *to, \
                uintptr_t *reductions, void **memory),                                   \
               (schedule, chunk, from, to, reductions, memory))

#define LOOP_NEXT(name, version, range)                             \
    INTERPOSE(bool, name, version, GROUP_CHUNKS, BY_CALLER,         \
              (range##_TYPE * from, range##_TYPE * to), (from, to)) \
    {                                                               \
        bool has_chunk = REAL(call.runtime, name)(from, to);        \
        if (has_chunk)                                              \
            note_iterations((uint64_t)*from, (uint64_t)*to);        \
        return has_chunk;                                           \
    }

#define LOOP(kind, version, wide_version, form, schedule)                        \
    form##_START(GOMP_loop_##kind##_start, version, SIGNED, schedule)            \
        form##_START(GOMP_loop_ull_##kind##_start, wide_version, WIDE, schedule) \
            LOOP_NEXT(GOMP_loop_##kind##_next, version, SIGNED)                  \
                LOOP_NEXT(GOMP_loop_ull_##kind##_next, wide_version, WIDE)

#define DOACROSS(kind, form, schedule)                                                     \
    form##_START(GOMP_loop_doacross_##kind##_start, "GOMP_4.5", SIGNED_DOACROSS, schedule) \
        form##_START(GOMP_loop_ull_doacross_##kind##_start, "GOMP_4.5", WIDE_DOACROSS, schedule)

/* clang-format off */
LOOP(static,                     "GOMP_1.0", "GOMP_2.0", CHUNKED, STATIC)
LOOP(dynamic,                    "GOMP_1.0", "GOMP_2.0", CHUNKED, DYNAMIC)
LOOP(guided,                     "GOMP_1.0", "GOMP_2.0", CHUNKED, GUIDED)
LOOP(runtime,                    "GOMP_1.0", "GOMP_2.0", RUNTIME, RUNTIME)
LOOP(ordered_static,             "GOMP_1.0", "GOMP_2.0", CHUNKED, STATIC)
LOOP(ordered_dynamic,            "GOMP_1.0", "GOMP_2.0", CHUNKED, DYNAMIC)
LOOP(ordered_guided,             "GOMP_1.0", "GOMP_2.0", CHUNKED, GUIDED)
LOOP(ordered_runtime,            "GOMP_1.0", "GOMP_2.0", RUNTIME, RUNTIME)
LOOP(nonmonotonic_dynamic,       "GOMP_4.5", "GOMP_4.5", CHUNKED, DYNAMIC)
LOOP(nonmonotonic_guided,        "GOMP_4.5", "GOMP_4.5", CHUNKED, GUIDED)
LOOP(nonmonotonic_runtime,       "GOMP_5.0", "GOMP_5.0", RUNTIME, RUNTIME)
LOOP(maybe_nonmonotonic_runtime, "GOMP_5.0", "GOMP_5.0", RUNTIME, RUNTIME)

DOACROSS(static,  CHUNKED, STATIC)
DOACROSS(dynamic, CHUNKED, DYNAMIC)
DOACROSS(guided,  CHUNKED, GUIDED)
DOACROSS(runtime, RUNTIME, RUNTIME)

GENERAL_START(GOMP_loop_start,              SIGNED)
GENERAL_START(GOMP_loop_ordered_start,      SIGNED)
GENERAL_START(GOMP_loop_doacross_start,     SIGNED_DOACROSS)
GENERAL_START(GOMP_loop_ull_start,          WIDE)
GENERAL_START(GOMP_loop_ull_ordered_start,  WIDE)
GENERAL_START(GOMP_loop_ull_doacross_start, WIDE_DOACROSS)
/* clang-format on */
