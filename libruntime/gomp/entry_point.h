/* Defines an entry point of libgomp in weft, from one row of a table. */
#pragma once

#include "libruntime/gomp/frame.h"

#pragma GCC visibility push(hidden)

/* A call that the program makes. */
struct call {
    const struct runtime *runtime;
    const void *returns_to;
};

/* A function of the runtime that weft only calls. */
#define IMPORT(type, name, version, parameters)                                                    \
    typedef type name##_type parameters;                                                           \
    __attribute__((                                                                                \
        used, section("weft_gomp_entry_points"))) static const struct entry_point name##_entry = { \
        #name, version}

#define REAL(runtime, name) \
    ((name##_type *)(runtime)->functions[&name##_entry - __start_weft_gomp_entry_points])

/* For a call that passes through, or LLVM's runtime would take weft for the caller. */
#define JUMP __attribute__((musttail)) return

#define SPREAD(...) __VA_ARGS__

/* The symbol is not the default version of its name. So dlsym() does not find it, and neither do
 * callers of another version, such as programs that were linked with LLVM's runtime. */
#define DEFINE_SYMBOL(type, name, version, parameters)           \
    EXPORT type interposed_##name parameters;                    \
    __asm__(".symver interposed_" #name ", " #name "@" version); \
    type interposed_##name parameters

/* Starts the function that takes the place of `name` where `group` is recorded. Its first
 * parameter is `call`. `owner` is an expression for the runtime. */
#define INTERPOSE_WITH(type, name, version, group, owner, parameters, extended, arguments, more) \
    IMPORT(type, name, version, parameters);                                                     \
    static __attribute__((noinline)) type record_##name extended;                                \
    DEFINE_SYMBOL(type, name, version, parameters)                                               \
    {                                                                                            \
        const void *returns_to = __builtin_return_address(0);                                    \
        const struct runtime *runtime = owner;                                                   \
        if (!(runtime->groups & (group))) __attribute__                                          \
            ((musttail)) return REAL(runtime, name) arguments;                                   \
        thread_attach(OPENMP_THREAD_INITIAL);                                                    \
        return record_##name more;                                                               \
    }                                                                                            \
    static type record_##name extended

#define INTERPOSE_VERSION(type, name, version, group, owner, parameters, arguments) \
    INTERPOSE_WITH(type, name, version, group, owner, parameters,                   \
                   (struct call call, SPREAD parameters), arguments,                \
                   ((struct call){runtime, returns_to}, SPREAD arguments))

/* A library that was linked without any runtime asks for no version. */
#define ALSO_UNVERSIONED(name) __asm__(".symver interposed_" #name ", " #name "@WEFT_UNVERSIONED")

#define INTERPOSE(type, name, version, group, owner, parameters, arguments) \
    ALSO_UNVERSIONED(name);                                                 \
    INTERPOSE_VERSION(type, name, version, group, owner, parameters, arguments)

/* The same for a function without parameters. */
#define INTERPOSE_PLAIN(type, name, version, group, owner)                            \
    ALSO_UNVERSIONED(name);                                                           \
    INTERPOSE_WITH(type, name, version, group, owner, (void), (struct call call), (), \
                   ((struct call){runtime, returns_to}))

/* Owners. A body is sure to lie in the calling object; after a tail call `returns_to` is not. */
#define BY_CALLER runtime_of(returns_to)
#define BY_BODY runtime_of((const void *)body)

const struct runtime *runtime_among_several(const void *code);

static inline const struct runtime *runtime_of(const void *code)
{
    const struct runtime *runtime = atomic_load_explicit(&shared_runtime, memory_order_acquire);
    return LIKELY(runtime) ? runtime : runtime_among_several(code);
}

/* GCC gives its calls to the runtime no line of their own, so they get a neighbour's. But the
 * body that it outlines starts at the directive. */
static inline site_id site_of_body(body_function body)
{
    return site_of_function((const void *)body);
}

/* A body that ends in a tail call returns to weft. */
static inline site_id site_of_call(struct call call)
{
    if (LIKELY(!object_contains(&weft_object, call.returns_to)))
        return site_of(call.returns_to);
    return site_of_tail_call((const void *)current_frame()->body);
}

#pragma GCC visibility pop
