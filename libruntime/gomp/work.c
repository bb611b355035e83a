/* libgomp: sections, single, the end of worksharing, and barriers. */
#include "libruntime/gomp/work.h"

#include "libruntime/gomp/entry_point.h"

static void work_end(struct frame *frame)
{
    if (frame->is_work_recorded)
        NOTE(scope_end, clock_now(), frame->work);
    frame->is_work_recorded = false;
}

/* A `single` may have ended long ago. If what follows is recorded, the sealer ends it there and
 * keeps open the regions that began in between. */
static void single_end(struct frame *frame, bool is_next_recorded)
{
    if (!is_next_recorded)
        work_end(frame);
    frame->is_work_recorded = false;
}

void work_begin(enum construct construct, site_id site)
{
    struct frame *frame = current_frame();
    bool is_recorded = is_recording(GROUP_WORKSHARING);
    single_end(frame, is_recorded);
    frame->work = construct;
    frame->work_site = site;
    frame->works_begun++;
    frame->is_work_recorded = is_recorded;
    if (is_recorded)
        NOTE(scope_begin, clock_now(), construct, site);
}

INTERPOSE(unsigned, GOMP_sections_start, "GOMP_1.0", GROUP_WORKSHARING, BY_CALLER, (unsigned count),
          (count))
{
    work_begin(CONSTRUCT_SECTIONS, site_of_call(call));
    return REAL(call.runtime, GOMP_sections_start)(count);
}

INTERPOSE(unsigned, GOMP_sections2_start, "GOMP_5.0", GROUP_WORKSHARING, BY_CALLER,
          (unsigned count, uintptr_t *reductions, void **memory), (count, reductions, memory))
{
    work_begin(CONSTRUCT_SECTIONS, site_of_call(call));
    return REAL(call.runtime, GOMP_sections2_start)(count, reductions, memory);
}

static void begin_single(bool is_chosen, site_id site)
{
    work_begin(is_chosen ? CONSTRUCT_SINGLE_BLOCK : CONSTRUCT_SINGLE, site);
    if (!is_chosen)
        work_end(current_frame());
}

/* No call marks the end of the block: the next barrier or worksharing construct ends it. Outside
 * a team there may be none. */
INTERPOSE_PLAIN(bool, GOMP_single_start, "GOMP_1.0", GROUP_WORKSHARING, BY_CALLER)
{
    bool is_chosen = REAL(call.runtime, GOMP_single_start)();
    if (current_frame()->team)
        begin_single(is_chosen, site_of_call(call));
    return is_chosen;
}

/* With copyprivate the others wait in this call, until the chosen thread ends the block. */
INTERPOSE_PLAIN(void *, GOMP_single_copy_start, "GOMP_1.0", GROUP_WORKSHARING, BY_CALLER)
{
    struct frame *frame = current_frame();
    site_id site = site_of_call(call);
    work_end(frame);
    struct possible_wait wait = wait_may_begin(GROUP_TEAMS, CONSTRUCT_RUNTIME_BARRIER, site);
    frame->wait = &wait;
    void *copied = REAL(call.runtime, GOMP_single_copy_start)();
    frame->wait = nullptr;
    if (copied)
        wait_show(&wait);
    wait_end(&wait);
    begin_single(!copied, site);
    return copied;
}

INTERPOSE(void, GOMP_single_copy_end, "GOMP_1.0", GROUP_WORKSHARING, BY_CALLER, (void *data),
          (data))
{
    work_end(current_frame());
    note_scope_begin(GROUP_TEAMS, CONSTRUCT_RUNTIME_BARRIER, current_frame()->work_site);
    REAL(call.runtime, GOMP_single_copy_end)(data);
    note_wait_end(CONSTRUCT_RUNTIME_BARRIER);
}

/* GCC makes the same call for the directive and for the end of `single` or a static loop. */
static enum construct begin_barrier(struct call call, bool ends_work)
{
    struct frame *frame = current_frame();
    bool follows_single = frame->work == CONSTRUCT_SINGLE || frame->work == CONSTRUCT_SINGLE_BLOCK;
    enum construct barrier =
        ends_work || follows_single ? CONSTRUCT_IMPLICIT_BARRIER : CONSTRUCT_BARRIER;
    site_id site = ends_work && frame->work ? frame->work_site : site_of_call(call);
    if (follows_single)
        single_end(frame, is_recording(GROUP_TEAMS));
    else
        work_end(frame);
    frame->work = 0;
    note_scope_begin(GROUP_TEAMS, barrier, site);
    return barrier;
}

#define BARRIER(name, version, ends_work)                        \
    INTERPOSE_PLAIN(void, name, version, GROUP_TEAMS, BY_CALLER) \
    {                                                            \
        enum construct barrier = begin_barrier(call, ends_work); \
        REAL(call.runtime, name)();                              \
        note_wait_end(barrier);                                  \
    }

#define CANCELLABLE_BARRIER(name, version, ends_work)            \
    INTERPOSE_PLAIN(bool, name, version, GROUP_TEAMS, BY_CALLER) \
    {                                                            \
        enum construct barrier = begin_barrier(call, ends_work); \
        bool is_cancelled = REAL(call.runtime, name)();          \
        note_wait_end(barrier);                                  \
        return is_cancelled;                                     \
    }

#define NOWAIT(name, version)                                          \
    INTERPOSE_PLAIN(void, name, version, GROUP_WORKSHARING, BY_CALLER) \
    {                                                                  \
        REAL(call.runtime, name)();                                    \
        work_end(current_frame());                                     \
        current_frame()->work = 0;                                     \
    }

/* clang-format off */
BARRIER(GOMP_barrier,                         "GOMP_1.0", false)
BARRIER(GOMP_loop_end,                        "GOMP_1.0", true)
BARRIER(GOMP_sections_end,                    "GOMP_1.0", true)
CANCELLABLE_BARRIER(GOMP_barrier_cancel,      "GOMP_4.0", false)
CANCELLABLE_BARRIER(GOMP_loop_end_cancel,     "GOMP_4.0", true)
CANCELLABLE_BARRIER(GOMP_sections_end_cancel, "GOMP_4.0", true)
NOWAIT(GOMP_loop_end_nowait,                  "GOMP_1.0")
NOWAIT(GOMP_sections_end_nowait,              "GOMP_1.0")
/* clang-format on */

/* Waits for the tasks of a construct with a task reduction, and then for the team. */
INTERPOSE(void, GOMP_workshare_task_reduction_unregister, "GOMP_5.0", GROUP_TEAMS, BY_CALLER,
          (bool is_cancelled), (is_cancelled))
{
    note_scope_begin(GROUP_TEAMS, CONSTRUCT_RUNTIME_BARRIER, site_of_call(call));
    REAL(call.runtime, GOMP_workshare_task_reduction_unregister)(is_cancelled);
    note_wait_end(CONSTRUCT_RUNTIME_BARRIER);
}
