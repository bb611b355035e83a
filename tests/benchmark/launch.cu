/* usage: launch KERNEL COUNT     Prints the nanoseconds for one small CUDA operation. */
#include "facts.h"

#include <cstdlib>
#include <cstring>

static long value, *device_value;

__global__ void nothing()
{
}

static void queued()
{
    nothing<<<1, 1>>>();
}

static void awaited()
{
    queued();
    cudaStreamSynchronize(0);
}

static void copied()
{
    cudaMemcpy(&value, device_value, sizeof value, cudaMemcpyDeviceToHost);
}

int main(int argc, char **argv)
{
    void (*kernel)() = strcmp(argv[1], "queued") == 0    ? queued
                       : strcmp(argv[1], "awaited") == 0 ? awaited
                                                         : copied;
    long count = strtol(argv[2], NULL, 10);
    cudaMalloc(&device_value, sizeof value);
    kernel();
    long long start = now();
    for (long i = 0; i < count; i++)
        kernel();
    cudaDeviceSynchronize();
    fact("nanoseconds", (now() - start) / count);
    return cudaGetLastError() != cudaSuccess;
}
