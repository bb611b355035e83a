/* The edges of the selected time: what is open there begins or ends, for those who see only it. */
#include "libtrace/model/engine.h"

static const struct status absent = {.cpu = NO_CPU};

/* Ends the status' interval at the edge, so that no observer sees one that spans it. */
static void split_status(struct engine *engine, struct thread *thread)
{
    if (thread->status.state != STATE_ABSENT)
        TELL(engine, AUDIENCE_UNSELECTIVE, status, thread, &thread->status);
}

static void show_thread(struct engine *engine, struct thread *thread)
{
    if (thread->operation) {
        thread->operation->begin = engine->model.now;
        TELL(engine, AUDIENCE_SELECTIVE, device_begin, thread, thread->operation);
    }
    uint32_t depth = thread->depth;
    for (thread->depth = 0; thread->depth < depth;) {
        struct frame *frame = &thread->frames[thread->depth++];
        uint64_t past = engine->model.now - frame->begin;
        frame->poll_time -= MIN(frame->poll_time, past);
        frame->begin += past;
        frame->resumed = true;
        TELL(engine, AUDIENCE_SELECTIVE, enter, thread, frame);
    }
    if (thread->status.state != STATE_ABSENT)
        TELL(engine, AUDIENCE_SELECTIVE, status, thread, &absent);
}

static void hide_thread(struct engine *engine, struct thread *thread)
{
    uint32_t depth = thread->depth;
    for (; thread->depth; thread->depth--) {
        struct frame *frame = &thread->frames[thread->depth - 1];
        frame->interrupted = true;
        TELL(engine, AUDIENCE_SELECTIVE, leave, thread, frame);
    }
    if (thread->operation) {
        thread->operation->end = engine->model.now;
        TELL(engine, AUDIENCE_SELECTIVE, device_end, thread, thread->operation);
    }
    const struct status before = thread->status;
    thread->status = absent;
    if (before.state != STATE_ABSENT)
        TELL(engine, AUDIENCE_SELECTIVE, status, thread, &before);
    thread->status = before;
    thread->depth = depth;
}

void window_choose_audiences(struct engine *engine)
{
    for (uint32_t i = 0; i < engine->model.thread_count; i++) {
        struct thread *thread = &engine->model.threads[i];
        bool is_shown = engine->in_window && thread->process->selected;
        thread->audience = &engine->audiences[is_shown ? AUDIENCE_ALL : AUDIENCE_UNSELECTIVE];
    }
}

void window_open(struct engine *engine)
{
    for (uint32_t i = 0; i < engine->model.thread_count; i++) {
        struct thread *thread = &engine->model.threads[i];
        split_status(engine, thread);
        thread->since = engine->model.now;
        if (thread->process->selected)
            show_thread(engine, thread);
    }
    engine->in_window = true;
    window_choose_audiences(engine);
}

void window_close(struct engine *engine)
{
    engine->in_window = false;
    engine->past_window = true;
    window_choose_audiences(engine);
    for (uint32_t i = 0; i < engine->model.thread_count; i++) {
        struct thread *thread = &engine->model.threads[i];
        split_status(engine, thread);
        if (thread->process->selected)
            hide_thread(engine, thread);
        thread->since = engine->model.now;
    }
}

static bool waits_since(const struct thread *thread, uint64_t time)
{
    enum state state = thread->status.state;
    return thread->since <= time &&
           (state == STATE_MPI || state == STATE_BARRIER || state == STATE_TASK_WAIT ||
            state == STATE_LOCK_WAIT || state == STATE_DEVICE_WAIT);
}

bool window_is_settled(struct engine *engine)
{
    const struct model *model = &engine->model;
    if (!engine->past_window || !model->finishes_waits)
        return engine->past_window;
    while (engine->settled_threads < model->thread_count &&
           !waits_since(&model->threads[engine->settled_threads], model->to))
        engine->settled_threads++;
    return engine->settled_threads == model->thread_count;
}
