/* Turns CUPTI's activity records into the journal's. Later versions of a record only add fields
 * at the end, so the structs of CUDA 12.0 serve them all. */
#include "libruntime/device/cupti_parts.h"
#include "libruntime/names.h"
#include "libruntime/thread.h"

#include <stdckdint.h>

static void define(struct record_gpu_activity record)
{
    /* The flush at exit also hands over work that has not finished. */
    if (record.start && record.end >= record.start)
        recorder_define(RECORD_gpu_activity, clock_now(), &record, sizeof record, nullptr, 0);
}

/* 0, which means unknown, if it does not fit. */
static uint32_t volume(int32_t x, int32_t y, int32_t z)
{
    uint32_t product;
    return ckd_mul(&product, (int64_t)x * y, z) ? 0 : product;
}

static void define_kernel(const CUpti_ActivityKernel9 *kernel)
{
    define((struct record_gpu_activity){
        .correlation = kernel->correlationId,
        .name = name_of(kernel->name),
        .teams = volume(kernel->gridX, kernel->gridY, kernel->gridZ),
        .threads = volume(kernel->blockX, kernel->blockY, kernel->blockZ),
        .start = kernel->start,
        .end = kernel->end,
        .gpu = (uint16_t)kernel->deviceId,
        .work = WORK_KERNEL});
}

static void define_copy(const CUpti_ActivityMemcpy5 *copy)
{
    if (copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH)
        return;
    bool is_outward = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ||
                      copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    define((struct record_gpu_activity){.correlation = copy->correlationId,
                                        .start = copy->start,
                                        .end = copy->end,
                                        .bytes = copy->bytes,
                                        .gpu = (uint16_t)copy->deviceId,
                                        .work = is_outward ? WORK_COPY_OUT : WORK_COPY_IN});
}

static void define_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy)
{
    define((struct record_gpu_activity){.correlation = copy->correlationId,
                                        .start = copy->start,
                                        .end = copy->end,
                                        .bytes = copy->bytes,
                                        .gpu = (uint16_t)copy->dstDeviceId,
                                        .work = WORK_COPY_IN});
}

void cupti_define_activity(const CUpti_Activity *activity)
{
    if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        define_kernel((const void *)activity);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        define_copy((const void *)activity);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        define_peer_copy((const void *)activity);
}
