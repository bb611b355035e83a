#include "mpi/call.h"

#include "libruntime/sites.h"
#include "mpi/operation.h"
#include "mpi/polls.h"

#include <execinfo.h>

/* Frames of weft and of a language binding, below the call site. */
#define OWN_FRAME_LIMIT 16
#define CALLER_LIMIT 32

RARE bool error_leaves_results(int error)
{
    int class = MPI_ERR_OTHER;
    PMPI(Error_class)(error, &class);
    return class == MPI_ERR_TRUNCATE || class == MPI_ERR_IN_STATUS;
}

RARE void note_callers(const void *return_address, uint64_t clock)
{
    void *frames[OWN_FRAME_LIMIT + CALLER_LIMIT];
    site_id sites[CALLER_LIMIT];
    int wanted =
        (int)(recorder.settings.callers < CALLER_LIMIT ? recorder.settings.callers : CALLER_LIMIT);
    int depth = backtrace(frames, OWN_FRAME_LIMIT + wanted), at = 0, count = 0;
    while (at < depth && frames[at] != return_address)
        at++;
    while (++at < depth && count < wanted)
        sites[count++] = site_of(frames[at]);
    NOTE_TAILED(mpi_callers, clock, sites, count * sizeof *sites, .unused = 0);
}

void call_enter(const struct call *call)
{
    if (call->is_noted)
        BEGIN(mpi_enter, clock_now());
}

void call_leave(const struct call *call, bool has_succeeded)
{
    if (call->is_noted && has_succeeded)
        NOTE(mpi_leave, thread_observe(), 0);
    else if (call->is_noted)
        NOTE(mpi_failed, clock_now(), 0);
}

void wrap_plain(struct call *call)
{
    if (call->row->mode != MODE_POLLING) {
        perform(call, &(struct operation){.kind = RECORD_mpi_enter});
        return;
    }
    uint64_t begin = clock_if_noted(call);
    if (call_poll(call, begin) && call->is_noted) {
        BEGIN(mpi_enter, begin);
        call_leave(call, true);
    }
}

void wrap_metadata(struct call *call)
{
    wrap_plain(call);
}
