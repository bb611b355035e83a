/* CUPTI's side of the fake GPU, with the structs of the real header. Like the real one it hands
 * over records late and out of order. FAKE_CUPTI picks a misbehaviour. */
#include "tests/device/fake_gpu.h"
#include "tests/facts.h"

#include <cupti_activity.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

/* The newest that the header has, though weft reads older ones. */
#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
#endif

union record {
    CUpti_Activity any;
    kernel_record kernel;
    copy_record copy;
    CUpti_ActivityMemcpyPtoP4 peer;
};

static CUpti_CallbackFunc listener;
static CUpti_TimestampCallbackFunc timestamp;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static const char *const functions[] = {"",
                                        "cuMemcpyHtoDAsync",
                                        "cuMemcpyDtoHAsync",
                                        "cuMemcpyPeerAsync",
                                        "cuLaunchKernel",
                                        "cuStreamQuery",
                                        "cuStreamSynchronize",
                                        "cudaLaunchKernel",
                                        "cudaGraphLaunch"};
static bool is_enabled[G_N_ELEMENTS(functions)], kinds[CUPTI_ACTIVITY_KIND_COUNT];
static GSList *pending; /* newest first */
G_LOCK_DEFINE_STATIC(pending);

static bool misbehaves(const char *how)
{
    return g_strcmp0(getenv("FAKE_CUPTI"), how) == 0;
}

static CUpti_CallbackDomain domain_of(const char *function)
{
    return g_str_has_prefix(function, "cuda") ? CUPTI_CB_DOMAIN_RUNTIME_API
                                              : CUPTI_CB_DOMAIN_DRIVER_API;
}

static void call_back(CUpti_ApiCallbackSite site, const char *function, uint32_t correlation)
{
    CUpti_CallbackData data = {site, function, .correlationId = correlation};
    for (CUpti_CallbackId id = 0; id < G_N_ELEMENTS(functions); id++)
        if (listener && is_enabled[id] && strcmp(function, functions[id]) == 0)
            listener(nullptr, domain_of(function), id, &data);
}

uint32_t fake_enter(const char *function)
{
    static _Atomic uint32_t calls;
    uint32_t correlation = ++calls;
    call_back(CUPTI_API_ENTER, function, correlation);
    return correlation;
}

void fake_leave(const char *function, uint32_t correlation)
{
    call_back(CUPTI_API_EXIT, function, correlation);
}

static union record record_of(const struct fake_activity *work)
{
#define COMMON(KIND)                                                            \
    .kind = CUPTI_ACTIVITY_KIND_##KIND, .start = work->start, .end = work->end, \
    .deviceId = work->gpu, .correlationId = work->correlation
    if (work->work == FAKE_KERNEL)
        return (union record){.kernel = {COMMON(CONCURRENT_KERNEL), .name = work->name, .gridX = 1,
                                         .gridY = work->blocks, .gridZ = 1, .blockX = 1,
                                         .blockY = 1, .blockZ = work->threads}};
    if (work->work == FAKE_TO_PEER)
        return (union record){.peer = {COMMON(MEMCPY2), .bytes = work->bytes,
                                       .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                       .srcDeviceId = work->gpu, .dstDeviceId = work->peer}};
    return (union record){.copy = {COMMON(MEMCPY), .bytes = work->bytes,
                                   .copyKind = work->work == FAKE_TO_HOST
                                                   ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                   : CUPTI_ACTIVITY_MEMCPY_KIND_HTOD}};
}

void fake_report(struct fake_activity activity)
{
    printf("%s start %" PRIu64 "\n", activity.work == FAKE_KERNEL ? "kernel" : "copy",
           activity.start);
    /* CUPTI's own clock is the calendar's. */
    uint64_t shift = timestamp ? 0 : (uint64_t)(g_get_real_time() * 1000 - now());
    uint64_t before = (uint64_t)now(), given = timestamp ? timestamp() : before;
    g_assert(before <= given && given <= (uint64_t)now());
    shift -= misbehaves("early") ? 1000000000 : 0;
    activity.start += shift;
    activity.end = misbehaves("unfinished") ? 0 : activity.end + shift;

    union record record = record_of(&activity);
    G_LOCK(pending);
    if (kinds[record.any.kind] && !misbehaves("drop"))
        pending = g_slist_prepend(pending, g_memdup2(&record, sizeof record));
    G_UNLOCK(pending);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    G_LOCK(pending);
    do {
        uint8_t *buffer;
        size_t size, most, used = 0;
        request(&buffer, &size, &most);
        for (; pending && used + sizeof(union record) <= size; used += sizeof(union record)) {
            memcpy(buffer + used, pending->data, sizeof(union record));
            g_free(pending->data);
            pending = g_slist_delete_link(pending, pending);
        }
        complete(nullptr, 0, buffer, size, used);
    } while (pending);
    G_UNLOCK(pending);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    *dropped = misbehaves("drop");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (listener || misbehaves("busy"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    listener = callback;
    *subscriber = nullptr;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    listener = nullptr;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    *name = cbid < G_N_ELEMENTS(functions) && domain == domain_of(functions[cbid]) ? functions[cbid]
                                                                                   : nullptr;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    is_enabled[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kinds[kind] = true;
    return request ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_INITIALIZED;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    timestamp = funcTimestamp;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
    *deviceId = fake_current_gpu;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = "another profiler is running";
    return CUPTI_SUCCESS;
}
