/* A growing list of 64-bit ids, for appends made once per event, where GArray's calls show in the
 * profile. A zeroed struct is an empty list. The owner frees `at`. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <glib.h>
#include <stdint.h>

struct id_list {
    uint64_t *at;
    uint32_t count, capacity;
};

static inline void id_list_append(struct id_list *list, uint64_t id)
{
    if (UNLIKELY(list->count == list->capacity)) {
        list->capacity = 2 * list->capacity + 3;
        list->at = g_renew(uint64_t, list->at, list->capacity);
    }
    list->at[list->count++] = id;
}

/* For a list that is itself on the heap. */
static inline void id_list_free(void *list)
{
    g_free(((struct id_list *)list)->at);
    g_free(list);
}
