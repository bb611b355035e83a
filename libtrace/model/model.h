/* The one interpretation of an archive, which every converter observes:
 *
 *     struct model *model = model_open(anchor, &error);
 *     model_observe(model, &(struct observer){.enter = on_enter, .message = on_message}, context);
 *     if (!model_run(model, &error)) ...
 *
 * Callbacks come in order of time, which is model->now. A flawed trace still gives callbacks that
 * balance; the flaws are counted in model->flaws. Commands go through converters/input.h. */
#pragma once

#include "libtrace/archive/reader.h"
#include "libtrace/model/entities.h"
#include "libtrace/model/flaws.h"
#include "libtrace/stream/event.h"

/* Each callback is void name(void *context, const struct thread *thread, ARGUMENT), and optional.
 *
 * status         thread->status has changed; the argument is the old one, held from thread->since.
 *                Several changes can share one time. Threads start and end as STATE_ABSENT.
 * enter, leave   The frame is on top of thread->frames. `status` follows.
 * fork, join     On the forking thread.
 * team_begin/end On each member, with its implicit task.
 * team_gone      Nothing refers to the team any more.
 * task_create    Its dependences follow.
 * task_start     Its first run. `created` and `predecessors` give the lines that end here.
 * task_detach    Its body has ended before the fulfil.
 * task_end       Exactly once for each created task; see `outcome`.
 * dependence     As the graph's records are read.
 * send           Only `send` and the envelope are known. Exactly one `message` follows.
 * message        Its fate is known; for a matched one that is at the later of its two records.
 *                Also for a receive with no send. `thread` is the receiver, or else the sender.
 * send_end       A matched message's send_end is known too. `thread` is that call's.
 * collective_begin/end  One member arrives or leaves.
 * lock_acquire/release
 * device_begin/end      On the stream. Kernels and allocations also give `enter` and `leave`.
 * metric         One member of a Metric record.
 * process_end    After its last event; its threads then become absent.
 * record         What the model does not interpret: MPI's one-sided and file records, loop chunks
 *                and other parameters (see model_parameter()), and MEASUREMENT. */
#define OBSERVER_CALLBACKS(X)                   \
    X(status, struct status)                    \
    X(enter, struct frame)                      \
    X(leave, struct frame)                      \
    X(fork, struct team)                        \
    X(join, struct team)                        \
    X(team_begin, struct task)                  \
    X(team_end, struct task)                    \
    X(team_gone, struct team)                   \
    X(task_create, struct task)                 \
    X(task_start, struct task)                  \
    X(task_detach, struct task)                 \
    X(task_end, struct task)                    \
    X(dependence, struct dependence)            \
    X(send, struct message)                     \
    X(message, struct message)                  \
    X(send_end, struct message)                 \
    X(collective_begin, struct collective_part) \
    X(collective_end, struct collective_part)   \
    X(lock_acquire, struct lock)                \
    X(lock_release, struct lock)                \
    X(device_begin, struct device_operation)    \
    X(device_end, struct device_operation)      \
    X(metric, struct metric_value)              \
    X(process_end, struct process)              \
    X(record, struct event)

struct metric_value {
    uint32_t member; /* index in definitions->metric_members */
    double value;
};

#define AS_CALLBACK(name, type) void (*name)(void *context, const struct thread *, const type *);
struct observer {
    OBSERVER_CALLBACKS(AS_CALLBACK)
    /* Normally an observer sees only the selection, as if it were the whole trace: at its start
     * `enter`, `device_begin` and `status` for what is open, and the reverse at its end. Other
     * callbacks come if their time and thread are selected. With this set it sees all ranks, from
     * the start; the run still ends at `to`, unless `finishes_waits` is set. */
    bool ignores_selection;
};
#undef AS_CALLBACK

struct model {
    uint64_t now;
    struct archive_reader *archive;
    const struct definitions *definitions;
    struct process *processes;
    struct thread *threads; /* process after process */
    struct region *regions;
    struct communicator *communicators;
    uint32_t process_count, thread_count, region_count, communicator_count;
    uint32_t ranks; /* of the job, missing ones included */
    bool is_weft;   /* weft wrote the archive */
    /* The selection: set these and each process's `selected` before observing. */
    uint64_t from, to;
    /* Go on past `to` until the waits under way there are over, so that their causes show. */
    bool finishes_waits;
    /* Faster for many threads: between its MPI calls a process may run ahead of the others, so that
     * `now` rises only within each. Everything before `settled` has been shown. */
    bool lets_processes_run_ahead;
    bool keeps_nodes_together; /* then the processes of a node stay in step with each other */
    uint64_t settled;
    /* Results of the run. */
    uint64_t end; /* of the trace, or `to` if that is earlier */
    uint64_t events;
    uint64_t early_messages; /* arrived before they were sent, within the clocks' error */
    struct flaws flaws;
    /* Optional: is told the share of events done, now and then. */
    void (*progress)(double share);
    /* Optional: gives what messages and collectives carry from one rank to another. */
    struct stamp (*stamp)(void *context, const struct thread *thread);
    void *stamp_context;
};

struct model *model_open(const char *anchor, GError **error);
void model_close(struct model *model);

/* The observer is copied. Observers are called in the order they were added. */
void model_observe(struct model *model, const struct observer *observer, void *context);
/* Reads the events, once. Fails on a file that cannot be decoded, or after model_abort(). */
MUST_CHECK bool model_run(struct model *model, GError **error);
/* For an observer that cannot go on. Takes the error; model_run() soon returns it. */
void model_abort(struct model *model, GError *error);

/* No rank is missing, and none ended early. */
bool model_is_complete(const struct model *model);

/* Labels count from 1. The run adds those that the program gave its tasks. */
uint32_t model_label_count(const struct model *model);
const char *model_label(const struct model *model, uint32_t label);

/* Which of weft's parameters a PARAMETER event has, or PARAMETER_COUNT. */
enum parameter model_parameter(const struct model *model, const struct event *event);

/* The member that `thread` means by a peer or root, or nullptr. */
const struct thread *model_peer(const struct communicator *communicator,
                                const struct thread *thread, uint32_t peer);

/* Where a task ended, or the last member of a join node, however long ago. */
struct moment model_task_end(struct model *model, const struct process *process, uint64_t id);

/* How much of an interval lies in the selected time. */
static inline uint64_t model_clip(const struct model *model, uint64_t begin, uint64_t end)
{
    begin = MAX(begin, model->from);
    end = MIN(end, model->to);
    return end > begin ? end - begin : 0;
}

/* Whether letting processes run ahead saves more than it takes to sort the output again. */
static inline bool model_is_wide(const struct model *model)
{
    return model->thread_count >= 1024;
}
