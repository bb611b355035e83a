#include "libtrace/model/foresight.h"

#include "libtrace/stream/stream.h"
#include "libtrace/support/order.h"

#include <stdlib.h>

/* Envelopes that share a slot only make a receive seem overtaken, which does no harm. */
#define SLOTS 4093

struct scan {
    struct foresight *foresight;
    struct id_map receives, collectives; /* open requests, to their place + 1 */
    uint64_t posted;
    uint64_t latest[SLOTS]; /* the latest place + 1 of a receive that has completed */
};

/* `place` is 0 for a receive that was posted just now. */
static void complete(struct scan *scan, struct envelope envelope, uint64_t place)
{
    uint64_t *latest =
        &scan->latest[envelope_hash(envelope.comm, envelope.peer, envelope.tag) % SLOTS];
    if (place && *latest > place)
        id_map_put(&scan->foresight->overtaken, place - 1, g_memdup2(&envelope, sizeof envelope));
    *latest = MAX(*latest, place ? place : scan->posted + 1);
}

static void look_at(struct scan *scan, const struct model *model, const struct event *event)
{
    GArray *collectives = scan->foresight->collectives;
    size_t place;
    switch (event->kind) {
    case EVENT_IRECV_REQUEST:
        id_map_put(&scan->receives, event->id, GSIZE_TO_POINTER(++scan->posted));
        break;
    case EVENT_REQUEST_CANCELLED:
        id_map_take(&scan->receives, event->id);
        break;
    case EVENT_IRECV:
        complete(scan, envelope_of(event),
                 GPOINTER_TO_SIZE(id_map_take(&scan->receives, event->id)));
        break;
    case EVENT_RECV:
        complete(scan, envelope_of(event), 0);
        break;
    case EVENT_PARAMETER:
        if (model_parameter(model, event) != PARAMETER_SKIPPED_RECEIVES)
            break;
        place = event_has(event, ATTRIBUTE_REQUEST)
                    ? GPOINTER_TO_SIZE(
                          id_map_take(&scan->receives, event_attribute(event, ATTRIBUTE_REQUEST)))
                    : 0;
        complete(scan, envelope_of_skip(event), place);
        break;
    case EVENT_ICOLLECTIVE_REQUEST:
        g_array_append_vals(collectives, &(struct foreseen_collective){.comm = DEF_NONE}, 1);
        id_map_put(&scan->collectives, event->id, GSIZE_TO_POINTER(collectives->len));
        break;
    case EVENT_ICOLLECTIVE_END:
        place = GPOINTER_TO_SIZE(id_map_take(&scan->collectives, event->id));
        if (place)
            g_array_index(collectives, struct foreseen_collective, place - 1) =
                (struct foreseen_collective){event->ref, event->peer, event->operation,
                                             event->bytes, event->received};
        break;
    default:
        break;
    }
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return ORDER(a, b);
}

struct foresight *foresight_gather(struct model *model, const struct process *process)
{
    struct foresight *foresight = g_new0(struct foresight, 1);
    foresight->collectives = g_array_new(false, false, sizeof(struct foreseen_collective));
    g_autofree struct scan *scan = g_new0(struct scan, 1);
    scan->foresight = foresight;

    /* In the order of the model's own stream, so that equal times fall alike in both. */
    g_autofree uint32_t *locations = g_new(uint32_t, process->thread_count);
    for (uint32_t i = 0; i < process->thread_count; i++)
        locations[i] = process->threads[i].location;
    qsort(locations, process->thread_count, sizeof *locations, ascending);

    GError *error = nullptr;
    struct stream *stream =
        stream_open(model->archive, locations, process->thread_count, nullptr, false, &error);
    for (const struct batch *batch;
         stream && (batch = stream_next(stream, &error)) && batch->count;)
        for (unsigned i = 0; i < batch->count; i++)
            look_at(scan, model, &batch->events[i]);
    g_clear_pointer(&stream, stream_close);
    if (error)
        model_abort(model, error);
    id_map_clear(&scan->receives, nullptr);
    id_map_clear(&scan->collectives, nullptr);
    return foresight;
}

void foresight_free(struct foresight *foresight)
{
    id_map_clear(&foresight->overtaken, g_free);
    g_array_unref(foresight->collectives);
    g_free(foresight);
}
