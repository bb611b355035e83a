/* What the model knows about a job. Observers read these and change nothing. Times are nanoseconds
 * since the first event. Regions, threads, processes and communicators live as long as the model;
 * the rest only during the callback that shows them. */
#pragma once

#include "libtrace/archive/definitions.h"
#include "libtrace/format/constructs.h"
#include "libtrace/support/id_list.h"

#define NO_CPU UINT32_MAX

/* Name, key for scripts, label. Only COMPUTE is useful time. */
#define STATES(X)                                       \
    X(ABSENT, "absent", "Not running")                  \
    X(COMPUTE, "compute", "Computing")                  \
    X(IDLE, "idle", "Idle")                             \
    X(MPI, "mpi", "MPI")                                \
    X(RUNTIME, "runtime", "OpenMP runtime")             \
    X(BARRIER, "barrier", "Waiting at a barrier")       \
    X(TASK_WAIT, "task_wait", "Waiting for tasks")      \
    X(LOCK_WAIT, "lock_wait", "Waiting for a lock")     \
    X(DEVICE_WAIT, "device_wait", "Waiting for device") \
    X(TRANSFER, "transfer", "Device memory operation")  \
    X(PAUSED, "paused", "Recording paused")

#define AS_STATE(id, ...) STATE_##id,
enum state {
    STATES(AS_STATE) STATE_COUNT
};
#undef AS_STATE

const char *state_key(enum state state);
const char *state_label(enum state state);

enum region_kind {
    REGION_CODE, /* a function, a kernel, or anything else */
    REGION_USER,
    REGION_MPI,
    REGION_OPENMP,
};

const char *region_kind_name(enum region_kind kind);

struct region {
    uint32_t index; /* in model->regions and in the definitions */
    enum region_kind kind;
    enum state state;                       /* of a thread whose innermost region this is */
    const struct construct_info *construct; /* nullptr unless it is a known OpenMP construct */
    uint32_t label;                         /* for the label channel, or 0 */
    uint32_t line;
    const char *name, *file, *function; /* "" where unknown */
    OTF2_RegionRole role;
    bool starts_mpi, ends_mpi; /* MPI_Init and its kin; MPI_Finalize */
};

struct process {
    uint32_t index, rank; /* processes are sorted by rank; missing ranks leave gaps in `rank` */
    uint32_t group, node; /* the location group, and its system tree node or DEF_NONE */
    const char *name, *host;
    const char *cut; /* why recording ended early, or nullptr */
    uint64_t clock_error, records, record_cost;
    struct thread *threads; /* CPU threads first, the main thread leading; then streams, metrics */
    uint32_t thread_count;
    bool selected, paused;
    bool missing; /* the rank left no trace; it is cut too */
    /* Of a cut process: when it ended, and the innermost region of the first thread in one. */
    uint64_t end;
    const struct region *cut_in;
    struct process_private *private;
};

enum thread_kind {
    THREAD_MAIN,
    THREAD_WORKER,
    THREAD_HELPER,
    THREAD_PTHREAD,
    THREAD_STREAM,  /* of a device */
    THREAD_METRICS, /* holds only metric values */
};

/* What a thread is doing, with the top of each of its three channels. */
struct status {
    const struct region *region; /* the innermost, or nullptr */
    uint64_t task;               /* id of the running explicit task, or 0 */
    uint32_t label;              /* see model_label(); 0 for none */
    uint32_t cpu;                /* where it was last seen, or NO_CPU */
    enum state state;
    enum subsystem subsystem;
};

/* An open region. A thread's frames always nest: a task's frames lie on those of the task it
 * interrupted, and leave the thread when the task is suspended and something below it goes on. */
struct frame {
    const struct region *region;
    uint64_t begin;            /* since when it is on this thread */
    uint64_t polls, poll_time; /* a folded call has its state for the first `poll_time` only */
    uint32_t callers;          /* a calling context, or DEF_NONE */
    uint32_t label;            /* private */
    enum subsystem subsystem;  /* private */
    bool resumed;              /* this is not the region's real Enter */
    bool interrupted;          /* on leaving: this is not its real Leave */
    bool polled;               /* private */
};

struct thread {
    struct status status;
    uint64_t since; /* when `status` last changed */
    struct frame *frames;
    uint32_t depth;
    uint32_t index; /* in model->threads */
    struct process *process;
    struct task *task; /* the running one, implicit or explicit; never nullptr */
    enum thread_kind kind;
    uint32_t number; /* what users call it: its index in the process, which can have gaps */
    /* Private. */
    const struct audience *audience; /* which depends on whether it is selected at present */
    uint32_t capacity;
    bool alive, has_ended, attached, called;
    struct team *forked;
    struct message *finishing;
    struct collective_part *collective;
    struct device_operation *operation;
    uint64_t worked_until; /* its task's work is counted up to here */
    uint64_t creating;     /* key of the task that `weft::after` would belong to, or 0 */
    uint32_t cpu, tasks_created;
    /* Public again. */
    uint32_t location; /* index in the definitions */
    uint32_t device;   /* location group of a stream or of a device's metrics, else DEF_NONE */
    const char *name, *binding;
};

/* A place in the run. `thread` is nullptr if there is none. */
struct moment {
    const struct thread *thread;
    uint64_t time;
};

struct team {
    uint64_t id; /* counts from 1 in each process; 0 for a thread's own team outside any region */
    bool is_league;
    uint32_t size, level;
    struct moment fork;
    const struct region *region; /* nullptr until a member has entered it */
    /* Its explicit tasks that wait for predecessors, for a fulfil, and that drive a device. */
    uint32_t blocked, detached, offloaded;
    void *note; /* for the wait state analysis, which frees it in `team_gone` */
    /* Private. */
    uint32_t comm, references, begun, ended, fork_depth;
    struct task *encountering;
    uint64_t depth;
    struct team *outer_fork;
};

enum task_outcome {
    TASK_OPEN,
    TASK_COMPLETED,
    TASK_CANCELLED,
    TASK_UNFINISHED, /* recording ended first */
};

struct task {
    uint64_t id; /* unique in the process; 0 for an implicit task */
    struct team *team;
    struct task *parent;       /* nullptr for an implicit or adopted task */
    const struct region *type; /* where it was created; may be nullptr */
    const struct region *body; /* the region it runs in; nullptr until it has started */
    uint32_t flags;            /* enum task_flag */
    uint32_t label;
    uint32_t member; /* of an implicit task: the thread number, or the team number in a league */
    enum task_outcome outcome;
    struct moment created, started, detached, fulfilled;
    struct moment ready;          /* its creation, or the end of its last predecessor */
    struct moment last_child;     /* the latest end of a child, or of what a taskwait depends on */
    uint64_t work;                /* time it ran, less its waiting for tasks */
    uint64_t depth;               /* the longest chain of explicit tasks' work that leads here */
    struct id_list predecessors;  /* tasks and join nodes; see model_task_end() */
    uint32_t successors_released; /* at its end: how many tasks became ready */
    uint32_t barriers;            /* of an implicit task: how many it has entered */
    /* Private. */
    uint64_t key, children_depth;
    uint32_t references, waiting_for, base, saved_count;
    struct id_list successors; /* their addresses */
    struct frame *saved;
    struct thread *host;
    struct task *below;
    bool cancelled;
};

/* One record of the dependence graph. Either end can be a join node, with JOIN_ID_BIT. */
struct dependence {
    uint64_t predecessor, successor; /* `successor` is 0 for a taskwait */
    uint64_t edges; /* between tasks: 0 into a join node, and its member count out of it */
};

struct communicator {
    uint32_t index; /* in model->communicators and in the definitions */
    const char *name;
    OTF2_Paradigm paradigm;
    bool is_self;
    uint32_t size;
    /* A thread of each member, for MPI the main one; nullptr for one that the archive lacks. */
    struct thread *const *members;
    /* Private. */
    struct id_map *positions;  /* process index to position + 1, filled on demand */
    uint32_t first_group_size; /* of another tool's intercommunicator, else 0 */
    struct collective_order *order;
};

/* A rank's clock in the replay on an ideal network is the sum of the first two. */
struct stamp {
    uint64_t outside, waited : 63;
    uint64_t is_measured : 1;
};

/* A call in which something happened to a message, a collective or a device. */
struct call {
    const struct thread *thread; /* nullptr if it was not recorded */
    const struct region *region; /* may be nullptr */
    uint64_t begin;              /* of the call */
    uint64_t time;               /* of the record in it */
    uint64_t task, team;
    struct stamp stamp; /* from model->stamp */
};

enum message_fate {
    MESSAGE_MATCHED,
    MESSAGE_UNMATCHED, /* one side is missing */
    MESSAGE_PAUSED,    /* one side fell into a pause */
    MESSAGE_CANCELLED,
    MESSAGE_OUTSIDE, /* the receive lies outside the selection */
};

struct message {
    uint64_t id; /* counts from 1 */
    enum message_fate fate;
    uint32_t tag;
    uint64_t bytes;
    const struct communicator *communicator;
    const struct process *sender, *receiver; /* nullptr for a rank that the archive lacks */
    struct call send;
    struct call send_end; /* the call that completed the send; `time` is when it returned */
    struct call post;     /* of the receive */
    struct call receive;  /* `time` is never before send.time */
    /* Private. */
    struct message *next, *next_finishing;
    uint64_t skipped;
    bool queued, settled, sending, shown;
};

/* One operation of all members of a communicator, as far as they have arrived. */
struct collective {
    const struct communicator *communicator;
    OTF2_CollectiveOp operation;
    struct call last, root; /* the latest arrival, and the root's */
    uint64_t highest_stamp; /* of the arrivals, summed */
    uint64_t number;        /* how many came before it on the communicator */
    /* Private. */
    uint32_t passed, inside;
};

struct collective_part {
    struct collective *collective;
    struct call start; /* for a non-blocking one, the call that started it */
    uint64_t sent, received;
    bool is_root, is_blocking;
};

enum device_operation_kind {
    DEVICE_KERNEL,
    DEVICE_COPY_IN,
    DEVICE_COPY_OUT,
    DEVICE_ALLOCATE,
    DEVICE_FREE,
};

struct device_operation {
    uint64_t id; /* unique in the process; 0 in other tools' archives */
    enum device_operation_kind kind;
    const struct thread *stream;
    const struct region *region; /* nullptr for a copy */
    uint64_t begin, end;
    struct call launch; /* its `region` is the target construct; `thread` is nullptr if unknown */
    uint64_t task;      /* the explicit task that issued it, or 0 */
    uint64_t bytes, host_address;
    uint32_t mode, teams, threads; /* of a kernel; see kernel_mode_name() */
    bool host_observed;
};

/* Of a thread's `device`. */
const char *device_name(const struct definitions *definitions, uint32_t device);
const char *device_operation_name(enum device_operation_kind kind);
const char *kernel_mode_name(uint32_t mode);

/* One stretch in which a thread had a lock. */
struct hold {
    const struct thread *thread; /* nullptr for none */
    const struct region *region; /* where it took the lock */
    uint64_t task, begin, end;
};

struct lock {
    uint64_t id;
    struct hold last;    /* that has ended; now, if the holder has not said so yet */
    struct hold longest; /* of the recent ones: a queue forms behind it */
    struct hold open;    /* private */
};

/* Turns control characters into blanks, so that a user's name cannot break a line or steer a
 * terminal. Works in place. */
char *plain_line(char *text);

/* The call that completed the send was under way when the receive was posted. */
static inline bool waited_for_receiver(const struct message *message)
{
    return message->send_end.begin < message->post.time &&
           message->post.time <= message->send_end.time;
}

static inline bool spreads_from_root(const struct collective *collective)
{
    return collective->operation == OTF2_COLLECTIVE_OP_BCAST ||
           collective->operation == OTF2_COLLECTIVE_OP_SCATTER ||
           collective->operation == OTF2_COLLECTIVE_OP_SCATTERV;
}
