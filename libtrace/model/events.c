/* Runs the model: hands each event to the part that interprets it. */
#include "libtrace/model/engine.h"

#define PREFETCH_DISTANCE 6
#define MOST_THREADS_IN_CACHE 128
#define BATCHES_BETWEEN_PROGRESS 64

static void refresh_process(struct engine *engine, const struct process *process)
{
    for (uint32_t i = 0; i < process->thread_count; i++)
        status_refresh(engine, &process->threads[i]);
}

static void switch_measurement(struct engine *engine, struct thread *thread,
                               const struct event *event)
{
    struct process *process = thread->process;
    process->paused = event->operation == OTF2_MEASUREMENT_OFF;
    process->private->has_paused = engine->has_paused = true;
    EMIT(record, thread, event);
    refresh_process(engine, process);
}

static void read_parameter(struct engine *engine, struct thread *thread, const struct event *event)
{
    enum parameter parameter = model_parameter(&engine->model, event);
    switch (parameter) {
    case PARAMETER_CPU:
        thread->cpu = (uint32_t)event->id;
        status_refresh(engine, thread);
        break;
    case PARAMETER_ATTACHED:
        thread->attached = event->id;
        status_refresh(engine, thread);
        break;
    case PARAMETER_AFTER:
        dependence_after(engine, thread, event->id);
        break;
    case PARAMETER_JOIN:
        dependence_join(engine, thread, event->id, event_attribute(event, ATTRIBUTE_TASK));
        break;
    case PARAMETER_DETACHED:
    case PARAMETER_FULFILLED:
    case PARAMETER_CANCELLED:
        task_mark(engine, thread, parameter, event->id);
        break;
    case PARAMETER_SKIPPED_SENDS:
    case PARAMETER_SKIPPED_RECEIVES:
        message_skip(engine, thread, event, parameter == PARAMETER_SKIPPED_SENDS);
        break;
    case PARAMETER_SKIPPED_COLLECTIVES:
        collective_skip(engine, thread, event);
        break;
    case PARAMETER_LAUNCH:
        device_launch(engine, thread, event->id);
        break;
    default:
        if (is_defined(engine, thread, event->ref, "parameter"))
            EMIT(record, thread, event);
    }
}

static void read_text(struct engine *engine, struct thread *thread, const struct event *event)
{
    if (!is_defined(engine, thread, event->ref, "parameter") ||
        !is_defined(engine, thread, (uint32_t)event->id, "string"))
        return;
    if (model_parameter(&engine->model, event) != PARAMETER_TASK_LABEL) {
        EMIT(record, thread, event);
        return;
    }
    thread->task->label =
        label_number(engine, definitions_text(engine->model.definitions, (uint32_t)event->id));
    status_refresh(engine, thread);
}

static void read_metric(struct engine *engine, const struct thread *thread,
                        const struct event *event)
{
    const struct def_metric *metrics = engine->model.definitions->metrics.at;
    uint32_t class = event->ref;
    if (class != DEF_NONE && metrics[class].is_instance)
        class = metrics[class].metric_class;
    if (!is_defined(engine, thread, class, "metric"))
        return;
    for (unsigned i = 0; i < MIN(event->count, metrics[class].count); i++) {
        struct metric_value value = {metrics[class].members[i], event_metric(event, i)};
        if (is_defined(engine, thread, value.member, "metric"))
            EMIT(metric, thread, &value);
    }
}

static void read_one_sided(struct engine *engine, struct thread *thread, const struct event *event)
{
    if (thread->kind != THREAD_STREAM) {
        if (is_defined(engine, thread, event->ref, "window"))
            EMIT(record, thread, event);
        return;
    }
    if (event->kind != EVENT_RMA_COMPLETE)
        device_begin(engine, thread, nullptr, event);
    else if (thread->operation && !thread->operation->region)
        device_end(engine, thread);
    else
        flaw(engine, RULE_DEVICE_OVERLAP, thread, "a copy ends that has not begun");
    status_refresh(engine, thread);
}

static uint32_t region_of_context(const struct engine *engine, uint32_t context)
{
    return context == DEF_NONE ? DEF_NONE
                               : engine->model.definitions->calling_contexts.at[context].region;
}

static inline void interpret(struct engine *engine, struct thread *thread,
                             const struct event *event)
{
    /* clang-format off */
    switch (event->kind) {
    case EVENT_ENTER:               frame_enter(engine, thread, event->ref, event); break;
    case EVENT_LEAVE:               frame_leave(engine, thread, event->ref, event); break;
    case EVENT_CONTEXT_ENTER:       frame_enter(engine, thread, region_of_context(engine, event->ref), event); break;
    case EVENT_CONTEXT_LEAVE:       frame_leave(engine, thread, region_of_context(engine, event->ref), event); break;
    case EVENT_SEND:
    case EVENT_ISEND:               message_send(engine, thread, event); break;
    case EVENT_ISEND_COMPLETE:      message_send_complete(engine, thread, event->id); break;
    case EVENT_IRECV_REQUEST:       message_post(engine, thread, event->id); break;
    case EVENT_RECV:
    case EVENT_IRECV:               message_receive(engine, thread, event); break;
    case EVENT_REQUEST_CANCELLED:   message_cancel(engine, thread, event->id); break;
    case EVENT_COLLECTIVE_BEGIN:    collective_begin(engine, thread, event); break;
    case EVENT_COLLECTIVE_END:      collective_end(engine, thread, event); break;
    case EVENT_ICOLLECTIVE_REQUEST: collective_request(engine, thread, event->id); break;
    case EVENT_ICOLLECTIVE_END:     collective_complete(engine, thread, event->id); break;
    case EVENT_FORK:                team_fork(engine, thread, event); break;
    case EVENT_JOIN:                team_join(engine, thread, event); break;
    case EVENT_TEAM_BEGIN:          team_begin(engine, thread, event); break;
    case EVENT_TEAM_END:            team_end(engine, thread, event); break;
    case EVENT_TASK_CREATE:         task_create(engine, thread, event); break;
    case EVENT_TASK_SWITCH:         task_switch(engine, thread, event); break;
    case EVENT_TASK_COMPLETE:       task_complete(engine, thread, event); break;
    case EVENT_LOCK_ACQUIRE:        lock_acquire(engine, thread, event); break;
    case EVENT_LOCK_RELEASE:        lock_release(engine, thread, event); break;
    case EVENT_PARAMETER:           read_parameter(engine, thread, event); break;
    case EVENT_PARAMETER_STRING:    read_text(engine, thread, event); break;
    case EVENT_METRIC:              read_metric(engine, thread, event); break;
    case EVENT_MEASUREMENT:         switch_measurement(engine, thread, event); break;
    case EVENT_RMA_PUT:
    case EVENT_RMA_GET:
    case EVENT_RMA_COMPLETE:        read_one_sided(engine, thread, event); break;
    case EVENT_RMA_ATOMIC:
    case EVENT_RMA_COLLECTIVE_BEGIN:
    case EVENT_RMA_COLLECTIVE_END:
    case EVENT_IO_BEGIN:
    case EVENT_IO_COMPLETE:         EMIT(record, thread, event); break;
    default:                        break;
    }
    /* clang-format on */
}

static void begin_thread(struct engine *engine, struct thread *thread)
{
    thread->alive = true;
    thread->process->private->running++;
    status_refresh(engine, thread);
}

/* A worker or a stream with no more events is idle for as long as its process lasts. */
static void end_thread(struct engine *engine, struct thread *thread)
{
    teams_abandon(engine, thread);
    frames_abandon(engine, thread);
    if (thread->operation) {
        flaw(engine, RULE_DEVICE_OVERLAP, thread, "a copy never ends");
        device_end(engine, thread);
    }
    struct process *process = thread->process;
    bool is_worker = thread->kind == THREAD_WORKER || thread->kind == THREAD_HELPER;
    thread->alive = thread->kind == THREAD_STREAM ||
                    (is_worker && (thread->attached || !engine->model.is_weft));
    status_refresh(engine, thread);
    if (--process->private->running)
        return;
    process->end = engine->model.now;
    EMIT(process_end, thread, process);
    for (uint32_t i = 0; i < process->thread_count; i++)
        process->threads[i].alive = false;
    refresh_process(engine, process);
}

static uint64_t next_edge(const struct engine *engine)
{
    const struct model *model = &engine->model;
    if (!engine->in_window)
        return engine->past_window ? UINT64_MAX : model->from;
    return model->to == UINT64_MAX ? UINT64_MAX : model->to + 1;
}

/* Does what is due before an event at that time. False if the rest is of no interest. */
static bool ring_alarms(struct engine *engine, uint64_t time)
{
    struct model *model = &engine->model;
    for (;;) {
        uint64_t edge = next_edge(engine);
        uint64_t polls = engine->polls.count ? engine->polls.at[0].key : UINT64_MAX;
        engine->next_alarm = MIN(edge, polls);
        if (engine->next_alarm > time) {
            if (engine->past_window)
                engine->next_alarm = 0;
            return !window_is_settled(engine);
        }
        if (polls < edge) {
            model->settled = model->now = polls;
            frame_end_polls(engine, &model->threads[heap_pop(&engine->polls).values[0]]);
        } else if (!engine->in_window) {
            model->now = model->from;
            window_open(engine);
        } else {
            model->now = model->to;
            window_close(engine);
            if (window_is_settled(engine))
                return false;
        }
    }
}

/* In two stages: a thread must have arrived before what it points to can be asked for. */
ALWAYS_INLINE void prefetch_threads(const struct engine *engine, const struct event *event)
{
    const char *later = (const char *)engine->by_location[event[2 * PREFETCH_DISTANCE].location];
    for (size_t at = 0; at < offsetof(struct thread, location); at += 64)
        __builtin_prefetch(later + at);
    const struct thread *next = engine->by_location[event[PREFETCH_DISTANCE].location];
    __builtin_prefetch(next->task);
    /* The innermost frame, and those that it is about to enter. */
    for (size_t at = 0; next->frames && at < 3 * sizeof(struct frame); at += CACHE_LINE)
        __builtin_prefetch((const char *)&next->frames[MAX(next->depth, 1) - 1] + at);
}

static bool run_batch(struct engine *engine, const struct batch *batch)
{
    bool is_uncached = engine->model.thread_count > MOST_THREADS_IN_CACHE;
    for (unsigned i = 0; i < batch->count; i++) {
        const struct event *event = &batch->events[i];
        __builtin_prefetch(&batch->events[(i + 4 * PREFETCH_DISTANCE) % BATCH_EVENTS]);
        if (is_uncached && i + 2 * PREFETCH_DISTANCE < batch->count)
            prefetch_threads(engine, event);
        if (UNLIKELY(event->time >= engine->next_alarm) && !ring_alarms(engine, event->time))
            return false;
        engine->model.now = event->time;
        if (!(event->flags & EVENT_IS_AHEAD))
            engine->model.settled = event->time;
        engine->latest = MAX(engine->latest, event->time);
        engine->model.events++;
        struct thread *thread = engine->by_location[event->location];
        if (UNLIKELY(!thread->alive))
            begin_thread(engine, thread);
        if (UNLIKELY(event->flags & EVENT_WENT_BACK))
            flaw(engine, RULE_TIME_ORDER, thread, "an event is earlier than the one before it");
        interpret(engine, thread, event);
        if (UNLIKELY(event->flags & EVENT_IS_LAST)) {
            thread->has_ended = true;
            end_thread(engine, thread);
        }
    }
    return true;
}

/* True if all events were read. */
static bool run_stream(struct engine *engine, struct stream *stream)
{
    struct model *model = &engine->model;
    double stated = 1;
    for (uint32_t i = 0; i < model->thread_count; i++)
        stated += (double)model->definitions->locations.at[i].events;
    for (unsigned batches = 1; !engine->error; batches++) {
        const struct batch *batch = stream_next(stream, &engine->error);
        if (!batch || !batch->count)
            return batch != nullptr;
        if (!run_batch(engine, batch))
            return false;
        if (engine->history.error)
            model_abort(model, g_error_copy(engine->history.error));
        if (model->progress && batches % BATCHES_BETWEEN_PROGRESS == 0)
            model->progress(MIN((double)model->events / stated, 1));
    }
    return false;
}

static void finish(struct engine *engine)
{
    struct model *model = &engine->model;
    for (uint32_t i = 0; i < model->thread_count; i++)
        if (model->threads[i].alive && !model->threads[i].has_ended)
            end_thread(engine, &model->threads[i]);
    messages_finish(engine);
    collectives_finish(engine);
    for (uint32_t i = 0; i < model->process_count; i++) {
        tasks_finish(engine, &model->processes[i]);
        devices_finish(engine, &model->processes[i]);
    }
    for (uint32_t i = 0; i < model->thread_count; i++)
        team_end_own(engine, &model->threads[i]);
}

bool model_run(struct model *model, GError **error)
{
    struct engine *engine = (struct engine *)model;
    struct grouping grouping;
    struct stream *stream =
        stream_open(model->archive, nullptr, model->thread_count,
                    group_by_process(engine, &grouping) ? &grouping : nullptr, true, error);
    if (!stream)
        return false;
    window_choose_audiences(engine);
    for (uint32_t i = 0; i < model->thread_count; i++)
        team_begin_own(&model->threads[i]);
    engine->stopped_early = !run_stream(engine, stream);
    stream_close(stream);
    model->settled = model->now = MAX(model->now, engine->latest);
    model->end = MIN(model->now, model->to);
    if (engine->error)
        memset(engine->audiences, 0, sizeof engine->audiences);
    finish(engine);
    if (!engine->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&engine->error));
    return false;
}
