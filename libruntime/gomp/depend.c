/* Reads GCC's list of a construct's dependences. It has a short and a long form:
 *
 *   total, outs, the addresses
 *   0, total, outs, mutexinoutsets, ins, the addresses of these, pointers to depend objects */
#include "libruntime/gomp/tasks.h"

/* Came with GCC 13, as did omp_all_memory, which is an `out` of the null address. */
IMPORT(void, GOMP_taskwait_depend_nowait, "GOMP_5.1.1", (void **depend));

struct depend_object {
    void *address;
    uintptr_t type;
};

static enum dependence_kind kind_of(const struct depend_object *object)
{
    enum {
        TYPE_IN = 1,
        TYPE_MUTEXINOUTSET = 4,
        TYPE_INOUTSET = 5
    };
    switch (object->type) {
    case TYPE_IN:
        return DEPEND_IN;
    case TYPE_MUTEXINOUTSET:
        return DEPEND_MUTEXINOUTSET;
    case TYPE_INOUTSET:
        return DEPEND_INOUTSET;
    default:
        return DEPEND_OUT;
    }
}

void note_depend_list(const struct runtime *runtime, void **depend)
{
    const uintptr_t *counts = (const uintptr_t *)depend;
    bool is_short = counts[0];
    size_t total = counts[is_short ? 0 : 1], outs_end = 0;
    /* An iterator over nothing gives the short form with two zeros. */
    if (total)
        outs_end = counts[is_short ? 1 : 2];
    size_t mutexes_end = is_short || !total ? outs_end : outs_end + counts[3];
    size_t ins_end = is_short || !total ? total : mutexes_end + counts[4];
    void **items = depend + (is_short ? 2 : 5);

    struct dependence_list list;
    list.count = 0;
    for (size_t i = 0; i < total; i++) {
        const void *address = i < ins_end ? items[i] : ((struct depend_object *)items[i])->address;
        enum dependence_kind kind = i < outs_end      ? DEPEND_OUT
                                    : i < mutexes_end ? DEPEND_MUTEXINOUTSET
                                    : i < ins_end     ? DEPEND_IN
                                                      : kind_of(items[i]);
        if (!address && kind == DEPEND_OUT && REAL(runtime, GOMP_taskwait_depend_nowait))
            kind = DEPEND_ALL_MEMORY;
        dependence_list_add(&list, address, kind);
    }
    dependence_list_finish(&list);
}
