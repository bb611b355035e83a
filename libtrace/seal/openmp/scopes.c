/* Worksharing, barriers and the other constructs that are just regions. */
#include "libtrace/seal/openmp/state.h"

static bool is_worksharing(unsigned tag)
{
    return tag >= CONSTRUCT_LOOP && tag <= CONSTRUCT_WORKSHARE;
}

ALWAYS_INLINE const struct frame *find_worksharing(const struct seal_thread *thread)
{
    const struct stack *stack = thread->stack;
    for (uint32_t depth = stack->depth; depth--;)
        if (is_worksharing(stack->frames[depth].tag))
            return &stack->frames[depth -
                                  (depth && stack->frames[depth].tag == CONSTRUCT_SINGLE_BLOCK)];
    return nullptr;
}

/* Worksharing holds no barrier and no other worksharing. So one that is still open had an end
 * that the runtime does not report: it was cancelled, or it is a `single` from GCC. */
static inline bool ends_worksharing(enum construct construct)
{
    return is_worksharing(construct) || (constructs[construct].activity == ACTIVITY_BARRIER &&
                                         construct != CONSTRUCT_RUNTIME_BARRIER);
}

/* What was entered since is still open in truth, so it goes on outside the worksharing. */
G_GNUC_NO_INLINE static void end_unreported(struct seal_thread *thread,
                                            const struct frame *worksharing)
{
    const struct frame *above = worksharing, *end = thread->stack->frames + thread->stack->depth;
    while (above < end && is_worksharing(above->tag))
        above++;
    size_t count = (size_t)(end - above);
    g_autofree struct frame *open = g_memdup2(above, count * sizeof *above);
    seal_leave(thread, worksharing);
    for (size_t i = 0; i < count; i++)
        seal_enter(thread, open[i]);
}

ALWAYS_INLINE void end_worksharing(struct seal_thread *thread)
{
    const struct frame *unended = find_worksharing(thread);
    if (UNLIKELY(unended))
        end_unreported(thread, unended);
}

void seal_join_barrier(struct seal_thread *thread, const struct record_join_barrier *record)
{
    const struct membership *member = openmp_of(thread)->membership;
    end_worksharing(thread);
    if (member)
        team_enter(thread, member->team, CONSTRUCT_JOIN_BARRIER, &member->team->barrier_region);
}

ALWAYS_INLINE void begin(struct seal_thread *thread, enum construct construct, site_id site)
{
    if (construct >= CONSTRUCT_COUNT) {
        seal_reject(thread->sealer, "construct %u is unknown", construct);
        return;
    }
    if (ends_worksharing(construct))
        end_worksharing(thread);
    if (UNLIKELY(construct == CONSTRUCT_SINGLE_BLOCK))
        seal_enter_construct(thread, CONSTRUCT_SINGLE, site);
    seal_enter_construct(thread, construct, site);
}

void seal_scope_begin(struct seal_thread *thread, const struct record_scope_begin *record)
{
    if (record->construct == CONSTRUCT_JOIN_BARRIER)
        seal_join_barrier(thread, nullptr);
    else
        begin(thread, record->construct, record->site);
}

void seal_scope_end(struct seal_thread *thread, const struct record_scope_end *record)
{
    /* The end of a `single` block is also that of the construct around it. */
    if (record->construct != CONSTRUCT_SINGLE_BLOCK && seal_leave_top(thread, record->construct))
        return;
    /* The runtime may name another kind of worksharing at the end than at the begin. */
    if (is_worksharing(record->construct))
        seal_leave(thread, find_worksharing(thread));
    else
        seal_leave_buried_tag(thread, record->construct);
}

void seal_chunk(struct seal_thread *thread, const struct record_chunk *record)
{
    ATTACH(thread, ITERATIONS, record->iterations);
    seal_parameter(thread, PARAMETER_CHUNK, record->first);
}

void seal_short_chunk(struct seal_thread *thread, const struct record_short_chunk *record)
{
    seal_chunk(thread, &(struct record_chunk){record->first, record->iterations});
}

ALWAYS_INLINE void begin_with_chunk(struct seal_thread *thread, enum construct construct,
                                    site_id site, struct record_chunk chunk)
{
    begin(thread, construct, site);
    if (chunk.iterations)
        seal_chunk(thread, &chunk);
}

void seal_static_begin(struct seal_thread *thread, const struct record_static_begin *record)
{
    begin_with_chunk(thread, record->construct, record->site,
                     (struct record_chunk){record->first, record->iterations});
}

void seal_small_loop(struct seal_thread *thread, const struct record_small_loop *record)
{
    begin_with_chunk(thread, CONSTRUCT_LOOP_STATIC, record->site,
                     (struct record_chunk){record->first, record->iterations});
}
