#include "libtrace/model/heap.h"

#include <glib.h>

void heap_push(struct heap *heap, struct heap_entry entry)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 16;
        heap->at = g_renew(struct heap_entry, heap->at, heap->capacity);
    }
    size_t gap = heap->count++;
    for (; gap && heap->at[(gap - 1) / 2].key > entry.key; gap = (gap - 1) / 2)
        heap->at[gap] = heap->at[(gap - 1) / 2];
    heap->at[gap] = entry;
}

struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry lowest = heap->at[0], last = heap->at[--heap->count];
    size_t gap = 0;
    for (size_t child; (child = 2 * gap + 1) < heap->count; gap = child) {
        child += child + 1 < heap->count && heap->at[child + 1].key < heap->at[child].key;
        if (heap->at[child].key >= last.key)
            break;
        heap->at[gap] = heap->at[child];
    }
    heap->at[gap] = last;
    return lowest;
}
