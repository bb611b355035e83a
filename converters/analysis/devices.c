/* Kernels by device and mode, transfers by source line, and data that is copied again and again. */
#include "converters/analysis/analysis.h"

/* A line must copy the same bytes this many more times to be pointed out. */
#define REPEATS_THAT_COUNT 2
#define REMEMBERED_COPIES (1u << 16)

struct key {
    const struct region *region; /* the kernel, or the construct that copies */
    uint32_t device, kind, mode, rank;
};

struct total {
    struct key key;
    uint64_t count, time, bytes;
    uint64_t repeats, repeated_bytes, repeated_time;
    uint32_t teams, threads;
    bool host_observed;
};

struct devices {
    const struct model *model;
    GHashTable *by_key;
    GPtrArray *totals;
    uint64_t *copies; /* fingerprints of recent ones */
    uint64_t kernels, bytes[DEVICE_COPY_OUT + 1];
};

static guint hash_key(const void *data)
{
    const struct key *key = data;
    return g_direct_hash(key->region) + 31 * (key->device * 31 + key->kind * 7 + key->mode);
}

static gboolean equal_keys(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    return a->region == b->region && a->device == b->device && a->kind == b->kind &&
           a->mode == b->mode && a->rank == b->rank;
}

static bool was_copied_before(struct devices *devices, const struct device_operation *copy)
{
    if (!copy->host_address)
        return false;
    if (!devices->copies)
        devices->copies = g_new0(uint64_t, REMEMBERED_COPIES);
    uint64_t fingerprint = 0;
    const uint64_t parts[] = {copy->host_address, copy->bytes, copy->stream->device, copy->kind};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        fingerprint = (fingerprint ^ fingerprint >> 29 ^ parts[i]) * 0x9e3779b97f4a7c15u;
    uint64_t *slot = &devices->copies[(fingerprint >> 40) % REMEMBERED_COPIES];
    bool seen = *slot == fingerprint;
    *slot = fingerprint;
    return seen;
}

static void on_end(void *context, const struct thread *stream,
                   const struct device_operation *operation)
{
    struct devices *devices = context;
    if (operation->kind > DEVICE_COPY_OUT)
        return;
    bool is_kernel = operation->kind == DEVICE_KERNEL;
    struct key key = {is_kernel ? operation->region : operation->launch.region, stream->device,
                      operation->kind, operation->mode, stream->process->rank};
    struct total *total = g_hash_table_lookup(devices->by_key, &key);
    if (!total) {
        total = g_new0(struct total, 1);
        total->key = key;
        g_hash_table_add(devices->by_key, total);
        g_ptr_array_add(devices->totals, total);
    }
    uint64_t time = operation->end - operation->begin;
    devices->kernels += is_kernel;
    devices->bytes[operation->kind] += operation->bytes;
    total->count++;
    total->time += time;
    total->bytes += operation->bytes;
    total->teams = MAX(total->teams, operation->teams);
    total->threads = MAX(total->threads, operation->threads);
    total->host_observed |= operation->host_observed;
    if (!is_kernel && was_copied_before(devices, operation)) {
        total->repeats++;
        total->repeated_bytes += operation->bytes;
        total->repeated_time += time;
    }
}

static void *start(struct analysis *analysis)
{
    struct devices *devices = g_new0(struct devices, 1);
    devices->model = analysis->model;
    devices->by_key = g_hash_table_new(hash_key, equal_keys);
    devices->totals = g_ptr_array_new_with_free_func(g_free);
    model_observe(analysis->model, &(struct observer){.device_end = on_end}, devices);
    return devices;
}

static json_t *describe(const struct definitions *definitions, const struct total *total)
{
    json_t *row = place_of(total->key.region);
    put_integer(row, "rank", total->key.rank);
    json_object_set_new(row, "device", json_string(device_name(definitions, total->key.device)));
    put_integer(row, "count", total->count);
    put_integer(row, "time_ns", total->time);
    json_object_set_new(row, "host_observed", json_boolean(total->host_observed));
    if (total->key.kind == DEVICE_KERNEL) {
        json_object_set_new(row, "mode", json_string(kernel_mode_name(total->key.mode)));
        put_integer(row, "teams", total->teams);
        put_integer(row, "threads", total->threads);
    } else {
        json_object_set_new(row, "direction", json_string(device_operation_name(total->key.kind)));
        put_integer(row, "bytes", total->bytes);
        put_integer(row, "repeats", total->repeats);
        put_integer(row, "repeated_bytes", total->repeated_bytes);
        put_integer(row, "repeated_ns", total->repeated_time);
        json_object_set_new(row, "copied_again",
                            json_boolean(total->repeats >= REPEATS_THAT_COUNT));
    }
    return row;
}

static void summarise(const struct devices *devices, json_t *report)
{
    json_t *summary = section(report, "devices"), *kernels = json_array(), *copies = json_array();
    put_integer(summary, "kernels", devices->kernels);
    put_integer(summary, "bytes_to_device", devices->bytes[DEVICE_COPY_IN]);
    put_integer(summary, "bytes_from_device", devices->bytes[DEVICE_COPY_OUT]);
    for (unsigned i = 0; i < devices->totals->len; i++) {
        const struct total *total = devices->totals->pdata[i];
        json_array_append_new(total->key.kind == DEVICE_KERNEL ? kernels : copies,
                              describe(devices->model->definitions, total));
    }
    sort_rows(kernels, "time_ns");
    sort_rows(copies, "time_ns");
    json_object_set_new(report, "kernels", kernels);
    json_object_set_new(report, "transfers", copies);
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct devices *devices = unit;
    if (report)
        summarise(devices, report);
    g_hash_table_unref(devices->by_key);
    g_ptr_array_unref(devices->totals);
    g_free(devices->copies);
}

const struct unit devices_unit = {start, finish};
