/* Which OpenMP runtime a caller would have reached without weft. There can be several in a
 * process: each scope of dlopen() may bring its own. */
#pragma once

#include "libruntime/objects.h"
#include "libruntime/recorder.h"

#pragma GCC visibility push(hidden)

struct entry_point {
    const char *name, *version;
};

/* All that weft interposes or calls. */
extern const struct entry_point __start_weft_gomp_entry_points[], __stop_weft_gomp_entry_points[];

typedef void (*any_function)(void);

struct runtime {
    unsigned groups; /* those recorded at its entry points: none for a runtime with OMPT */
    bool may_cancel;
    struct loaded_object object;
    struct runtime *next;
    any_function functions[]; /* for each entry point; nullptr if it lacks that one */
};

/* Set once it is known that the program was linked with a runtime, which all callers then share. */
extern _Atomic(const struct runtime *) shared_runtime;
extern struct loaded_object weft_object;

/* nullptr if the object with that code has no runtime in its scope. */
const struct runtime *runtime_bound_to(const void *code);
/* The runtime that was found last. Ends the program if there is none, as the loader would have. */
const struct runtime *any_runtime(void);

#pragma GCC visibility pop
