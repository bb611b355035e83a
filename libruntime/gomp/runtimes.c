#include "libruntime/gomp/runtimes.h"

#include "libruntime/gomp/load_order.h"
#include "libruntime/gomp/must_have.h"
#include "libtrace/support/keep_errno.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

_Atomic(const struct runtime *) shared_runtime;
struct loaded_object weft_object;

/* The runtime of each loaded object. Readers take no lock, so a list is never changed or freed. */
struct bindings {
    unsigned long long loads;
    size_t count;
    struct binding {
        uintptr_t begin, end;
        uint64_t name_hash;
        const struct runtime *runtime;
    } at[];
};

static _Atomic(struct runtime *) runtimes;
static _Atomic(const struct bindings *) bindings;
static _Atomic unsigned dlclose_count_seen;
static _Atomic bool is_linked_with_runtime;

/* The address of a function that each runtime has and that nobody interposes. */
static void *find_marker(void *scope)
{
    return dlvsym(scope, "omp_get_num_procs", "OMP_1.0");
}

__attribute__((constructor)) static void look_for_linked_runtime(void)
{
    is_linked_with_runtime = find_marker(RTLD_NEXT);
    dlerror();
}

/* A definition without a version comes first, unless it is the runtime's own: it is that of
 * another preloaded tool. */
static void *find_function(void *scope, const struct runtime *runtime,
                           const struct entry_point *entry)
{
    void *newest = dlsym(scope, entry->name), *exact = dlvsym(scope, entry->name, entry->version);
    bool is_foreign = newest && !object_contains(&runtime->object, newest);
    return is_foreign || !exact || object_contains(&weft_object, exact) ? newest : exact;
}

static struct runtime *runtime_new(void *scope, const void *marker)
{
    const struct entry_point *entries = __start_weft_gomp_entry_points;
    size_t count = (size_t)(__stop_weft_gomp_entry_points - entries);
    struct runtime *runtime = must_have(calloc(1, sizeof *runtime + count * sizeof(any_function)));
    object_containing((uintptr_t)marker, &runtime->object);
    for (size_t i = 0; i < count; i++)
        runtime->functions[i] = (any_function)find_function(scope, runtime, &entries[i]);
    /* It stays loaded, so that these addresses stay good. */
    void *own_scope = dlopen(runtime->object.name, RTLD_LAZY | RTLD_NOLOAD);
    bool has_ompt = own_scope && dlsym(own_scope, "__kmpc_fork_call");
    int (*get_cancellation)(void) = (int (*)(void))dlsym(scope, "omp_get_cancellation");
    if (!has_ompt && recorder_start() && is_enabled(GROUP_TEAMS)) {
        runtime->groups = recorder.enabled;
        runtime->may_cancel = get_cancellation && get_cancellation();
    }
    return runtime;
}

static const struct runtime *runtime_in(void *scope)
{
    const void *marker = find_marker(scope);
    for (struct runtime *fresh = nullptr; marker;) {
        struct runtime *first = runtimes;
        for (struct runtime *known = first; known; known = known->next) {
            if (object_contains(&known->object, marker)) {
                free(fresh);
                return known;
            }
        }
        fresh = fresh ? fresh : runtime_new(scope, marker);
        fresh->next = first;
        if (atomic_compare_exchange_strong(&runtimes, &first, fresh))
            return fresh;
    }
    return nullptr;
}

static const struct runtime *runtime_in_scope_of(const struct placed_object *object)
{
    void *scope = dlopen(object->name, RTLD_LAZY | RTLD_NOLOAD);
    if (!scope)
        return nullptr;
    const struct runtime *runtime = runtime_in(scope);
    /* The plain one: this unloads nothing, so weft's wrapper has nothing to forget. */
    ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(scope);
    return runtime;
}

/* The loader searches the global scope as it is when it binds, and then the scope of the object
 * that dlopen() was called for. */
static const struct runtime *choose_runtime(const struct load_order *order, size_t position,
                                            const struct runtime *global)
{
    const struct placed_object *object = &order->at[position];
    bool sees_global = global && object->is_bound_lazily;
    for (size_t i = 0; global && i < order->count; i++)
        sees_global |=
            order->at[i].begin == global->object.begin && order->at[i].root <= object->root;
    return sees_global ? global : runtime_in_scope_of(&order->at[object->root]);
}

static const struct binding *find_binding(const struct bindings *list, uintptr_t address)
{
    for (size_t i = list ? list->count : 0; i--;)
        if (list->at[i].begin <= address && address < list->at[i].end)
            return &list->at[i];
    return nullptr;
}

/* All objects at once: a worker could not ask the loader while its team's primary thread runs a
 * library's constructor. */
static const struct bindings *bind_all(const struct bindings *old)
{
    unsigned closes = dlclose_count;
    struct load_order *order = load_order_read();
    const struct runtime *global = runtime_in(RTLD_NEXT);
    struct bindings *list = must_have(malloc(sizeof *list + order->count * sizeof *list->at));
    *list = (struct bindings){order->loads, order->count};
    for (size_t i = 0; i < order->count; i++) {
        const struct placed_object *object = &order->at[i];
        const struct binding *known = find_binding(old, object->begin);
        bool is_settled = known && known->runtime && known->name_hash == object->name_hash;
        list->at[i] =
            (struct binding){object->begin, object->end, object->name_hash,
                             is_settled ? known->runtime : choose_runtime(order, i, global)};
    }
    load_order_free(order);
    bindings = list;
    dlclose_count_seen = closes;
    return list;
}

static void find_weft_object(void)
{
    object_containing((uintptr_t)find_weft_object, &weft_object);
}

static const struct runtime *look_up(const void *code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_weft_object);
    if (is_linked_with_runtime)
        return shared_runtime = runtime_in(RTLD_NEXT);
    unsigned closes = dlclose_count;
    const struct bindings *list = bindings;
    if (!list || list->loads != load_count())
        list = bind_all(list);
    else
        dlclose_count_seen = closes;
    const struct binding *binding = find_binding(list, (uintptr_t)code);
    return binding ? binding->runtime : nullptr;
}

static __attribute__((noinline)) const struct runtime *bind(const void *code)
{
    KEEP_ERRNO;
    const struct runtime *runtime = look_up(code);
    dlerror();
    return runtime;
}

const struct runtime *runtime_bound_to(const void *code)
{
    static thread_local const struct binding *last;
    static thread_local const struct bindings *last_list;
    if (dlclose_count_seen != dlclose_count)
        return bind(code);
    const struct bindings *list = bindings;
    if (list != last_list || !last || (uintptr_t)code - last->begin >= last->end - last->begin) {
        last = find_binding(list, (uintptr_t)code);
        last_list = list;
    }
    return last ? last->runtime : bind(code);
}

const struct runtime *any_runtime(void)
{
    if (!runtimes) {
        recorder_warn("the program calls OpenMP, but no OpenMP runtime is loaded");
        _exit(127);
    }
    return runtimes;
}
