/* Lets a test program tell what it did, so that expected values never come from weft. */
#pragma once

#include <stdio.h>
#include <time.h>

/* harness.facts() collects the values printed under each name. */
static inline void fact(const char *name, long long value)
{
    printf("%s %lld\n", name, value);
    fflush(stdout);
}

/* The construct on the next line is the one with this name. */
#define NEXT_LINE(name) fact(name, __LINE__ + 1)

/* The clock of the archives. */
static inline long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static inline void nap(long milliseconds)
{
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&time, NULL);
}

/* Sleeps, and tells an instant in the middle of the sleep. */
static inline void linger(const char *name)
{
    nap(2);
    fact(name, now());
    nap(2);
}

static inline void raise_flag(int *flag)
{
    __atomic_fetch_add(flag, 1, __ATOMIC_SEQ_CST);
}

static inline void await_flag(const int *flag, int count)
{
    while (__atomic_load_n(flag, __ATOMIC_SEQ_CST) < count)
        nap(1);
}
