/* Target tasks in a dependence graph, and kernels that must overlap on one device. */
#include "facts.h"

#include <omp.h>
#include <weft.h>

#define OVERLAPPING 3

static void chain(void)
{
    static int data[25];
#pragma omp task depend(out : data)
    {
        weft_task_label("first");
        data[0] = 1;
    }
    NEXT_LINE("chain");
#pragma omp target enter data map(to : data) depend(inout : data) nowait
    NEXT_LINE("chain");
#pragma omp target map(data) depend(inout : data) nowait
    data[0] *= 6;
    NEXT_LINE("chain");
#pragma omp target update from(data[0 : 5]) depend(inout : data) nowait
    NEXT_LINE("chain");
#pragma omp target exit data map(delete : data) depend(inout : data) nowait
#pragma omp task depend(inout : data)
    {
        weft_task_label("last");
        NEXT_LINE("in task");
#pragma omp target map(data)
        data[0] *= 7;
    }
    NEXT_LINE("undeferred");
#pragma omp target map(data) depend(inout : data)
    data[0] += 100;
#pragma omp taskwait
    fact("result", data[0]);
}

/* A host device shares the host's memory, so its kernels can wait for each other. */
static void overlap(void)
{
    static int arrivals;
    int *flag = &arrivals;
    for (int i = 0; i < OVERLAPPING; i++) {
#pragma omp target device(1) is_device_ptr(flag) nowait
        {
            raise_flag(flag);
            await_flag(flag, OVERLAPPING);
        }
    }
#pragma omp taskwait
    fact("overlapping", OVERLAPPING);
}

int main(void)
{
#pragma omp parallel
#pragma omp single
    {
        chain();
        overlap();
    }
    return 0;
}
