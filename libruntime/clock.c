#include "libruntime/clock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

bool clock_is_counter;

static bool counter_is_invariant(void)
{
#ifdef __x86_64__
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1u << 8);
#else
    return false;
#endif
}

/* Linux drops the counter from this list when it finds that the CPUs disagree on it. */
static bool kernel_trusts_counter(void)
{
    char sources[256] = "";
    int descriptor = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, sources, sizeof sources - 1);
    close(descriptor);
    return size > 0 && (strncmp(sources, "tsc ", 4) == 0 || strstr(sources, " tsc "));
}

void clock_choose(bool may_use_counter)
{
    clock_is_counter = may_use_counter && counter_is_invariant() && kernel_trusts_counter();
}

uint64_t clock_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t clock_reading_ticks(void)
{
    enum {
        READINGS = 8
    };
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t first = clock_now(), last = first;
        for (int i = 0; i < READINGS; i++)
            last = clock_now();
        least = MIN(least, last - first);
    }
    return least / READINGS + 1;
}

uint64_t clock_read_both(uint64_t *nanoseconds)
{
    uint64_t clock = *nanoseconds = clock_nanoseconds();
    /* The narrowest bracket is the one that no interrupt disturbed. */
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; clock_is_counter && attempt < 16; attempt++) {
        uint64_t before = clock_now(), middle = clock_nanoseconds(), after = clock_now();
        if (after - before < narrowest) {
            narrowest = after - before;
            clock = before + narrowest / 2;
            *nanoseconds = middle;
        }
    }
    return clock;
}
