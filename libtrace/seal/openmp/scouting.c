/* A team's first record names all its members, but each worker notes only its own begin. A worker
 * is reserved before any member begins, so the next begin in its lane is the one for this team. */
#include "libtrace/seal/openmp/state.h"
#include "libtrace/seal/replay.h"

/* Whether the lane's next begin as a worker is for this team. Enrols the thread if so. */
static bool enrol_from(struct sealer *sealer, struct seal_lane *lane, struct team *team)
{
    struct journal_cursor scout = journal_cursor_fork(&lane->cursor);
    uint32_t index = lane->thread ? lane->thread->index : 0;
    bool found = lane->has_record;
    /* Damage is reported when the replay gets there. */
    for (; found && scout.record.kind != RECORD_worker_begin;
         found = journal_cursor_next(&scout, NULL))
        if (scout.record.kind == RECORD_thread_begin)
            index = ((const struct record_thread_begin *)scout.record.fields)->index;

    const struct record_worker_begin *begin = scout.record.fields;
    lane->next_team = found ? (uint64_t)begin->forker << 32 | begin->number : UINT64_MAX;
    found = found && lane->next_team == team->name && begin->member < team->size &&
            !team->members[begin->member].thread;
    if (found)
        team->members[begin->member].thread = seal_thread_at(sealer, index);
    journal_cursor_release(&scout);
    return found;
}

void team_find_members(struct sealer *sealer, struct team *team)
{
    struct replay *replay = sealer->replay;
    unsigned missing = team->size - 1;
    for (unsigned i = JOURNAL_DEFINITION_LANE + 1; missing && i < replay->lane_count; i++) {
        struct seal_lane *lane = &replay->lanes[i];
        /* `next_team` keeps the search linear: no stretch of a lane is read more than twice. */
        bool may_join =
            !lane->thread || (lane->thread->index != 0 && !openmp_is_busy(lane->thread));
        if (may_join && (!lane->next_team || lane->next_team == team->name))
            missing -= enrol_from(sealer, lane, team);
    }
}
