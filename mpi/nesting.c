#include "mpi/nesting.h"

#include "libtrace/support/hash_slot.h"
#include "libtrace/support/keep_errno.h"

#include <execinfo.h>

#define FRAME_LIMIT 128
#define KNOWN_CALLER_BITS 10

/* The linker defines these. */
extern const char entries_begin[] __asm__("__start_weft_mpi_entries")
    __attribute__((visibility("hidden")));
extern const char entries_end[] __asm__("__stop_weft_mpi_entries")
    __attribute__((visibility("hidden")));

static bool has_one_call_on_stack(void)
{
    KEEP_ERRNO;
    void *frames[FRAME_LIMIT];
    int count = backtrace(frames, FRAME_LIMIT), calls = 0, outermost = 0;
    for (int i = 0; i < count; i++) {
        if ((const char *)frames[i] >= entries_begin && (const char *)frames[i] < entries_end) {
            calls++;
            outermost = i;
        }
    }
    /* The list also ends at a caller that has no tables for unwinding. */
    bool is_whole = count < FRAME_LIMIT && count > outermost + 2;
    return calls == 1 && is_whole;
}

RARE bool nesting_is_real(const void *return_address)
{
    /* Unwinding takes microseconds, and some libraries make calls of their own all the time. */
    static _Atomic(const void *) nested_callers[1 << KNOWN_CALLER_BITS];
    _Atomic(const void *) *known =
        &nested_callers[hash_slot((uintptr_t)return_address, KNOWN_CALLER_BITS)];
    if (atomic_load_explicit(known, memory_order_relaxed) == return_address)
        return true;
    if (has_one_call_on_stack())
        return false;
    atomic_store_explicit(known, return_address, memory_order_relaxed);
    return true;
}
