/* For the steps of a hot path. One that stays a call forces its caller's state into memory. */
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
