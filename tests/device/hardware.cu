/* A kernel that spins for a known time on the GPU's own timer, and two copies of known size. */
#include <cstdio>

static const long long NANOSECONDS = 20000000;

__global__ void spin(long long nanoseconds)
{
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < nanoseconds);
}

int main()
{
    static char host[4096];
    char *device;
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, 4096, cudaMemcpyHostToDevice);
    spin<<<3, 64>>>(NANOSECONDS);
    cudaDeviceSynchronize();
    cudaMemcpy(host, device, 1024, cudaMemcpyDeviceToHost);
    std::printf("spin %lld\n", NANOSECONDS);
    return cudaGetLastError() != cudaSuccess;
}
