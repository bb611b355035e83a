#include "libtrace/seal/replay.h"

/* How far a record can have overtaken its cause. */
#define POSTPONE_TICKS 100000
#define POSTPONE_LIMIT 1000
/* Keeps what one thread has made in the CPU's caches until another needs it. */
#define RECORDS_IN_A_TURN 256
/* Older journals do not announce their first task_fulfil. */
#define FIRST_FORMAT_TO_RUN_AHEAD 3

/* Changing lanes at every record costs more than sealing it. So a lane runs ahead of the others
 * through these kinds, which touch only its own thread and the tasks that it has to itself. */
static const bool is_private[256] = {
    [RECORD_cpu] = true,           [RECORD_user_begin] = true,  [RECORD_user_end] = true,
    [RECORD_user_value] = true,    [RECORD_user_label] = true,  [RECORD_primary_begin] = true,
    [RECORD_scope_begin] = true,   [RECORD_scope_end] = true,   [RECORD_join_barrier] = true,
    [RECORD_chunk] = true,         [RECORD_short_chunk] = true, [RECORD_static_begin] = true,
    [RECORD_small_loop] = true,    [RECORD_task_create] = true, [RECORD_dependences] = true,
    [RECORD_task_switch] = true,   [RECORD_task_end] = true,    [RECORD_own_task_switch] = true,
    [RECORD_last_task_end] = true,
};

struct replay *replay_new(const struct journal *journal)
{
    struct replay *replay = g_new0(struct replay, 1);
    replay->lane_count = journal->lanes->len;
    replay->lanes = g_new0(struct seal_lane, replay->lane_count);
    replay->heap = g_new(struct seal_lane *, replay->lane_count);
    replay->in_step_from = journal->header.format >= FIRST_FORMAT_TO_RUN_AHEAD ? UINT64_MAX : 0;
    for (unsigned i = 0; i < replay->lane_count; i++)
        replay->lanes[i].cursor = journal_cursor_start(journal, i);
    return replay;
}

void replay_free(struct replay *replay)
{
    for (unsigned i = 0; i < replay->lane_count; i++)
        journal_cursor_release(&replay->lanes[i].cursor);
    id_map_clear(&replay->threads, nullptr);
    g_free(replay->lanes);
    g_free(replay->heap);
    g_free(replay);
}

#define AS_ADAPTER(number, name, ...)                                         \
    static void handle_##name(struct seal_thread *thread, const void *fields) \
    {                                                                         \
        seal_##name(thread, fields);                                          \
    }
RECORDS(AS_ADAPTER)

/* The cursor refuses all other kinds. */
#define AS_ENTRY(number, name, ...) [number] = handle_##name,
static void (*const handlers[])(struct seal_thread *, const void *) = {RECORDS(AS_ENTRY)};

/* What programs note most is sealed within the replay's loop, which spares its calls. */
/* clang-format off */
#define FREQUENT_KINDS(X) \
    X(next_fork) X(primary_begin) X(worker_again) X(join_barrier) X(team_end) X(join) \
    X(scope_begin) X(scope_end) X(short_chunk) X(small_loop) X(lock_acquired) X(lock_released) \
    X(task_create) X(dependences) X(own_task_switch) X(last_task_end) \
    X(mpi_send) X(mpi_receive) X(mpi_received) X(mpi_issued) X(mpi_completed) X(mpi_collective) \
    X(mpi_access) X(mpi_epoch) X(mpi_leave)
/* clang-format on */

static inline void dispatch(struct seal_thread *thread, struct record record)
{
#define AS_CASE(name)                       \
    case RECORD_##name:                     \
        seal_##name(thread, record.fields); \
        break;
    switch (record.kind) {
        FREQUENT_KINDS(AS_CASE)
    default:
        handlers[record.kind](thread, record.fields);
    }
}

uint64_t seal_clock_to_time(struct sealer *sealer, uint64_t clock)
{
    return timebase_convert(&sealer->timebase,
                            clock_ticks(clock, sealer->journal->header.origin.start));
}

void seal_clock_pair(struct seal_thread *thread, const struct record_clock_pair *record)
{
    struct sealer *sealer = thread->sealer;
    timebase_add_pair(&sealer->timebase, sealer->replay->current->cursor.record.ticks,
                      record->nanoseconds);
}

void replay_definitions(struct sealer *sealer)
{
    struct seal_lane *lane = sealer->replay->current =
        &sealer->replay->lanes[JOURNAL_DEFINITION_LANE];
    while (!sealer->error && journal_cursor_next(&lane->cursor, &sealer->error))
        handlers[lane->cursor.record.kind](sealer->threads->pdata[0], lane->cursor.record.fields);
    journal_cursor_release(&lane->cursor);
    lane->has_ended = true;
}

/* Puts a lane at that place in the heap, or as far below it as it belongs. */
static inline void sink(struct replay *replay, unsigned at, struct seal_lane *lane)
{
    struct seal_lane **heap = replay->heap;
    for (unsigned child; (child = 2 * at + 1) < replay->heap_size; at = child) {
        child += child + 1 < replay->heap_size && heap[child + 1]->turn < heap[child]->turn;
        if (lane->turn <= heap[child]->turn)
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
}

RARE bool seal_postpone(struct seal_thread *thread)
{
    struct replay *replay = thread->sealer->replay;
    struct seal_lane *lane = replay->current;
    bool is_ahead = replay->heap_size && lane->turn > replay->heap[0]->turn;
    if (is_ahead)
        return replay->is_postponed = true;
    if (lane->postponed != lane->records) {
        lane->postponed = lane->records;
        lane->postponements = 0;
    }
    if (!replay->heap_size || replay->heap[0]->turn > lane->cursor.record.ticks + POSTPONE_TICKS ||
        ++lane->postponements > POSTPONE_LIMIT)
        return false;
    lane->turn = replay->heap[0]->turn + 1;
    return replay->is_postponed = true;
}

/* The first turn at which another thread may write events for this one: the forker at the team's
 * end, the next holder of a lock, or whoever ends a pause. */
static inline uint64_t end_of_privacy(const struct seal_thread *thread)
{
    if (thread->locks_held || thread->sealer->is_paused)
        return 0;
    const struct seal_lane *leader = thread->leader ? thread->leader->lane : nullptr;
    return leader && !leader->has_ended ? leader->turn : UINT64_MAX;
}

void seal_limit_turn(struct seal_thread *thread)
{
    struct replay *replay = thread->sealer->replay;
    replay->ends[true] =
        MAX(replay->ends[false], MIN(end_of_privacy(thread), replay->in_step_from));
}

void seal_end_turn(struct sealer *sealer)
{
    sealer->replay->ends[false] = sealer->replay->ends[true] = 0;
}

void seal_keep_in_step(struct sealer *sealer)
{
    struct replay *replay = sealer->replay;
    replay->in_step_from = MIN(replay->in_step_from, replay->current->cursor.record.ticks);
    replay->ends[true] = replay->ends[false];
}

const struct record *seal_next_record(const struct seal_thread *thread)
{
    const struct seal_lane *lane = thread->lane;
    return lane && !lane->has_ended ? &lane->cursor.record : nullptr;
}

ALWAYS_INLINE bool advance(struct sealer *sealer, struct seal_lane *lane)
{
    if (UNLIKELY(sealer->error || !journal_cursor_next(&lane->cursor, &sealer->error))) {
        lane->has_ended = true;
        return false;
    }
    lane->turn = lane->cursor.record.ticks;
    return true;
}

RARE static bool find_owner(struct sealer *sealer, struct seal_lane *lane)
{
    const struct record *record = &lane->cursor.record;
    if (record->kind == RECORD_thread_begin)
        lane->thread =
            seal_thread_at(sealer, ((const struct record_thread_begin *)record->fields)->index);
    if (!lane->thread || lane->thread->lane) {
        seal_reject(sealer, "lane %td has records of no thread", lane - sealer->replay->lanes);
        return false;
    }
    lane->thread->lane = lane;
    return true;
}

/* Seals some of the lane's records. False once it has no more. */
ALWAYS_INLINE bool take_turn(struct sealer *sealer, struct replay *replay, struct seal_lane *lane)
{
    if (UNLIKELY(!lane->thread) && !find_owner(sealer, lane))
        return false;
    struct seal_thread *thread = lane->thread;
    struct record record = lane->cursor.record;
    int left = RECORDS_IN_A_TURN;
    seal_limit_turn(thread);
    do {
        uint64_t time = timebase_convert(&sealer->timebase, record.ticks);
        thread->time = MAX(thread->time, time);
        dispatch(thread, record);
        if (UNLIKELY(replay->is_postponed)) {
            replay->is_postponed = false;
            return !sealer->error;
        }
        lane->records++;
        if (!advance(sealer, lane))
            return false;
        record = lane->cursor.record;
    } while (--left && record.ticks < replay->ends[is_private[record.kind]]);
    return true;
}

static inline struct seal_lane *take_earliest(struct replay *replay)
{
    struct seal_lane *lane = replay->heap[0];
    replay->heap_size--;
    sink(replay, 0, replay->heap[replay->heap_size]);
    return lane;
}

/* Goes from lane to lane until one ends. False at the turn `stop`. */
static inline bool take_turns(struct sealer *sealer, struct replay *replay, uint64_t stop)
{
    for (struct seal_lane *lane = take_earliest(replay); lane->turn < stop;) {
        struct seal_lane *other = replay->heap_size ? replay->heap[0] : lane;
        replay->ends[false] = other == lane ? stop : MIN(other->turn + 1, stop);
        replay->current = lane;
        if (!take_turn(sealer, replay, lane))
            return true;
        if (lane->turn > other->turn) {
            sink(replay, 0, lane);
            lane = other;
        }
    }
    return false;
}

__attribute__((noinline, flatten)) void replay_events(struct sealer *sealer)
{
    struct replay *replay = sealer->replay;
    const struct journal_header *header = &sealer->journal->header;
    uint64_t stop =
        header->stop_cause ? clock_ticks(header->stop_time, header->origin.start) : UINT64_MAX;
    replay->in_step_from = MIN(replay->in_step_from, stop);
    for (unsigned i = JOURNAL_DEFINITION_LANE + 1; i < replay->lane_count; i++)
        if (advance(sealer, &replay->lanes[i]))
            replay->heap[replay->heap_size++] = &replay->lanes[i];
    for (unsigned at = replay->heap_size / 2; at--;)
        sink(replay, at, replay->heap[at]);

    while (replay->heap_size && !sealer->error && take_turns(sealer, replay, stop)) {
    }
    for (unsigned i = 0; i < replay->lane_count; i++)
        sealer->records += replay->lanes[i].records;
}
