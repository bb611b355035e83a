/* The memory in use on each device. The runtime names no size when it frees. */
#include "libtrace/seal/device/state.h"

uint64_t memory_free(struct device *device, uint64_t address)
{
    uint64_t bytes = GPOINTER_TO_SIZE(id_map_take(&device->allocations, address));
    device->bytes_in_use -= bytes;
    return bytes;
}

void memory_allocate(struct device *device, uint64_t address, uint64_t bytes)
{
    memory_free(device, address);
    if (bytes)
        id_map_put(&device->allocations, address, GSIZE_TO_POINTER(bytes));
    device->bytes_in_use += bytes;
}

void seal_paused_memory(struct seal_thread *thread, const struct record_paused_memory *record)
{
    memory_allocate(device_with_number(thread->sealer, record->device), record->address,
                    record->bytes);
}

static void define_counter(struct sealer *sealer, struct device *device)
{
    struct definitions *definitions = sealer->definitions;
    device->counter = device_add_location(sealer, device, OTF2_LOCATION_TYPE_METRIC, "Memory");
    uint32_t member = definitions_unify_metric_member(
        definitions,
        (struct def_metric_member){.name = definitions_intern(definitions, "device memory"),
                                   .description = definitions_intern(definitions, "Bytes in use"),
                                   .type = OTF2_METRIC_TYPE_OTHER,
                                   .mode = OTF2_METRIC_ABSOLUTE_NEXT,
                                   .value_type = OTF2_TYPE_UINT64,
                                   .base = OTF2_BASE_DECIMAL,
                                   .unit = definitions_intern(definitions, "bytes")});
    /* Not an instance with the device as its scope: ViTE crashes on those. */
    device->metric = definitions_unify_metric(
        definitions, (struct def_metric){.count = 1,
                                         .members = &member,
                                         .occurrence = OTF2_METRIC_ASYNCHRONOUS,
                                         .recorder_kind = OTF2_RECORDER_KIND_UNKNOWN,
                                         .metric_class = DEF_NONE});
}

void memory_write(struct sealer *sealer, struct device *device, uint64_t time)
{
    if (!device->counter)
        define_counter(sealer, device);
    device->counter->time = MAX(device->counter->time, time);
    WRITE(device->counter, Metric, device->metric, 1, OTF2_TYPE_UINT64, device->bytes_in_use);
}
