/* One loop through each family of libgomp's entry points. Each iteration tells its number. */
#include "facts.h"

#include <limits.h>
#include <omp.h>
#include <weft.h>

#define COUNT 11
#define PRAGMA(text) _Pragma(#text)

static volatile unsigned long long top = ULLONG_MAX - 100;
static long total;

static void ran(const char *schedule, unsigned long long iteration)
{
    weft_value(schedule, (double)iteration);
}

#define LOOPS(name, ...)                                                 \
    fact("loops", 5);                                                    \
    PRAGMA(omp parallel)                                                 \
    {                                                                    \
        PRAGMA(omp for __VA_ARGS__)                                      \
        for (int i = -7; i < 3 * COUNT - 8; i += 3)                      \
            ran(name, (unsigned)(i + 7) / 3);                            \
        PRAGMA(omp for __VA_ARGS__ nowait)                               \
        for (long i = 5; i > 6 - 2 * COUNT; i -= 2)                      \
            ran(name, (unsigned long)(5 - i) / 2);                       \
        PRAGMA(omp for __VA_ARGS__)                                      \
        for (unsigned long long i = top; i < top + 5ULL * COUNT; i += 5) \
            ran(name, (i - top) / 5);                                    \
        PRAGMA(omp for __VA_ARGS__)                                      \
        for (unsigned long long i = top; i > top - COUNT; i--)           \
            ran(name, top - i);                                          \
    }                                                                    \
    PRAGMA(omp parallel for __VA_ARGS__)                                 \
    for (int i = 40; i > 40 - 4 * COUNT; i -= 4)                         \
        ran(name, (unsigned)(40 - i) / 4);

int main(void)
{
    fact("iterations", COUNT);
    LOOPS("dynamic", schedule(dynamic, 2))
    LOOPS("dynamic", schedule(monotonic : dynamic))
    LOOPS("guided", schedule(guided))
    LOOPS("guided", schedule(monotonic : guided, 3))
    LOOPS("static", schedule(static, 2) ordered)
    LOOPS("dynamic", schedule(dynamic) ordered)
    omp_set_schedule(omp_sched_guided, 2);
    LOOPS("guided", schedule(runtime))
    LOOPS("guided", schedule(runtime) ordered)
    omp_set_schedule(omp_sched_auto, 0);
    LOOPS("static", schedule(nonmonotonic : runtime))
    omp_set_schedule(omp_sched_dynamic | omp_sched_monotonic, 4);
    LOOPS("dynamic", schedule(monotonic : runtime))

    fact("loops", 2);
#pragma omp parallel
    {
#pragma omp for ordered(1) schedule(dynamic, 3)
        for (int i = 0; i < COUNT; i++) {
#pragma omp ordered depend(sink : i - 1)
            ran("dynamic", (unsigned)i);
#pragma omp ordered depend(source)
        }
#pragma omp for reduction(task, + : total) schedule(guided)
        for (int i = 0; i < COUNT; i++)
            ran("guided", (unsigned)i);
    }
}
