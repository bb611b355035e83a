/* The part of the driver that LLVM's CUDA plug-in calls, and two calls of CUDA's runtime. */
#include "tests/device/fake_gpu.h"
#include "tests/facts.h"

#include <dlfcn.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL_NANOSECONDS 3000000
#define COPY_NANOSECONDS 200000
#define LATENCY 50000

enum {
    SUCCESS = 0,
    NOT_FOUND = 500,
    NOT_READY = 600,
};

/* clang-format off */
#define API(name, ...) int name(__VA_ARGS__)
#define SUCCEEDS(name) API(name, void) { return SUCCESS; }
#define GIVES(name, type, value) API(name, type *result) { *result = (value); return SUCCESS; }
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuStreamDestroy) SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuDevicePrimaryCtxGetState) SUCCEEDS(cuDevicePrimaryCtxSetFlags) SUCCEEDS(cuCtxSetLimit)
SUCCEEDS(cuCtxEnablePeerAccess) SUCCEEDS(cuEventRecord) SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuEventDestroy)
SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuGetErrorString) SUCCEEDS(cuMemAllocHost_v2)
SUCCEEDS(cuMemAllocManaged) SUCCEEDS(cuMemAllocAsync) SUCCEEDS(cuMemcpyDtoH) SUCCEEDS(cuMemcpyHtoD)
SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuMemFreeAsync) SUCCEEDS(cuMemcpyDtoDAsync)
GIVES(cuDeviceGetCount, int, FAKE_GPUS)
GIVES(cuCtxGetDevice, int, (int)fake_current_gpu)
GIVES(cuFuncGetAttribute, int, 1024)
GIVES(cuDriverGetVersion, int, 12000)
GIVES(cuDeviceTotalMem_v2, size_t, 1 << 30)
GIVES(cuCtxGetLimit, size_t, 0)
GIVES(cuDeviceCanAccessPeer, int, 1)
GIVES(cuEventCreate, void *, result)
GIVES(cuStreamCreate, void *, calloc(1, sizeof(uint64_t)))
    /* clang-format on */

    thread_local uint32_t fake_current_gpu;

API(cuInit, unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : nullptr;
    int (*initialize)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : nullptr;
    if (initialize)
        initialize();
    return SUCCESS;
}

API(cuDeviceGet, int *device, int number)
{
    *device = number;
    return SUCCESS;
}

API(cuDeviceGetAttribute, int *value, int attribute, int device)
{
    enum {
        WARP_SIZE = 10,
        MAJOR = 75,
        MINOR = 76
    };
    *value = attribute == MAJOR ? 9 : attribute == MINOR ? 0 : attribute == WARP_SIZE ? 32 : 1024;
    return SUCCESS;
}

API(cuDevicePrimaryCtxRetain, uintptr_t *context, int device)
{
    *context = (uintptr_t)device + 1;
    return SUCCESS;
}

API(cuCtxSetCurrent, uintptr_t context)
{
    fake_current_gpu = (uint32_t)context - 1;
    return SUCCESS;
}

API(cuMemAlloc, void **memory, size_t size)
{
    *memory = malloc(size);
    return SUCCESS;
}

API(cuMemFree, void *memory)
{
    free(memory);
    return SUCCESS;
}

API(cuModuleLoadDataEx, Elf **module, const Elf64_Ehdr *image)
{
    size_t size = image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr);
    elf_version(EV_CURRENT);
    *module = elf_memory((char *)image, size);
    return SUCCESS;
}

API(cuModuleGetFunction, char **function, Elf *module, const char *name)
{
    *function = strdup(name);
    return SUCCESS;
}

API(cuModuleGetGlobal, void **memory, size_t *size, Elf *module, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(module, section));) {
        if (gelf_getshdr(section, &header)->sh_type != SHT_SYMTAB)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol); i++) {
            if (strcmp(elf_strptr(module, header.sh_link, symbol.st_name), name) == 0) {
                *memory = calloc(1, *size = symbol.st_size);
                return SUCCESS;
            }
        }
    }
    return NOT_FOUND;
}

/* A stream is the time at which it will be idle. */
static void enqueue(uint64_t *stream, struct fake_activity activity)
{
    uint64_t arrival = (uint64_t)now() + LATENCY;
    activity.gpu = fake_current_gpu;
    activity.start = *stream > arrival ? *stream : arrival;
    activity.end = *stream =
        activity.start + (activity.work == FAKE_KERNEL ? KERNEL_NANOSECONDS : COPY_NANOSECONDS);
    fake_report(activity);
}

static int issue(const char *function, uint64_t *stream, struct fake_activity activity)
{
    activity.correlation = fake_enter(function);
    enqueue(stream, activity);
    fake_leave(function, activity.correlation);
    return SUCCESS;
}

API(cuMemcpyHtoDAsync, void *to, const void *from, size_t size, uint64_t *stream)
{
    memcpy(to, from, size);
    return issue(__func__, stream, (struct fake_activity){FAKE_TO_DEVICE, .bytes = size});
}

API(cuMemcpyDtoHAsync, void *to, const void *from, size_t size, uint64_t *stream)
{
    memcpy(to, from, size);
    return issue(__func__, stream, (struct fake_activity){FAKE_TO_HOST, .bytes = size});
}

API(cuMemcpyPeerAsync, void *to, uintptr_t to_context, const void *from, uintptr_t from_context,
    size_t size, uint64_t *stream)
{
    memcpy(to, from, size);
    return issue(
        __func__, stream,
        (struct fake_activity){FAKE_TO_PEER, .peer = (uint32_t)to_context - 1, .bytes = size});
}

API(cuLaunchKernel, const char *kernel, int blocks, int y, int z, int threads, int thread_y,
    int thread_z, int shared, uint64_t *stream)
{
    return issue(
        __func__, stream,
        (struct fake_activity){FAKE_KERNEL, .name = kernel, .blocks = blocks, .threads = threads});
}

API(cuStreamQuery, const uint64_t *stream)
{
    fake_leave(__func__, fake_enter(__func__));
    return (uint64_t)now() >= *stream ? SUCCESS : NOT_READY;
}

API(cuStreamSynchronize, const uint64_t *stream)
{
    uint32_t correlation = fake_enter(__func__);
    while ((uint64_t)now() < *stream)
        nap(1);
    fake_leave(__func__, correlation);
    return SUCCESS;
}

API(cudaLaunchKernel, const char *kernel, int blocks, int threads, uint64_t *stream)
{
    uint32_t correlation = fake_enter(__func__);
    cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream);
    fake_leave(__func__, correlation);
    return SUCCESS;
}

/* All the kernels of a graph share the call's correlation number. */
API(cudaGraphLaunch, const char *kernel, int count, uint64_t *stream)
{
    uint32_t correlation = fake_enter(__func__);
    while (count--)
        enqueue(stream, (struct fake_activity){FAKE_KERNEL, correlation, .name = kernel,
                                               .blocks = 1, .threads = 1});
    fake_leave(__func__, correlation);
    return SUCCESS;
}

/* The plug-in asks for the names that cuda.h gives these. */
#define VERSION_2(name) extern typeof(name) name##_v2 __attribute__((alias(#name)))
VERSION_2(cuDevicePrimaryCtxRelease);
VERSION_2(cuDevicePrimaryCtxSetFlags);
VERSION_2(cuMemAlloc);
VERSION_2(cuMemFree);
VERSION_2(cuMemcpyDtoDAsync);
VERSION_2(cuMemcpyDtoHAsync);
VERSION_2(cuMemcpyDtoH);
VERSION_2(cuMemcpyHtoDAsync);
VERSION_2(cuMemcpyHtoD);
VERSION_2(cuModuleGetGlobal);
VERSION_2(cuStreamDestroy);
