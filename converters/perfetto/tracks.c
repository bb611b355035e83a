#include "converters/perfetto/tracks.h"

#include "converters/perfetto/packets.h"
#include "converters/timeline/links.h"
#include "converters/timeline/output_mark.h"
#include "converters/timeline/track_names.h"

/* The first are the region kinds. */
enum category {
    CATEGORY_DEVICE = REGION_OPENMP + 2,
    CATEGORY_LINK,
    CATEGORY_PAUSE,
};

enum name {
    NAME_OF_LINKS = 1,
    NAME_OF_OPERATIONS = NAME_OF_LINKS + LINK_KIND_COUNT,
    NAME_OF_PAUSE = NAME_OF_OPERATIONS + DEVICE_FREE + 1,
    NAME_OF_DETACH,
    NAME_OF_FULFIL,
    NAME_OF_CANCEL,
    NAME_OF_REGIONS,
};

enum text {
    TEXT_OF_MARK = 1,
    TEXT_OF_MODES,
    TEXT_OF_LABELS = TEXT_OF_MODES + KERNEL_MODE_COUNT,
};

struct counter {
    const struct thread *thread;
    uint32_t member;
};

/* What is learnt while a slice is open, and added to its end. */
struct afterword {
    struct device_operation operation;
    uint64_t sent, received;
    bool has_operation, has_collective;
};

struct tracks {
    const struct model *model;
    struct timeline *timeline;
    struct links links;
    uint64_t flows;
    struct afterword *afterwords; /* of each thread */
    GArray *counters;
    struct id_map counter_tracks; /* by thread and metric member */
};

/* Threads come first, since theirs are the numbers that every packet repeats. */
static uint32_t thread_track(const struct thread *thread)
{
    return thread->index + 1;
}

static uint32_t process_track(const struct tracks *tracks, const struct process *process)
{
    return tracks->model->thread_count + process->index + 1;
}

static uint32_t counter_track(const struct tracks *tracks, uint32_t counter)
{
    return tracks->model->thread_count + tracks->model->process_count + counter + 1;
}

G_ALWAYS_INLINE static inline uint8_t *begin_now(struct tracks *tracks, const struct packet *packet)
{
    return packet_begin(tracks->timeline, tracks->model->now, packet);
}

static void on_enter(void *context, const struct thread *thread, const struct frame *frame)
{
    struct tracks *tracks = context;
    const struct region *region = frame->region;
    uint8_t *at = begin_now(
        tracks, &(struct packet){.type = SLICE_BEGIN,
                                 .track = thread_track(thread),
                                 .name = NAME_OF_REGIONS + region->index,
                                 .category = thread->kind == THREAD_STREAM ? CATEGORY_DEVICE
                                                                           : region->kind + 1,
                                 .place = *region->file ? region->index + 1 : 0});
    if (region->role == OTF2_REGION_ROLE_PARALLEL) {
        at = packet_add(at, ARGUMENT_TEAM, thread->task->team->id);
        at = packet_add(at, ARGUMENT_MEMBER, thread->task->member);
    } else if (region == thread->task->body || region->kind == REGION_MPI) {
        at = packet_add_unless_zero(at, ARGUMENT_TASK, thread->task->id);
    }
    at = packet_add_unless_zero(at, ARGUMENT_POLLS, frame->polls);
    timeline_end_record(tracks->timeline,
                        packet_add_unless_zero(at, ARGUMENT_POLL_TIME, frame->poll_time));
}

static uint8_t *add_operation(uint8_t *at, const struct device_operation *operation)
{
    at = packet_add_unless_zero(at, ARGUMENT_TASK, operation->task);
    at = packet_add_unless_zero(at, ARGUMENT_BYTES, operation->bytes);
    at = packet_add_unless_zero(at, ARGUMENT_TEAMS, operation->teams);
    at = packet_add_unless_zero(at, ARGUMENT_THREADS, operation->threads);
    at = packet_add_unless_zero(at, ARGUMENT_HOST_OBSERVED, operation->host_observed);
    return operation->mode > 0 && operation->mode < KERNEL_MODE_COUNT
               ? packet_add(at, ARGUMENT_MODE, TEXT_OF_MODES + operation->mode)
               : at;
}

static void end_slice(struct tracks *tracks, const struct thread *thread, uint32_t label)
{
    struct afterword *afterword = &tracks->afterwords[thread->index];
    uint8_t *at =
        begin_now(tracks, &(struct packet){.type = SLICE_END, .track = thread_track(thread)});
    if (afterword->has_operation) {
        at = add_operation(at, &afterword->operation);
    } else if (afterword->has_collective) {
        at = packet_add(at, ARGUMENT_BYTES, afterword->sent);
        at = packet_add(at, ARGUMENT_RECEIVED, afterword->received);
    }
    afterword->has_operation = afterword->has_collective = false;
    timeline_end_record(tracks->timeline,
                        label ? packet_add(at, ARGUMENT_LABEL, TEXT_OF_LABELS + label) : at);
}

static void on_leave(void *tracks, const struct thread *thread, const struct frame *frame)
{
    const struct task *task = thread->task;
    bool was_named = frame->region == task->body && task->label != frame->region->label;
    end_slice(tracks, thread, was_named ? task->label : 0);
}

static void add_instant(struct tracks *tracks, const struct thread *thread, enum name name,
                        enum category category, uint64_t task)
{
    uint8_t *at = begin_now(tracks, &(struct packet){.type = INSTANT,
                                                     .track = thread_track(thread),
                                                     .name = name,
                                                     .category = category});
    timeline_end_record(tracks->timeline, packet_add_unless_zero(at, ARGUMENT_TASK, task));
}

/* A pause need not nest with the regions, so it is no slice. */
static void on_status(void *tracks, const struct thread *thread, const struct status *old)
{
    if (thread->status.state == STATE_PAUSED && old->state != STATE_PAUSED)
        add_instant(tracks, thread, NAME_OF_PAUSE, CATEGORY_PAUSE, 0);
}

/* Only a copy has no region, which would give its slice. */
static void on_device_begin(void *context, const struct thread *stream,
                            const struct device_operation *operation)
{
    struct tracks *tracks = context;
    struct afterword *afterword = &tracks->afterwords[stream->index];
    afterword->operation = *operation;
    afterword->has_operation = true;
    struct packet copy = {.type = SLICE_BEGIN,
                          .track = thread_track(stream),
                          .name = NAME_OF_OPERATIONS + operation->kind,
                          .category = CATEGORY_DEVICE};
    if (!operation->region)
        timeline_end_record(tracks->timeline, begin_now(tracks, &copy));
}

static void on_device_end(void *tracks, const struct thread *stream,
                          const struct device_operation *operation)
{
    if (!operation->region)
        end_slice(tracks, stream, 0);
}

static void on_collective(void *context, const struct thread *thread,
                          const struct collective_part *part)
{
    struct afterword *afterword = &((struct tracks *)context)->afterwords[thread->index];
    afterword->sent = part->sent;
    afterword->received = part->received;
    afterword->has_collective = true;
}

static void on_task_detach(void *tracks, const struct thread *thread, const struct task *task)
{
    add_instant(tracks, thread, NAME_OF_DETACH, REGION_OPENMP + 1, task->id);
}

static void on_task_end(void *tracks, const struct thread *thread, const struct task *task)
{
    if (task->outcome == TASK_CANCELLED)
        add_instant(tracks, thread, NAME_OF_CANCEL, REGION_OPENMP + 1, task->id);
    else if (task->detached.thread && task->fulfilled.thread)
        add_instant(tracks, thread, NAME_OF_FULFIL, REGION_OPENMP + 1, task->id);
}

static void on_metric(void *context, const struct thread *thread, const struct metric_value *metric)
{
    struct tracks *tracks = context;
    uint64_t key = (uint64_t)thread->index << 32 | metric->member;
    uint32_t track = GPOINTER_TO_UINT(id_map_get(&tracks->counter_tracks, key));
    if (track == 0) {
        track = counter_track(tracks, tracks->counters->len);
        g_array_append_vals(tracks->counters, &(struct counter){thread, metric->member}, 1);
        id_map_put(&tracks->counter_tracks, key, GUINT_TO_POINTER(track));
    }
    struct packet packet = {.type = COUNTER, .track = track, .value = metric->value};
    timeline_end_record(tracks->timeline, begin_now(tracks, &packet));
}

static void add_link_end(struct tracks *tracks, const struct link *link, bool is_arrival)
{
    struct moment here = is_arrival ? link->to : link->from;
    struct moment there = is_arrival ? link->from : link->to;
    uint8_t *at = packet_begin(tracks->timeline, here.time,
                               &(struct packet){.type = INSTANT,
                                                .track = thread_track(here.thread),
                                                .name = NAME_OF_LINKS + link->kind,
                                                .category = CATEGORY_LINK,
                                                .flow = tracks->flows,
                                                .ends_flow = is_arrival});
    if (link->message) {
        at = packet_add(at, ARGUMENT_PEER, there.thread->process->rank);
        at = packet_add(at, ARGUMENT_TAG, link->message->tag);
    }
    timeline_end_record(tracks->timeline, packet_add_unless_zero(at, ARGUMENT_BYTES, link->bytes));
}

static void draw_flow(void *context, const struct link *link)
{
    struct tracks *tracks = context;
    tracks->flows++;
    add_link_end(tracks, link, false);
    add_link_end(tracks, link, true);
}

struct tracks *tracks_new(struct model *model, struct timeline *timeline, unsigned lines)
{
    struct tracks *tracks = g_new(struct tracks, 1);
    *tracks = (struct tracks){.model = model,
                              .timeline = timeline,
                              .links = {model, lines, draw_flow, tracks},
                              .afterwords = g_new0(struct afterword, model->thread_count),
                              .counters = g_array_new(false, false, sizeof(struct counter))};
    static const struct observer observer = {
        .enter = on_enter,
        .leave = on_leave,
        .status = on_status,
        .task_detach = on_task_detach,
        .task_end = on_task_end,
        .collective_begin = on_collective,
        .device_begin = on_device_begin,
        .device_end = on_device_end,
        .metric = on_metric,
    };
    model_observe(model, &observer, tracks);
    links_observe(&tracks->links);
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    id_map_clear(&tracks->counter_tracks, nullptr);
    g_array_unref(tracks->counters);
    g_free(tracks->afterwords);
    g_free(tracks);
}

static void intern_words(GByteArray *preface, const struct model *model)
{
    static const char *const categories[] = {
        [REGION_CODE + 1] = "code",     [REGION_USER + 1] = "user",   [REGION_MPI + 1] = "MPI",
        [REGION_OPENMP + 1] = "OpenMP", [CATEGORY_DEVICE] = "device", [CATEGORY_LINK] = "flow",
        [CATEGORY_PAUSE] = "pause",
    };
    static const char *const names[NAME_OF_REGIONS] = {
        [NAME_OF_PAUSE] = "Recording paused",
        [NAME_OF_DETACH] = "Task detached",
        [NAME_OF_FULFIL] = "Task fulfilled",
        [NAME_OF_CANCEL] = "Task cancelled",
    };
    for (uint32_t id = 1; id < G_N_ELEMENTS(categories); id++)
        preface_intern(preface, INTERNED_CATEGORY, id, categories[id]);
    for (uint32_t id = 1; id < NAME_OF_REGIONS; id++)
        preface_intern(preface, INTERNED_NAME, id,
                       names[id]                 ? names[id]
                       : id < NAME_OF_OPERATIONS ? link_labels[id - NAME_OF_LINKS]
                                                 : device_operation_name(id - NAME_OF_OPERATIONS));
    for (uint32_t i = 0; i < model->region_count; i++) {
        preface_intern(preface, INTERNED_NAME, NAME_OF_REGIONS + i, model->regions[i].name);
        if (*model->regions[i].file)
            preface_intern_place(preface, i + 1, &model->regions[i]);
    }
    for (uint32_t mode = 0; mode < KERNEL_MODE_COUNT; mode++)
        preface_intern(preface, INTERNED_TEXT, TEXT_OF_MODES + mode, kernel_mode_name(mode));
    for (uint32_t label = 1; label <= model_label_count(model); label++)
        preface_intern(preface, INTERNED_TEXT, TEXT_OF_LABELS + label, model_label(model, label));
}

/* Perfetto takes the thread whose id is its process's as the main one. */
static void describe_process(const struct tracks *tracks, GByteArray *preface,
                             const struct process *process)
{
    uint32_t track = process_track(tracks, process), pid = thread_track(process->threads);
    g_autofree char *title = g_strdup_printf("%s on %s", process->name, process->host);
    preface_add_process(preface, track, pid, title);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &process->threads[i];
        g_autofree char *name = track_name(tracks->model, thread);
        if (thread->kind < THREAD_STREAM)
            preface_add_thread(preface, thread_track(thread), pid, thread_track(thread), name);
        else if (thread->kind == THREAD_STREAM)
            preface_add_child(preface, thread_track(thread), track, name, false);
    }
}

GByteArray *tracks_preface(const struct tracks *tracks)
{
    const struct model *model = tracks->model;
    GByteArray *preface = preface_new();
    preface_intern(preface, INTERNED_TEXT, TEXT_OF_MARK, OUTPUT_MARK);
    intern_words(preface, model);
    for (uint32_t i = 0; i < model->process_count; i++)
        if (model->processes[i].selected && model->processes[i].thread_count > 0)
            describe_process(tracks, preface, &model->processes[i]);
    for (uint32_t i = 0; i < tracks->counters->len; i++) {
        struct counter counter = g_array_index(tracks->counters, struct counter, i);
        g_autofree char *metric = metric_name(model, counter.member);
        g_autofree char *owner = track_name(model, counter.thread);
        g_autofree char *name = g_strdup_printf("%s, %s", metric, owner);
        preface_add_child(preface, counter_track(tracks, i),
                          process_track(tracks, counter.thread->process), name, true);
    }
    return preface;
}
