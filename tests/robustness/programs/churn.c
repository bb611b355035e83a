/* usage: churn THREADS STEPS
 * Starts threads, four at a time, that take their steps and end. Tells its peak memory. */
#include "facts.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <weft.h>

enum {
    AT_A_TIME = 4
};

static long steps;

static void *take_steps(void *unused)
{
    for (long step = 1; step <= steps; step++)
        weft_value("step", (double)step);
    return NULL;
}

int main(int argc, char **argv)
{
    steps = strtol(argv[2], NULL, 10);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left -= AT_A_TIME) {
        pthread_t threads[AT_A_TIME];
        for (int i = 0; i < AT_A_TIME; i++)
            pthread_create(&threads[i], NULL, take_steps, NULL);
        for (int i = 0; i < AT_A_TIME; i++)
            pthread_join(threads[i], NULL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fact("peak_kib", usage.ru_maxrss);
    return 0;
}
