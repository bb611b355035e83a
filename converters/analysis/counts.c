/* How many teams, tasks and collectives there were. */
#include "converters/analysis/analysis.h"

struct counts {
    uint64_t regions, leagues, collectives;
    uint64_t created, detached, dependences, outcomes[TASK_UNFINISHED + 1];
};

static void on_fork(void *context, const struct thread *thread, const struct team *team)
{
    struct counts *counts = context;
    ++*(team->is_league ? &counts->leagues : &counts->regions);
}

static void on_create(void *context, const struct thread *thread, const struct task *task)
{
    ((struct counts *)context)->created++;
}

static void on_detach(void *context, const struct thread *thread, const struct task *task)
{
    ((struct counts *)context)->detached++;
}

static void on_end(void *context, const struct thread *thread, const struct task *task)
{
    ((struct counts *)context)->outcomes[task->outcome]++;
}

static void on_dependence(void *context, const struct thread *thread,
                          const struct dependence *dependence)
{
    ((struct counts *)context)->dependences += dependence->edges;
}

static void on_collective(void *context, const struct thread *thread,
                          const struct collective_part *part)
{
    ((struct counts *)context)->collectives++;
}

static void *start(struct analysis *analysis)
{
    struct counts *counts = g_new0(struct counts, 1);
    model_observe(analysis->model,
                  &(struct observer){.fork = on_fork,
                                     .task_create = on_create,
                                     .task_detach = on_detach,
                                     .task_end = on_end,
                                     .dependence = on_dependence,
                                     .collective_begin = on_collective},
                  counts);
    return counts;
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct counts *counts = unit;
    if (!report)
        return;
    put_integer(section(report, "teams"), "parallel_regions", counts->regions);
    put_integer(section(report, "teams"), "leagues", counts->leagues);
    put_integer(section(report, "collectives"), "calls", counts->collectives);
    json_t *tasks = section(report, "tasks");
    put_integer(tasks, "created", counts->created);
    put_integer(tasks, "completed", counts->outcomes[TASK_COMPLETED]);
    put_integer(tasks, "cancelled", counts->outcomes[TASK_CANCELLED]);
    put_integer(tasks, "unfinished", counts->outcomes[TASK_UNFINISHED]);
    put_integer(tasks, "detached", counts->detached);
    put_integer(tasks, "dependences", counts->dependences);
}

const struct unit counts_unit = {start, finish};
