/* Wraps the entry points of LLVM's offload runtime, for what its callbacks leave out. */
#include "libruntime/device/offload.h"
#include "libruntime/names.h"

/* What compilers pass to the runtime. */
struct source_place {
    int32_t flags[4];
    const char *text; /* ";file;function;line;column;;" */
};

struct offload_entry {
    const void *address;
    const char *symbol;
    size_t size; /* 0 for a kernel */
    int32_t flags, data;
};

/* Since LLVM 20. The leading zero tells it from the older layout. */
struct versioned_offload_entry {
    uint64_t zero;
    uint16_t version, kind;
    uint32_t flags;
    const void *address;
    const char *symbol;
    uint64_t size, data;
    const void *auxiliary;
};

struct offload_binary {
    int32_t image_count;
    const void *images;
    const char *entries, *entries_end;
};

/* Where the program called a routine that makes a task of its own. */
static thread_local const void *asynchronous_caller;

/* Clang gives these calls no line of their own, but with -g it passes one. */
static site_id site_of_construct(const struct source_place *place, const void *caller)
{
    enum {
        UNSEEN,
        NAMED,
        NAMELESS
    };
    static _Atomic uint8_t states[UINT16_MAX + 1];
    static const char nameless[] = ";unknown;";
    if (!is_enabled(GROUP_DEVICES | GROUP_TASKS))
        return 0;
    if (!place)
        return ompt_site(caller);
    site_id site = site_of(place);
    if (UNLIKELY(states[site] == UNSEEN)) {
        bool is_named =
            site && place->text && strncmp(place->text, nameless, sizeof nameless - 1) != 0;
        if (is_named)
            DEFINE_TAILED(source, place->text, strnlen(place->text, PATH_MAX + NAME_LENGTH_LIMIT),
                          .site = site);
        states[site] = is_named ? NAMED : NAMELESS;
    }
    return states[site] == NAMED ? site : ompt_site(caller);
}

static struct offload_call begin_call(site_id site)
{
    struct offload_call outer = offload_call;
    offload_call = (struct offload_call){.is_wrapped = true, .site = site};
    return outer;
}

static void define_kernel(const void *address, const char *symbol, bool is_variable)
{
    site_id kernel = is_variable || !symbol ? 0 : site_of(address);
    if (kernel)
        DEFINE_TAILED(kernel, symbol, strnlen(symbol, RECORD_TAIL_LIMIT), .kernel = kernel);
}

static void define_kernels(const struct offload_binary *binary)
{
    const char *at = binary->entries;
    size_t size = (size_t)(binary->entries_end - at);
    struct versioned_offload_entry versioned = {};
    struct offload_entry plain;
    if (size >= sizeof versioned)
        memcpy(&versioned, at, sizeof versioned);
    if (!versioned.zero && versioned.version == 1 && versioned.kind <= UINT8_MAX)
        for (; size >= sizeof versioned; size -= sizeof versioned, at += sizeof versioned) {
            memcpy(&versioned, at, sizeof versioned);
            define_kernel(versioned.address, versioned.symbol, versioned.size);
        }
    else
        for (; size >= sizeof plain; size -= sizeof plain, at += sizeof plain) {
            memcpy(&plain, at, sizeof plain);
            define_kernel(plain.address, plain.symbol, plain.size);
        }
}

#define DEFINE_WRAPPER(type, name, parameters) \
    EXPORT type name parameters;               \
    type name parameters

DEFINE_WRAPPER(void, __tgt_register_lib, (const struct offload_binary *binary))
{
    if (recorder_start() && is_enabled(GROUP_DEVICES))
        define_kernels(binary);
    struct offload_call outer = begin_call(0);
    WRAPPED(__tgt_register_lib)(binary);
    offload_call = outer;
}

DEFINE_WRAPPER(int, __tgt_target_kernel,
               (const struct source_place *place, int64_t device, int32_t teams, int32_t threads,
                const void *kernel, void *arguments))
{
    struct offload_call outer = begin_call(site_of_construct(place, __builtin_return_address(0)));
    offload_call.kernel = is_enabled(GROUP_DEVICES) ? site_of(kernel) : 0;
    offload_call.threads = threads > 0 ? (uint32_t)threads : 0;
    int result = WRAPPED(__tgt_target_kernel)(place, device, teams, threads, kernel, arguments);
    offload_call = outer;
    return result;
}

#define DATA_CONSTRUCT(name, parameters, arguments)                            \
    DEFINE_WRAPPER(void, name, parameters)                                     \
    {                                                                          \
        struct offload_call outer =                                            \
            begin_call(site_of_construct(place, __builtin_return_address(0))); \
        WRAPPED(name) arguments;                                               \
        offload_call = outer;                                                  \
    }
#define MAP_PARAMETERS                                                                         \
    const struct source_place *place, int64_t device, int32_t count, void *bases, void *items, \
        void *sizes, void *types, void *names, void *mappers
#define MAP_ARGUMENTS place, device, count, bases, items, sizes, types, names, mappers
#define DATA_CONSTRUCTS(step)                                                            \
    DATA_CONSTRUCT(__tgt_target_data_##step##_mapper, (MAP_PARAMETERS), (MAP_ARGUMENTS)) \
    DATA_CONSTRUCT(__tgt_target_data_##step##_nowait_mapper,                             \
                   (MAP_PARAMETERS, int32_t dependence_count, void *dependences,         \
                    int32_t unaliased_count, void *unaliased),                           \
                   (MAP_ARGUMENTS, dependence_count, dependences, unaliased_count, unaliased))

DATA_CONSTRUCTS(begin)
DATA_CONSTRUCTS(end)
DATA_CONSTRUCTS(update)

DEFINE_WRAPPER(void *, __kmpc_omp_target_task_alloc,
               (const struct source_place *place, int32_t thread, int32_t flags, size_t size,
                size_t shared_size, void *routine, int64_t device))
{
    ompt_thread.target_site =
        site_of_construct(place, place ? __builtin_return_address(0) : asynchronous_caller);
    return WRAPPED(__kmpc_omp_target_task_alloc)(place, thread, flags, size, shared_size, routine,
                                                 device);
}

/* A call from the runtime itself is the body of a task that an asynchronous routine has made. */
static site_id site_of_routine(const void *caller)
{
    return is_enabled(GROUP_DEVICES) && !object_contains(&offload_runtime, caller) ? site_of(caller)
                                                                                   : 0;
}

#define UNPACK(...) __VA_ARGS__
/* These routines wait for the device after their last callback, and they call one another. Their
 * first operation begins the region, so a runtime without callbacks shows none. */
#define COPYING_ROUTINE(type, name, parameters, arguments)                                    \
    DEFINE_WRAPPER(type, name, parameters)                                                    \
    {                                                                                         \
        if (offload_call.is_routine)                                                          \
            return WRAPPED(name) arguments;                                                   \
        struct offload_call outer = begin_call(site_of_routine(__builtin_return_address(0))); \
        offload_call.is_routine = true;                                                       \
        type result = WRAPPED(name) arguments;                                                \
        offload_close();                                                                      \
        offload_call = outer;                                                                 \
        return result;                                                                        \
    }                                                                                         \
    DEFINE_WRAPPER(type, name##_async,                                                        \
                   (UNPACK parameters, int dependence_count, void *dependences))              \
    {                                                                                         \
        asynchronous_caller = __builtin_return_address(0);                                    \
        return WRAPPED(name##_async)(UNPACK arguments, dependence_count, dependences);        \
    }

COPYING_ROUTINE(int, omp_target_memcpy,
                (void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                 int to_device, int from_device),
                (to, from, size, to_offset, from_offset, to_device, from_device))
COPYING_ROUTINE(int, omp_target_memcpy_rect,
                (void *to, const void *from, size_t item_size, int rank, const size_t *volume,
                 const size_t *to_offsets, const size_t *from_offsets, const size_t *to_shape,
                 const size_t *from_shape, int to_device, int from_device),
                (to, from, item_size, rank, volume, to_offsets, from_offsets, to_shape, from_shape,
                 to_device, from_device))
COPYING_ROUTINE(void *, omp_target_memset, (void *to, int byte, size_t size, int device),
                (to, byte, size, device))
