/* OMPT: devices, target constructs, and the operations that they issue. */
#include "libruntime/device/gpu.h"
#include "libruntime/device/offload.h"

/* OMPT numbers the `nowait` and `async` variants of a kind with one more bit. */
#define TARGET_NOWAIT_BIT 8
#define OPERATION_ASYNC_BIT 16

thread_local struct offload_call offload_call;
struct loaded_object offload_runtime;

/* The next number is the host's. */
static _Atomic int device_count;

static void device_initialize(int number, const char *type, ompt_device_t *device,
                              ompt_function_lookup_t lookup, const char *documentation)
{
    if (!device_count)
        object_containing((uintptr_t)__builtin_return_address(0), &offload_runtime);
    if (number >= device_count)
        device_count = number + 1;
    type = type ? type : "";
    uint16_t gpu = strncmp(type, "sm_", 3) == 0 ? gpu_attach() : NO_GPU;
    DEFINE_TAILED(device, type, strnlen(type, UINT8_MAX), .device = (uint16_t)number, .gpu = gpu);
}

static void device_finalize(int number)
{
    gpu_flush();
}

static void device_load(int number, const char *file, int64_t offset, void *address_in_file,
                        size_t size, void *image, void *device_address, uint64_t module)
{
    if (image)
        image_define_modes((uint16_t)number, image, size);
}

static void offload_open(enum construct construct, const void *code)
{
    struct offload_call *call = &offload_call;
    call->construct = construct;
    call->is_open = true;
    call->is_recorded = is_recording(GROUP_DEVICES);
    if (call->is_recorded) {
        site_id site = call->is_wrapped ? call->site : ompt_site(code);
        NOTE(offload_begin, clock_now(), construct, site);
    }
}

void offload_close(void)
{
    struct offload_call *call = &offload_call;
    if (call->is_recorded)
        NOTE(scope_end, thread_observe(), call->construct);
    call->is_open = call->is_recorded = false;
}

static enum construct construct_of(ompt_target_t kind)
{
    switch (kind & ~TARGET_NOWAIT_BIT) {
    case ompt_target_enter_data:
        return CONSTRUCT_TARGET_ENTER_DATA;
    case ompt_target_exit_data:
        return CONSTRUCT_TARGET_EXIT_DATA;
    case ompt_target_update:
        return CONSTRUCT_TARGET_UPDATE;
    default:
        return CONSTRUCT_TARGET;
    }
}

static void target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                   ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *data, const void *code)
{
    offload_call.device = (uint16_t)device;
    if (endpoint & ompt_scope_begin)
        offload_open(construct_of(kind), code);
    if (endpoint & ompt_scope_end)
        offload_close();
}

static void end_operation(const void *allocated)
{
    offload_call.is_operating = false;
    NOTE(operation_end, clock_now(), (uintptr_t)allocated);
}

static void submit(ompt_scope_endpoint_t endpoint, ompt_data_t *data, ompt_id_t *operation,
                   unsigned teams)
{
    struct offload_call *call = &offload_call;
    if (!call->is_recorded)
        return;
    if (endpoint & ompt_scope_begin) {
        call->is_operating = true;
        NOTE(kernel_begin, clock_now(), call->device, call->kernel, teams, call->threads);
    }
    if (endpoint & ompt_scope_end)
        end_operation(nullptr);
}

struct data_operation {
    enum construct routine; /* what causes it outside a construct */
    bool reaches_device;
    struct record_data_begin record;
};

static struct data_operation describe(ompt_target_data_op_t kind, uintptr_t source,
                                      uint16_t source_device, uintptr_t destination,
                                      uint16_t destination_device, size_t bytes)
{
    switch (kind & ~OPERATION_ASYNC_BIT) {
    case ompt_target_data_alloc:
        return (struct data_operation){
            CONSTRUCT_TARGET_ALLOC, true, {destination_device, WORK_ALLOCATE, 0, bytes}};
    case ompt_target_data_delete:
        return (struct data_operation){
            CONSTRUCT_TARGET_FREE, true, {source_device, WORK_FREE, source, 0}};
    case ompt_target_data_transfer_to_device:
        return (struct data_operation){
            CONSTRUCT_TARGET_MEMCPY, true, {destination_device, WORK_COPY_IN, source, bytes}};
    case ompt_target_data_transfer_from_device:
        if (destination_device < device_count)
            return (struct data_operation){
                CONSTRUCT_TARGET_MEMCPY, true, {destination_device, WORK_COPY_IN, 0, bytes}};
        return (struct data_operation){
            CONSTRUCT_TARGET_MEMCPY, true, {source_device, WORK_COPY_OUT, destination, bytes}};
    case ompt_target_data_associate:
        return (struct data_operation){.routine = CONSTRUCT_TARGET_ASSOCIATE};
    case ompt_target_data_disassociate:
        return (struct data_operation){.routine = CONSTRUCT_TARGET_DISSOCIATE};
    default:
        return (struct data_operation){.routine = CONSTRUCT_TARGET_MEMCPY};
    }
}

static void note_paused_memory(const struct record_data_begin *record, uintptr_t address)
{
    if (is_enabled(GROUP_DEVICES))
        NOTE(paused_memory, clock_now(), record->device, address, record->bytes);
}

static void data_operation(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
                           ompt_data_t *data, ompt_id_t *id, ompt_target_data_op_t kind,
                           void *source, int source_device, void *destination,
                           int destination_device, size_t bytes, const void *code)
{
    /* A memory routine without a wrapper shows only as its one operation. */
    static thread_local bool is_whole_routine;
    struct offload_call *call = &offload_call;
    struct data_operation operation =
        describe(kind, (uintptr_t)source, (uint16_t)source_device, (uintptr_t)destination,
                 (uint16_t)destination_device, bytes);
    const struct record_data_begin *record = &operation.record;

    if (endpoint & ompt_scope_begin) {
        is_whole_routine = !call->is_open && !call->is_routine;
        if (!call->is_open)
            offload_open(operation.routine, code);
        if (call->is_recorded && operation.reaches_device) {
            call->is_operating = true;
            thread_note(RECORD_data_begin, clock_now(), record, sizeof *record, nullptr, 0);
        } else if (record->work == WORK_FREE) {
            note_paused_memory(record, record->address);
        }
    }
    if (endpoint & ompt_scope_end) {
        const void *allocated = record->work == WORK_ALLOCATE ? destination : nullptr;
        if (call->is_recorded && operation.reaches_device)
            end_operation(allocated);
        else if (allocated)
            note_paused_memory(record, (uintptr_t)allocated);
        if (is_whole_routine)
            offload_close();
    }
}

static const struct {
    ompt_callbacks_t event;
    ompt_callback_t callback;
} callbacks[] = {
    {ompt_callback_device_initialize, (ompt_callback_t)device_initialize},
    {ompt_callback_device_finalize, (ompt_callback_t)device_finalize},
    {ompt_callback_device_load, (ompt_callback_t)device_load},
    {ompt_callback_target_emi, (ompt_callback_t)target},
    {ompt_callback_target_submit_emi, (ompt_callback_t)submit},
    {ompt_callback_target_data_op_emi, (ompt_callback_t)data_operation},
};
#define CALLBACK_COUNT (sizeof callbacks / sizeof *callbacks)

ompt_callback_t offload_callback(ompt_callbacks_t event)
{
    for (size_t i = 0; i < CALLBACK_COUNT; i++)
        if (callbacks[i].event == event)
            return callbacks[i].callback;
    return nullptr;
}

static void collect_devices(ompt_function_lookup_t lookup)
{
    for (size_t i = 0; i < CALLBACK_COUNT && is_enabled(GROUP_DEVICES); i++)
        ompt_listen(callbacks[i].event, callbacks[i].callback);
}
OMPT_COLLECTOR(collect_devices);
