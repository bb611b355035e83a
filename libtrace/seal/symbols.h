/* Finds the function, file and line of a call in an object file. It gives no line rather than a
 * wrong one: a file that is not the one that ran is not read. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* An object as the journal describes it. */
struct object_identity {
    const char *path;
    const unsigned char *build_id;
    size_t build_id_size;
    uint64_t file_size; /* these two tell builds apart where there is no build id */
    int64_t modified;
};

struct place {
    char *function; /* demangled; empty if unknown */
    char *file;     /* "object+0xoffset" without a line; empty for no place at all */
    uint32_t line;
};

struct object_file;

struct object_file *object_file_new(const struct object_identity *identity);
void object_file_free(struct object_file *object);
const char *object_file_path(const struct object_file *object);

/* The place of the call that returns to `offset`. Release it with place_clear(). */
struct place object_file_place_of_call(struct object_file *object, uint64_t offset);
/* The place of the instruction at `offset`, such as the first of a function. */
struct place object_file_place_at(struct object_file *object, uint64_t offset);
void place_clear(struct place *place);
/* Returns a new string: the absolute path of a file that the compiler was given as `file`. That of
 * a header stays as it is if the object's units were compiled in different folders. */
char *object_file_source_path(struct object_file *object, const char *file);

/* Returns a new string: the readable form of a symbol's name. */
char *symbol_demangle(const char *name);
