/* Has no OpenMP runtime of its own. Each argument is a step: a plug-in to open and call, `global`
 * for the mode of the next, `close` for the last, `again` or `across` for the first. */
#include "facts.h"

#include <dlfcn.h>
#include <string.h>

typedef void (*function)(void);

int main(int argc, char **argv)
{
    void *first = NULL, *last = NULL;
    int scope = RTLD_LOCAL;
    fact("sees a runtime", dlsym(NULL, "GOMP_parallel") || dlsym(NULL, "omp_set_lock"));
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "global") == 0) {
            scope = RTLD_GLOBAL;
        } else if (last && strcmp(argv[i], "close") == 0) {
            dlclose(last);
        } else if (strcmp(argv[i], "again") == 0) {
            ((function)dlsym(first, "work"))();
        } else if (strcmp(argv[i], "across") == 0) {
            ((void (*)(function))dlsym(first, "call_twice"))(
                (function)dlsym(last, "end_in_critical"));
        } else {
            last = dlopen(argv[i], RTLD_NOW | scope);
            first = first ? first : last;
            function work = last ? (function)dlsym(last, "work") : NULL;
            if (work)
                work();
        }
    }
}
