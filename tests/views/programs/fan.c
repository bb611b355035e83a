/* Many tasks depend on the first, so their lines all start long before they are known. */
#include "facts.h"

int main(void)
{
    const int readers = 300000;
    int value = 0, sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : value) shared(value)
        value = 1;
        for (int i = 0; i < readers; i++) {
#pragma omp task depend(in : value) shared(value, sum)
            __atomic_fetch_add(&sum, value, __ATOMIC_RELAXED);
        }
    }
    fact("readers", sum);
    return 0;
}
