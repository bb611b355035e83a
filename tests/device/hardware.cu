/* usage: hardware SCENE [COUNT]     CUDA work of known size, length and order. */
#include "facts.h"

#include <csignal>
#include <cstdlib>
#include <map>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static const long long SPIN_TIME = 20000000;
static int count;
static char host[4096], *device;
__device__ char table[96];

/* Takes a known time on the GPU's own timer. */
__global__ void spin(long long nanoseconds)
{
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < nanoseconds);
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

/* Tests tell kernels apart by their number of blocks. */
static void launch(int first, int last, cudaStream_t stream = 0)
{
    for (int blocks = first; blocks <= last; blocks++)
        spin<<<blocks, 1, 0, stream>>>(0);
}

static void one()
{
    cudaMemcpy(device, host, 4096, cudaMemcpyHostToDevice);
    spin<<<3, 64>>>(SPIN_TIME);
    cudaDeviceSynchronize();
    cudaMemcpy(host, device, 1024, cudaMemcpyDeviceToHost);
}

static void copies()
{
    char *pinned;
    cudaMallocHost(&pinned, 4096);
    cudaMemcpyAsync(device, pinned, 100, cudaMemcpyDefault);
    cudaMemcpy(device + 2048, device, 200, cudaMemcpyDeviceToDevice);
    cudaMemcpy2D(pinned, 64, device, 128, 30, 10, cudaMemcpyDeviceToHost);
    cudaMemcpyToSymbol(table, host, sizeof table);
    cudaMemcpy(host, pinned, 500, cudaMemcpyHostToHost);
    cudaDeviceSynchronize();
}

static void streams()
{
    std::vector<cudaStream_t> all(count);
    for (cudaStream_t &stream : all)
        stream = new_stream();
    for (cudaStream_t stream : all)
        spin<<<1, 1, 0, stream>>>(SPIN_TIME);
    cudaDeviceSynchronize();
}

static void graph()
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch(1, 2, stream);
    nap(1500); /* A flush in between must not end the capture. */
    launch(3, 3, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    for (int i = 0; i < count; i++)
        cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
}

static void threads()
{
    std::vector<std::thread> all;
    for (int i = 0; i < 4; i++)
        all.emplace_back([i] {
            cudaStream_t stream = new_stream();
            launch(i * count + 1, (i + 1) * count, stream);
            cudaStreamSynchronize(stream);
        });
    for (std::thread &thread : all)
        thread.join();
}

/* The host's clock encloses each kernel closely. */
static void clocks()
{
    for (int i = 0; i < count; i++) {
        long long before = now();
        spin<<<1, 1>>>(100000);
        cudaDeviceSynchronize();
        long long after = now();
        fact("before", before);
        fact("after", after);
        nap(10);
    }
}

static void finished_work()
{
    launch(1, count);
    cudaDeviceSynchronize();
}

static void forks()
{
    finished_work();
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

static void resets()
{
    launch(1, count / 2);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    launch(count / 2 + 1, count);
    cudaDeviceSynchronize();
    cudaDeviceReset();
}

/* The GPU is never idle. */
static void hangs()
{
    for (int blocks = 1; blocks <= count; blocks++) {
        spin<<<blocks, 1>>>(SPIN_TIME);
        nap(19);
    }
    spin<<<count + 1, 1>>>(150 * SPIN_TIME);
    alarm(2);
    cudaDeviceSynchronize();
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenes = {
        {"one", one},
        {"copies", copies},
        {"streams", streams},
        {"graph", graph},
        {"threads", threads},
        {"clocks", clocks},
        {"returns", finished_work},
        {"forks", forks},
        {"resets", resets},
        {"hangs", hangs},
        {"quits", [] { finished_work(), _exit(0); }},
        {"killed", [] { finished_work(), nap(2000), raise(SIGKILL); }},
        {"leaves work", [] { spin<<<1, 1>>>(SPIN_TIME); }},
    };
    count = argc > 2 ? atoi(argv[2]) : 0;
    cudaMalloc(&device, sizeof host);
    fact("spin", SPIN_TIME);
    scenes.at(argv[1])();
    return cudaPeekAtLastError() != cudaSuccess;
}
