/* Calls the fake GPU as a CUDA program does. The arguments are a number of further launches,
 * and how to end: "quit" at once, or "die" after a while. */
#include "facts.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft.h>

int cuInit(unsigned flags);
int cuCtxSetCurrent(uintptr_t context);
int cuMemcpyHtoDAsync(void *to, const void *from, size_t size, uint64_t *stream);
int cuMemcpyDtoHAsync(void *to, const void *from, size_t size, uint64_t *stream);
int cuStreamSynchronize(const uint64_t *stream);
int cudaLaunchKernel(const char *kernel, int blocks, int threads, uint64_t *stream);
int cudaGraphLaunch(const char *kernel, int count, uint64_t *stream);

int main(int argc, char **argv)
{
    static char host[700], device[700];
    uint64_t first = 0, second = 0;
    cuInit(0);
    cuCtxSetCurrent(2);
    cuMemcpyHtoDAsync(device, host, 700, &first);
#pragma omp task shared(first)
    {
        weft_task_label("launcher");
        cudaLaunchKernel("_Z5scalePfi", 12, 256, &first);
    }
    cudaGraphLaunch("node", 3, &second);
    cuMemcpyDtoHAsync(host, device, 300, &first);
    cuStreamSynchronize(&second);

    weft_pause();
    cudaLaunchKernel("unseen", 1, 1, &second);
    weft_resume();
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        cudaLaunchKernel("countdown", (int)i, 1, &second);
    fflush(stdout);
    if (argc > 2 && strcmp(argv[2], "quit") == 0)
        _exit(0);
    if (argc > 2) {
        nap(2500);
        raise(SIGKILL);
    }
    return 0;
}
