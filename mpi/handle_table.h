/* Maps MPI handles to what the recorder knows about them. Looking up takes no lock. MPI forbids
 * using a handle while it is freed, so nobody reads a value while it is replaced or removed. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define HANDLE_BUCKET_BITS 13

/* Reused but never freed, since other threads may be walking past. */
struct handle_node {
    _Atomic uint64_t handle; /* 0 in a free node */
    struct handle_node *next;
    uint64_t value[];
};

/* A zeroed table is empty. */
struct handle_table {
    _Atomic(struct handle_node *) buckets[1 << HANDLE_BUCKET_BITS];
};

/* nullptr if there is none. */
void *handle_table_get(struct handle_table *table, uint64_t handle);
/* Stores a copy and returns it. All values of a table have one size. Without memory it stops the
 * recording and returns nullptr. */
void *handle_table_put(struct handle_table *table, uint64_t handle, const void *value, size_t size);
void handle_table_remove(struct handle_table *table, uint64_t handle);

#pragma GCC visibility pop
