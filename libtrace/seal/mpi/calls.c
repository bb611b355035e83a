/* The Enter and Leave of MPI calls. */
#include "libtrace/seal/mpi/state.h"
#include "libtrace/seal/replay.h"

static G_GNUC_NO_INLINE uint32_t define_region(struct sealer *sealer,
                                               const struct mpi_function *function, site_id site)
{
    uint32_t region =
        seal_define_region(sealer, function->name, function->name, mpi_function_role(function),
                           OTF2_PARADIGM_MPI, seal_place(sealer, site));
    seal_cache_region(sealer, FRAME_MPI, function->value, site, region);
    return region;
}

/* A send is written before its call returns, so it takes a look ahead to leave out a failed one. */
static inline bool is_failing(const struct seal_thread *thread)
{
    return thread->lane && journal_cursor_peek(&thread->lane->cursor) == RECORD_mpi_failed;
}

void mpi_leave(struct seal_thread *thread)
{
    struct mpi_seal_thread *state = mpi_thread(thread);
    if (!state->function)
        return;
    seal_leave_tag(thread, FRAME_MPI);
    state->function = nullptr;
    state->operation.kind = state->second.kind = OPERATION_NONE;
    state->awaited_count = 0;
    state->window = nullptr;
}

ALWAYS_INLINE void enter(struct seal_thread *thread, const struct mpi_function *function,
                         site_id site)
{
    struct mpi_seal_thread *state = thread->mpi;
    uint32_t region = seal_cached_region(thread->sealer, FRAME_MPI, function->value, site);
    if (UNLIKELY(region == DEF_NONE))
        region = define_region(thread->sealer, function, site);
    if (UNLIKELY(state->callers != DEF_NONE)) {
        ATTACH(thread, CALLERS, state->callers);
        state->callers = DEF_NONE;
    }
    state->function = function;
    state->entered = thread->time;
    seal_enter(thread, (struct frame){region, FRAME_MPI, site});
}

/* An error handler has thrown the program out of its last call. */
RARE static void leave_abandoned_call(struct seal_thread *thread)
{
    mpi_leave(thread);
}

static inline const struct mpi_function *function_of(struct seal_thread *thread, uint16_t call)
{
    unsigned value = call & ~CALL_CONTINUES;
    if (LIKELY(value < MPI_VALUE_LIMIT && mpi_functions[value].name))
        return &mpi_functions[value];
    seal_reject(thread->sealer, "no MPI function has the number %u", value);
    return nullptr;
}

const struct mpi_function *mpi_begin(struct seal_thread *thread, uint16_t call, site_id site)
{
    struct mpi_seal_thread *state = mpi_thread(thread);
    const struct mpi_function *function = function_of(thread, call);
    if (UNLIKELY(!function || call & CALL_CONTINUES))
        return state->function && !is_failing(thread) ? function : nullptr;
    if (UNLIKELY(state->function))
        leave_abandoned_call(thread);
    enter(thread, function, site);
    return LIKELY(!is_failing(thread)) ? function : nullptr;
}

void seal_mpi_enter(struct seal_thread *thread, const struct record_mpi_enter *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    struct sealer *sealer = thread->sealer;
    if (thread->mpi->function && thread->mpi->function->shape == SHAPE_FINALIZE)
        thread->mpi->function = nullptr;
    if (function && function->shape == SHAPE_NEW_WINDOW)
        WRITE(thread, RmaCollectiveBegin);
    if (function && function->shape == SHAPE_INIT && mpi_comm(sealer, COMM_SELF_ID)) {
        mpi_begin_collective(thread, mpi_comm(sealer, COMM_WORLD_ID), OP(CREATE_HANDLE));
        thread->mpi->operation.object = mpi_comm(sealer, COMM_WORLD_ID)->id;
    }
}

void seal_mpi_leave(struct seal_thread *thread, const struct record_mpi_leave *record)
{
    struct mpi_seal_thread *state = mpi_thread(thread);
    if (record->shared_done)
        seal_mpi_shared_done(thread, &(struct record_mpi_shared_done){record->shared_done});
    if (UNLIKELY(state->function && state->function->shape == SHAPE_INIT) &&
        mpi_comm(thread->sealer, COMM_SELF_ID))
        WRITE(thread, CommCreate, mpi_comm(thread->sealer, COMM_SELF_ID)->id);
    if (state->operation.kind != OPERATION_NONE)
        mpi_end_blocking(thread);
    if (state->window)
        mpi_end_epoch(thread);
    mpi_leave(thread);
}

void seal_mpi_failed(struct seal_thread *thread, const struct record_mpi_failed *record)
{
    mpi_leave(thread);
}

static uint64_t time_of_next_record(const struct seal_thread *thread)
{
    struct record next = journal_cursor_look_ahead(&thread->sealer->replay->current->cursor);
    return next.kind ? timebase_convert(&thread->sealer->timebase, next.ticks) : UINT64_MAX;
}

void seal_mpi_polls(struct seal_thread *thread, const struct record_mpi_polls *record)
{
    const struct mpi_function *function = function_of(thread, record->call);
    if (!function)
        return;
    uint64_t end = seal_clock_to_time(thread->sealer, record->end);
    uint64_t inside = end - seal_clock_to_time(thread->sealer, record->end - record->ticks);
    /* The last polls may have been untimed, and faster than assumed. */
    end = MAX(MIN(end, time_of_next_record(thread)), thread->time);
    thread->sealer->records += record->polls;
    mpi_leave(thread);
    ATTACH(thread, POLLS, record->polls);
    ATTACH(thread, POLL_TIME, MIN(inside, end - thread->time));
    enter(thread, function, record->site);
    thread->time = end;
    mpi_leave(thread);
}

static uint32_t define_context(struct sealer *sealer, site_id site, uint32_t parent)
{
    struct definitions *definitions = sealer->definitions;
    const struct place *place = seal_place(sealer, site);
    const char *name = *place->function ? place->function : place->file;
    struct def_calling_context context = {.parent = parent};
    context.region =
        seal_define_region(sealer, name, name, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING,
                           &(struct place){"", place->file, 0});
    context.source_location = definitions_unify_source_location(
        definitions,
        (struct def_source_location){definitions_intern(definitions, place->file), place->line});
    return definitions_unify_calling_context(definitions, context);
}

void seal_mpi_callers(struct seal_thread *thread, const struct record_mpi_callers *record)
{
    struct mpi_seal_thread *state = mpi_thread(thread);
    struct id_map *contexts = &thread->sealer->mpi->contexts;
    uint32_t context = DEF_NONE;
    for (size_t i = record->tail_size / sizeof(site_id); i--;) {
        site_id site;
        memcpy(&site, (const char *)RECORD_TAIL(record) + i * sizeof site, sizeof site);
        uint64_t key = (uint64_t)context << 32 | site;
        void *known = id_map_get(contexts, key);
        context =
            known ? GPOINTER_TO_UINT(known) - 1 : define_context(thread->sealer, site, context);
        if (!known)
            id_map_put(contexts, key, GUINT_TO_POINTER(context + 1));
    }
    state->callers = context;
}
