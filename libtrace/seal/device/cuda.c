/* Joins what a GPU did to the call that asked for it: an OpenMP operation, which gets the GPU's
 * times, or a CUDA call of the program's own, which gets an operation for each activity. */
#include "libtrace/seal/device/state.h"

/* Keeps sums of damaged times from overflowing. */
#define LATEST_TIME (UINT64_C(1) << 62)

static void define_paradigm(struct sealer *sealer)
{
    if (sealer->device->has_cuda_paradigm)
        return;
    sealer->device->has_cuda_paradigm = true;
    definitions_add_paradigm(sealer->definitions,
                             (struct def_paradigm){OTF2_PARADIGM_CUDA,
                                                   definitions_intern(sealer->definitions, "CUDA"),
                                                   OTF2_PARADIGM_CLASS_ACCELERATOR});
}

static uint32_t cuda_region(struct sealer *sealer, unsigned tag, uint32_t name)
{
    uint32_t region = seal_cached_region(sealer, tag, name, 0);
    if (LIKELY(region != DEF_NONE))
        return region;
    define_paradigm(sealer);
    const char *symbol = definitions_text(sealer->definitions, seal_name_string(sealer, name));
    g_autofree char *readable = symbol_demangle(symbol);
    region = seal_define_region(sealer, readable, symbol,
                                tag == TAG_CUDA_CALL ? OTF2_REGION_ROLE_WRAPPER
                                                     : OTF2_REGION_ROLE_FUNCTION,
                                OTF2_PARADIGM_CUDA, seal_place(sealer, 0));
    seal_cache_region(sealer, tag, name, 0, region);
    return region;
}

void seal_cuda_begin(struct seal_thread *thread, const struct record_cuda_begin *record)
{
    seal_enter(thread, (struct frame){cuda_region(thread->sealer, TAG_CUDA_CALL, record->name),
                                      FRAME_DEVICE, 0});
}

void seal_cuda_end(struct seal_thread *thread, const struct record_cuda_end *record)
{
    seal_leave_tag(thread, FRAME_DEVICE);
}

/* The GPU's clock is matched to the host's only roughly. Work that seems to precede its launch
 * moves behind it, and keeps its length. */
static void take_measures(struct operation *operation, const struct record_gpu_activity *activity)
{
    operation->begin = MAX(operation->begin, activity->start);
    operation->end = operation->begin + (activity->end - activity->start);
    operation->teams = activity->teams;
    operation->threads = activity->threads;
    operation->is_device_timed = true;
}

/* The runtime adds work of its own, such as a copy of the kernel's launch environment. */
static void join(struct operation *operation, const struct record_gpu_activity *activity)
{
    if (operation->device->is_timed && !operation->is_device_timed &&
        operation->work == activity->work && operation->bytes == activity->bytes)
        take_measures(operation, activity);
}

static void write_own(struct seal_thread *thread, const struct record_gpu_activity *activity)
{
    struct operation operation = {.device = device_of_gpu(thread->sealer, activity->gpu),
                                  .bytes = activity->bytes,
                                  .work = activity->work};
    if (activity->work == WORK_KERNEL)
        operation.region = cuda_region(thread->sealer, TAG_CUDA_KERNEL, activity->name);
    operation_launch(thread, &operation);
    take_measures(&operation, activity);
    stream_write(thread, &operation);
}

void seal_gpu_loss(struct seal_thread *thread, const struct record_gpu_loss *record)
{
    thread->sealer->device->has_lost_activities = true;
}

/* OpenMP's operations fall back on the host's times, but the program's own work would be missing.
 * Some calls rightly have none, such as those that are captured in a graph. */
void cuda_finish(struct sealer *sealer)
{
    if (!sealer->device->has_call_without_work)
        return;
    if (sealer->device->has_lost_activities)
        seal_mark_cut(sealer, "CUPTI dropped records of the GPU's work");
    else if (!sealer->has_exited)
        seal_mark_cut(sealer, "it called _exit before the GPU had reported its last work");
}

void seal_gpu_call(struct seal_thread *thread, const struct record_gpu_call *record)
{
    struct operation *operation = operation_in_progress(thread);
    g_autoptr(GArray) activities = activities_take(thread->sealer, record->correlation);
    thread->sealer->device->has_call_without_work |= !activities && !operation;
    for (unsigned i = 0; activities && i < activities->len; i++) {
        const struct record_gpu_activity *activity =
            &g_array_index(activities, struct record_gpu_activity, i);
        if (activity->work > WORK_COPY_OUT || activity->start > activity->end ||
            activity->end > LATEST_TIME)
            seal_reject(thread->sealer, "a GPU's record is damaged");
        else if (operation)
            join(operation, activity);
        else
            write_own(thread, activity);
    }
}
