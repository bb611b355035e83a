/* A priority queue that gives the lowest key first. A zeroed struct is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct heap_entry {
    uint64_t key, values[3];
};

struct heap {
    struct heap_entry *at; /* at[0] is the lowest; the owner frees this */
    size_t count, capacity;
};

void heap_push(struct heap *heap, struct heap_entry entry);
struct heap_entry heap_pop(struct heap *heap);
