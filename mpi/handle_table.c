#include "mpi/handle_table.h"

#include "libruntime/thread.h"
#include "libtrace/support/hash_slot.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic(struct handle_node *) *bucket_of(struct handle_table *table, uint64_t handle)
{
    return &table->buckets[hash_slot(handle, HANDLE_BUCKET_BITS)];
}

static struct handle_node *find(struct handle_node *node, uint64_t handle)
{
    while (node && node->handle != handle)
        node = node->next;
    return node;
}

void *handle_table_get(struct handle_table *table, uint64_t handle)
{
    struct handle_node *node = find(*bucket_of(table, handle), handle);
    return node ? node->value : nullptr;
}

static struct handle_node *node_for(_Atomic(struct handle_node *) *bucket, uint64_t handle,
                                    size_t size)
{
    struct handle_node *node = find(*bucket, handle);
    if (!node)
        node = find(*bucket, 0);
    if (!node && (node = calloc(1, sizeof *node + size))) {
        node->next = *bucket;
        *bucket = node;
    }
    return node;
}

void *handle_table_put(struct handle_table *table, uint64_t handle, const void *value, size_t size)
{
    pthread_mutex_lock(&lock);
    struct handle_node *node = node_for(bucket_of(table, handle), handle, size);
    void *copy = node ? memcpy(node->value, value, size) : nullptr;
    if (node)
        node->handle = handle;
    pthread_mutex_unlock(&lock);
    if (!copy)
        recorder_stop(ENOMEM, clock_now());
    return copy;
}

void handle_table_remove(struct handle_table *table, uint64_t handle)
{
    if (!handle_table_get(table, handle))
        return;
    pthread_mutex_lock(&lock);
    struct handle_node *node = find(*bucket_of(table, handle), handle);
    if (node)
        node->handle = 0;
    pthread_mutex_unlock(&lock);
}
