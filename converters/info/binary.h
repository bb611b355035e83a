/* What a program and its libraries hold that matters to tracing. The program is not run. */
#pragma once

#include "libtrace/support/failure.h"

/* Each is told by a symbol. */
enum trait {
    TRAIT_MPI = 1 << 0,
    TRAIT_OPEN_MPI = 1 << 1,
    TRAIT_MPICH = 1 << 2,
    TRAIT_LLVM_OPENMP = 1 << 3,
    TRAIT_GNU_OPENMP = 1 << 4,
    TRAIT_OMPT = 1 << 5,
    TRAIT_LLVM_OFFLOAD = 1 << 6,
    TRAIT_GNU_OFFLOAD = 1 << 7,
    TRAIT_CUDA = 1 << 8,
    TRAIT_WEFT = 1 << 9,
};

struct binary {
    char *path;
    unsigned defines, imports; /* traits */
    unsigned machine, elf_class;
    bool has_interpreter; /* without one, nothing can be preloaded */
    bool has_lines, has_marks;
};

struct program {
    GPtrArray *binaries; /* the executable, then its libraries in the loader's order */
    GPtrArray *missing;  /* the names of libraries that the loader does not find */
};

/* Release it with binary_free(). */
struct binary *binary_read(const char *path, GError **error) MUST_CHECK;
void binary_free(struct binary *binary);

/* Takes over `executable`. */
bool program_load(struct program *program, struct binary *executable, GError **error) MUST_CHECK;
void program_clear(struct program *program);

/* The first binary that defines, or imports, one of the traits. nullptr if none does. */
const struct binary *program_definer(const struct program *program, unsigned traits);
const struct binary *program_importer(const struct program *program, unsigned traits);
