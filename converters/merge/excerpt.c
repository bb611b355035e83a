#include "converters/merge/excerpt.h"

#include "converters/merge/excerpt_definitions.h"
#include "converters/timeline/links.h"
#include "converters/timeline/timeline.h"
#include "libtrace/archive/publish.h"
#include "libtrace/archive/writer.h"

#include <math.h>

#define PROPERTY_EXCERPT "WEFT::EXCERPT"

/* An archive is written thread after thread. So the timeline's "time" is the thread's index above
 * the real time, and its payload an event_kind and up to five varints. */
enum {
    MOST_NUMBERS = 5
};

struct excerpt {
    struct model *model;
    struct timeline *timeline;
    unsigned time_bits;
    struct id_map windows; /* a stream's index, to that of a window it is in, plus 1 */
    struct id_map ranks;   /* a communicator and a process, to its rank there, plus 1 */

    struct archive_writer *archive;
    struct definitions *definitions;
    OTF2_EvtWriter *events;
    struct def_location *location; /* of `events` */
};

static void add(struct excerpt *excerpt, struct moment moment, enum event_kind kind,
                const uint64_t numbers[MOST_NUMBERS])
{
    uint64_t time = MAX(moment.time, excerpt->model->from) - excerpt->model->from;
    if (time >> excerpt->time_bits) {
        GError *error = nullptr;
        fail(&error, "the selection is too long for so many threads; shorten it with --to");
        model_abort(excerpt->model, error);
        return;
    }
    uint8_t *at = timeline_begin_record(
        excerpt->timeline, (uint64_t)moment.thread->index << excerpt->time_bits | time);
    *at++ = (uint8_t)kind;
    for (int i = 0; i < MOST_NUMBERS; i++)
        at = varint_put(at, numbers[i]);
    timeline_end_record(excerpt->timeline, at);
}

#define ADD(moment, kind, ...) add(excerpt, moment, kind, (uint64_t[MOST_NUMBERS]){__VA_ARGS__})

static struct moment now(const struct excerpt *excerpt, const struct thread *thread)
{
    return (struct moment){thread, excerpt->model->now};
}

static void on_enter(void *excerpt, const struct thread *thread, const struct frame *frame)
{
    ADD(now(excerpt, thread), EVENT_ENTER, frame->region->index);
}

static void on_leave(void *excerpt, const struct thread *thread, const struct frame *frame)
{
    ADD(now(excerpt, thread), EVENT_LEAVE, frame->region->index);
}

static void on_metric(void *context, const struct thread *thread, const struct metric_value *metric)
{
    struct excerpt *excerpt = context;
    OTF2_MetricValue value = {.floating_point = metric->value};
    OTF2_Type type = excerpt->model->definitions->metric_members.at[metric->member].value_type;
    if (type == OTF2_TYPE_UINT64)
        value.unsigned_int = (uint64_t)CLAMP(metric->value, 0, 1.8e19);
    else if (type == OTF2_TYPE_INT64)
        value.signed_int = llround(metric->value);
    ADD(now(excerpt, thread), EVENT_METRIC, metric->member, type, value.unsigned_int);
}

static uint32_t rank_in(struct excerpt *excerpt, const struct communicator *comm,
                        const struct process *process)
{
    uint64_t key = (uint64_t)comm->index << 32 | process->index;
    uint32_t rank = GPOINTER_TO_UINT(id_map_get(&excerpt->ranks, key));
    if (rank > 0 || comm->is_self)
        return rank ? rank - 1 : 0;
    while (rank + 1 < comm->size &&
           (!comm->members[rank] || comm->members[rank]->process != process))
        rank++;
    id_map_put(&excerpt->ranks, key, GUINT_TO_POINTER(rank + 1));
    return rank;
}

static void add_message(void *excerpt, const struct link *link)
{
    const struct message *message = link->message;
    uint32_t comm = message->communicator->index;
    uint32_t sender = rank_in(excerpt, message->communicator, message->sender);
    uint32_t receiver = rank_in(excerpt, message->communicator, message->receiver);
    ADD(link->from, EVENT_SEND, receiver, comm, message->tag, message->bytes);
    /* Readers pair messages in the order in which the receives were posted. */
    struct moment post = {message->post.thread, message->post.time};
    if (!post.thread || post.time >= link->to.time) {
        ADD(link->to, EVENT_RECV, sender, comm, message->tag, message->bytes);
        return;
    }
    ADD(post, EVENT_IRECV_REQUEST, message->id);
    ADD(link->to, EVENT_IRECV, sender, comm, message->tag, message->bytes, message->id);
}

static void on_device_begin(void *context, const struct thread *stream,
                            const struct device_operation *operation)
{
    struct excerpt *excerpt = context;
    uint32_t window = GPOINTER_TO_UINT(id_map_get(&excerpt->windows, stream->index)) - 1;
    if (operation->region || window == DEF_NONE)
        return;
    const struct communicator *comm =
        &excerpt->model->communicators[excerpt->model->definitions->windows.at[window].comm];
    uint32_t host = comm->size - 1;
    while (host > 0 && comm->members[host] != operation->launch.thread)
        host--;
    ADD(now(excerpt, stream), operation->kind == DEVICE_COPY_IN ? EVENT_RMA_GET : EVENT_RMA_PUT,
        window, host, operation->bytes, operation->id);
}

static void on_device_end(void *context, const struct thread *stream,
                          const struct device_operation *operation)
{
    struct excerpt *excerpt = context;
    uint32_t window = GPOINTER_TO_UINT(id_map_get(&excerpt->windows, stream->index)) - 1;
    if (!operation->region && window != DEF_NONE)
        ADD(now(excerpt, stream), EVENT_RMA_COMPLETE, window, operation->id);
}

static void find_windows(struct excerpt *excerpt)
{
    const struct definitions *definitions = excerpt->model->definitions;
    for (uint32_t window = 0; window < definitions->windows.count; window++) {
        if (definitions->windows.at[window].comm == DEF_NONE)
            continue;
        const struct communicator *comm =
            &excerpt->model->communicators[definitions->windows.at[window].comm];
        for (uint32_t i = 0; !comm->is_self && i < comm->size; i++)
            if (comm->members[i] && comm->members[i]->kind == THREAD_STREAM)
                id_map_put(&excerpt->windows, comm->members[i]->index,
                           GUINT_TO_POINTER(window + 1));
    }
}

static OTF2_ErrorCode write_event(OTF2_EvtWriter *to, uint64_t time, const uint8_t *payload)
{
    enum event_kind kind = *payload++;
    uint64_t n[MOST_NUMBERS];
    for (int i = 0; i < MOST_NUMBERS; i++)
        n[i] = varint_take(&payload);
    switch (kind) {
    case EVENT_ENTER:
        return OTF2_EvtWriter_Enter(to, nullptr, time, n[0]);
    case EVENT_LEAVE:
        return OTF2_EvtWriter_Leave(to, nullptr, time, n[0]);
    case EVENT_SEND:
        return OTF2_EvtWriter_MpiSend(to, nullptr, time, n[0], n[1], n[2], n[3]);
    case EVENT_RECV:
        return OTF2_EvtWriter_MpiRecv(to, nullptr, time, n[0], n[1], n[2], n[3]);
    case EVENT_IRECV_REQUEST:
        return OTF2_EvtWriter_MpiIrecvRequest(to, nullptr, time, n[0]);
    case EVENT_IRECV:
        return OTF2_EvtWriter_MpiIrecv(to, nullptr, time, n[0], n[1], n[2], n[3], n[4]);
    case EVENT_RMA_GET:
        return OTF2_EvtWriter_RmaGet(to, nullptr, time, n[0], n[1], n[2], n[3]);
    case EVENT_RMA_PUT:
        return OTF2_EvtWriter_RmaPut(to, nullptr, time, n[0], n[1], n[2], n[3]);
    case EVENT_RMA_COMPLETE:
        return OTF2_EvtWriter_RmaOpCompleteBlocking(to, nullptr, time, n[0], n[1]);
    default:
        return OTF2_EvtWriter_Metric(to, nullptr, time, n[0], 1, &(OTF2_Type){n[1]},
                                     &(OTF2_MetricValue){.unsigned_int = n[2]});
    }
}

static bool close_location(struct excerpt *excerpt, GError **error)
{
    return !excerpt->events ||
           archive_close_events(excerpt->archive, g_steal_pointer(&excerpt->events),
                                &excerpt->location->events, error);
}

static bool write_record(void *context, uint64_t key, const uint8_t *payload, GError **error)
{
    struct excerpt *excerpt = context;
    const struct model *model = excerpt->model;
    const struct thread *thread = &model->threads[key >> excerpt->time_bits];
    uint64_t id = model->definitions->locations.at[thread->location].id;
    uint32_t index = definitions_location_index(excerpt->definitions, id);
    if (index == DEF_NONE)
        return true;
    if (!excerpt->events || excerpt->location->id != id) {
        if (!close_location(excerpt, error) ||
            !(excerpt->events = archive_open_events(excerpt->archive, id, error)))
            return false;
        excerpt->location = &excerpt->definitions->locations.at[index];
    }
    uint64_t time = model->from + (key & ((UINT64_C(1) << excerpt->time_bits) - 1));
    return otf2_check(write_event(excerpt->events, time, payload), "cannot write the selection",
                      error);
}

static bool write_archive(struct excerpt *excerpt, const char *directory, GError **error)
{
    if (!(excerpt->archive = archive_create(directory, error)))
        return false;
    archive_set_property(excerpt->archive, PROPERTY_EXCERPT, "true");
    archive_set_property(excerpt->archive, "OTF2::MPI_COMMUNICATION_COMPLETE", "false");
    excerpt->definitions = excerpt_definitions(excerpt->model);
    excerpt->definitions->clock.start = excerpt->model->from;
    excerpt->definitions->clock.length = model_clip(excerpt->model, 0, excerpt->model->end);
    if (timeline_visit(excerpt->timeline, write_record, excerpt, error) &&
        close_location(excerpt, error))
        return archive_finish(excerpt->archive, excerpt->definitions, error);
    archive_abandon(excerpt->archive);
    return false;
}

bool excerpt_write(struct input *input, const char *directory, GError **error)
{
    static const struct observer observer = {.enter = on_enter,
                                             .leave = on_leave,
                                             .metric = on_metric,
                                             .device_begin = on_device_begin,
                                             .device_end = on_device_end};
    struct model *model = input->model;
    if (!archive_check_replaceable(directory, PROPERTY_EXCERPT, error))
        return false;
    struct excerpt excerpt = {model,
                              timeline_new(directory, model, (struct timeline_format){}, error),
                              .time_bits = 64 - g_bit_storage(model->thread_count)};
    struct draft *draft = excerpt.timeline ? draft_begin(directory, error) : nullptr;
    struct links links = {model, 1u << LINK_MESSAGE, add_message, &excerpt};
    find_windows(&excerpt);
    model->lets_processes_run_ahead = model_is_wide(model);
    model_observe(model, &observer, &excerpt);
    links_observe(&links);
    bool done = draft && input_run(input, error) && write_archive(&excerpt, draft->path, error);
    timeline_free(excerpt.timeline);
    definitions_free(excerpt.definitions);
    id_map_clear(&excerpt.windows, nullptr);
    id_map_clear(&excerpt.ranks, nullptr);
    if (draft && !done)
        draft_discard(draft);
    return done && draft_publish(draft, error);
}
