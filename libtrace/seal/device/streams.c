/* Writes operations on a device's streams. It has as many as overlapping work needs. */
#include "libtrace/seal/device/state.h"
#include "libtrace/seal/openmp/openmp.h"

/* Each costs a file and a buffer. GPUs run at most 128 kernels at once. */
#define STREAM_LIMIT 256

/* Of the free streams the one that was busy last, which leaves the most room for later ones. */
static struct seal_thread *choose_stream(struct sealer *sealer, struct device *device,
                                         uint64_t begin)
{
    struct seal_thread *best = nullptr, *earliest = nullptr;
    for (unsigned i = 0; i < device->streams->len; i++) {
        struct seal_thread *stream = device->streams->pdata[i];
        if (stream->time <= begin && (!best || stream->time > best->time))
            best = stream;
        if (!earliest || stream->time < earliest->time)
            earliest = stream;
    }
    if (best)
        return best;
    if (earliest && device->streams->len == STREAM_LIMIT) {
        seal_mark_cut(sealer, "more than %d operations overlap on a device; some are shown late",
                      STREAM_LIMIT);
        return earliest;
    }
    g_autofree char *name = g_strdup_printf("Stream %u", device->streams->len + 1);
    best = device_add_location(sealer, device, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, name);
    g_ptr_array_add(device->streams, best);
    return best;
}

/* Transfers go through one window, whose Comm has each stream and thread that takes part. */
static uint32_t join_window(struct seal_thread *thread)
{
    struct device_sealer *part = thread->sealer->device;
    struct definitions *definitions = thread->sealer->definitions;
    struct device_seal_thread *state = device_state_of(thread);
    if (LIKELY(state->member != DEF_NONE))
        return state->member;
    if (part->window == DEF_NONE)
        part->window = definitions_add_window(
            definitions,
            (struct def_window){definitions_intern(definitions, "Device memory"), DEF_NONE, 0});
    uint64_t location = thread->location;
    state->member = part->window_members->len;
    g_array_append_val(part->window_members, location);
    return state->member;
}

void streams_finish(struct sealer *sealer)
{
    const struct device_sealer *part = sealer->device;
    if (part->window == DEF_NONE)
        return;
    uint32_t comm = openmp_define_comm(sealer, (const uint64_t *)part->window_members->data,
                                       part->window_members->len, DEF_NONE);
    sealer->definitions->windows.at[part->window].comm = comm;
}

static void begin_copy(struct seal_thread *stream, struct seal_thread *issuer,
                       const struct operation *copy)
{
    uint32_t remote = join_window(issuer), window = stream->sealer->device->window;
    join_window(stream);
    if (copy->address)
        ATTACH(stream, HOST_ADDRESS, copy->address);
    if (copy->work == WORK_COPY_IN)
        WRITE(stream, RmaGet, window, remote, copy->bytes, copy->id);
    else
        WRITE(stream, RmaPut, window, remote, copy->bytes, copy->id);
}

static void begin_region(struct seal_thread *stream, const struct operation *operation)
{
    if (operation->work != WORK_KERNEL)
        ATTACH(stream, BYTES, operation->bytes);
    else
        ATTACH(stream, KERNEL_MODE, operation->mode);
    if (operation->teams)
        ATTACH(stream, TEAMS, operation->teams);
    if (operation->threads)
        ATTACH(stream, THREADS, operation->threads);
    WRITE(stream, Enter, operation->region);
}

void stream_write(struct seal_thread *issuer, const struct operation *operation)
{
    struct sealer *sealer = issuer->sealer;
    struct seal_thread *stream = choose_stream(sealer, operation->device, operation->begin);
    bool is_copy = operation->work == WORK_COPY_IN || operation->work == WORK_COPY_OUT;
    stream->time = MAX(stream->time, operation->begin);
    ATTACH(stream, OPERATION, operation->id);
    if (operation->task)
        ATTACH(stream, TASK, operation->task);
    if (!operation->is_device_timed)
        ATTACH(stream, HOST_OBSERVED, 1);
    if (is_copy)
        begin_copy(stream, issuer, operation);
    else
        begin_region(stream, operation);

    stream->time += operation->end - operation->begin;
    if (operation->is_cut)
        ATTACH(stream, CUT, 1);
    if (is_copy)
        WRITE(stream, RmaOpCompleteBlocking, sealer->device->window, operation->id);
    else
        WRITE(stream, Leave, operation->region);
}
