/* What weft knows about each MPI function of mpi_table.h. Needs no MPI. */
#pragma once

#include "libtrace/format/mpi_table.h"

#include <stdint.h>

/* Functions of one shape share their code, in the recorder and in the sealer. */
/* clang-format off */
#define MPI_SHAPES(X) \
    X(PLAIN, plain) X(INIT, init) X(FINALIZE, finalize) X(CONTROL, control) X(NAME, name) \
    X(SEND, send) X(RECEIVE, receive) X(EXCHANGE, exchange) X(PROBE, probe) X(MATCHED, matched) \
    X(START, start) X(COMPLETE, complete) X(RELEASE, release) \
    X(COLLECTIVE, collective) X(NEIGHBORS, neighbors) X(NEW_COMM, new_comm) X(FREE_COMM, free_comm) \
    X(NEW_WINDOW, new_window) X(FREE_WINDOW, free_window) X(ACCESS, access) X(EPOCH, epoch) \
    X(OPEN, open) X(CLOSE, close) X(DELETE, delete) X(SEEK, seek) X(METADATA, metadata) \
    X(TRANSFER, transfer) X(SPLIT_END, split_end)
/* clang-format on */

#define AS_SHAPE(SHAPE, shape) SHAPE_##SHAPE,
enum mpi_shape {
    MPI_SHAPES(AS_SHAPE)
};
#undef AS_SHAPE

enum mpi_mode {
    MODE_BLOCKING,
    MODE_IMMEDIATE,  /* starts an operation that another call completes */
    MODE_PERSISTENT, /* prepares one for MPI_Start */
    MODE_POLLING,    /* may return with nothing done */
};

/* The variants. That of a collective or a new window is OTF2's operation, written OP(NAME). The
 * recorder has no OTF2 header, so they are listed here in OTF2's order. */
/* clang-format off */
#define MPI_OPERATIONS(X) \
    X(BARRIER) X(BCAST) X(GATHER) X(GATHERV) X(SCATTER) X(SCATTERV) X(ALLGATHER) X(ALLGATHERV) \
    X(ALLTOALL) X(ALLTOALLV) X(ALLTOALLW) X(ALLREDUCE) X(REDUCE) X(REDUCE_SCATTER) X(SCAN) \
    X(EXSCAN) X(REDUCE_SCATTER_BLOCK) X(CREATE_HANDLE) X(DESTROY_HANDLE) X(ALLOCATE) \
    X(DEALLOCATE) X(CREATE_HANDLE_AND_ALLOCATE)
/* clang-format on */
#define OP(name) COLLECTIVE_OP_##name
#define AS_OPERATION(name) OP(name),
enum {
    MPI_OPERATIONS(AS_OPERATION)
};
#undef AS_OPERATION

enum mpi_comm_origin {
    FROM_PARENT,  /* all of the parent take part */
    AS_COPY,      /* likewise, and it has the parent's members and topology */
    FROM_MEMBERS, /* only the new members take part */
};

enum mpi_access {
    RMA_PUT,
    RMA_GET,
    RMA_ACCUMULATE,
    RMA_FETCH,
    RMA_SWAP,
};

enum mpi_sync {
    SYNC_FENCE,
    SYNC_LOCK,
    SYNC_UNLOCK,
    SYNC_FLUSH,
    SYNC_MEMORY,
    SYNC_POST,
    SYNC_START,
    SYNC_COMPLETE,
    SYNC_WAIT,
};

enum mpi_io_flags {
    IO_READ = 0,
    IO_WRITE = 1,
    IO_FLUSH = 2,
    IO_ALL = 4,
    IO_SHARED = 8,
};

/* Extrae's event types. */
enum mpi_family {
    FAMILY_P2P = 50000001,
    FAMILY_COLL,
    FAMILY_OTHER,
    FAMILY_RMA,
    FAMILY_IO,
};

struct mpi_function {
    const char *name;    /* such as "MPI_Send" */
    uint32_t event_type; /* an mpi_family */
    uint16_t value;      /* of that event; no two functions share one */
    uint8_t state;       /* Paraver's */
    uint8_t shape, mode, variant;
};

#define MPI_VALUE_LIMIT 512

/* By value. Where no function has the value, `name` is nullptr. */
extern const struct mpi_function mpi_functions[MPI_VALUE_LIMIT];

/* nullptr for a name that the table lacks. Takes microseconds: ask once for each region. */
const struct mpi_function *mpi_function_named(const char *name);

/* An OTF2_RegionRole, as Score-P gives it. */
uint8_t mpi_function_role(const struct mpi_function *function);
