/* libgomp: parallel regions, also combined with a loop or sections, and leagues. */
#include "libruntime/gomp/entry_point.h"
#include "libruntime/gomp/must_have.h"
#include "libruntime/gomp/work.h"

IMPORT(int, omp_get_thread_num, "OMP_1.0", (void));
IMPORT(int, omp_get_num_threads, "OMP_1.0", (void));
IMPORT(int, omp_get_max_threads, "OMP_1.0", (void));
IMPORT(int, omp_get_num_teams, "OMP_4.0", (void));

/* Takes the place of the body's data. One cache line, since each worker fetches it. */
struct __attribute__((aligned(64))) region {
    void *reductions; /* GOMP_parallel_reductions() reads the first word */
    body_function body;
    void *data;
    const struct runtime *runtime;
    uint64_t team;
    long start, step;
    site_id site;
    uint8_t work; /* the construct that it is combined with, or 0 */
};

static void fork_team(struct region *region, struct call call, unsigned threads)
{
    current_frame()->is_forking = true;
    region->runtime = call.runtime;
    region->site = site_of_body(region->body);
    region->team =
        note_fork(threads ? threads : (unsigned)REAL(call.runtime, omp_get_max_threads)(),
                  region->site, false);
}

static void join_team(void)
{
    current_frame()->is_forking = false;
    note_team_end();
    note_join();
}

/* Returns the team's size. */
static unsigned begin_member(const struct region *region, struct frame *frame)
{
    unsigned member = (unsigned)REAL(region->runtime, omp_get_thread_num)();
    unsigned size = (unsigned)REAL(region->runtime, omp_get_num_threads)();
    thread_prefer_index(member, size);
    thread_attach(OPENMP_THREAD_WORKER);
    note_team_begin(region->team, member, size);
    *frame = (struct frame){.runtime = region->runtime,
                            .body = region->body,
                            .team = region,
                            .space = signed_space(region->start, region->step)};
    frame_push(frame);
    if (region->work && region->runtime->groups & GROUP_WORKSHARING)
        work_begin(region->work, region->site);
    return size;
}

/* The runtime then enters the join barrier, where it may still run tasks. */
static void end_member(struct frame *frame, unsigned size)
{
    frame_pop(frame);
    if (size > 1)
        note_join_barrier();
}

static void run_member(void *data)
{
    const struct region *region = data;
    struct frame frame;
    unsigned size = begin_member(region, &frame);
    region->body(region->data);
    end_member(&frame, size);
}

/* The forms of a region: the parameters after the thread count, and the fields that they set. */
#define PLAIN_PARAMETERS
#define PLAIN_ARGUMENTS
#define PLAIN_FIELDS(schedule)
#define SECTIONS_PARAMETERS , unsigned count
#define SECTIONS_ARGUMENTS , count
#define SECTIONS_FIELDS(schedule) .work = CONSTRUCT_SECTIONS
#define LOOP_PARAMETERS , long start, long end, long step
#define LOOP_ARGUMENTS , start, end, step
#define LOOP_FIELDS(schedule) \
    .start = start, .step = step, .work = loop_construct(call.runtime, SCHEDULE_##schedule)
#define CHUNKED_PARAMETERS LOOP_PARAMETERS, long chunk
#define CHUNKED_ARGUMENTS LOOP_ARGUMENTS, chunk
#define CHUNKED_FIELDS LOOP_FIELDS

#define PARALLEL(name, version, form, schedule)                                               \
    INTERPOSE(                                                                                \
        void, name, version, GROUP_TEAMS, BY_BODY,                                            \
        (body_function body, void *data, unsigned threads form##_PARAMETERS, unsigned flags), \
        (body, data, threads form##_ARGUMENTS, flags))                                        \
    {                                                                                         \
        struct region region = {.body = body, .data = data, form##_FIELDS(schedule)};         \
        fork_team(&region, call, threads);                                                    \
        REAL(call.runtime, name)(run_member, &region, threads form##_ARGUMENTS, flags);       \
        join_team();                                                                          \
    }

/* clang-format off */
PARALLEL(GOMP_parallel,                                 "GOMP_4.0", PLAIN,    NONE)
PARALLEL(GOMP_parallel_sections,                        "GOMP_4.0", SECTIONS, NONE)
PARALLEL(GOMP_parallel_loop_static,                     "GOMP_4.0", CHUNKED,  STATIC)
PARALLEL(GOMP_parallel_loop_dynamic,                    "GOMP_4.0", CHUNKED,  DYNAMIC)
PARALLEL(GOMP_parallel_loop_guided,                     "GOMP_4.0", CHUNKED,  GUIDED)
PARALLEL(GOMP_parallel_loop_runtime,                    "GOMP_4.0", LOOP,     RUNTIME)
PARALLEL(GOMP_parallel_loop_nonmonotonic_dynamic,       "GOMP_4.5", CHUNKED,  DYNAMIC)
PARALLEL(GOMP_parallel_loop_nonmonotonic_guided,        "GOMP_4.5", CHUNKED,  GUIDED)
PARALLEL(GOMP_parallel_loop_nonmonotonic_runtime,       "GOMP_5.0", LOOP,     RUNTIME)
PARALLEL(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0", LOOP,     RUNTIME)
/* clang-format on */

INTERPOSE(unsigned, GOMP_parallel_reductions, "GOMP_5.0", GROUP_TEAMS, BY_BODY,
          (body_function body, void *data, unsigned threads, unsigned flags),
          (body, data, threads, flags))
{
    struct region region = {.reductions = *(void **)data, .body = body, .data = data};
    fork_team(&region, call, threads);
    threads = REAL(call.runtime, GOMP_parallel_reductions)(run_member, &region, threads, flags);
    join_team();
    return threads;
}

/* Up to GCC 4.8 the program starts a region, calls the body itself, and ends the region. */
struct open_region {
    struct region region;
    struct frame frame;
    unsigned size;
    struct open_region *outer;
};

static thread_local struct open_region *open_region;

#define PARALLEL_START(name, form, schedule)                                                       \
    INTERPOSE(void, name, "GOMP_1.0", GROUP_TEAMS, BY_BODY,                                        \
              (body_function body, void *data, unsigned threads form##_PARAMETERS),                \
              (body, data, threads form##_ARGUMENTS))                                              \
    {                                                                                              \
        struct open_region *open = must_have(aligned_alloc(alignof(struct region), sizeof *open)); \
        open->region = (struct region){.body = body, .data = data, form##_FIELDS(schedule)};       \
        open->outer = open_region;                                                                 \
        open_region = open;                                                                        \
        fork_team(&open->region, call, threads);                                                   \
        REAL(call.runtime, name)(run_member, &open->region, threads form##_ARGUMENTS);             \
        open->size = begin_member(&open->region, &open->frame);                                    \
    }

/* clang-format off */
PARALLEL_START(GOMP_parallel_start,              PLAIN,    NONE)
PARALLEL_START(GOMP_parallel_sections_start,     SECTIONS, NONE)
PARALLEL_START(GOMP_parallel_loop_static_start,  CHUNKED,  STATIC)
PARALLEL_START(GOMP_parallel_loop_dynamic_start, CHUNKED,  DYNAMIC)
PARALLEL_START(GOMP_parallel_loop_guided_start,  CHUNKED,  GUIDED)
PARALLEL_START(GOMP_parallel_loop_runtime_start, LOOP,     RUNTIME)
/* clang-format on */

INTERPOSE_PLAIN(void, GOMP_parallel_end, "GOMP_1.0", GROUP_TEAMS, BY_CALLER)
{
    struct open_region *open = open_region;
    if (!open || current_frame() != &open->frame) {
        REAL(call.runtime, GOMP_parallel_end)();
        return;
    }
    open_region = open->outer;
    end_member(&open->frame, open->size);
    REAL(open->region.runtime, GOMP_parallel_end)();
    join_team();
    free(open);
}

/* On the host libgomp runs all teams in turn on the calling thread, so a league has one member. */
static void begin_league(const struct runtime *runtime, site_id site)
{
    note_team_begin(note_fork((unsigned)REAL(runtime, omp_get_num_teams)(), site, true), 0, 1);
}

static void run_team(void *data)
{
    struct region *league = data;
    if (league->team++ == 0)
        begin_league(league->runtime, league->site);
    struct frame frame = {.runtime = league->runtime, .body = league->body};
    frame_push(&frame);
    league->body(league->data);
    frame_pop(&frame);
}

INTERPOSE(void, GOMP_teams_reg, "GOMP_5.0", GROUP_TEAMS, BY_BODY,
          (body_function body, void *data, unsigned teams, unsigned thread_limit, unsigned flags),
          (body, data, teams, thread_limit, flags))
{
    struct region league = {
        .body = body, .data = data, .runtime = call.runtime, .site = site_of_body(body)};
    REAL(call.runtime, GOMP_teams_reg)(run_team, &league, teams, thread_limit, flags);
    join_team();
}

/* Inside a target region: the program calls this before each team, until it returns false. */
INTERPOSE(bool, GOMP_teams4, "GOMP_5.1", GROUP_TEAMS, BY_CALLER,
          (unsigned fewest, unsigned most, unsigned thread_limit, bool is_first),
          (fewest, most, thread_limit, is_first))
{
    bool has_team = REAL(call.runtime, GOMP_teams4)(fewest, most, thread_limit, is_first);
    if (is_first && has_team)
        begin_league(call.runtime, site_of_call(call));
    else if (!is_first && !has_team)
        join_team();
    return has_team;
}
