/* The numbers that states, event types and values have in Paraver. They are Extrae's where Extrae
 * has one and ovni's for the channels, so that users' saved views work. */
#pragma once

#include "libtrace/model/model.h"

/* id, number, label, and what its values are (see pcf.c). A channel holds its value until the next.
 * The other types mark a moment, or push a value that a later 0 pops. */
/* clang-format off */
#define CHANNELS(X) \
    X(SUBSYSTEM,        50,       "OpenMP subsystem",                        SUBSYSTEMS) \
    X(LABEL,            51,       "OpenMP label",                            LABELS) \
    X(TASK,             52,       "OpenMP task ID",                          NUMBERS) \
    X(REGION,           54,       "Innermost region",                        REGIONS) \
    X(CPU,              6,        "CPU of the thread",                       CPUS) \
    X(THREAD,           2,        "Thread on the CPU",                       THREADS) \
    X(BUSY_THREADS,     3,        "Busy threads on the CPU",                 NUMBERS) \
    X(MPI_CALL,         25,       "MPI call on the CPU",                     MPI_CALLS) \
    X(ACTIVITY,         53,       "Activity of a CPU",                       ACTIVITIES)
#define EVENT_TYPES(X) \
    CHANNELS(X) \
    X(TEAM,             55,       "OpenMP team ID",                          NUMBERS) \
    X(TEAM_MEMBER,      56,       "Thread or team number, from 1",           NUMBERS) \
    X(CHUNK,            57,       "First iteration of a chunk, from 1",      NUMBERS) \
    X(FULFILLED,        58,       "Task whose event is fulfilled",           NUMBERS) \
    X(DETACHED,         59,       "Task that detaches",                      NUMBERS) \
    X(DEVICE_OPERATION, 60,       "Device operation",                        DEVICE_OPERATIONS) \
    X(DEVICE_TASK,      61,       "Task behind the device operation",        NUMBERS) \
    X(BYTES,            62,       "Bytes of a device, RMA or file operation", NUMBERS) \
    X(KERNEL_MODE,      63,       "Kernel execution mode",                   KERNEL_MODES) \
    X(KERNEL_TEAMS,     64,       "Kernel teams",                            NUMBERS) \
    X(KERNEL_THREADS,   65,       "Kernel threads per team",                 NUMBERS) \
    X(HOST_OBSERVED,    66,       "Device operation timed on the host",      BRACKETS) \
    X(CANCELLED,        67,       "Task that is cancelled",                  NUMBERS) \
    X(APPLICATION,      40000001, "Application",                             BRACKETS) \
    X(MPI_P2P,          50000001, "MPI Point-to-point",                      MPI_CALLS) \
    X(MPI_COLLECTIVE,   50000002, "MPI Collective Comm",                     MPI_CALLS) \
    X(MPI_OTHER,        50000003, "MPI Other",                               MPI_CALLS) \
    X(MPI_ONE_SIDED,    50000004, "MPI One-sided",                           MPI_CALLS) \
    X(MPI_IO,           50000005, "MPI I/O",                                 MPI_CALLS) \
    X(SENT,             50100001, "Send Size in MPI Global OP",              NUMBERS) \
    X(RECEIVED,         50100002, "Recv Size in MPI Global OP",              NUMBERS) \
    X(ROOT,             50100003, "Root in MPI Global OP",                   NUMBERS) \
    X(COMMUNICATOR,     50100004, "Communicator in MPI Global OP",           COMMUNICATORS) \
    X(PARALLEL,         60000001, "Parallel (OMP)",                          PARALLELS) \
    X(WORKSHARING,      60000002, "Worksharing (OMP)",                       WORKSHARES) \
    X(BARRIER,          60000005, "OpenMP barrier",                          BRACKETS) \
    X(NAMED_LOCK,       60000006, "OpenMP named-Lock",                       LOCKS) \
    X(UNNAMED_LOCK,     60000007, "OpenMP unnamed-Lock",                     LOCKS) \
    X(OUTLINED,         60000018, "Executed OpenMP parallel function",       REGIONS) \
    X(OUTLINED_LINE,    60000118, "Executed OpenMP parallel function line and file", PLACES) \
    X(USER,             60000019, "User function",                           REGIONS) \
    X(USER_LINE,        60000119, "User function line",                      PLACES) \
    X(TASKWAIT,         60000022, "OMP taskwait",                            BRACKETS) \
    X(TASK_RUN,         60000023, "Executed OpenMP task function",           REGIONS) \
    X(TASK_RUN_LINE,    60000123, "Executed OpenMP task function line and file", PLACES) \
    X(TASK_CREATE,      60000024, "Instantiated OpenMP task function",       REGIONS) \
    X(TASK_CREATE_LINE, 60000124, "Instantiated OpenMP task function line and file", PLACES) \
    X(TASKGROUP_CALL,   60000025, "Taskgroup calls",                         TASKGROUP_CALLS) \
    X(TASKGROUP,        60000027, "Within Taskgroup region",                 BRACKETS) \
    X(TASK_IDENTIFIER,  60000028, "Task Identifier",                         NUMBERS) \
    X(TASKLOOP,         60000029, "OMP taskloop",                            BRACKETS) \
    X(TARGET,           60000034, "OpenMP target",                           BRACKETS) \
    X(TASKYIELD,        60000035, "OMP taskyield",                           BRACKETS) \
    X(CALLER,           70000001, "Caller at level 1",                       FUNCTIONS) \
    X(CALLER_LINE,      80000001, "Caller line at level 1",                  PLACES)
/* clang-format on */

#define AS_TYPE(id, ...) TYPE_##id,
enum event_type {
    EVENT_TYPES(AS_TYPE) TYPE_COUNT,
    TYPE_NONE = TYPE_COUNT,
    CHANNEL_COUNT = TYPE_ACTIVITY + 1,
};
#undef AS_TYPE

/* Families of types, which stand for themselves wherever an event_type can. */
enum {
    CALLER_BASE = 70000000,      /* plus the level */
    CALLER_LINE_BASE = 80000000, /* plus the level */
    DEEPEST_CALLER = 100,
    METRIC_BASE = 90000000, /* plus the metric member */
};

enum {
    PARALLEL_REGION = 3,
    WORKSHARING_LOOP = 4,
    WORKSHARING_SECTIONS = 5,
    WORKSHARING_SINGLE = 6,
    WORKSHARING_MASKED = 7,
    LOCK_ACQUIRING = 3,
    LOCK_RELEASING = 5,
    LOCK_HELD = 6,
    TASKGROUP_END = 2,
};

/* Paraver's values are integers, so a real one is stored times ten to this power. */
#define REAL_DIGITS 6

/* The tag of a line that is no message is this plus its link_kind. No MPI tag is so high. */
#define LINK_TAG_BASE UINT64_C(3000000000)

/* id, number, label, colour */
/* clang-format off */
#define PRV_STATES(X) \
    X(IDLE,        0,  "Idle",                     "117,195,255") \
    X(RUNNING,     1,  "Running",                  "0,0,255") \
    X(NOT_CREATED, 2,  "Not created",              "255,255,255") \
    X(RECEIVE,     3,  "Waiting a message",        "255,0,0") \
    X(SEND,        4,  "Blocking Send",            "255,0,174") \
    X(SYNC,        5,  "Synchronization",          "179,0,0") \
    X(TEST,        6,  "Test/Probe",               "0,255,0") \
    X(SCHEDULING,  7,  "Scheduling and Fork/Join", "255,255,0") \
    X(WAIT,        8,  "Wait/WaitAll",             "235,0,0") \
    X(BLOCKED,     9,  "Blocked",                  "0,162,0") \
    X(ISEND,       10, "Immediate Send",           "255,0,255") \
    X(IRECV,       11, "Immediate Receive",        "100,100,177") \
    X(IO,          12, "I/O",                      "172,174,41") \
    X(COLLECTIVE,  13, "Group Communication",      "255,144,26") \
    X(DISABLED,    14, "Tracing Disabled",         "2,255,177") \
    X(OTHERS,      15, "Others",                   "192,224,0") \
    X(SENDRECV,    16, "Send Receive",             "66,66,66") \
    X(TRANSFER,    17, "Memory transfer",          "255,0,96") \
    X(SHARED,      40, SHARED_LABEL,               "128,0,128")
/* clang-format on */
#define SHARED_LABEL "Several busy threads share the CPU"

#define AS_PRV_STATE(id, number, ...) PRV_##id = number,
enum prv_state {
    PRV_STATES(AS_PRV_STATE)
};
#undef AS_PRV_STATE

/* The values of TYPE_ACTIVITY, in the order of the breakdown's rows. 0 is idle, and a subsystem
 * stands for itself. */
enum {
    SHARED_VALUE = 40,         /* also of the subsystem channel */
    ACTIVITY_STATE_BASE = 50,  /* plus the model's state */
    ACTIVITY_MPI_BASE = 100,   /* plus the call's value */
    ACTIVITY_LABEL_BASE = 2000 /* plus the label */
};

/* What entering and leaving a region writes. Values that name a region are its index plus 1. */
struct region_numbers {
    enum event_type type, line_type; /* or TYPE_NONE */
    uint32_t on_enter, on_leave;
    uint32_t function;    /* the value that names the enclosing function */
    enum prv_state state; /* of an MPI call */
};

/* One for each of the model's regions. The caller frees the array. */
struct region_numbers *number_regions(const struct model *model);

/* The value that names the function of a calling context. */
uint32_t number_caller(const struct model *model, uint32_t calling_context);

/* The MPI call that the thread is in, or nullptr. A folded run of polls is mostly outside MPI. */
static inline const struct region *mpi_call_of(const struct status *status)
{
    return status->state == STATE_MPI && status->region && status->region->kind == REGION_MPI
               ? status->region
               : nullptr;
}

static inline enum prv_state number_state(const struct region_numbers *regions,
                                          const struct status *status)
{
    static const enum prv_state states[STATE_COUNT] = {
        [STATE_ABSENT] = PRV_NOT_CREATED,
        [STATE_COMPUTE] = PRV_RUNNING,
        [STATE_IDLE] = PRV_IDLE,
        [STATE_MPI] = PRV_OTHERS,
        [STATE_RUNTIME] = PRV_SCHEDULING,
        [STATE_BARRIER] = PRV_SYNC,
        [STATE_TASK_WAIT] = PRV_SYNC,
        [STATE_LOCK_WAIT] = PRV_SYNC,
        [STATE_DEVICE_WAIT] = PRV_TRANSFER,
        [STATE_TRANSFER] = PRV_TRANSFER,
        [STATE_PAUSED] = PRV_DISABLED,
    };
    const struct region *call = mpi_call_of(status);
    return call ? regions[call->index].state : states[status->state];
}

uint32_t number_activity(const struct region_numbers *regions, const struct status *status);

/* Each task has a number of its own for all that are like MPI_COMM_SELF. */
static inline uint32_t number_communicator(const struct model *model,
                                           const struct communicator *communicator,
                                           const struct process *process)
{
    return 1 + (communicator->is_self ? model->communicator_count + process->index
                                      : communicator->index);
}
