/* Parallel regions and leagues: their forks, members and joins. */
#include "libtrace/model/engine.h"

void team_release(struct engine *engine, struct team *team)
{
    if (--team->references)
        return;
    EMIT(team_gone, team->fork.thread, team);
    RECYCLE(team);
}

static struct team *new_team(struct engine *engine, struct thread *thread)
{
    return NEW(struct team, .id = ++thread->process->private->teams, .size = 1, .comm = DEF_NONE,
               .level = thread->task->team->level + 1, .fork = moment_now(engine, thread),
               .depth = thread->task->depth);
}

static void push_implicit_task(struct thread *thread, struct team *team, uint32_t member)
{
    team->references++;
    thread->task =
        NEW(struct task, .team = team, .member = member, .depth = team->depth, .references = 1,
            .base = thread->depth, .host = thread, .below = thread->task);
}

void team_begin_own(struct thread *thread)
{
    push_implicit_task(thread, NEW(struct team, .size = 1, .fork.thread = thread), 0);
}

void team_end_own(struct engine *engine, struct thread *thread)
{
    task_release(engine, g_steal_pointer(&thread->task));
}

/* Tells the team's workers that they are wanted, or no longer. */
static void call_members(struct engine *engine, const struct team *team, bool called)
{
    if (team->comm == DEF_NONE)
        return;
    const struct communicator *communicator = &engine->model.communicators[team->comm];
    for (uint32_t i = 1; i < communicator->size; i++) {
        struct thread *member = communicator->members[i];
        if (member && member->called != called) {
            member->called = called;
            status_refresh(engine, member);
        }
    }
}

static void set_members(struct engine *engine, struct team *team, uint32_t comm)
{
    team->comm = comm;
    if (comm != DEF_NONE)
        team->size = MAX(engine->model.communicators[comm].size, 1);
}

void team_fork(struct engine *engine, struct thread *thread, const struct event *event)
{
    account_work(engine, thread);
    struct team *team = new_team(engine, thread);
    set_members(engine, team, event->ref);
    team->is_league = event_attribute(event, ATTRIBUTE_LEAGUE);
    team->references = 1;
    team->fork_depth = thread->depth;
    team->encountering = thread->task;
    team->encountering->references++;
    team->outer_fork = thread->forked;
    thread->forked = team;
    EMIT(fork, thread, team);
    status_refresh(engine, thread);
    call_members(engine, team, true);
}

static void end_fork(struct engine *engine, struct thread *thread)
{
    struct team *team = thread->forked;
    thread->forked = team->outer_fork;
    if (team->begun < team->size)
        call_members(engine, team, false);
    team->encountering->depth = MAX(team->encountering->depth, team->depth);
    EMIT(join, thread, team);
    task_release(engine, g_steal_pointer(&team->encountering));
    team_release(engine, team);
}

void team_join(struct engine *engine, struct thread *thread, const struct event *event)
{
    const struct team *team = thread->forked;
    if (!team) {
        flaw(engine, RULE_TEAM_INCOMPLETE, thread, "a join has no fork");
        return;
    }
    /* Other tools may record a worker's end after the join. */
    uint32_t done = engine->model.is_weft ? team->ended : team->begun;
    if (done != team->size && !event_has(event, ATTRIBUTE_CUT))
        flaw(engine, RULE_TEAM_INCOMPLETE, thread,
             "at the join of a team of %u, %u members have begun and %u have ended", team->size,
             team->begun, team->ended);
    end_fork(engine, thread);
    status_refresh(engine, thread);
}

static uint32_t member_number(const struct communicator *communicator, const struct thread *thread)
{
    if (communicator->is_self)
        return 0;
    uint32_t likely = (uint32_t)(thread - thread->process->threads);
    if (likely < communicator->size && communicator->members[likely] == thread)
        return likely;
    for (uint32_t i = 0; i < communicator->size; i++)
        if (communicator->members[i] == thread)
            return i;
    return DEF_NONE;
}

static struct team *find_fork(struct engine *engine, const struct thread *forker, uint32_t comm)
{
    for (struct team *team = forker ? forker->forked : nullptr; team; team = team->outer_fork) {
        if (team->comm == DEF_NONE)
            set_members(engine, team, comm);
        if (team->comm == comm)
            return team->begun < team->size ? team : nullptr;
    }
    return nullptr;
}

void team_begin(struct engine *engine, struct thread *thread, const struct event *event)
{
    if (!is_defined(engine, thread, event->ref, "team"))
        return;
    const struct communicator *communicator = &engine->model.communicators[event->ref];
    uint32_t member = member_number(communicator, thread);
    struct team *team =
        member == DEF_NONE
            ? nullptr
            : find_fork(engine, member ? communicator->members[0] : thread, event->ref);
    if (!team) {
        flaw(engine, RULE_TEAM_INCOMPLETE, thread, "%s",
             member == DEF_NONE ? "the thread begins in a team that it is no member of"
                                : "the thread begins in a team that was not forked");
        team = new_team(engine, thread);
        team->comm = event->ref;
        member = 0;
    }
    account_work(engine, thread);
    team->begun++;
    thread->called = false;
    push_implicit_task(thread, team, member);
    thread->task->started = moment_now(engine, thread);
    EMIT(team_begin, thread, thread->task);
    status_refresh(engine, thread);
}

static void end_member(struct engine *engine, struct thread *thread)
{
    struct task *task = thread->task;
    frames_abandon(engine, thread);
    account_work(engine, thread);
    task->team->ended++;
    task->team->depth = MAX(task->team->depth, task->depth);
    EMIT(team_end, thread, task);
    thread->task = task->below;
    task_release(engine, task);
}

void team_end(struct engine *engine, struct thread *thread, const struct event *event)
{
    while (thread->task->id)
        task_suspend(engine, thread);
    if (!thread->task->below || thread->task->team->comm != event->ref)
        flaw(engine, RULE_TEAM_INCOMPLETE, thread, "the thread ends in a team it has not begun in");
    if (thread->task->below)
        end_member(engine, thread);
    status_refresh(engine, thread);
}

void teams_abandon(struct engine *engine, struct thread *thread)
{
    while (thread->task->below) {
        if (thread->task->id) {
            frames_abandon(engine, thread);
            task_suspend(engine, thread);
        } else {
            flaw_at(engine, RULE_TEAM_INCOMPLETE, thread->task->started,
                    "the thread begins in a team and never ends");
            end_member(engine, thread);
        }
    }
    while (thread->forked) {
        flaw_at(engine, RULE_TEAM_INCOMPLETE, thread->forked->fork, "a fork has no join");
        end_fork(engine, thread);
    }
}
