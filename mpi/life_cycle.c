/* MPI_Init, MPI_Finalize and MPI_Pcontrol. */
#include "libruntime/pause.h"
#include "libruntime/sites.h"
#include "mpi/clock_offsets.h"
#include "mpi/communicators.h"
#include "mpi/roster.h"
#include "mpi/skipped.h"

static _Atomic bool is_initialized;

static int keep_to_self(MPI_Comm comm, int key, void *state, void *value, void *copy,
                        int *is_copied)
{
    *is_copied = false;
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. Libraries use that
 * to communicate one last time, so only here has the program finished with MPI. */
static int close_down(MPI_Comm comm, int key, void *value, void *state)
{
    if (mpi_is_traced)
        NOTE(mpi_closing, clock_now(), 0);
    mpi_is_traced = false;
    clock_offsets_finish();
    return MPI_SUCCESS;
}

static void start_tracing(bool is_recorded)
{
    int rank, ranks, key, level;
    PMPI(Query_thread)(&level);
    library.is_concurrent = level == MPI_THREAD_MULTIPLE;
    PMPI(Comm_rank)(library.world, &rank);
    PMPI(Comm_size)(library.world, &ranks);
    recorder_set_rank((uint32_t)rank, (uint32_t)ranks);
    DEFINE(mpi_world, is_recorded, LIBRARY_HAS_EXCHANGE_STATUS);
    if (is_recorded)
        comms_start();
    PMPI(Comm_create_keyval)(keep_to_self, close_down, &key, nullptr);
    PMPI(Comm_set_attr)(library.self, key, nullptr);
    clock_offsets_start((uint32_t)ranks);
    recorder_take_clock_pair();
    is_initialized = true;
    mpi_is_traced = is_recorded;
}

/* This and MPI_Finalize are noted in a pause too: reports measure from one to the other. */
void wrap_init(struct call *call)
{
    bool is_wanted = !is_initialized && recorder_start();
    if (is_wanted && !library_find()) {
        recorder_warn("not recording MPI calls: this weft was built for " LIBRARY_NAME
                      ", and %s uses another MPI. Build weft with that MPI's mpicc",
                      program_invocation_name);
        is_wanted = false;
    }
    call->is_noted = is_wanted && is_enabled(GROUP_MPI);
    call->site = site_of(call->return_address);
    call_enter(call);
    if (is_wanted)
        roster_sign_up();
    call->result = call_with(call->real, call->words, call->row->arity);
    bool has_succeeded = (int)call->result == MPI_SUCCESS;
    if (is_wanted && has_succeeded)
        start_tracing(call->is_noted);
    else if (is_wanted)
        roster_remove();
    call_leave(call, has_succeeded);
}

void wrap_finalize(struct call *call)
{
    bool was_initialized = atomic_exchange(&is_initialized, false);
    call->is_noted = was_initialized && is_enabled(GROUP_MPI);
    if (call->is_noted)
        skipped_note();
    call_enter(call);
    this_thread.open_call_frame = 0;
    call->result = call_with(call->real, call->words, call->row->arity);
    if (was_initialized) {
        roster_remove();
        NOTE(mpi_finalized, thread_observe(), 0);
    }
}

void wrap_control(struct call *call)
{
    int level = ARG(int, level);
    if (level == 0 || level == 1)
        set_recording(level);
    call->result = call_with(call->real, call->words, call->row->arity);
}
