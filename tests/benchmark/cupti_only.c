/* The floor for any tracer of NVIDIA GPUs: a tool that has CUPTI time kernels and copies, and
 * throws the records away. CUDA_INJECTION64_PATH names it. */
#include <cupti_activity.h>
#include <stdlib.h>

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = (size_t)256 * 1024;
    *buffer = malloc(*size);
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    free(buffer);
}

int InitializeInjection(void)
{
    if (cuptiActivityRegisterCallbacks(give_buffer, take_buffer) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY))
        abort();
    return 1;
}
