/* The program's MPI library, and all that differs between Open MPI and MPICH. Nothing links to it:
 * its functions and predefined handles are looked up once the program has called MPI_Init. */
#pragma once

#include "libruntime/objects.h"
#include "libtrace/journal/records.h"

#include <mpi.h>

#pragma GCC visibility push(hidden)

#define PMPI(name) WRAPPED(PMPI_##name)

struct library {
    MPI_Comm world, self, no_comm;
    MPI_Request no_request, empty_request;
    MPI_Datatype no_type, byte;
    MPI_File no_file;
    MPI_Op no_op;
    bool is_concurrent; /* MPI_THREAD_MULTIPLE */
};
extern struct library library;

/* False if the program has another MPI than the one that this was compiled for. */
bool library_find(void);

#ifdef OPEN_MPI

#define LIBRARY_NAME "Open MPI"
#define LIBRARY_HAS_MPI_4 (OMPI_MAJOR_VERSION >= 5)
#define LIBRARY_HAS_EXCHANGE_STATUS true

static inline bool request_is_shared(MPI_Request request)
{
    return request == library.empty_request;
}

/* Asking through the interface would take as long as all the rest of recording a receive. */
static inline uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

static inline bool status_is_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

#elif defined(MPICH)

#define LIBRARY_NAME "MPICH"
#define LIBRARY_HAS_MPI_4 (MPI_VERSION >= 4)
/* It leaves the status of MPI_Isendrecv unset. */
#define LIBRARY_HAS_EXCHANGE_STATUS false

/* The top bits of a handle say that it is predefined. */
static inline bool request_is_shared(MPI_Request request)
{
    return (unsigned)request >> 30 == 1;
}

static inline uint64_t status_bytes(const MPI_Status *status)
{
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
}

static inline bool status_is_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

#else
#error "weft records Open MPI, MPICH, and libraries with the binary interface of either"
#endif

/* A handle, be it a pointer or an int, as a number. */
#define HANDLE_NUMBER(handle) ((uint64_t)(uintptr_t)(handle))

static inline uint64_t request_number(MPI_Request request)
{
    return request == library.no_request ? NULL_REQUEST
           : request_is_shared(request)  ? SHARED_REQUEST
                                         : HANDLE_NUMBER(request);
}

static inline int32_t noted_peer(int peer)
{
    return peer >= 0 ? peer : peer == MPI_ANY_SOURCE ? NOTED_ANY : NOTED_NOBODY;
}

static inline int32_t noted_tag(int tag)
{
    return tag >= 0 ? tag : NOTED_ANY;
}

/* Never asks about a type that need not be valid. */
static inline uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type && type != library.no_type)
        PMPI(Type_size_x)(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

#pragma GCC visibility pop
