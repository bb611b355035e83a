/* A team's first record names all its members, but each worker notes only its own begin. So the
 * sealer looks ahead. A worker has been idle, and its begin is nearly always its next record. */
#include "libtrace/seal/openmp/state.h"
#include "libtrace/seal/replay.h"

struct search {
    struct sealer *sealer;
    struct team *team;
    unsigned missing;
};

static inline struct record_worker_begin last_begin_of(const struct seal_thread *thread)
{
    return thread && thread->openmp ? thread->openmp->last_begin : (struct record_worker_begin){};
}

/* The place in the team that the record takes, or nullptr. Keeps `last` up to date. */
static inline struct membership *place_taken(struct team *team, const struct record *record,
                                             struct record_worker_begin *last)
{
    if (record->kind == RECORD_worker_again)
        *last = begin_after(*last);
    else if (record->kind == RECORD_worker_begin)
        *last = *(const struct record_worker_begin *)record->fields;
    else
        return nullptr;
    bool joins = last->member < team->size && last->forker == team->forker->index &&
                 last->number == team->number;
    return joins ? &team->members[last->member] : nullptr;
}

static inline void enrol(struct search *search, struct membership *member,
                         struct seal_thread *thread)
{
    if (!member->thread) {
        member->thread = thread;
        search->missing--;
    }
}

/* Returns whether a longer reach could still find something in this lane. */
G_GNUC_NO_INLINE static bool search_lane(struct search *search, const struct seal_lane *lane,
                                         uint64_t reach)
{
    struct journal_cursor scout = journal_cursor_fork(&lane->cursor);
    uint32_t thread = lane->thread ? lane->thread->index : 0;
    struct record_worker_begin last = last_begin_of(lane->thread);
    bool goes_on = !lane->has_ended;
    while (goes_on && reach--) {
        if (scout.record.kind == RECORD_thread_begin)
            thread = ((const struct record_thread_begin *)scout.record.fields)->index;
        struct membership *member = place_taken(search->team, &scout.record, &last);
        if (member)
            enrol(search, member, seal_thread_at(search->sealer, thread));
        /* Damage is reported when the replay gets there. */
        goes_on = !member && journal_cursor_next(&scout, nullptr);
    }
    journal_cursor_release(&scout);
    return goes_on;
}

void team_find_members(struct sealer *sealer, struct team *team)
{
    struct search search = {sealer, team, team->size - 1};
    const struct replay *replay = sealer->replay;
    for (unsigned i = 0; search.missing && i < replay->heap_size; i++) {
        const struct seal_lane *lane = replay->heap[i];
        struct record_worker_begin last = last_begin_of(lane->thread);
        struct membership *member = place_taken(team, &lane->cursor.record, &last);
        if (member && lane->thread)
            enrol(&search, member, lane->thread);
    }
    /* A new thread may take over the lane of one that is still busy now. */
    bool goes_on = true;
    for (uint64_t reach = 2; search.missing && goes_on; reach *= 4) {
        goes_on = false;
        for (unsigned i = JOURNAL_DEFINITION_LANE + 1; search.missing && i < replay->lane_count;
             i++)
            if (&replay->lanes[i] != team->forker->lane)
                goes_on |= search_lane(&search, &replay->lanes[i], reach);
    }
}
