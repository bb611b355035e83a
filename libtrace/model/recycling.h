/* Tasks, teams and messages come and go by the thousand, and malloc() keeps only seven of a size
 * at hand. So the model keeps its own. g_free() is right for them too. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <glib.h>
#include <string.h>

#define MOST_RECYCLED_WORDS 64

/* For each size in words, a list that is linked through the first. */
extern thread_local void *recycled[MOST_RECYCLED_WORDS + 1];

#define RECYCLED_LIKE(object)                                                      \
    __extension__({                                                                \
        G_STATIC_ASSERT(sizeof *(object) % sizeof(void *) == 0);                   \
        G_STATIC_ASSERT(sizeof *(object) / sizeof(void *) <= MOST_RECYCLED_WORDS); \
        &recycled[sizeof *(object) / sizeof(void *)];                              \
    })

/* Fills the memory in place, since a copy would have to wait for the stores that it reads. */
#define NEW(type, ...)                                                             \
    __extension__({                                                                \
        type *made = recycling_take(RECYCLED_LIKE((type *)nullptr), sizeof(type)); \
        *made = (type){__VA_ARGS__};                                               \
        made;                                                                      \
    })

#define RECYCLE(object) recycling_put(RECYCLED_LIKE(object), object)

ALWAYS_INLINE void *recycling_take(void **list, size_t size)
{
    void *object = *list;
    if (UNLIKELY(!object))
        return g_malloc(size);
    memcpy(list, object, sizeof *list);
    return object;
}

ALWAYS_INLINE void recycling_put(void **list, void *object)
{
#ifdef __SANITIZE_ADDRESS__
    g_free(object); /* so that a later use is found */
#else
    memcpy(object, list, sizeof *list);
    *list = object;
#endif
}

/* Frees what this thread has kept. */
void recycling_clear(void);
