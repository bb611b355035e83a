/* Parallel regions and leagues. */
#include "libtrace/seal/openmp/state.h"
#include "libtrace/seal/replay.h"

void team_free(void *pointer)
{
    struct team *team = pointer;
    for (uint32_t i = 0; i < team->capacity; i++) {
        task_clear(&team->members[i].implicit);
        g_free(team->members[i].implicit.stack.frames);
    }
    g_free(team->members);
    g_free(team);
}

static enum construct construct_of(const struct team *team)
{
    return team->is_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL;
}

static void write_fork(struct team *team)
{
    if (team->is_league)
        ATTACH(team->forker, LEAGUE, 1);
    WRITE(team->forker, ThreadFork, OTF2_PARADIGM_OPENMP, team->requested);
    team->fork_time = team->forker->time;
    team->is_shown = true;
}

/* Among this team and those of its forker that enclose it. */
static struct team *with_number(struct team *team, uint32_t number)
{
    while (team && team->number != number)
        team = team->outer_fork;
    return team;
}

/* It has most likely served the same construct before, and then keeps its regions. */
static struct team *take_spare_team(struct openmp_sealer *openmp, const struct record_fork *record)
{
    struct team *team = openmp->spare_teams ? openmp->spare_teams : g_new0(struct team, 1);
    if (!team->forker || team->site != record->site || team->is_league != record->is_league)
        team->region = team->barrier_region = DEF_NONE;
    openmp->spare_teams = team->outer_fork;
    team->site = record->site;
    team->is_league = record->is_league;
    team->fork_time = team->end_time = team->size = 0;
    team->is_shown = team->has_ended = false;
    return team;
}

void seal_fork(struct seal_thread *thread, const struct record_fork *record)
{
    struct openmp_sealer *openmp = thread->sealer->openmp;
    struct openmp_seal_thread *state = openmp_of(thread);
    struct team *outer = state->fork;
    /* Numbers rise, so deep nesting needs no search. */
    if (outer && (!outer->size || outer->has_ended ||
                  (record->number <= outer->number && with_number(outer, record->number)))) {
        seal_reject(thread->sealer, "thread %u forks twice", thread->index);
        return;
    }
    struct team *team = take_spare_team(openmp, record);
    team->number = record->number;
    team->forker = thread;
    team->outer_fork = outer;
    team->parent_comm = state->membership ? state->membership->team->comm : DEF_NONE;
    team->requested = record->requested;
    state->fork = team;
    state->last_fork = record->number;
    TAILQ_INSERT_TAIL(&openmp->teams, team, link);
    if (!thread->sealer->is_paused)
        write_fork(team);
}

void seal_next_fork(struct seal_thread *thread, const struct record_next_fork *record)
{
    seal_fork(thread, &(struct record_fork){next_team_number(openmp_of(thread)->last_fork),
                                            record->requested, record->site, record->is_league});
}

/* Members that never began, because the job was killed first, are left out. */
static void define_team(struct sealer *sealer, struct team *team)
{
    struct openmp_seal_thread *forker = team->forker->openmp;
    GArray *locations = forker->last_team.locations;
    bool is_same = locations->len == team->size && forker->last_team.parent == team->parent_comm;
    for (uint32_t i = 0; is_same && i < team->size; i++)
        is_same = team->members[i].thread &&
                  team->members[i].thread->location == g_array_index(locations, uint64_t, i);
    if (!is_same) {
        g_array_set_size(locations, 0);
        for (uint32_t i = 0; i < team->size; i++)
            if (team->members[i].thread)
                g_array_append_vals(locations, &(uint64_t){team->members[i].thread->location}, 1);
        forker->last_team.parent = team->parent_comm;
        forker->last_team.comm = openmp_define_comm(sealer, (const uint64_t *)locations->data,
                                                    locations->len, team->parent_comm);
    }
    team->comm = forker->last_team.comm;
}

static void assemble(struct sealer *sealer, struct team *team, uint32_t size)
{
    team->size = MAX(size, 1);
    if (team->size > team->capacity) {
        team->members = g_renew(struct membership, team->members, team->size);
        memset(team->members + team->capacity, 0,
               (team->size - team->capacity) * sizeof *team->members);
        team->capacity = team->size;
    }
    for (struct membership *member = team->members; member < team->members + team->size; member++)
        *member = (struct membership){
            .team = team,
            .implicit.stack = {member->implicit.stack.frames, 0, member->implicit.stack.capacity}};
    team->members[0].thread = team->forker;
    team_find_members(sealer, team);
    define_team(sealer, team);
    for (uint32_t i = 0, number = 0; i < team->size; i++)
        team->members[i].number = team->members[i].thread ? number++ : 0;
}

RARE void team_name_implicit_task(struct seal_thread *thread)
{
    const struct membership *member = thread->openmp->membership;
    uint32_t comm =
        member ? member->team->comm
               : openmp_define_comm(thread->sealer, &(uint64_t){thread->location}, 1, DEF_NONE);
    task_name_implicit(&implicit_task_of(thread->openmp)->name, comm, member ? member->number : 0);
}

static void write_begin(struct membership *member)
{
    struct seal_thread *thread = member->thread;
    struct stack *running_stack = thread->stack;
    if (thread != member->team->forker)
        seal_after(thread, member->team->fork_time);
    WRITE(thread, ThreadTeamBegin, member->team->comm);
    thread->stack = &member->implicit.stack;
    team_enter(thread, member->team, construct_of(member->team), &member->team->region);
    thread->stack = running_stack;
}

/* Users know a worker by its number in the outermost team. */
RARE static void name_worker(struct seal_thread *thread, const struct team *team, uint32_t number)
{
    struct definitions *definitions = thread->sealer->definitions;
    if (team->forker->index == 0 && !team->outer_fork && !team->is_league)
        definitions->locations.at[thread->location].name =
            definitions_printf(definitions, "OMP thread %u", number);
    thread->openmp->is_named = true;
}

static void set_membership(struct seal_thread *thread, struct membership *member)
{
    thread->openmp->membership = member;
    thread->leader = member && member->team->forker != thread ? member->team->forker : nullptr;
}

static void begin(struct membership *member)
{
    struct seal_thread *thread = member->thread;
    struct openmp_seal_thread *state = openmp_of(thread);
    struct task *implicit = &member->implicit;
    implicit->id = task_id(thread->index, 0);
    implicit->thread = thread;
    implicit->beneath = state->running;
    implicit->shown = state->running = implicit;
    thread->stack = &implicit->stack;
    member->outer = state->membership;
    member->has_begun = true;
    set_membership(thread, member);
    if (member->team->is_shown)
        write_begin(member);
}

void seal_primary_begin(struct seal_thread *thread, const struct record_primary_begin *record)
{
    struct team *team = openmp_of(thread)->fork;
    if (team && !team->size)
        assemble(thread->sealer, team, record->size);
    if (team && !team->members[0].has_begun && !team->has_ended)
        begin(&team->members[0]);
}

static struct team *find_team(const struct sealer *sealer, const struct record_worker_begin *record)
{
    const struct seal_thread *forker = id_map_get(&sealer->replay->threads, record->forker);
    return forker && forker->openmp ? with_number(forker->openmp->fork, record->number) : nullptr;
}

void seal_worker_begin(struct seal_thread *thread, const struct record_worker_begin *record)
{
    struct team *team = find_team(thread->sealer, record);
    if ((!team || openmp_is_busy(thread)) && seal_postpone(thread))
        return;
    if (team && !team->size)
        assemble(thread->sealer, team, record->size);
    if (!team || team->has_ended || openmp_is_busy(thread) || record->member >= team->size ||
        team->members[record->member].thread != thread) {
        seal_reject(thread->sealer, "thread %u begins in a team that was not forked",
                    thread->index);
        return;
    }
    begin(&team->members[record->member]);
    seal_limit_turn(thread);
    thread->openmp->last_begin = *record;
    if (!thread->openmp->is_named)
        name_worker(thread, team, record->member);
}

void seal_worker_again(struct seal_thread *thread, const struct record_worker_again *record)
{
    struct record_worker_begin again = begin_after(openmp_of(thread)->last_begin);
    seal_worker_begin(thread, &again);
}

static void end(struct membership *member, bool is_cut)
{
    struct seal_thread *thread = member->thread;
    struct openmp_seal_thread *state = thread->openmp;
    if (state->membership != member) {
        seal_reject(thread->sealer, "thread %u leaves its teams in the wrong order", thread->index);
        return;
    }
    if (UNLIKELY(state->running != &member->implicit))
        tasks_cut_above(thread, &member->implicit);
    if (UNLIKELY(is_cut))
        seal_cut_regions(thread);
    seal_leave_to(thread, 0);
    if (member->team->is_shown && is_cut)
        ATTACH(thread, CUT, 1);
    if (member->team->is_shown)
        WRITE(thread, ThreadTeamEnd, member->team->comm);
    task_clear(&member->implicit);
    set_membership(thread, member->outer);
    state->running = member->implicit.beneath;
    thread->stack = &state->running->shown->stack;
    /* libgomp's nested workers exit before their team has ended. */
    if (!thread->lane)
        seal_retire_thread(thread);
}

/* The runtime tells a worker of the barrier's end only at the next fork, so all end here. */
static void end_team(struct team *team, bool is_cut)
{
    for (uint32_t i = 0; i < team->size; i++)
        if (team->members[i].has_begun)
            team->end_time = MAX(team->end_time, team->members[i].thread->time + (i > 0));
    for (uint32_t i = 0; i < team->size; i++) {
        if (team->members[i].has_begun) {
            team->members[i].thread->time = team->end_time;
            end(&team->members[i], is_cut);
        }
    }
    team->has_ended = true;
}

void seal_team_end(struct seal_thread *thread, const struct record_team_end *record)
{
    struct team *team = openmp_of(thread)->fork;
    if (team && !team->has_ended)
        end_team(team, false);
    seal_limit_turn(thread);
}

static void join(struct team *team, bool is_cut)
{
    struct seal_thread *thread = team->forker;
    struct openmp_sealer *openmp = thread->sealer->openmp;
    if (!team->has_ended)
        end_team(team, is_cut);
    if (thread->sealer->error)
        return;
    seal_after(thread, team->end_time);
    if (team->is_shown && is_cut)
        ATTACH(thread, CUT, 1);
    if (team->is_shown)
        WRITE(thread, ThreadJoin, OTF2_PARADIGM_OPENMP);
    thread->openmp->fork = team->outer_fork;
    TAILQ_REMOVE(&openmp->teams, team, link);
    team->outer_fork = openmp->spare_teams;
    openmp->spare_teams = team;
}

void seal_join(struct seal_thread *thread, const struct record_join *record)
{
    if (openmp_of(thread)->fork)
        join(thread->openmp->fork, false);
    seal_limit_turn(thread);
}

void teams_cut(struct sealer *sealer)
{
    while (!TAILQ_EMPTY(&sealer->openmp->teams) && !sealer->error)
        join(TAILQ_LAST(&sealer->openmp->teams, team_list), true);
}

void openmp_show_teams(struct seal_thread *thread)
{
    for (struct team *team = TAILQ_FIRST(&thread->sealer->openmp->teams); team;
         team = TAILQ_NEXT(team, link)) {
        if (team->is_shown || team->has_ended)
            continue;
        seal_after(team->forker, thread->time - (team->forker == thread));
        write_fork(team);
        for (uint32_t i = 0; i < team->size; i++)
            if (team->members[i].has_begun)
                write_begin(&team->members[i]);
    }
}
