/* The attributes, parameters and properties that say what OTF2 has no record for.
 * docs/trace-format.md explains each. The sealer writes them; merge and the model read them. */
#pragma once

#include <stdint.h>

#define ARCHIVE_FORMAT 1
/* Event files are linked between archives, so all archives share one chunk size. */
#define ARCHIVE_EVENT_CHUNK (256 * 1024)

/* clang-format off */
/* id, name, OTF2 type, description */
#define ATTRIBUTES(X) \
    X(PROCESS_ID,    "ProcessId",           UINT64, "Process id") \
    X(TASK_FLAGS,    "weft::task_flags",    UINT32, "1 undeferred, 2 untied, 4 final, 8 mergeable, 16 target, 32 adopted") \
    X(LEAGUE,        "weft::league",        UINT8,  "The fork starts a league of teams") \
    X(TASK,          "weft::task",          UINT64, "A task id") \
    X(ITERATIONS,    "weft::iterations",    UINT64, "Iterations in the chunk") \
    X(CUT,           "weft::cut",           UINT8,  "Still open when recording ended") \
    X(COMM,          "weft::comm",          COMM,   "A communicator") \
    X(PEER,          "weft::peer",          UINT32, "A rank in the communicator") \
    X(TAG,           "weft::tag",           UINT32, "A message tag") \
    X(POLLS,         "weft::polls",         UINT64, "Unsuccessful polls folded into this call") \
    X(POLL_TIME,     "weft::poll_time",     UINT64, "Nanoseconds that the folded polls spent in MPI") \
    X(REQUEST,       "weft::request",       UINT64, "The id of a request") \
    X(OFFSET,        "Offset",              UINT64, "Position in the file, in bytes") \
    X(CALLERS,       "weft::callers",       CALLING_CONTEXT, "The stack above the call site") \
    X(OPERATION,     "weft::operation",     UINT64, "Ties a device operation to its launch") \
    X(BYTES,         "weft::bytes",         UINT64, "Size of an allocation") \
    X(HOST_ADDRESS,  "weft::host_address",  UINT64, "Host side of a transfer") \
    X(KERNEL_MODE,   "weft::kernel_mode",   UINT8,  "0 unknown, 1 generic, 2 SPMD, 3 generic turned SPMD, 4 host") \
    X(TEAMS,         "weft::teams",         UINT32, "Teams of a kernel") \
    X(THREADS,       "weft::threads",       UINT32, "Threads in each team of a kernel") \
    X(HOST_OBSERVED, "weft::host_observed", UINT8,  "Timed on the host, not on the device")

/* id, name, OTF2 parameter type */
#define PARAMETERS(X) \
    X(CPU,                 "weft::cpu",                 UINT64) \
    X(ATTACHED,            "weft::attached",            UINT64) \
    X(AFTER,               "weft::after",               UINT64) \
    X(JOIN,                "weft::join",                UINT64) \
    X(DETACHED,            "weft::detached",            UINT64) \
    X(FULFILLED,           "weft::fulfilled",           UINT64) \
    X(CANCELLED,           "weft::cancelled",           UINT64) \
    X(CHUNK,               "weft::chunk",               UINT64) \
    X(TASK_LABEL,          "weft::task_label",          STRING) \
    X(SKIPPED_SENDS,       "weft::skipped_sends",       UINT64) \
    X(SKIPPED_RECEIVES,    "weft::skipped_receives",    UINT64) \
    X(SKIPPED_COLLECTIVES, "weft::skipped_collectives", UINT64) \
    X(AWAITS,              "weft::awaits",              UINT64) \
    X(PENDING,             "weft::pending",             UINT64) \
    X(LAUNCH,              "weft::launch",              UINT64) \
    X(ENDED,               "weft::ended",               UINT64)
/* clang-format on */

#define AS_ATTRIBUTE(id, ...) ATTRIBUTE_##id,
enum attribute {
    ATTRIBUTES(AS_ATTRIBUTE) ATTRIBUTE_COUNT
};
#undef AS_ATTRIBUTE

#define AS_PARAMETER(id, ...) PARAMETER_##id,
enum parameter {
    PARAMETERS(AS_PARAMETER) PARAMETER_COUNT
};
#undef AS_PARAMETER

/* The values of weft::awaits and weft::pending. */
enum awaited {
    AWAITS_RECEIVE,
    AWAITS_SEND,
    AWAITS_COLLECTIVE
};

/* Of the archive. */
#define PROPERTY_FORMAT "WEFT::FORMAT"
#define PROPERTY_JOB "WEFT::JOB"
#define PROPERTY_RANKS "WEFT::RANKS"
/* Of a process. */
#define PROPERTY_RANK "weft::rank"
#define PROPERTY_CUT "weft::cut"
#define PROPERTY_CLOCK_OFFSETS "weft::clock_offsets"
#define PROPERTY_CLOCK_ERROR "weft::clock_error"
#define PROPERTY_COMM_KEY "weft::comm::"
#define PROPERTY_WINDOW_KEY "weft::window::"
#define PROPERTY_RECORD_COST "weft::record_cost"
#define PROPERTY_RECORDS "weft::records"
/* Of a location. */
#define PROPERTY_THREAD_KIND "weft::kind"
#define PROPERTY_BINDING "weft::binding"
/* Of a system tree node. */
#define PROPERTY_CPUS "weft::cpus"

/* A task's id within its rank: the index of the creating thread, and the task's generation. */
static inline uint64_t task_id(uint32_t thread_index, uint32_t generation)
{
    return (uint64_t)thread_index << 32 | generation;
}

/* Set in the value of weft::after and weft::join for a join node instead of a task. */
#define JOIN_ID_BIT (UINT64_C(1) << 63)
