/* The open regions of a task. */
#include "libtrace/seal/sealer.h"

#define DEPTH_LIMIT (1 << 20)

RARE void seal_grow_stack(struct seal_thread *thread)
{
    struct stack *stack = thread->stack;
    if (stack->capacity >= DEPTH_LIMIT)
        seal_reject(thread->sealer, "regions nest more than %d deep", DEPTH_LIMIT);
    stack->capacity = MAX(4, 2 * stack->capacity);
    stack->frames = g_renew(struct frame, stack->frames, stack->capacity);
}

G_GNUC_NO_INLINE void seal_leave_buried_tag(struct seal_thread *thread, unsigned tag)
{
    seal_leave(thread, seal_find_frame(thread, tag));
}

RARE void seal_cut_regions(struct seal_thread *thread)
{
    while (thread->stack->depth) {
        /* A program may well exit from inside a region of its own. */
        if (thread->sealer->cut || seal_top(thread)->tag != FRAME_USER) {
            seal_mark_cut(
                thread->sealer, "a thread ended inside %s",
                definitions_text(
                    thread->sealer->definitions,
                    thread->sealer->definitions->regions.at[seal_top(thread)->region].name));
            ATTACH(thread, CUT, 1);
        }
        seal_leave_to(thread, thread->stack->depth - 1);
    }
}
