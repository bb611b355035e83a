/* Target constructs and their operations, as the host thread sees them. An operation is written
 * when it ends, since the GPU's own times may replace the host's until then. */
#include "libtrace/seal/device/state.h"
#include "libtrace/seal/openmp/openmp.h"

void seal_offload_begin(struct seal_thread *thread, const struct record_offload_begin *record)
{
    if (record->construct >= CONSTRUCT_COUNT) {
        seal_reject(thread->sealer, "construct %u is unknown", record->construct);
        return;
    }
    /* The task of an asynchronous routine knows where the program called it. */
    const struct frame *task =
        record->site ? nullptr : seal_find_frame(thread, CONSTRUCT_TASK_UNTIED);
    seal_enter_construct(thread, record->construct, task ? task->site : record->site);
}

void operation_launch(struct seal_thread *thread, struct operation *operation)
{
    operation->id = ++thread->sealer->device->operations;
    operation->task = openmp_running_task(thread);
    operation->begin = thread->time + 1;
    seal_parameter(thread, PARAMETER_LAUNCH, operation->id);
}

static void begin(struct seal_thread *thread, struct operation operation)
{
    operation_launch(thread, &operation);
    g_array_append_val(device_state_of(thread)->open, operation);
}

void seal_kernel_begin(struct seal_thread *thread, const struct record_kernel_begin *record)
{
    struct sealer *sealer = thread->sealer;
    struct device *device = device_with_number(sealer, record->device);
    const struct frame *construct = seal_top(thread);
    begin(thread, (struct operation){.device = device,
                                     .region = kernel_region(sealer, record->kernel,
                                                             construct ? construct->site : 0),
                                     .teams = record->teams,
                                     .threads = record->threads,
                                     .work = WORK_KERNEL,
                                     .mode = kernel_mode_on(sealer, device, record->kernel)});
}

static uint32_t memory_region(struct sealer *sealer, enum device_work work)
{
    uint32_t region = seal_cached_region(sealer, TAG_MEMORY, work, 0);
    if (LIKELY(region != DEF_NONE))
        return region;
    const char *name = work == WORK_FREE ? "free device memory" : "allocate device memory";
    region = seal_define_region(sealer, name, name,
                                work == WORK_FREE ? OTF2_REGION_ROLE_DEALLOCATE
                                                  : OTF2_REGION_ROLE_ALLOCATE,
                                OTF2_PARADIGM_OPENMP, seal_place(sealer, 0));
    seal_cache_region(sealer, TAG_MEMORY, work, 0, region);
    return region;
}

void seal_data_begin(struct seal_thread *thread, const struct record_data_begin *record)
{
    if (record->work == WORK_KERNEL || record->work > WORK_FREE) {
        seal_reject(thread->sealer, "device operation %u is unknown", record->work);
        return;
    }
    struct operation operation = {.device = device_with_number(thread->sealer, record->device),
                                  .address = record->address,
                                  .bytes = record->bytes,
                                  .work = record->work};
    if (record->work == WORK_ALLOCATE || record->work == WORK_FREE)
        operation.region = memory_region(thread->sealer, record->work);
    /* Now, since another thread can be given the address before this operation has ended. */
    if (record->work == WORK_FREE) {
        operation.bytes = memory_free(operation.device, record->address);
        memory_write(thread->sealer, operation.device, thread->time + 1);
    }
    begin(thread, operation);
}

struct operation *operation_in_progress(const struct seal_thread *thread)
{
    const GArray *open = thread->device ? thread->device->open : nullptr;
    return open && open->len ? &g_array_index(open, struct operation, open->len - 1) : nullptr;
}

static void end(struct seal_thread *thread, struct operation *operation)
{
    if (!operation->is_device_timed) {
        operation->end = MAX(operation->begin, thread->time);
        seal_after(thread, operation->end);
    }
    stream_write(thread, operation);
    g_array_set_size(thread->device->open, thread->device->open->len - 1);
}

void seal_operation_end(struct seal_thread *thread, const struct record_operation_end *record)
{
    struct operation *operation = operation_in_progress(thread);
    if (!operation)
        return;
    if (operation->work == WORK_ALLOCATE && record->allocated) {
        memory_allocate(operation->device, record->allocated, operation->bytes);
        memory_write(thread->sealer, operation->device, MAX(operation->begin, thread->time));
    }
    end(thread, operation);
}

void operations_cut(struct seal_thread *thread)
{
    for (struct operation *operation; (operation = operation_in_progress(thread));) {
        seal_mark_cut(thread->sealer, "it ended during a device operation");
        operation->is_cut = !operation->is_device_timed;
        end(thread, operation);
    }
}
