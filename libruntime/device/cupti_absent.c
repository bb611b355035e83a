/* Takes the place of cupti.c in a build without CUPTI's headers. */
#include "libruntime/device/gpu.h"
#include "libtrace/journal/records.h"

uint16_t gpu_attach(void)
{
    return NO_GPU;
}

void gpu_flush(void)
{
}
