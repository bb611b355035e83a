/* The life cycle of the sealer's OpenMP part and of the runtime's threads. */
#include "libtrace/seal/openmp/state.h"

RARE struct openmp_seal_thread *openmp_thread_new(struct seal_thread *thread)
{
    struct openmp_seal_thread *state = thread->openmp = g_new0(struct openmp_seal_thread, 1);
    state->initial = (struct task){.id = task_id(thread->index, 0),
                                   .stack = thread->own_stack,
                                   .thread = thread,
                                   .shown = &state->initial};
    state->running = &state->initial;
    state->last_team.locations = g_array_new(false, false, sizeof(uint64_t));
    thread->own_stack = (struct stack){};
    thread->stack = &state->initial.stack;
    return state;
}

bool openmp_is_busy(const struct seal_thread *thread)
{
    return thread->openmp &&
           (thread->openmp->running != &thread->openmp->initial || thread->openmp->fork);
}

uint64_t openmp_running_task(const struct seal_thread *thread)
{
    uint64_t id = thread->openmp ? thread->openmp->running->shown->id : 0;
    return (uint32_t)id ? id : 0;
}

static void define_paradigm(struct sealer *sealer)
{
    struct definitions *definitions = sealer->definitions;
    if (sealer->openmp->locations_group != DEF_NONE)
        return;
    uint32_t name = definitions_intern(definitions, "OpenMP");
    definitions_add_paradigm(
        definitions,
        (struct def_paradigm){OTF2_PARADIGM_OPENMP, name, OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN});
    definitions_add_paradigm_property(
        definitions, (struct def_paradigm_property){
                         OTF2_PARADIGM_OPENMP,
                         OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                         OTF2_TYPE_STRING,
                         {.stringRef = definitions_intern(definitions, "Thread team ${id}")}});
    /* It has to precede the teams' groups. Its members are filled in at the end. */
    sealer->openmp->locations_group = definitions_add_group(
        definitions, (struct def_group){.name = name,
                                        .type = OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                        .paradigm = OTF2_PARADIGM_OPENMP});
}

RARE uint32_t openmp_define_comm(struct sealer *sealer, const uint64_t *locations, uint32_t count,
                                 uint32_t parent)
{
    define_paradigm(sealer);
    uint32_t group = definitions_unify_group(sealer->definitions,
                                             (struct def_group){.type = OTF2_GROUP_TYPE_COMM_GROUP,
                                                                .paradigm = OTF2_PARADIGM_OPENMP,
                                                                .count = count,
                                                                .members = locations});
    return definitions_unify_comm(
        sealer->definitions,
        (struct def_comm){.group = group, .parent = parent, .second_group = DEF_NONE});
}

static void rename_thread(struct seal_thread *thread, const char *kind, const char *name)
{
    struct definitions *definitions = thread->sealer->definitions;
    if (thread->index == 0)
        return;
    thread->kind = kind;
    definitions->locations.at[thread->location].name =
        definitions_printf(definitions, "%s %u", name, thread->index);
}

void seal_openmp_thread(struct seal_thread *thread, const struct record_openmp_thread *record)
{
    define_paradigm(thread->sealer);
    if (record->kind == OPENMP_THREAD_HELPER) {
        rename_thread(thread, "helper", "OMP hidden helper");
        openmp_of(thread)->is_named = true;
        return;
    }
    if (record->kind == OPENMP_THREAD_WORKER)
        rename_thread(thread, "worker", "OMP worker");
    if (record->kind == OPENMP_THREAD_GONE)
        seal_leave_tag(thread, CONSTRUCT_SHUTDOWN_WAIT);
    seal_parameter(thread, PARAMETER_ATTACHED, record->kind != OPENMP_THREAD_GONE);
}

/* The runtime now waits for the remaining tasks, and has no callback for that. */
void openmp_begin_shutdown(struct seal_thread *thread)
{
    if (!thread->sealer->openmp->tasks.count || !thread->openmp || openmp_is_busy(thread))
        return;
    seal_cut_regions(thread);
    seal_enter_construct(thread, CONSTRUCT_SHUTDOWN_WAIT, 0);
}

static void start(struct sealer *sealer)
{
    struct openmp_sealer *openmp = sealer->openmp = g_new0(struct openmp_sealer, 1);
    openmp->locations_group = DEF_NONE;
    TAILQ_INIT(&openmp->teams);
}

static void finish(struct sealer *sealer)
{
    struct openmp_sealer *openmp = sealer->openmp;
    if (!TAILQ_EMPTY(&openmp->teams))
        seal_mark_cut(sealer, "it exited inside a parallel region");
    if (openmp->tasks.count)
        seal_mark_cut(sealer, "it exited before all its tasks had completed");
    tasks_cut_waiting(sealer);
    teams_cut(sealer);

    openmp->locations = g_new(uint64_t, sealer->threads->len);
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct seal_thread *thread = sealer->threads->pdata[i];
        openmp->locations[i] = sealer->definitions->locations.at[i].id;
        if (thread->openmp)
            tasks_cut_above(thread, &thread->openmp->initial);
    }
    if (openmp->locations_group != DEF_NONE) {
        struct def_group *group = &sealer->definitions->groups.at[openmp->locations_group];
        group->count = sealer->threads->len;
        group->members = openmp->locations;
    }
}

static void release(struct sealer *sealer)
{
    struct openmp_sealer *openmp = sealer->openmp;
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct openmp_seal_thread *state =
            ((struct seal_thread *)sealer->threads->pdata[i])->openmp;
        if (!state)
            continue;
        task_clear(&state->initial);
        g_free(state->initial.stack.frames);
        g_array_unref(state->last_team.locations);
        g_free(state->dependences.at);
        g_free(state);
    }
    for (struct team *team; (team = TAILQ_FIRST(&openmp->teams)); team_free(team))
        TAILQ_REMOVE(&openmp->teams, team, link);
    id_map_clear(task_table_gather(&openmp->tasks), task_free);
    id_map_clear(&openmp->splitters, nullptr);
    id_map_clear(&openmp->locks, g_free);
    for (struct team *team; (team = openmp->spare_teams); team_free(team))
        openmp->spare_teams = team->outer_fork;
    for (struct task *task; (task = openmp->spare_tasks); task_free(task))
        openmp->spare_tasks = task->beneath;
    g_free(openmp->predecessors.at);
    g_free(openmp->locations);
    g_free(openmp);
}

const struct seal_part openmp_seal_part = {start, finish, release};
