/* The runtime that answers omp_get_num_threads() must be the one that forked the team. */
#include "facts.h"

#include <omp.h>

void work(void), end_in_critical(void), call_twice(void (*function)(void));

void work(void)
{
    NEXT_LINE("parallel");
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        fact("threads", omp_get_num_threads());
        NEXT_LINE("task");
#pragma omp task
        {
            fact("level", omp_get_level());
        }
        NEXT_LINE("barrier");
#pragma omp barrier
    }
    fact("done", 1);
}

/* Optimised, this ends in a jump to the runtime, which then seems to be called by our caller. */
void end_in_critical(void)
{
#pragma omp critical
    fact("critical", 1);
}

void call_twice(void (*function)(void))
{
    function();
    function();
    fact("called", 2);
}

#ifdef WORK_WHEN_LOADED
__attribute__((constructor)) static void work_when_loaded(void)
{
    work();
}
#endif
