#include "libtrace/seal/replay.h"

/* How far a record can have overtaken its cause. */
#define POSTPONE_TICKS 100000
#define POSTPONE_LIMIT 1000

struct replay *replay_new(const struct journal *journal)
{
    struct replay *replay = g_new0(struct replay, 1);
    replay->lane_count = journal->lanes->len;
    replay->lanes = g_new0(struct seal_lane, replay->lane_count);
    replay->heap = g_new(struct seal_lane *, replay->lane_count);
    for (unsigned i = 0; i < replay->lane_count; i++)
        replay->lanes[i].cursor = journal_cursor_start(journal, i);
    return replay;
}

void replay_free(struct replay *replay)
{
    for (unsigned i = 0; i < replay->lane_count; i++)
        journal_cursor_release(&replay->lanes[i].cursor);
    id_map_clear(&replay->threads, NULL);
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

static inline void dispatch(struct seal_thread *thread, const struct record *record)
{
    handlers[record->kind](thread, record->fields);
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
        dispatch(sealer->threads->pdata[0], &lane->cursor.record);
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

bool seal_postpone(struct seal_thread *thread)
{
    struct replay *replay = thread->sealer->replay;
    struct seal_lane *lane = replay->current;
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

const struct record *seal_next_record(const struct seal_thread *thread)
{
    const struct seal_lane *lane = thread->lane;
    return lane && !lane->has_ended ? &lane->cursor.record : NULL;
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

static bool find_owner(struct sealer *sealer, struct seal_lane *lane)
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

/* Seals the lane's record and moves on. False once the lane has no more. */
ALWAYS_INLINE bool take_turn(struct sealer *sealer, struct replay *replay, struct seal_lane *lane)
{
    if (UNLIKELY(!lane->thread) && !find_owner(sealer, lane))
        return false;
    struct seal_thread *thread = lane->thread;
    uint64_t time = timebase_convert(&sealer->timebase, lane->cursor.record.ticks);
    thread->time = MAX(thread->time, time);
    dispatch(thread, &lane->cursor.record);
    if (UNLIKELY(replay->is_postponed)) {
        replay->is_postponed = false;
        return !sealer->error;
    }
    lane->records++;
    return advance(sealer, lane);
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
        uint64_t last_turn = other == lane ? stop - 1 : MIN(other->turn, stop - 1);
        replay->current = lane;
        do {
            if (!take_turn(sealer, replay, lane))
                return true;
        } while (lane->turn <= last_turn);
        sink(replay, 0, lane);
        lane = other;
    }
    return false;
}

G_GNUC_NO_INLINE void replay_events(struct sealer *sealer)
{
    struct replay *replay = sealer->replay;
    const struct journal_header *header = &sealer->journal->header;
    uint64_t stop =
        header->stop_cause ? clock_ticks(header->stop_time, header->origin.start) : UINT64_MAX;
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
