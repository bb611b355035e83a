#include "libruntime/openmp/taskwait_depend.h"

#include "libruntime/openmp/ompt.h"

#include <stdlib.h>

/* What compilers pass to LLVM's runtime. */
struct depend_item {
    uintptr_t address;
    size_t length;
    uint8_t flags;
};

enum {
    ITEM_OUT = 0x02,
    ITEM_MUTEX = 0x04,
    ITEM_SET = 0x08,
    ITEM_ALL_MEMORY = 0x80,
};

/* Between the two calls of an if(0) task the compiler only loads three arguments. A separate task
 * construct also needs a call that allocates the task. */
#define ONE_CONSTRUCT_BYTES 36

static thread_local struct {
    const struct depend_item *items;
    int count;
    const char *returned_to;
} wait;

static enum dependence_kind kind_of(const struct depend_item *item)
{
    if (item->flags & ITEM_ALL_MEMORY || item->address == UINTPTR_MAX)
        return DEPEND_ALL_MEMORY;
    if (item->flags & (ITEM_MUTEX | ITEM_SET))
        return item->flags & ITEM_MUTEX ? DEPEND_MUTEXINOUTSET : DEPEND_INOUTSET;
    return item->flags & ITEM_OUT ? DEPEND_OUT : DEPEND_IN;
}

bool taskwait_depend_add_items(struct dependence_list *list)
{
    const struct depend_item *items = wait.items;
    wait.items = nullptr;
    for (int i = 0; items && i < wait.count; i++)
        dependence_list_add(list, (const void *)items[i].address, kind_of(&items[i]));
    return items;
}

bool taskwait_depend_was_for(const void *code)
{
    const char *returned_to = wait.returned_to;
    wait.returned_to = nullptr;
    return returned_to && (uintptr_t)code - (uintptr_t)returned_to <= ONE_CONSTRUCT_BYTES;
}

EXPORT void __kmpc_omp_taskwait_deps_51(void *place, int32_t thread, int32_t count,
                                        struct depend_item *items, int32_t unaliased_count,
                                        struct depend_item *unaliased, int32_t nowait);

void __kmpc_omp_taskwait_deps_51(void *place, int32_t thread, int32_t count,
                                 struct depend_item *items, int32_t unaliased_count,
                                 struct depend_item *unaliased, int32_t nowait)
{
    /* The stray write goes where the second list's entries belong. So there is to be such a list,
     * of null addresses, which the runtime skips. */
    struct depend_item *padding = nullptr;
    for (int i = 0; i < count && !unaliased_count; i++) {
        if (items[i].flags & (ITEM_MUTEX | ITEM_SET) &&
            (padding = calloc((size_t)count, sizeof *items))) {
            unaliased = padding;
            unaliased_count = count;
        }
    }
    wait.items = padding || !unaliased_count ? items : nullptr;
    wait.count = count;
    ompt_thread.wrapper_caller = __builtin_return_address(0);
    WRAPPED(__kmpc_omp_taskwait_deps_51)(place, thread, count, items, unaliased_count, unaliased,
                                         nowait);
    wait.items = nullptr;
    wait.returned_to = __builtin_return_address(0);
    free(padding);
}
