/* A snapshot of the loaded objects, in the order in which they were loaded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct placed_object {
    char *name;
    uint64_t name_hash;
    uintptr_t begin, end;
    size_t root; /* the position of the object for whose sake it was loaded, perhaps its own */
    bool is_bound_lazily;
};

struct load_order {
    unsigned long long loads; /* load_count() at the time */
    size_t count;
    struct placed_object *at;
};

struct load_order *load_order_read(void);
void load_order_free(struct load_order *order);

/* Rises whenever an object is loaded. */
unsigned long long load_count(void);

#pragma GCC visibility pop
