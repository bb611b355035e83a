/* Numbers the program's communicators, and defines each in the journal without communicating. */
#pragma once

#include "mpi/call.h"

#pragma GCC visibility push(hidden)

struct comm {
    uint32_t id; /* 0 if the handle is not valid */
    int rank, size;
    int peers; /* the size, or that of the remote group */
    bool is_inter;
    int sources, targets; /* neighbours in its topology */
    uint64_t absent;      /* bit N: neighbour N lies beyond the edge of a grid */
};

extern struct comm world_comm;

void comms_start(void);
const struct comm *comm_find(MPI_Comm handle);
/* For a communicator that is about to be freed. `handle` may be nullptr. */
void comm_forget(const MPI_Comm *handle);

static inline const struct comm *comm_of(MPI_Comm handle)
{
    return LIKELY(handle == library.world) ? &world_comm : comm_find(handle);
}

/* Notes the members of a group in the thread's lane. */
void note_members(MPI_Group group, uint64_t clock);

#pragma GCC visibility pop
