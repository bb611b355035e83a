/* The executable and the shared objects that are loaded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct loaded_object {
    const char *name; /* empty for the executable */
    uintptr_t base;   /* what the loader added to the file's addresses */
    uintptr_t begin, end;
    const unsigned char *build_id;
    size_t build_id_size;
};

/* Rises after each dlclose(). What is remembered about addresses may then be out of date. */
extern _Atomic unsigned dlclose_count;

bool object_containing(uintptr_t address, struct loaded_object *object);

/* The definition that this library's function of that name hides. It is also found in an object
 * that dlopen() keeps out of the global scope. nullptr if there is none. */
void *next_definition(const char *name);

/* In the wrapper of a function: the function that it wraps, looked up once. */
#define WRAPPED(name)                                          \
    __extension__({                                            \
        static _Atomic(typeof(&(name))) wrapped;               \
        if (__builtin_expect(!wrapped, false))                 \
            wrapped = (typeof(&(name)))next_definition(#name); \
        (typeof(&(name)))wrapped;                              \
    })

static inline bool object_contains(const struct loaded_object *object, const void *address)
{
    return (uintptr_t)address - object->begin < object->end - object->begin;
}

#pragma GCC visibility pop
