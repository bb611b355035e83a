/* What the parts of the model share. Nothing outside this folder includes it. */
#pragma once

#include "libtrace/model/heap.h"
#include "libtrace/model/history.h"
#include "libtrace/model/model.h"
#include "libtrace/model/recycling.h"
#include "libtrace/stream/stream.h"
#include "libtrace/support/hot_path.h"

#define MOST_OBSERVERS 16

/* For each callback, those who have it; a nullptr function ends a list that is not full. */
#define AS_LISTENERS(name, type)                                   \
    struct {                                                       \
        void (*call)(void *, const struct thread *, const type *); \
        void *context;                                             \
    } name[MOST_OBSERVERS];
struct audience {
    OBSERVER_CALLBACKS(AS_LISTENERS)
};
#undef AS_LISTENERS

enum audience_kind {
    AUDIENCE_UNSELECTIVE, /* those who ignore the selection */
    AUDIENCE_ALL,
    AUDIENCE_SELECTIVE,
    AUDIENCE_COUNT
};

struct process_private {
    struct id_map tasks;                        /* open tasks and join nodes, by key */
    struct id_map history;                      /* pages of ended ones */
    struct id_map channels;                     /* of messages to this process */
    struct id_map sends, receives, collectives; /* open requests */
    struct id_map launches, locks;
    struct foresight *foresight;
    uint64_t teams, receives_posted, receives_done, collectives_requested;
    const struct thread *messenger; /* the first thread that sent or received */
    uint32_t running;               /* threads between their first and last event */
    bool has_paused, has_several_messengers, has_irregular_ids;
};

struct engine {
    struct model model; /* first, so that each converts to the other */
    struct thread **by_location;
    uint8_t *parameters; /* for each definition: enum parameter, or PARAMETER_COUNT */
    GPtrArray *labels, *owned;
    GHashTable *label_numbers;
    struct audience audiences[AUDIENCE_COUNT];
    bool in_window, past_window;
    uint32_t settled_threads; /* the first ones have left the wait they were in at its end */
    bool stopped_early;       /* so what is still open is no flaw */
    bool has_paused;
    uint64_t next_alarm; /* the earliest of `polls` and the window's next edge */
    struct heap polls;   /* when folded calls turn into the program's own time */
    struct history history;
    uint64_t messages;
    uint64_t latest; /* time of an event */
    GError *error;
};

static inline bool is_selected(const struct engine *engine, const struct thread *thread)
{
    return thread->audience == &engine->audiences[AUDIENCE_ALL];
}

/* Unrolled, so that each call has one target, which CPUs predict better. */
#define TELL_AUDIENCE(audience, name, thread, argument)                               \
    do {                                                                              \
        auto listeners = (audience)->name;                                            \
        _Pragma("GCC unroll 16") for (size_t seat = 0; seat < MOST_OBSERVERS; seat++) \
        {                                                                             \
            if (!listeners[seat].call)                                                \
                break;                                                                \
            listeners[seat].call(listeners[seat].context, thread, argument);          \
        }                                                                             \
    } while (0)

#define TELL(engine, kind, name, thread, argument) \
    TELL_AUDIENCE(&(engine)->audiences[kind], name, thread, argument)
#define EMIT(name, thread, argument) TELL_AUDIENCE((thread)->audience, name, thread, argument)

static inline struct moment moment_now(const struct engine *engine, const struct thread *thread)
{
    return (struct moment){thread, engine->model.now};
}

static inline const struct region *innermost_region(const struct thread *thread)
{
    return thread->depth ? thread->frames[thread->depth - 1].region : nullptr;
}

ALWAYS_INLINE struct call current_call(const struct engine *engine, const struct thread *thread)
{
    const struct model *model = &engine->model;
    struct stamp stamp =
        model->stamp ? model->stamp(model->stamp_context, thread) : (struct stamp){};
    return (struct call){
        .thread = thread,
        .region = innermost_region(thread),
        .begin = thread->depth ? thread->frames[thread->depth - 1].begin : model->now,
        .time = model->now,
        .task = thread->task->id,
        .team = thread->task->team->id,
        .stamp = stamp,
    };
}

static inline bool is_construct(const struct region *region, enum construct construct)
{
    return region && region->construct == &constructs[construct];
}

/* Credits the running explicit task with its work so far. Due before anything that changes which
 * task runs or whether it waits, and before its `work` or `depth` is read. */
static inline void account_work(const struct engine *engine, struct thread *thread)
{
    uint64_t time = engine->model.now - thread->worked_until;
    thread->worked_until = engine->model.now;
    if (thread->task->id && thread->status.state != STATE_TASK_WAIT) {
        thread->task->work += time;
        thread->task->depth += time;
    }
}

/* flaws.c */
void flaw(struct engine *engine, enum rule rule, const struct thread *thread, const char *format,
          ...) G_GNUC_PRINTF(4, 5);
void flaw_at(struct engine *engine, enum rule rule, struct moment moment, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void flaws_clear(struct flaws *flaws);

/* Reports a reference that is DEF_NONE. */
static inline bool is_defined(struct engine *engine, const struct thread *thread, uint32_t ref,
                              const char *what)
{
    if (UNLIKELY(ref == DEF_NONE))
        flaw(engine, RULE_UNDEFINED_REFERENCE, thread, "an event names an undefined %s", what);
    return ref != DEF_NONE;
}

/* layout.c, regions.c, communicators.c: from the definitions. */
void layout_build(struct engine *engine);
void regions_build(struct engine *engine);
uint32_t label_number(struct engine *engine, const char *text);
void communicators_build(struct engine *engine);
/* Of the thread's process among the members, or DEF_NONE. */
uint32_t communicator_position(const struct communicator *communicator,
                               const struct thread *thread);

/* grouping.c: false if events must come in strict order. */
bool group_by_process(struct engine *engine, struct grouping *grouping);

/* window.c */
void window_choose_audiences(struct engine *engine);
void window_open(struct engine *engine);
void window_close(struct engine *engine);
/* Nothing is left that observers need to see. */
bool window_is_settled(struct engine *engine);

/* frames.c */
void status_refresh(struct engine *engine, struct thread *thread);
void frame_enter(struct engine *engine, struct thread *thread, uint32_t index,
                 const struct event *event);
void frame_leave(struct engine *engine, struct thread *thread, uint32_t index,
                 const struct event *event);
void frame_push(struct engine *engine, struct thread *thread, const struct frame *saved);
void frame_pop(struct engine *engine, struct thread *thread, bool interrupted);
/* Closes the running task's frames, each of which is a flaw. */
void frames_abandon(struct engine *engine, struct thread *thread);
void frame_end_polls(struct engine *engine, struct thread *thread);

/* teams.c */
void team_fork(struct engine *engine, struct thread *thread, const struct event *event);
void team_join(struct engine *engine, struct thread *thread, const struct event *event);
void team_begin(struct engine *engine, struct thread *thread, const struct event *event);
void team_end(struct engine *engine, struct thread *thread, const struct event *event);
/* Gives the thread its own team and initial task, or takes them. */
void team_begin_own(struct thread *thread);
void team_end_own(struct engine *engine, struct thread *thread);
/* Takes all but the initial task off the thread. Each team that is still open is a flaw. */
void teams_abandon(struct engine *engine, struct thread *thread);
void team_release(struct engine *engine, struct team *team);

/* tasks.c */
void task_create(struct engine *engine, struct thread *thread, const struct event *event);
void task_switch(struct engine *engine, struct thread *thread, const struct event *event);
void task_complete(struct engine *engine, struct thread *thread, const struct event *event);
/* For the parameters detached, fulfilled and cancelled. */
void task_mark(struct engine *engine, struct thread *thread, enum parameter mark, uint64_t id);
/* Takes the running explicit task off the thread, and keeps its frames. */
void task_suspend(struct engine *engine, struct thread *thread);
void task_release(struct engine *engine, struct task *task);
void tasks_finish(struct engine *engine, struct process *process);

/* dependences.c */
void dependence_after(struct engine *engine, struct thread *thread, uint64_t id);
void dependence_join(struct engine *engine, struct thread *thread, uint64_t id, uint64_t member);
/* Remembers the task's end and frees those who wait for it. */
void dependences_release(struct engine *engine, const struct thread *thread, struct task *task);
/* The running task enters or leaves a region that waits for tasks or for the team. */
void dependences_synchronise(struct engine *engine, struct thread *thread,
                             const struct region *region, bool leaves, bool is_cut);

/* messages.c */
void message_send(struct engine *engine, struct thread *thread, const struct event *event);
void message_send_complete(struct engine *engine, struct thread *thread, uint64_t request);
void message_post(struct engine *engine, struct thread *thread, uint64_t request);
void message_receive(struct engine *engine, struct thread *thread, const struct event *event);
void message_cancel(struct engine *engine, struct thread *thread, uint64_t request);
void message_skip(struct engine *engine, struct thread *thread, const struct event *event,
                  bool sends);
/* The call in which the thread completed sends returns. */
void messages_end_sends(struct engine *engine, struct thread *thread);
/* Gathers the foresight of a process, unless it has it. */
void messages_foresee(struct engine *engine, const struct process *process);
void messages_finish(struct engine *engine);

/* collectives.c */
void collective_begin(struct engine *engine, struct thread *thread, const struct event *event);
void collective_end(struct engine *engine, struct thread *thread, const struct event *event);
void collective_request(struct engine *engine, struct thread *thread, uint64_t request);
void collective_complete(struct engine *engine, struct thread *thread, uint64_t request);
void collective_skip(struct engine *engine, struct thread *thread, const struct event *event);
void collectives_finish(struct engine *engine);

/* devices.c */
void device_launch(struct engine *engine, struct thread *thread, uint64_t id);
/* `region` is nullptr for a copy. */
void device_begin(struct engine *engine, struct thread *stream, const struct region *region,
                  const struct event *event);
void device_end(struct engine *engine, struct thread *stream);
void devices_finish(struct engine *engine, struct process *process);

/* locks.c */
void lock_acquire(struct engine *engine, struct thread *thread, const struct event *event);
void lock_release(struct engine *engine, struct thread *thread, const struct event *event);
