/* An object's functions by address. libdw searches the whole symbol table for each lookup. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdint.h>

struct function {
    uint64_t address, size;
    const char *name;
    int precedence; /* among the names of one address */
};

/* nullptr unless the address lies within a function that has a symbol. */
const struct function *function_at(Dwfl_Module *module, uint64_t address);
/* Due before the module's end. */
void functions_forget(Dwfl_Module *module);
