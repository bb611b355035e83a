/* OMPT: explicit tasks and their dependences. */
#include "libruntime/openmp/ompt.h"
#include "libruntime/openmp/taskwait_depend.h"
#include "libruntime/pause.h"

/* The recorded task or wait whose dependences are due. A doacross loop uses that callback too. */
static thread_local const ompt_data_t *dependent;

static void switch_to(ompt_data_t *next)
{
    note_task_switch(&next->value);
    ompt_thread.running = next->value;
}

void ompt_correct_running(ompt_data_t *task)
{
    if (task)
        switch_to(task);
}

static unsigned task_flags(int flags)
{
    return (flags & ompt_task_undeferred ? TASK_UNDEFERRED : 0) |
           (flags & ompt_task_untied ? TASK_UNTIED : 0) |
           (flags & ompt_task_final ? TASK_FINAL : 0) |
           (flags & ompt_task_mergeable ? TASK_MERGEABLE : 0) |
           (flags & ompt_task_target ? TASK_TARGET : 0);
}

/* A task that makes a taskloop's tasks without having met the taskloop is the runtime's own. */
static void reveal_splitter(void)
{
    uint64_t running = ompt_thread.running;
    if (!(running & (WORD_IN_TASKLOOP | WORD_SPLITTER | TASK_UNRECORDED)) &&
        running & TASK_ID_BITS) {
        DEFINE(splitter, running & TASK_ID_BITS);
        ompt_thread.running |= WORD_SPLITTER;
    }
}

static enum task_origin origin_of(int flags, bool has_dependences, const void *code)
{
    if (has_dependences)
        return ORIGIN_DEPENDENT;
    if (UNLIKELY(code == ompt_taskloop_code && code)) {
        reveal_splitter();
        return ORIGIN_TASKLOOP;
    }
    return flags & ompt_task_undeferred && taskwait_depend_was_for(code) ? ORIGIN_AWAITED
                                                                         : ORIGIN_PLAIN;
}

static void task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                        int flags, int has_dependences, const void *code)
{
    ompt_confirm_running(parent);
    /* The runtime asserts that this pseudo-task's data stays 0. */
    if (UNLIKELY(flags & ompt_task_taskwait)) {
        note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKWAIT_DEPEND, ompt_site(code));
        dependent = openmp_thread.scopes_left_out & 1 ? nullptr : task;
        return;
    }
    /* Clang gives the call that creates a target task no line. */
    site_id site = flags & ompt_task_target && ompt_thread.target_site ? ompt_thread.target_site
                                                                       : ompt_site(code);
    uint64_t word =
        note_task_create(site, task_flags(flags), origin_of(flags, has_dependences, code));
    task->value = word | WORD_IN_TEAM | (flags & ompt_task_untied ? WORD_UNTIED : 0);
    dependent = has_dependences && !(word & TASK_UNRECORDED) ? task : nullptr;
}

static enum dependence_kind kind_of(ompt_dependence_type_t type)
{
    switch (type) {
    case ompt_dependence_type_in:
        return DEPEND_IN;
    case ompt_dependence_type_mutexinoutset:
        return DEPEND_MUTEXINOUTSET;
    case ompt_dependence_type_inoutset:
        return DEPEND_INOUTSET;
    case ompt_dependence_type_out_all_memory:
    case ompt_dependence_type_inout_all_memory:
        return DEPEND_ALL_MEMORY;
    default:
        return DEPEND_OUT;
    }
}

static void dependences(ompt_data_t *task, const ompt_dependence_t *items, int count)
{
    if (task != dependent)
        return;
    dependent = nullptr;
    struct dependence_list list;
    list.count = 0;
    if (!taskwait_depend_add_items(&list))
        for (int i = 0; i < count; i++)
            dependence_list_add(&list, items[i].variable.ptr, kind_of(items[i].dependence_type));
    dependence_list_finish(&list);
}

/* An untied task that could not be queued runs its next part from within the last. The runtime
 * then names the task itself as the other side, both when it leaves and when it returns. */
static void toggle_untied(ompt_data_t *task)
{
    if (task->value & TASK_UNRECORDED || openmp_thread.noted_task != (task->value & TASK_ID_BITS))
        switch_to(task);
    else
        note_task_switch(&(uint64_t){TASK_BENEATH});
}

static void task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (status == ompt_task_switch || status == ompt_task_yield) {
        if (UNLIKELY(next == prior))
            toggle_untied(prior);
        else
            switch_to(next);
    } else if (UNLIKELY(status == ompt_taskwait_complete)) {
        note_wait_end(CONSTRUCT_TASKWAIT_DEPEND);
    } else if (UNLIKELY(!next)) {
        /* In a cancelled taskgroup the status of a fulfil is "cancel" too. */
        note_task_fulfil(prior->value);
    } else {
        bool is_cancelled = status == ompt_task_cancel || prior->value & WORD_DISCARDED;
        note_task_end(prior->value,
                      status == ompt_task_detach ? OUTCOME_DETACHED
                      : is_cancelled             ? OUTCOME_CANCELLED
                                                 : OUTCOME_COMPLETED,
                      &next->value);
        ompt_thread.running = next->value;
    }
}

static void cancel(ompt_data_t *task, int flags, const void *code)
{
    if (flags & ompt_cancel_discarded_task) {
        task->value |= WORD_DISCARDED;
    } else if (flags & ompt_cancel_activated) {
        note_scope_begin(GROUP_TASKS, CONSTRUCT_CANCEL, ompt_site_by_unwinding(code));
        note_scope_end(CONSTRUCT_CANCEL);
    }
}

static void adopt_running_task(void)
{
    ompt_data_t *task = nullptr;
    if (ompt_thread.running & TASK_UNRECORDED &&
        ompt_task_info(0, nullptr, &task, nullptr, nullptr, nullptr) == 2)
        switch_to(task);
}
ON_RESUME(adopt_running_task);

static void collect_tasks(ompt_function_lookup_t lookup)
{
    if (!is_enabled(GROUP_TASKS))
        return;
    LISTEN(task_create, task_create);
    LISTEN(task_schedule, task_schedule);
    LISTEN(dependences, dependences);
    LISTEN(cancel, cancel);
}
OMPT_COLLECTOR(collect_tasks);
