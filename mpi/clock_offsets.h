/* Measures how far each node's clock is from that of the lowest traced rank. One rank of each node
 * takes part, along a binomial tree, and tells the others on its node. Ranks that all share one
 * clock do not communicate at all. */
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Every rank that has signed up for the roster calls both, even if it no longer records. */
void clock_offsets_start(uint32_t ranks);
void clock_offsets_finish(void);

#pragma GCC visibility pop
