/* A library of the user's that wraps an entry point too. */
#include "facts.h"

#include <dlfcn.h>

void GOMP_barrier(void);

void GOMP_barrier(void)
{
    fact("wrapped", 1);
    ((void (*)(void))dlsym(RTLD_NEXT, "GOMP_barrier"))();
}
