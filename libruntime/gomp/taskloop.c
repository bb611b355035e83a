/* libgomp: taskloop. */
#include "libruntime/gomp/must_have.h"
#include "libruntime/gomp/tasks.h"

/* libgomp runs all tasks of a loop at once if there are more than this for each thread. */
#define QUEUED_PER_THREAD 64

IMPORT(int, omp_get_num_threads, "OMP_1.0", (void));
IMPORT(void, GOMP_taskgroup_reduction_register, "GOMP_5.0", (void *reductions));

struct taskloop {
    struct task_source source;
    /* What the runtime gets. */
    void *data;
    copy_function copy;
    unsigned flags;
    bool has_group;
    const void *outer_stack;
};

static bool may_be_queued(const struct task_header *header, unsigned flags, uint64_t amount,
                          uint64_t iterations)
{
    uint64_t tasks = flags & GOMP_GRAINSIZE ? iterations / (amount ? amount : 1)
                     : amount < iterations  ? amount
                                            : iterations;
    int threads = REAL(header->runtime, omp_get_num_threads)();
    return !(header->flags & TASK_UNDEFERRED) && tasks <= QUEUED_PER_THREAD * (uint64_t)threads;
}

/* Given a copy function, the runtime would build all these tasks on the stack before it runs the
 * first. Without, they share one block. */
static void share_block(struct taskloop *loop)
{
    struct task_source *source = &loop->source;
    size_t size = (size_t)((source->size + source->alignment - 1) & -source->alignment);
    loop->data = must_have(aligned_alloc((size_t)source->alignment, size));
    loop->copy = nullptr;
    task_copy(loop->data, source);
    ((struct task_header *)loop->data)->has_bounds = true;
    ((struct task_header *)loop->data)->is_created_at_start = true;
}

/* weft opens the loop's taskgroup itself, to tell the making of tasks from the wait for them. */
static void begin_taskloop(struct taskloop *loop, unsigned flags, uint64_t amount,
                           uint64_t iterations, const void *stack)
{
    struct task_source *source = &loop->source;
    const struct runtime *runtime = source->header.runtime;
    loop->has_group = !(flags & GOMP_NOGROUP);
    loop->flags = (flags | GOMP_NOGROUP) & ~(unsigned)GOMP_REDUCTION;
    if (loop->has_group)
        taskgroup_begin(runtime, source->header.site);
    /* The word after the bounds points to the reductions. */
    if (loop->has_group && flags & GOMP_REDUCTION)
        REAL(runtime, GOMP_taskgroup_reduction_register)(((void **)source->data)[2]);

    loop->data = source;
    loop->copy = task_copy;
    if (!source->copy && !may_be_queued(&source->header, flags, amount, iterations))
        share_block(loop);
    source->header.has_bounds = true;
    loop->outer_stack = current_frame()->creator_stack;
    current_frame()->creator_stack = stack;
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKLOOP, source->header.site);
}

static void end_taskloop(struct taskloop *loop)
{
    note_scope_end(CONSTRUCT_TASKLOOP);
    current_frame()->creator_stack = loop->outer_stack;
    if (!loop->copy)
        free(loop->data);
    if (loop->has_group)
        taskgroup_end(loop->source.header.runtime, loop->source.header.site);
}

static uint64_t count_iterations(uint64_t start, uint64_t end, uint64_t step, bool ascends)
{
    return ascends ? (end - start - 1) / step + 1 : (start - end - 1) / -step + 1;
}

/* `amount` is the grain size or the number of tasks. */
#define TASKLOOP(name, type, ascends)                                                             \
    INTERPOSE(void, name, "GOMP_4.5", GROUP_TASKS, BY_BODY,                                       \
              (body_function body, void *data, copy_function copy, long size, long alignment,     \
               unsigned flags, unsigned long amount, int priority, type start, type end,          \
               type step),                                                                        \
              (body, data, copy, size, alignment, flags, amount, priority, start, end, step))     \
    {                                                                                             \
        name##_type *real = REAL(call.runtime, name);                                             \
        if ((ascends) ? start >= end : start <= end) {                                            \
            real(body, data, copy, size, alignment, flags, amount, priority, start, end, step);   \
            return;                                                                               \
        }                                                                                         \
        struct taskloop loop;                                                                     \
        task_source_init(&loop.source, call, body, data, copy, size, alignment, flags);           \
        begin_taskloop(&loop, flags, amount,                                                      \
                       count_iterations((uint64_t)start, (uint64_t)end, (uint64_t)step, ascends), \
                       __builtin_frame_address(0));                                               \
        real(task_run, loop.data, loop.copy, loop.source.size, loop.source.alignment, loop.flags, \
             amount, priority, start, end, step);                                                 \
        end_taskloop(&loop);                                                                      \
    }

TASKLOOP(GOMP_taskloop, long, step > 0)
TASKLOOP(GOMP_taskloop_ull, unsigned long long, (flags & GOMP_ASCENDS))
