/* The journal's MPI records, numbers 96 to 191. records.h explains the columns.
 *
 * A call is a record that begins it, perhaps some that add to it, and one that ends it. Values
 * that differ between MPI libraries are translated, so the sealer needs no MPI. */
#pragma once

#include <stdint.h>

/* Communicators are numbered from 1 as they are made. 0 is none. */
enum {
    COMM_WORLD_ID = 1,
    COMM_SELF_ID,
};

/* In place of a peer, a tag or a root. */
enum {
    NOTED_ANY = -1,
    NOTED_NOBODY = -2,
    NOTED_OWN_ROOT = -3, /* MPI_ROOT */
    NOTED_NO_ROOT = -4,
};

/* A request is known by its handle, except for these. */
enum {
    NULL_REQUEST,
    SHARED_REQUEST, /* the one that a library returns for whatever was complete at once */
};

/* In `call`: the record adds an operation to the open call. */
#define CALL_CONTINUES 0x8000
/* In place of the bytes of a completion. */
#define BYTES_CANCELLED UINT64_MAX
#define NO_OFFSET UINT64_MAX
/* A wait names no more requests before it blocks, so that a loop of MPI_Waitany stays small. */
#define AWAITED_LIMIT 32

/* Two nodes' clocks are taken to differ in rate by at most one part in this. */
#define CLOCK_DRIFT_DIVISOR 10000
/* Between readings that are fewer nanoseconds apart, the slope would be mostly noise. */
#define CLOCK_SHORTEST_SPAN 100000000

enum skipped_kind {
    SKIPPED_SENDS,
    SKIPPED_RECEIVES,
    SKIPPED_COLLECTIVES,
};

/* World ranks at equal distances. Processes outside the world are NOTED_NOBODY. */
struct __attribute__((packed, may_alias)) rank_run {
    int32_t first, stride;
    uint32_t count;
};

struct __attribute__((packed, may_alias)) noted_dimension {
    uint32_t size;
    uint8_t is_periodic;
};

/* `call` is the function's value in mpi_table.h. */
#define BEGINS_CALL \
    uint16_t call;  \
    site_id site;

/* clang-format off */
#define MPI_RECORDS(X) \
    /* In the definition lane. */ \
    X(96,  mpi_world,       FIXED,  uint8_t is_recorded, has_exchange_status;) \
    X(97,  mpi_comm,        FIXED,  uint32_t comm, parent, local_size, rank; int32_t tag; \
                                    uint8_t origin;) \
    X(98,  mpi_grid,        TAILED, uint32_t comm;) /* tail: dimensions */ \
    X(99,  mpi_clock,       FIXED,  uint64_t nanoseconds; int64_t offset; uint64_t error;) \
    /* In either: rank runs, for the next communicator or epoch. */ \
    X(100, mpi_members,     TAILED, uint8_t unused;) \
    /* These begin a call. */ \
    X(104, mpi_enter,       FIXED,  BEGINS_CALL) \
    X(105, mpi_send,        FIXED,  BEGINS_CALL uint32_t comm; int32_t peer, tag; uint64_t bytes;) \
    X(106, mpi_receive,     FIXED,  BEGINS_CALL uint32_t comm; int32_t peer, tag;) \
    X(107, mpi_collective,  FIXED,  BEGINS_CALL uint32_t comm; int32_t root; \
                                    uint64_t sent, received;) \
    X(108, mpi_wait,        TAILED, BEGINS_CALL) /* tail: requests */ \
    X(109, mpi_access,      FIXED,  BEGINS_CALL uint64_t window; int32_t peer; \
                                    uint64_t sent, received;) \
    X(110, mpi_epoch,       FIXED,  BEGINS_CALL uint64_t window; int32_t peer; \
                                    uint8_t is_exclusive;) \
    X(111, mpi_transfer,    FIXED,  BEGINS_CALL uint64_t file, bytes, offset;) \
    X(112, mpi_close,       FIXED,  BEGINS_CALL uint64_t file;) \
    /* These add to it. */ \
    X(120, mpi_completed,   FIXED,  uint64_t request; int32_t peer, tag; uint64_t bytes;) \
    X(121, mpi_shared_done, FIXED,  uint32_t requests;) \
    X(122, mpi_released,    FIXED,  uint64_t request;) \
    X(123, mpi_reissued,    FIXED,  uint64_t message, request;) \
    X(124, mpi_created,     FIXED,  uint32_t comm;) \
    X(125, mpi_closing,     FIXED,  uint8_t unused;) \
    X(127, mpi_file_gone,   TAILED, uint8_t unused;) /* tail: the name */ \
    X(128, mpi_file_seek,   FIXED,  uint64_t file; int64_t offset; uint64_t position; \
                                    uint8_t is_relative, is_from_end;) \
    /* These end it. In MPI_Start, mpi_issued ends one operation only. */ \
    X(136, mpi_leave,       FIXED,  uint8_t shared_done;) /* as in mpi_shared_done */ \
    X(137, mpi_failed,      FIXED,  uint8_t unused;) \
    X(138, mpi_received,    FIXED,  int32_t peer, tag; uint64_t bytes;) \
    X(139, mpi_issued,      FIXED,  uint64_t request;) \
    X(140, mpi_finalized,   FIXED,  uint8_t unused;) \
    /* These stand alone. The last three are noted in a pause too. */ \
    X(144, mpi_polls,       FIXED,  BEGINS_CALL uint64_t polls, ticks, end;) \
    X(145, mpi_callers,     TAILED, uint8_t unused;) /* tail: sites, for the next call */ \
    X(146, mpi_skipped,     FIXED,  uint32_t kind, comm; int32_t peer, tag; uint64_t count;) \
    X(147, mpi_adopted,     FIXED,  uint64_t request; uint32_t comm; int32_t peer, tag;) \
    X(148, mpi_name,        TAILED, uint32_t comm; uint64_t window;) \
    X(149, mpi_window,      FIXED,  uint64_t window; uint32_t comm; uint8_t is_allocated;) \
    X(150, mpi_file,        TAILED, uint64_t file; uint32_t comm; /* tail: the name */ \
                                    uint8_t reads, writes, creates, is_exclusive, appends, \
                                            is_temporary;)
/* clang-format on */
