/* OMPT: worksharing, barriers and the other waits. */
#include "libruntime/openmp/ompt.h"

_Atomic(const void *) ompt_taskloop_code;

static thread_local struct {
    uint64_t clock; /* of a static loop's start, which is that of its chunk too */
    uint64_t iterations;
    struct mark begin;
    bool is_small;
} static_loop;

static enum construct work_construct(ompt_work_t kind)
{
    switch (kind) {
    case ompt_work_loop_static:
        return CONSTRUCT_LOOP_STATIC;
    case ompt_work_loop_dynamic:
        return CONSTRUCT_LOOP_DYNAMIC;
    case ompt_work_loop_guided:
        return CONSTRUCT_LOOP_GUIDED;
    case ompt_work_loop_other:
        return CONSTRUCT_LOOP_OTHER;
    case ompt_work_sections:
        return CONSTRUCT_SECTIONS;
    case ompt_work_single_executor:
        return CONSTRUCT_SINGLE_BLOCK;
    case ompt_work_single_other:
        return CONSTRUCT_SINGLE;
    case ompt_work_workshare:
        return CONSTRUCT_WORKSHARE;
    case ompt_work_distribute:
        return CONSTRUCT_DISTRIBUTE;
    case ompt_work_scope:
        return CONSTRUCT_SCOPE;
    default:
        return CONSTRUCT_LOOP;
    }
}

static void taskloop(ompt_scope_endpoint_t endpoint, ompt_data_t *task, const void *code)
{
    ompt_confirm_running(task);
    if (endpoint == ompt_scope_end) {
        ompt_thread.running = task->value &= ~WORD_IN_TASKLOOP;
        note_scope_end(CONSTRUCT_TASKLOOP);
        return;
    }
    ompt_thread.running = task->value |= WORD_IN_TASKLOOP;
    if (code != ompt_taskloop_code && object_contains(&ompt_runtime, code))
        ompt_taskloop_code = code;
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKLOOP,
                     is_recording(GROUP_TASKS) ? ompt_site_by_unwinding(code) : 0);
}

static void work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                 ompt_data_t *task, uint64_t count, const void *code)
{
    if (kind == ompt_work_taskloop) {
        taskloop(endpoint, task, code);
        return;
    }
    enum construct construct = work_construct(kind);
    if (endpoint == ompt_scope_end) {
        note_scope_end(construct);
        return;
    }
    static_loop.clock = 0;
    if (!scope_opens(GROUP_WORKSHARING))
        return;
    site_id site = ompt_site(code);
    uint64_t clock = ompt_thread.loop_init_clock ? ompt_thread.loop_init_clock : clock_now();
    if (ompt_thread.loop_init_clock) {
        NOTE(scope_begin, clock, construct, site);
        NOTE(scope_begin, clock, CONSTRUCT_LOOP_INIT, site);
    } else if (construct == CONSTRUCT_LOOP_STATIC || construct == CONSTRUCT_DISTRIBUTE) {
        static_loop.is_small = construct == CONSTRUCT_LOOP_STATIC && count <= UINT16_MAX;
        if (static_loop.is_small)
            NOTE(small_loop, clock, site, 0, 0);
        else
            NOTE(static_begin, clock, construct, site, 0, 0);
        static_loop.clock = clock;
        static_loop.iterations = count;
        static_loop.begin = thread_mark();
    } else {
        NOTE(scope_begin, clock, construct, site);
    }
}

/* A static chunk is reported before the program cuts it to the loop's end. */
static uint64_t cut_to_loop(uint64_t iterations, bool is_distribute)
{
    int member = (int)ompt_thread.team_number;
    if (!is_distribute)
        ompt_task_info(0, nullptr, nullptr, nullptr, nullptr, &member);
    uint64_t before = (uint64_t)member * iterations;
    uint64_t left = before < static_loop.iterations ? static_loop.iterations - before : 0;
    return left < iterations ? left : iterations;
}

/* The iterations go last: a record that has none names no chunk. */
#define FILL_IN(name, type)                                                \
    do {                                                                   \
        struct record_##name *begin = STILL_LAST(name, static_loop.begin); \
        if (!begin || (type)chunk.start != chunk.start ||                  \
            (type)chunk.iterations != chunk.iterations)                    \
            return false;                                                  \
        begin->first = (type)chunk.start;                                  \
        atomic_signal_fence(memory_order_release);                         \
        begin->iterations = (type)chunk.iterations;                        \
    } while (0)

/* False if the record of the loop's begin cannot take its chunk. */
static bool add_to_begin(ompt_dispatch_chunk_t chunk)
{
    if (static_loop.is_small)
        FILL_IN(small_loop, uint16_t);
    else
        FILL_IN(static_begin, uint32_t);
    return true;
}

static void dispatch(ompt_data_t *parallel, ompt_data_t *task, ompt_dispatch_t kind,
                     ompt_data_t instance)
{
    /* A taskloop's chunk is stored only after its task may have run. */
    if ((kind != ompt_dispatch_ws_loop_chunk && kind != ompt_dispatch_distribute_chunk) ||
        !is_recording(GROUP_CHUNKS) || openmp_thread.scopes_left_out & 1)
        return;
    ompt_dispatch_chunk_t chunk = *(const ompt_dispatch_chunk_t *)instance.ptr;
    uint64_t clock = static_loop.clock;
    static_loop.clock = 0;
    if (clock && chunk.start + chunk.iterations > static_loop.iterations)
        chunk.iterations = cut_to_loop(chunk.iterations, kind == ompt_dispatch_distribute_chunk);
    if (chunk.iterations && !(clock && add_to_begin(chunk)))
        note_chunk(clock ? clock : clock_now(), chunk.start, chunk.iterations);
}

static void scope(enum event_group group, enum construct construct, ompt_scope_endpoint_t endpoint,
                  const void *code)
{
    if (endpoint == ompt_scope_begin)
        note_scope_begin(group, construct, ompt_site(code));
    else
        note_wait_end(construct);
}

static void sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                        ompt_data_t *parallel, ompt_data_t *task, const void *code)
{
    switch (kind) {
    case ompt_sync_region_barrier_implicit_parallel:
    case ompt_sync_region_barrier_teams:
        if (endpoint == ompt_scope_begin && task->value & WORD_JOINS)
            note_join_barrier();
        break;
    case ompt_sync_region_taskwait:
        ompt_confirm_running(task);
        scope(GROUP_TASKS, CONSTRUCT_TASKWAIT, endpoint, code);
        break;
    case ompt_sync_region_taskgroup:
        ompt_confirm_running(task);
        scope(GROUP_TASKS, CONSTRUCT_TASKGROUP, endpoint, code);
        break;
    case ompt_sync_region_barrier_explicit:
        ompt_confirm_running(task);
        scope(GROUP_TEAMS, CONSTRUCT_BARRIER, endpoint, code);
        break;
    case ompt_sync_region_barrier_implementation:
        ompt_confirm_running(task);
        scope(GROUP_TEAMS, CONSTRUCT_RUNTIME_BARRIER, endpoint, code);
        break;
    case ompt_sync_region_reduction:
        scope(GROUP_WORKSHARING, CONSTRUCT_REDUCTION, endpoint, code);
        break;
    default:
        ompt_confirm_running(task);
        scope(GROUP_TEAMS, CONSTRUCT_IMPLICIT_BARRIER, endpoint, code);
    }
}

/* The other waits span their whole sync region. The region of a taskgroup includes its body. */
static void sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                             ompt_data_t *parallel, ompt_data_t *task, const void *code)
{
    if (kind == ompt_sync_region_taskgroup) {
        ompt_confirm_running(task);
        scope(GROUP_TASKS, CONSTRUCT_TASKGROUP_WAIT, endpoint, code);
    }
}

static void masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                   const void *code)
{
    if (!(task->value & WORD_HELPER))
        scope(GROUP_WORKSHARING, CONSTRUCT_MASKED, endpoint, code);
}

static void collect_work(ompt_function_lookup_t lookup)
{
    LISTEN(work, work);
    LISTEN(sync_region, sync_region);
    LISTEN(sync_region_wait, sync_region_wait);
    LISTEN(reduction, sync_region);
    LISTEN(masked, masked);
    if (is_enabled(GROUP_CHUNKS))
        LISTEN(dispatch, dispatch);
}
OMPT_COLLECTOR(collect_work);
