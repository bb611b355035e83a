/* What the files of the MPI sealer share. */
#pragma once

#include "libtrace/format/mpi_calls.h"
#include "libtrace/seal/sealer.h"

/* The members of a communicator. An intercommunicator's two groups make one. */
struct membership {
    uint32_t group; /* the definition */
    uint64_t hash;
    uint32_t own_index;
    /* A peer's index in the group is `first_peer` plus its rank, or if the communicator has
     * processes from outside the world, `indexes[rank]`. */
    uint32_t peers, first_peer;
    const uint32_t *indexes;
};

struct communicator {
    uint32_t id; /* the definition */
    uint64_t key;
    uint64_t collectives; /* started so far */
    uint32_t windows;     /* made so far */
    struct membership members;
};

enum operation_kind {
    OPERATION_NONE, /* one that has no records, such as a send to MPI_PROC_NULL */
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_ADOPTED, /* a receive that was posted in a pause */
    OPERATION_COLLECTIVE,
    OPERATION_ACCESS,
    OPERATION_TRANSFER,
    OPERATION_CLOSE,
};

struct operation {
    uint8_t kind;
    uint8_t collective; /* OTF2's operation */
    int32_t peer, tag;  /* as noted; a collective's peer is its root */
    uint32_t object;    /* the window, the file, or the communicator being made; or DEF_NONE */
    struct communicator *comm;
    uint64_t id;
    uint64_t sent, received, ordinal;
};

struct request {
    struct operation operation;
    struct request *partner; /* the send of an MPI_Isendrecv */
    struct request *next;    /* among those with its handle */
    struct seal_thread *thread;
    uint64_t time; /* of its issue */
    bool is_awaited, lacks_status;
};

struct mpi_seal_thread {
    const struct mpi_function *function; /* of the open call, or nullptr */
    uint64_t entered;
    /* What the call has begun. Only an exchange has a second. */
    struct operation operation, second;
    uint64_t awaited[AWAITED_LIMIT];
    uint32_t awaited_count;
    uint32_t callers; /* the calling context for the next call, or DEF_NONE */
    GArray *members;  /* uint32_t world ranks, or DEF_NONE, for the next record that uses some */
    struct window *window; /* that the open call makes, frees or synchronizes, and with whom */
    uint32_t target;
};

struct mpi_sealer {
    bool is_initialized, is_finalized, has_exchange_status;
    uint64_t last_id;
    GPtrArray *comms;     /* by the recorder's number */
    GPtrArray *owned;     /* whatever lives to the end, for g_free() */
    struct id_map births; /* how many communicators have had each origin and members */
    struct id_map requests;
    struct request *first_shared, *last_shared, *spare_requests;
    struct id_map windows, files;
    struct id_map_slot last_window; /* that was looked up */
    struct id_map contexts;         /* by parent and site */
    GPtrArray *all_windows;
    GArray *clock_readings;
};

/* mpi.c */

/* Both make the state at first use. */
struct mpi_sealer *mpi_of(struct sealer *sealer);
struct mpi_seal_thread *mpi_thread_new(struct seal_thread *thread);

static inline struct mpi_seal_thread *mpi_thread(struct seal_thread *thread)
{
    return LIKELY(thread->mpi) ? thread->mpi : mpi_thread_new(thread);
}

/* calls.c */

/* Enters the call, unless the record continues one. Returns the function that the record names,
 * or nullptr if that is not valid or the call is about to fail. */
const struct mpi_function *mpi_begin(struct seal_thread *thread, uint16_t call, site_id site);
void mpi_leave(struct seal_thread *thread);

/* communicators.c */

/* nullptr if there is none. */
static inline struct communicator *mpi_comm(const struct sealer *sealer, uint32_t number)
{
    const struct mpi_sealer *mpi = sealer->mpi;
    return mpi && number < mpi->comms->len ? mpi->comms->pdata[number] : nullptr;
}

/* DEF_NONE for a wildcard, for nobody, and for a process outside the world. */
static inline uint32_t comm_peer(const struct communicator *comm, int32_t rank)
{
    if (!comm || (uint32_t)rank >= comm->members.peers)
        return DEF_NONE;
    return comm->members.indexes ? comm->members.indexes[rank]
                                 : comm->members.first_peer + (uint32_t)rank;
}

/* Defines a group of the members that the thread has noted, and forgets them. */
uint32_t mpi_take_group(struct seal_thread *thread);
uint64_t mpi_mix(uint64_t hash, uint64_t value);
void mpi_key_property(struct sealer *sealer, const char *prefix, uint32_t id, uint64_t key);

/* operations.c */

void mpi_begin_collective(struct seal_thread *thread, struct communicator *comm,
                          uint8_t collective);
/* Writes the end of what a blocking call began. */
void mpi_end_blocking(struct seal_thread *thread);
/* Writes the end of a request's operation. `result` is nullptr if MPI tells none. */
void mpi_end_request(struct seal_thread *thread, const struct operation *operation,
                     const struct record_mpi_completed *result);
/* Says what an unfinished operation needs, in a weft::awaits or weft::pending parameter. */
void mpi_write_unfinished(struct seal_thread *thread, enum parameter parameter,
                          const struct operation *operation);

/* requests.c */

void mpi_finish_requests(struct sealer *sealer);

/* windows.c */

void mpi_end_epoch(struct seal_thread *thread);
void mpi_name_window(struct sealer *sealer, uint64_t handle, uint32_t name);
void mpi_free_window(void *data);

/* clocks.c */

void mpi_finish_clocks(struct sealer *sealer);

/* The text in a record's tail, as a string definition. */
static inline uint32_t mpi_tail_string(struct sealer *sealer, const void *tail, size_t size)
{
    g_autofree char *text = g_strndup(tail, size);
    return definitions_intern(sealer->definitions, text);
}
