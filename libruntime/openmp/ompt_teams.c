/* OMPT: threads, parallel regions and leagues, without the regions that the runtime adds. */
#include "libruntime/openmp/ompt.h"

/* In place of a team's name. */
#define TEAM_HIDDEN (UINT64_C(1) << 48)
#define TEAM_OF_HELPERS (UINT64_C(1) << 49)

/* The team that this thread has forked and not yet entered. For a league of one the runtime passes
 * the wrong parallel data. */
static thread_local uint64_t forked_team;
/* Between the end of a recorded team and its join. */
static thread_local bool has_left_team;
/* A worker notes its begin only in its first team, which gives it its number. */
static thread_local bool is_new_worker;

static void thread_begin(ompt_thread_t kind, ompt_data_t *thread)
{
    is_new_worker = kind == ompt_thread_worker;
    if (!is_new_worker)
        NOTE(openmp_thread, thread_observe(), OPENMP_THREAD_INITIAL);
    thread->ptr = &ompt_thread;
}

static void thread_end(ompt_data_t *thread)
{
    /* At shutdown one thread may report the end of another. */
    if (thread->ptr == &ompt_thread && !is_new_worker)
        NOTE(openmp_thread, clock_now(), OPENMP_THREAD_GONE);
}

static void parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                           unsigned requested, int flags, const void *code)
{
    bool is_league = flags & ompt_parallel_league;
    ompt_confirm_running(task);
    /* Each team of a league gets one region that the user did not write. */
    if (ompt_thread.running & WORD_LEAGUE && !code)
        forked_team = TEAM_HIDDEN;
    else if (!(ompt_thread.running & WORD_IN_TEAM) && this_thread.index != 0 &&
             object_contains(&ompt_runtime, code))
        forked_team = TEAM_HIDDEN | TEAM_OF_HELPERS;
    else
        forked_team = note_fork(requested, ompt_site_by_unwinding(code), is_league);
    parallel->value = forked_team;
}

static void parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code)
{
    ompt_thread.running = task ? task->value : 0;
    if (has_left_team)
        note_join();
    has_left_team = false;
}

static uint64_t begin_implicit_task(uint64_t team, unsigned member, unsigned size, bool is_initial)
{
    if (UNLIKELY(is_new_worker)) {
        is_new_worker = false;
        if (!(team & TEAM_OF_HELPERS))
            thread_prefer_index(member, size);
        NOTE(openmp_thread, thread_observe(), OPENMP_THREAD_WORKER);
    }
    if (!team)
        return 0;
    if (team & TEAM_OF_HELPERS)
        NOTE(openmp_thread, clock_now(), OPENMP_THREAD_HELPER);
    if (team & TEAM_HIDDEN)
        return WORD_IN_TEAM | (team & TEAM_OF_HELPERS ? WORD_HELPER : 0);
    if (is_initial)
        ompt_thread.team_number = member;
    note_team_begin(team, member, size);
    return WORD_IN_TEAM | (member == 0 ? WORD_PRIMARY : 0) | (size > 1 ? WORD_JOINS : 0) |
           (is_initial ? WORD_LEAGUE : 0);
}

static void implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                          unsigned size, unsigned member, int flags)
{
    if (endpoint == ompt_scope_begin) {
        uint64_t team = forked_team ? forked_team : parallel ? parallel->value : 0;
        ompt_thread.running = task->value =
            begin_implicit_task(team, forked_team ? 0 : member, size, flags & ompt_task_initial);
        forked_team = 0;
    } else if (task->value & WORD_PRIMARY) {
        note_team_end();
        has_left_team = true;
    }
}

static void collect_teams(ompt_function_lookup_t lookup)
{
    LISTEN(thread_begin, thread_begin);
    LISTEN(thread_end, thread_end);
    LISTEN(parallel_begin, parallel_begin);
    LISTEN(parallel_end, parallel_end);
    LISTEN(implicit_task, implicit_task);
}
OMPT_COLLECTOR(collect_teams);
