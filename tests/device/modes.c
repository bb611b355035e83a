/* Kernels for a GPU, one in each execution mode. */
#include "facts.h"

#include <omp.h>

static int data[1000];

int main(void)
{
    int *device_data = omp_target_alloc(sizeof data, 0);
    omp_target_memcpy(device_data, data, 400, 0, 0, 0, omp_get_initial_device());
    char *other = omp_target_alloc(800, omp_get_num_devices() - 1);
    omp_target_memcpy(other, device_data, 800, 0, 0, omp_get_num_devices() - 1, 0);

    NEXT_LINE("SPMD");
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(64) map(data)
    for (int i = 0; i < 1000; i++)
        data[i] = i;

    /* The optimizer can let all threads run this serial part, but not a call that it cannot see. */
    NEXT_LINE("generic turned SPMD");
#pragma omp target map(data) nowait
    {
        data[0]++;
#pragma omp parallel
        data[1 + omp_get_thread_num()]++;
    }
#pragma omp taskwait

    NEXT_LINE("generic");
#pragma omp target map(data) device(omp_get_num_devices() - 1)
    {
        data[0] = printf("serial %d\n", data[0]);
#pragma omp parallel
        data[1 + omp_get_thread_num()]++;
    }
    return 0;
}
