/* usage: offload KERNEL COUNT     Prints the nanoseconds for one small kernel on a host device. */
#include "facts.h"

#include <stdlib.h>
#include <string.h>

static long value;

static void bare(void)
{
#pragma omp target
    __asm__ volatile("");
}

/* Five operations: allocate, copy in, run, copy out, free. */
static void mapped(void)
{
#pragma omp target map(value)
    value++;
}

static void as_task(void)
{
#pragma omp target nowait
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    void (*kernel)(void) = strcmp(argv[1], "bare") == 0     ? bare
                           : strcmp(argv[1], "mapped") == 0 ? mapped
                                                            : as_task;
    long count = strtol(argv[2], NULL, 10);
    kernel();
    long long start = now();
    for (long i = 0; i < count; i++)
        kernel();
#pragma omp taskwait
    fact("nanoseconds", (now() - start) / count);
    return 0;
}
