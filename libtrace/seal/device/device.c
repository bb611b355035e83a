/* The life cycle of the sealer's device part, and the definitions of devices. */
#include "libtrace/seal/device/state.h"

/* LLVM's type for a device that is the host's own CPU. */
#define HOST_TYPE "generic-64bit"

static struct device *add_device(struct sealer *sealer, char *name)
{
    struct device *device = g_new0(struct device, 1);
    device->name = name;
    device->group = DEF_NONE;
    device->streams = g_ptr_array_new();
    device->modes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_ptr_array_add(sealer->device->devices, device);
    return device;
}

static void device_free(void *pointer)
{
    struct device *device = pointer;
    g_free(device->name);
    g_ptr_array_unref(device->streams);
    g_hash_table_unref(device->modes);
    id_map_clear(&device->kernels, nullptr);
    id_map_clear(&device->allocations, nullptr);
    g_free(device);
}

struct device *device_with_number(struct sealer *sealer, uint16_t number)
{
    struct device *device = id_map_get(&sealer->device->by_number, number);
    if (!device)
        id_map_put(&sealer->device->by_number, number,
                   device = add_device(sealer, g_strdup_printf("Device %u", number)));
    return device;
}

struct device *device_of_gpu(struct sealer *sealer, uint16_t gpu)
{
    struct device *device = id_map_get(&sealer->device->by_gpu, gpu);
    if (!device)
        id_map_put(&sealer->device->by_gpu, gpu,
                   device = add_device(sealer, g_strdup_printf("CUDA device %u", gpu)));
    return device;
}

void seal_device(struct seal_thread *thread, const struct record_device *record)
{
    struct device *device = device_with_number(thread->sealer, record->device);
    g_autofree char *type = g_strndup(RECORD_TAIL(record), record->tail_size);
    device->is_host = strcmp(type, HOST_TYPE) == 0;
    device->is_timed = record->gpu != NO_GPU;
    if (device->is_timed)
        id_map_put(&thread->sealer->device->by_gpu, record->gpu, device);
}

struct device_seal_thread *device_state_of(struct seal_thread *thread)
{
    if (UNLIKELY(!thread->device)) {
        thread->device = g_new(struct device_seal_thread, 1);
        *thread->device = (struct device_seal_thread){
            g_array_new(false, false, sizeof(struct operation)), DEF_NONE};
    }
    return thread->device;
}

/* Ranks on a host number their devices independently, so each rank's has a node of its own. */
static void define_group(struct sealer *sealer, struct device *device)
{
    struct definitions *definitions = sealer->definitions;
    uint32_t node = definitions_add_node(
        definitions, (struct def_node){definitions_printf(definitions, "%s of rank %u",
                                                          device->name, sealer->rank),
                                       definitions_intern(definitions, "device"), sealer->host});
    definitions_add_node_domain(
        definitions, (struct def_node_domain){node, OTF2_SYSTEM_TREE_DOMAIN_ACCELERATOR_DEVICE});
    device->group = definitions_add_location_group(
        definitions,
        (struct def_location_group){definitions_intern(definitions, device->name),
                                    OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, node, sealer->process});
}

struct seal_thread *device_add_location(struct sealer *sealer, struct device *device,
                                        OTF2_LocationType type, const char *name)
{
    if (device->group == DEF_NONE)
        define_group(sealer, device);
    return seal_add_location(
        sealer, THREAD_LIMIT + ++sealer->device->locations,
        (struct def_location){.name = definitions_intern(sealer->definitions, name),
                              .type = type,
                              .group = device->group});
}

static void start(struct sealer *sealer)
{
    struct device_sealer *part = sealer->device = g_new0(struct device_sealer, 1);
    part->devices = g_ptr_array_new_with_free_func(device_free);
    part->window = DEF_NONE;
    part->window_members = g_array_new(false, false, sizeof(uint64_t));
    part->activities = activities_new(sealer->journal);
}

static void finish(struct sealer *sealer)
{
    for (unsigned i = 0; i < sealer->threads->len; i++)
        operations_cut(sealer->threads->pdata[i]);
    streams_finish(sealer);
    cuda_finish(sealer);
}

static void release(struct sealer *sealer)
{
    struct device_sealer *part = sealer->device;
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct device_seal_thread *state =
            ((struct seal_thread *)sealer->threads->pdata[i])->device;
        if (state)
            g_array_unref(state->open);
        g_free(state);
    }
    g_ptr_array_unref(part->devices);
    id_map_clear(&part->by_number, nullptr);
    id_map_clear(&part->by_gpu, nullptr);
    id_map_clear(&part->kernel_symbols, g_free);
    g_array_unref(part->window_members);
    activities_free(part->activities);
    g_free(part);
}

const struct seal_part device_seal_part = {start, finish, release};
