#include "libtrace/seal/outbox.h"

#include <sched.h>

enum {
    BATCH_WORDS = 8192,
    LONGEST_ENTRY = 8,
    /* Enough to keep the replay going while a scribe is in a system call. */
    BATCHES_IN_FLIGHT = 64,
    /* The replay cannot keep more busy. */
    MOST_SCRIBES = 4,
};

struct batch {
    struct destination *destination;
    uint64_t start;
    const uint64_t *end;
    bool is_last;
    uint64_t words[BATCH_WORDS];
};

struct scribe {
    GThread *thread;
    GAsyncQueue *batches;
};

struct scribes {
    struct archive_writer *archive;
    struct scribe each[MOST_SCRIBES];
    unsigned count, next;
    GAsyncQueue *spare, *closed;
    unsigned batches;
};

struct destination {
    struct scribes *scribes;
    struct scribe *scribe; /* NULL: the replay writes for itself */
    struct batch *batch;   /* being filled */
    /* The rest belongs to whoever writes. */
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    bool has_attributes, has_failed;
    uint64_t events;
    GError *error;
};

#define NUMBERS_0
#define NUMBERS_1 , at[1]
#define NUMBERS_2 NUMBERS_1, at[2]
#define NUMBERS_3 NUMBERS_2, at[3]
#define NUMBERS_4 NUMBERS_3, at[4]
#define NUMBERS_5 NUMBERS_4, at[5]
#define NUMBERS_6 NUMBERS_5, at[6]

static inline OTF2_ErrorCode write_record(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                          uint64_t time, const uint64_t *at)
{
#define AS_CASE(name, numbers) \
    case ENTRY_##name:         \
        return OTF2_EvtWriter_##name(writer, attributes, time NUMBERS_##numbers);
    switch ((uint8_t)*at) {
        OUTBOX_RECORDS(AS_CASE)
    case ENTRY_Metric:
        return OTF2_EvtWriter_Metric(writer, attributes, time, at[1], 1, &(OTF2_Type){at[2]},
                                     &(OTF2_MetricValue){.unsigned_int = at[3]});
    default: {
        const uint32_t *strings = (const uint32_t *)at[1];
        return OTF2_EvtWriter_ProgramBegin(writer, attributes, time, strings[0], at[2] - 1,
                                           strings + 1);
    }
    }
}

static void write_batch(const struct batch *batch)
{
#define AS_LENGTH(name, numbers) 1 + numbers,
#define AS_TYPE(id, name, type, description) OTF2_TYPE_##type,
    static const uint8_t lengths[] = {OUTBOX_ENTRIES(AS_LENGTH)};
    static const OTF2_Type types[] = {ATTRIBUTES(AS_TYPE)};
    struct destination *to = batch->destination;
    bool has_attributes = to->has_attributes, has_failed = to->has_failed;
    for (const uint64_t *at = batch->words; at < batch->end && !has_failed;
         at += lengths[(uint8_t)*at]) {
        bool is_attribute = (uint8_t)*at == ENTRY_Attribute;
        if (is_attribute)
            OTF2_AttributeList_AddAttribute(to->attributes, at[1], types[at[1]],
                                            (OTF2_AttributeValue){.uint64 = at[2]});
        else
            has_failed = write_record(to->writer, has_attributes ? to->attributes : NULL,
                                      batch->start + (*at >> 8), at) != OTF2_SUCCESS;
        has_attributes = is_attribute;
    }
    to->has_attributes = has_attributes;
    /* libotf2's error is kept for this thread, which may serve other locations too. */
    if (!to->has_failed && (has_failed || batch->is_last))
        to->has_failed =
            !archive_close_events(to->scribes->archive, to->writer, &to->events, &to->error) ||
            has_failed;
}

static void *work(void *context)
{
    struct scribe *scribe = context;
    for (struct batch *batch; (batch = g_async_queue_pop(scribe->batches)) != context;) {
        struct scribes *scribes = batch->destination->scribes;
        write_batch(batch);
        g_async_queue_push(batch->is_last ? scribes->closed : scribes->spare, batch);
    }
    return NULL;
}

struct scribes *scribes_new(struct archive_writer *archive)
{
    struct scribes *scribes = g_new0(struct scribes, 1);
    cpu_set_t cpus;
    /* A rank that is bound to one core gains nothing from a second thread. */
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1)
        scribes->count = MIN((unsigned)CPU_COUNT(&cpus), MOST_SCRIBES);
    scribes->archive = archive;
    scribes->spare = g_async_queue_new_full(g_free);
    scribes->closed = g_async_queue_new();
    return scribes;
}

void scribes_free(struct scribes *scribes)
{
    for (struct scribe *scribe = scribes->each; scribe < scribes->each + scribes->count; scribe++) {
        if (scribe->thread) {
            g_async_queue_push(scribe->batches, scribe);
            g_thread_join(scribe->thread);
        }
        g_clear_pointer(&scribe->batches, g_async_queue_unref);
    }
    g_async_queue_unref(scribes->spare);
    g_async_queue_unref(scribes->closed);
    g_free(scribes);
}

/* Only a location that has filled a batch gets a scribe, so the busy ones are spread evenly. */
static struct scribe *next_scribe(struct scribes *scribes)
{
    if (!scribes->count)
        return NULL;
    struct scribe *scribe = &scribes->each[scribes->next++ % scribes->count];
    if (!scribe->batches) {
        scribe->batches = g_async_queue_new();
        scribe->thread = g_thread_try_new("scribe", work, scribe, NULL);
    }
    return scribe->thread ? scribe : NULL;
}

static struct batch *spare_batch(struct scribes *scribes)
{
    struct batch *batch = g_async_queue_try_pop(scribes->spare);
    if (batch)
        return batch;
    if (scribes->batches == BATCHES_IN_FLIGHT)
        return g_async_queue_pop(scribes->spare);
    scribes->batches++;
    return g_new(struct batch, 1);
}

bool outbox_open(struct outbox *outbox, struct scribes *scribes, uint64_t location, GError **error)
{
    struct destination to = {scribes,
                             .writer = archive_open_events(scribes->archive, location, error)};
    if (!to.writer)
        return false;
    to.attributes = OTF2_AttributeList_New();
    to.batch = g_new(struct batch, 1);
    *outbox = (struct outbox){to.batch->words, to.batch->words, 0, g_memdup2(&to, sizeof to)};
    return true;
}

static void send(struct outbox *outbox, bool is_last)
{
    struct destination *to = outbox->destination;
    struct batch *batch = to->batch;
    batch->destination = to;
    batch->start = outbox->start;
    batch->end = outbox->at;
    batch->is_last = is_last;
    if (!to->scribe && !is_last)
        to->scribe = next_scribe(to->scribes);
    if (!to->scribe) {
        write_batch(batch);
        return;
    }
    g_async_queue_push(to->scribe->batches, batch);
    to->batch = is_last ? g_async_queue_pop(to->scribes->closed) : spare_batch(to->scribes);
}

bool outbox_make_room(struct outbox *outbox, uint64_t time)
{
    struct destination *to = outbox->destination;
    if (!to)
        return false;
    if (outbox->at != to->batch->words)
        send(outbox, false);
    *outbox =
        (struct outbox){to->batch->words, to->batch->words + BATCH_WORDS - LONGEST_ENTRY, time, to};
    return true;
}

bool outbox_close(struct outbox *outbox, uint64_t *events, GError **error)
{
    g_autofree struct destination *to = outbox->destination;
    send(outbox, true);
    *outbox = (struct outbox){0};
    *events = to->events;
    g_free(to->batch);
    OTF2_AttributeList_Delete(to->attributes);
    if (to->error)
        g_propagate_error(error, to->error);
    else if (to->has_failed)
        fail(error, "libotf2 has refused an event");
    return !to->has_failed;
}
