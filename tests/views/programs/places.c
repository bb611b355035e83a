/* Two threads compute on one CPU. Then the main thread moves to the last CPU it may use. */
#define _GNU_SOURCE
#include "facts.h"

#include <sched.h>

static void move_to(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

int main(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int first = CPU_SETSIZE, last = 0, arrived = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed)) {
            first = cpu < first ? cpu : first;
            last = cpu;
        }
    }
    fact("first", first);
    fact("last", last);
#pragma omp parallel num_threads(2)
    move_to(first);
#pragma omp parallel num_threads(2)
    {
        raise_flag(&arrived);
        await_flag(&arrived, 2);
        linger("together");
        raise_flag(&arrived);
        await_flag(&arrived, 4);
    }
    move_to(last);
    nap(2);
#pragma omp parallel num_threads(1)
    linger("moved");
    return 0;
}
