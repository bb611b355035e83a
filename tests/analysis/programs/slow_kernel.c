/* The host waits for one kernel, and tells for how long. */
#include "facts.h"

#include <unistd.h>

int main(void)
{
#pragma omp target
    usleep(1);
    long long start = now();
    NEXT_LINE("place");
#pragma omp target
    usleep(600000);
    fact("delay", now() - start);
    return 0;
}
