/* The dependence graph: who still waits for whom, and the longest chain of work through it. A join
 * node is a struct task without a team, which exists only while some member is open. */
#include "libtrace/model/engine.h"

#include <inttypes.h>

static struct moment moment_of(const struct engine *engine, struct ending ending)
{
    return (struct moment){ending.thread ? &engine->model.threads[ending.thread - 1] : nullptr,
                           ending.time};
}

struct moment model_task_end(struct model *model, const struct process *process, uint64_t id)
{
    struct engine *engine = (struct engine *)model;
    return moment_of(engine, history_get(&engine->history, &process->private->history, id));
}

static void wait_for(struct task *successor, struct task *predecessor)
{
    id_list_append(&predecessor->successors, (uintptr_t)successor);
    successor->references++;
    if (!successor->waiting_for++ && successor->id && successor->team && !successor->started.thread)
        successor->team->blocked++;
}

static bool is_known(struct engine *engine, const struct thread *thread, uint64_t id, bool known)
{
    if (!known)
        flaw(engine, RULE_UNKNOWN_PREDECESSOR, thread, "there is no %s %" PRIu64,
             id & JOIN_ID_BIT ? "join node" : "task", id & ~JOIN_ID_BIT);
    return known;
}

void dependence_after(struct engine *engine, struct thread *thread, uint64_t id)
{
    struct process_private *process = thread->process->private;
    struct task *open = id_map_get(&process->tasks, id);
    struct ending ending = open && open->team
                               ? (struct ending){}
                               : history_get(&engine->history, &process->history, id);
    if (!is_known(engine, thread, id, open || ending.tasks))
        return;
    bool is_taskwait = !thread->creating;
    struct task *task = is_taskwait ? thread->task : id_map_get(&process->tasks, thread->creating);
    if (!task || task == open || (open && !is_taskwait && task->started.thread)) {
        flaw(engine, RULE_DEPENDENCE_ORDER, thread, "a task runs before its predecessor %" PRIu64,
             id & ~JOIN_ID_BIT);
        return;
    }
    if (open)
        wait_for(task, open);
    task->depth = MAX(task->depth, ending.depth);
    if (!is_taskwait)
        id_list_append(&task->predecessors, id);
    struct dependence dependence = {id, is_taskwait ? 0 : task->id,
                                    is_taskwait ? 0 : MAX(ending.tasks, 1)};
    EMIT(dependence, thread, &dependence);
}

static void absorb(struct ending *node, struct ending member)
{
    node->depth = MAX(node->depth, member.depth);
    if (member.thread && member.time >= node->time) {
        node->time = member.time;
        node->thread = member.thread;
    }
}

void dependence_join(struct engine *engine, struct thread *thread, uint64_t id, uint64_t member)
{
    struct process_private *process = thread->process->private;
    struct task *open = id_map_get(&process->tasks, member);
    struct ending ending = history_get(&engine->history, &process->history, member);
    if (!is_known(engine, thread, member, !(member & JOIN_ID_BIT) && (open || ending.tasks)))
        return;
    id |= JOIN_ID_BIT;
    struct ending *summary = history_edit(&engine->history, &process->history, id);
    summary->tasks++;
    absorb(summary, ending);
    if (open) {
        struct task *node = id_map_get(&process->tasks, id);
        if (!node) {
            node = NEW(struct task, .id = id, .references = 1);
            id_map_put(&process->tasks, id, node);
        }
        wait_for(node, open);
    }
    EMIT(dependence, thread, (&(struct dependence){member, id, 0}));
}

static uint32_t release_successors(struct engine *engine, const struct thread *thread,
                                   struct task *task, struct ending ending);

static uint32_t release_node(struct engine *engine, const struct thread *thread, struct task *node,
                             struct ending member)
{
    struct process_private *process = thread->process->private;
    struct ending *summary = history_edit(&engine->history, &process->history, node->id);
    absorb(summary, member);
    if (node->waiting_for)
        return 0;
    uint32_t released = release_successors(engine, thread, node, *summary);
    task_release(engine, id_map_take(&process->tasks, node->id));
    return released;
}

static uint32_t release_successors(struct engine *engine, const struct thread *thread,
                                   struct task *task, struct ending ending)
{
    const struct id_list successors = task->successors;
    task->successors = (struct id_list){};
    uint32_t released = 0;
    for (unsigned i = 0; i < successors.count; i++) {
        struct task *successor = (struct task *)(uintptr_t)successors.at[i];
        successor->waiting_for--;
        successor->depth = MAX(successor->depth, ending.depth);
        if (!successor->team) {
            released += release_node(engine, thread, successor, ending);
        } else if (successor->started.thread || !successor->id) {
            successor->last_child = moment_now(engine, thread);
        } else if (!successor->waiting_for && successor->outcome == TASK_OPEN) {
            successor->ready = moment_now(engine, thread);
            successor->team->blocked--;
            released++;
        }
        task_release(engine, successor);
    }
    g_free(successors.at);
    return released;
}

void dependences_release(struct engine *engine, const struct thread *thread, struct task *task)
{
    struct ending ending = {engine->model.now, task->depth, thread->index + 1, 1};
    history_put(&engine->history, &thread->process->private->history, task->id, ending);
    task->successors_released = release_successors(engine, thread, task, ending);
}

void dependences_synchronise(struct engine *engine, struct thread *thread,
                             const struct region *region, bool leaves, bool is_cut)
{
    struct task *task = thread->task;
    if (!leaves) {
        thread->creating = 0;
        task->barriers += region->state == STATE_BARRIER;
    } else if (is_construct(region, CONSTRUCT_TASKWAIT_DEPEND)) {
        if (task->waiting_for && !is_cut && !thread->process->paused)
            flaw(engine, RULE_DEPENDENCE_ORDER, thread,
                 "a taskwait ends while %u of its predecessors have not completed",
                 task->waiting_for);
    } else {
        bool for_team = region->state == STATE_BARRIER;
        task->depth = MAX(task->depth, for_team ? task->team->depth : task->children_depth);
    }
}
