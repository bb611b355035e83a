/* Operations on device streams, each tied to the host call that launched it. */
#include "libtrace/model/engine.h"

#include <inttypes.h>

void device_launch(struct engine *engine, struct thread *thread, uint64_t id)
{
    struct id_map *launches = &thread->process->private->launches;
    struct call call = current_call(engine, thread);
    if (id_map_get(launches, id))
        flaw(engine, RULE_DEVICE_LAUNCH, thread, "operation %" PRIu64 " is launched twice", id);
    else
        id_map_put(launches, id, g_memdup2(&call, sizeof call));
}

static enum device_operation_kind kind_of(const struct region *region, const struct event *event)
{
    if (!region)
        return event->kind == EVENT_RMA_GET ? DEVICE_COPY_IN : DEVICE_COPY_OUT;
    return region->role == OTF2_REGION_ROLE_ALLOCATE     ? DEVICE_ALLOCATE
           : region->role == OTF2_REGION_ROLE_DEALLOCATE ? DEVICE_FREE
                                                         : DEVICE_KERNEL;
}

static void tie_to_launch(struct engine *engine, struct device_operation *operation)
{
    const struct thread *stream = operation->stream;
    g_autofree struct call *launch =
        id_map_take(&stream->process->private->launches, operation->id);
    if (!launch) {
        flaw(engine, RULE_DEVICE_LAUNCH, stream, "operation %" PRIu64 " runs before its launch",
             operation->id);
        return;
    }
    operation->launch = *launch;
    if (operation->task != launch->task)
        flaw(engine, RULE_DEVICE_TASK, stream,
             "operation %" PRIu64 " names task %" PRIu64 ", but task %" PRIu64 " launched it",
             operation->id, operation->task, launch->task);
}

void device_begin(struct engine *engine, struct thread *stream, const struct region *region,
                  const struct event *event)
{
    if (stream->operation) {
        /* Other tools may nest regions on a stream. */
        if (engine->model.is_weft || !region || !stream->operation->region)
            flaw(engine, RULE_DEVICE_OVERLAP, stream, "an operation starts inside another");
        if (stream->operation->region)
            return;
        device_end(engine, stream);
    }
    stream->operation =
        NEW(struct device_operation, .id = event_attribute(event, ATTRIBUTE_OPERATION),
            .kind = kind_of(region, event), .stream = stream, .region = region,
            .begin = event->time, .task = event_attribute(event, ATTRIBUTE_TASK),
            .bytes = region ? event_attribute(event, ATTRIBUTE_BYTES) : event->bytes,
            .host_address = event_attribute(event, ATTRIBUTE_HOST_ADDRESS),
            .mode = (uint32_t)event_attribute(event, ATTRIBUTE_KERNEL_MODE),
            .teams = (uint32_t)event_attribute(event, ATTRIBUTE_TEAMS),
            .threads = (uint32_t)event_attribute(event, ATTRIBUTE_THREADS),
            .host_observed = event_attribute(event, ATTRIBUTE_HOST_OBSERVED));
    if (event_has(event, ATTRIBUTE_OPERATION))
        tie_to_launch(engine, stream->operation);
    EMIT(device_begin, stream, stream->operation);
}

void device_end(struct engine *engine, struct thread *stream)
{
    stream->operation->end = engine->model.now;
    EMIT(device_end, stream, stream->operation);
    g_clear_pointer(&stream->operation, g_free);
}

void devices_finish(struct engine *engine, struct process *process)
{
    struct id_map *launches = &process->private->launches;
    size_t cursor = 0;
    for (const struct call *launch; (launch = id_map_next(launches, &cursor));)
        if (!process->cut && !process->private->has_paused)
            flaw_at(engine, RULE_DEVICE_LAUNCH, (struct moment){launch->thread, launch->time},
                    "operation %" PRIu64 " is launched and never runs",
                    launches->slots[cursor - 1].id);
    id_map_clear(launches, g_free);
}
