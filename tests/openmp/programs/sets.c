#include "facts.h"

enum {
    EARLIER = 90,
    LATER = 150
};
char shared, results[LATER];

int main(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        for (int i = 0; i < EARLIER; i++) {
#pragma omp task depend(in : shared)
            fact("earlier", i);
        }
        /* The runtime now forgets them, but they are predecessors all the same. */
#pragma omp taskwait
        for (int i = 0; i < LATER; i++) {
#pragma omp task depend(mutexinoutset : shared) depend(out : results[i])
            fact("later", i);
        }
#pragma omp task depend(iterator(i = 0 : LATER), in : results[i])
        fact("last", 0);
    }
    return 0;
}
