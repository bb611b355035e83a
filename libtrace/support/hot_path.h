/* Hints for the code that runs once for each event. */
#pragma once

#include <stddef.h>

#define CACHE_LINE 64

/* A step that stays a call forces its caller's state into memory. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Stays a call where all else is inlined by `flatten`. */
#define RARE __attribute__((noinline))

/* GCC loses many of the hints that GLib's macros give, and puts the usual case behind a jump. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASSUME(condition) ((condition) ? (void)0 : unreachable())
