/* Each target construct and memory routine once, with sizes that tell them apart. */
#include "facts.h"

#include <omp.h>

static char a[1000], b[2000], c[3000];

static void run_constructs(void)
{
    NEXT_LINE("kernel");
#pragma omp target device(0) map(to : a) map(from : b)
    b[0] = a[0];

    NEXT_LINE("data");
#pragma omp target data device(1) map(c)
    {
        NEXT_LINE("teams");
#pragma omp target teams distribute parallel for device(1) num_teams(2) thread_limit(3)
        for (int i = 0; i < 3000; i++)
            c[i] = 7;
        NEXT_LINE("update");
#pragma omp target update device(1) from(c[0 : 300])
    }

    NEXT_LINE("enter");
#pragma omp target enter data device(2) map(to : a) map(alloc : b)
    NEXT_LINE("exit");
#pragma omp target exit data device(2) map(from : a) map(delete : b)

    /* These stay on the host. */
#pragma omp target if (0) map(a)
    a[1]++;
#pragma omp target device(omp_get_initial_device()) map(a)
    a[1]++;
}

static void run_routines(void)
{
    int host = omp_get_initial_device();
    NEXT_LINE("alloc");
    char *first = omp_target_alloc(500, 3);
    NEXT_LINE("alloc");
    char *second = omp_target_alloc(600, 3);
    NEXT_LINE("copy in");
    omp_target_memcpy(first, c, 400, 0, 0, 3, host);
    NEXT_LINE("copy out");
    omp_target_memcpy(b, first, 200, 0, 0, host, 3);
    omp_target_memcpy(a, b, 100, 0, 0, host, host);

    size_t volume[] = {3, 10}, offsets[] = {0, 0}, shape[] = {20, 20};
    NEXT_LINE("rectangle");
    omp_target_memcpy_rect(second, c, 1, 2, volume, offsets, offsets, shape, shape, 3, host);
    NEXT_LINE("asynchronous");
    omp_target_memcpy_async(second, c, 50, 0, 0, 3, host, 0, NULL);
#pragma omp taskwait

    NEXT_LINE("associate");
    omp_target_associate_ptr(a, first, 500, 0, 3);
    NEXT_LINE("disassociate");
    omp_target_disassociate_ptr(a, 3);
    NEXT_LINE("free");
    omp_target_free(first, 3);
    NEXT_LINE("free");
    omp_target_free(second, 3);
}

int main(void)
{
    fact("address", (long long)c);
    run_constructs();
    run_routines();
    fact("result", a[0] + a[1] + c[2999]);
    return 0;
}
