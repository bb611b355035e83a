/* Loads CUPTI once a program uses a GPU, and supplies it with buffers. */
#include "libruntime/clock.h"
#include "libruntime/device/cupti_parts.h"
#include "libruntime/device/gpu.h"
#include "libruntime/recorder.h"
#include "libruntime/shield.h"
#include "libtrace/journal/records.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static_assert(CUDA_VERSION >= 12000, "CUPTI from CUDA 12 or later is needed; or -DWEFT_CUPTI=OFF");

/* CUPTI keeps a buffer while any work in it is unfinished, and a killed job loses it. So buffers
 * hold some twenty kernels, and a thousand only while the program issues them fast. */
#define SMALLEST_BUFFER (4 * 1024)
#define LARGEST_BUFFER (256 * 1024)
#define FAST_FILL_NANOSECONDS 100000000
#define FLUSH_SECONDS 1

#define FUNCTIONS(X)                     \
    X(GetResultString)                   \
    X(GetDeviceId)                       \
    X(Subscribe)                         \
    X(Unsubscribe)                       \
    X(GetCallbackName)                   \
    X(EnableCallback)                    \
    X(ActivityRegisterTimestampCallback) \
    X(ActivityRegisterCallbacks)         \
    X(ActivityEnable)                    \
    X(ActivityGetNextRecord)             \
    X(ActivityGetNumDroppedRecords)      \
    X(ActivityFlushAll)

#define AS_POINTER(name) typeof(&cupti##name) name;
static struct {
    FUNCTIONS(AS_POINTER)
} cupti;
static _Atomic bool is_timing;

static void *open_library(void)
{
    static const char *const folders[] = {"", WEFT_CUPTI_ROOT "/lib64/", WEFT_CUPTI_ROOT "/lib/"};
    void *library = nullptr;
    for (size_t i = 0; !library && i < sizeof folders / sizeof *folders; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%slibcupti.so.%d", folders[i], CUDA_VERSION / 1000);
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

static bool load_functions(void)
{
    void *library = open_library();
#define AS_LOOKUP(name) &&(cupti.name = (typeof(cupti.name))dlsym(library, "cupti" #name))
    return library FUNCTIONS(AS_LOOKUP);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    static thread_local uint64_t last_request;
    static thread_local size_t next_size;
    uint64_t now = clock_nanoseconds();
    next_size = now - last_request > FAST_FILL_NANOSECONDS ? SMALLEST_BUFFER
                                                           : MIN(2 * next_size, LARGEST_BUFFER);
    last_request = now;
    *buffer = malloc(next_size);
    *size = *buffer ? next_size : 0;
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    KEEP_ERRNO;
    CUpti_Activity *activity = nullptr;
    while (is_enabled(GROUP_DEVICES) &&
           cupti.ActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS)
        cupti_define_activity(activity);
    free(buffer);

    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    size_t dropped = 0;
    cupti.ActivityGetNumDroppedRecords(context, stream, &dropped);
    if (!dropped || atomic_flag_test_and_set(&has_warned))
        return;
    DEFINE(gpu_loss, 0);
    recorder_warn("CUPTI has dropped records: some GPU work is timed by the host, or missing");
}

/* A callback costs time even if it does nothing, and libraries query CUDA all the time. */
static CUptiResult enable_calls(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
    CUptiResult result = CUPTI_SUCCESS;
    const char *name;
    for (CUpti_CallbackId id = 1; id < CUDA_FUNCTION_LIMIT && result == CUPTI_SUCCESS; id++)
        if (cupti.GetCallbackName(domain, id, &name) == CUPTI_SUCCESS &&
            cupti_choose_call(domain, id, name))
            result = cupti.EnableCallback(true, subscriber, domain, id);
    return result;
}

static CUptiResult enable(CUpti_SubscriberHandle subscriber)
{
    CUptiResult result;
    /* CUPTI then converts the GPU's times to the clock of the archive. */
    (void)((result = cupti.ActivityRegisterTimestampCallback(clock_nanoseconds)) ||
           (result = cupti.ActivityRegisterCallbacks(give_buffer, take_buffer)) ||
           (result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) ||
           (result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY)) ||
           (result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2)) ||
           (result = enable_calls(subscriber, CUPTI_CB_DOMAIN_DRIVER_API)) ||
           (result = enable_calls(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API)));
    return result;
}

/* Nothing follows the last flush, since CUDA is then taken down. */
static void flush(bool is_last)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    /* A forked child has no journal, and CUPTI's thread is not there to answer. */
    if (!recorder.journal.header)
        return;
    SHIELD;
    pthread_mutex_lock(&lock);
    if (is_timing)
        cupti.ActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    if (is_last)
        is_timing = false;
    pthread_mutex_unlock(&lock);
}

void gpu_flush(void)
{
    flush(false);
}

static void flush_at_exit(void)
{
    flush(true);
}

/* By itself CUPTI hands over only full buffers, so a job that hangs would not show its last work.
 */
static void *keep_flushing(void *unused)
{
    while (is_timing) {
        sleep(FLUSH_SECONDS);
        flush(false);
    }
    return nullptr;
}

static void start_flusher(void)
{
    SHIELD; /* The thread inherits the mask, and so takes none of the program's signals. */
    pthread_t thread;
    if (pthread_create(&thread, nullptr, keep_flushing, nullptr) == 0)
        pthread_detach(thread);
}

/* Returns why it cannot, or nullptr. */
static const char *start_timing(void)
{
    if (!load_functions())
        return dlerror();
    /* This fails while another profiler has CUPTI, which then stays undisturbed. */
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cupti.Subscribe(&subscriber, cupti_note_call, nullptr);
    if (result == CUPTI_SUCCESS && (result = enable(subscriber)) != CUPTI_SUCCESS)
        cupti.Unsubscribe(subscriber);
    if (result != CUPTI_SUCCESS) {
        const char *cause = "CUPTI has failed";
        cupti.GetResultString(result, &cause);
        return cause;
    }
    is_timing = true;
    atexit(flush_at_exit);
    start_flusher();
    return nullptr;
}

/* Not pthread_once: loading CUPTI can make the driver call InitializeInjection on this thread. */
static void start(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    KEEP_ERRNO;
    if (!recorder_start() || !is_enabled(GROUP_DEVICES) || atomic_flag_test_and_set(&has_started))
        return;
    const char *cause = start_timing();
    if (cause)
        recorder_warn("GPU work is timed by the host, and CUDA calls are left out: %s", cause);
}

uint16_t gpu_attach(void)
{
    start();
    uint32_t gpu;
    return is_timing && cupti.GetDeviceId(nullptr, &gpu) == CUPTI_SUCCESS ? (uint16_t)gpu : NO_GPU;
}

/* NVIDIA's driver calls this as it starts, in the library that CUDA_INJECTION64_PATH names. */
EXPORT int InitializeInjection(void);

int InitializeInjection(void)
{
    start();
    return 1;
}
