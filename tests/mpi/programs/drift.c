/* Preloaded, this makes the raw clock run fast by DRIFT parts in a million since DRIFT_START. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static int (*real)(clockid_t, struct timespec *);
    static long long start, drift;
    if (!real) {
        const char *start_text = getenv("DRIFT_START"), *drift_text = getenv("DRIFT");
        start = start_text ? strtoll(start_text, NULL, 10) : 0;
        drift = drift_text ? strtoll(drift_text, NULL, 10) : 0;
        real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = real(clock_id, tp);
    if (clock_id == CLOCK_MONOTONIC_RAW) {
        long long nanoseconds = tp->tv_sec * 1000000000LL + tp->tv_nsec;
        nanoseconds += (nanoseconds - start) * drift / 1000000;
        *tp = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    }
    return result;
}
