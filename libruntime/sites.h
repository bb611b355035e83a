/* Numbers code addresses. The first use of an address defines it in the journal as an object and
 * an offset, so that even a killed job's plug-ins can be looked up. Later uses read one word. */
#pragma once

#include "libruntime/recorder.h"
#include "libtrace/journal/records.h"
#include "libtrace/support/hash_slot.h"

#pragma GCC visibility push(hidden)

#define SITE_SLOT_BITS 17
/* Each holds an address above its 16-bit site, or 0. */
extern _Atomic uint64_t site_slots[1 << SITE_SLOT_BITS];

static inline unsigned site_home(uintptr_t address)
{
    return (unsigned)hash_slot(address, SITE_SLOT_BITS);
}

site_id site_find_or_define(uintptr_t address);

/* `address` is where a call returns to. */
static inline site_id site_of(const void *address)
{
    uint64_t slot =
        atomic_load_explicit(&site_slots[site_home((uintptr_t)address)], memory_order_relaxed);
    return LIKELY(slot >> 16 == (uintptr_t)address) ? (site_id)slot
                                                    : site_find_or_define((uintptr_t)address);
}

/* No call returns to the first two bytes of a function, so these two stand for other places: the
 * function's own first line, and the tail call with which it ends. */
static inline site_id site_of_function(const void *function)
{
    return site_of((const char *)function + 1);
}

static inline site_id site_of_tail_call(const void *function)
{
    return site_of(function);
}

#define CALL_SITE() site_of(__builtin_return_address(0))

#pragma GCC visibility pop
