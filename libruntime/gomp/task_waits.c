/* libgomp: taskwait, taskgroup and taskyield. */
#include "libruntime/gomp/tasks.h"

INTERPOSE_PLAIN(void, GOMP_taskwait, "GOMP_2.0", GROUP_TASKS, BY_CALLER)
{
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKWAIT, site_of_call(call));
    REAL(call.runtime, GOMP_taskwait)();
    note_wait_end(CONSTRUCT_TASKWAIT);
}

INTERPOSE(void, GOMP_taskwait_depend, "GOMP_5.0", GROUP_TASKS, BY_CALLER, (void **depend), (depend))
{
    if (scope_opens(GROUP_TASKS)) {
        NOTE(scope_begin, clock_now(), CONSTRUCT_TASKWAIT_DEPEND, site_of_call(call));
        note_depend_list(call.runtime, depend);
    }
    REAL(call.runtime, GOMP_taskwait_depend)(depend);
    note_wait_end(CONSTRUCT_TASKWAIT_DEPEND);
}

/* Programs spin on it, so it is recorded only on request. */
INTERPOSE_PLAIN(void, GOMP_taskyield, "GOMP_3.0",
                recorder.settings.runtime_detail ? GROUP_TASKS : 0, BY_CALLER)
{
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKYIELD, site_of_call(call));
    REAL(call.runtime, GOMP_taskyield)();
    note_scope_end(CONSTRUCT_TASKYIELD);
}

INTERPOSE_PLAIN(void, GOMP_taskgroup_start, "GOMP_4.0", GROUP_TASKS, BY_CALLER)
{
    taskgroup_begin(call.runtime, site_of_call(call));
}

INTERPOSE_PLAIN(void, GOMP_taskgroup_end, "GOMP_4.0", GROUP_TASKS, BY_CALLER)
{
    taskgroup_end(call.runtime, site_of_call(call));
}

void taskgroup_begin(const struct runtime *runtime, site_id site)
{
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKGROUP, site);
    REAL(runtime, GOMP_taskgroup_start)();
}

void taskgroup_end(const struct runtime *runtime, site_id site)
{
    note_scope_begin(GROUP_TASKS, CONSTRUCT_TASKGROUP_WAIT, site);
    REAL(runtime, GOMP_taskgroup_end)();
    note_wait_end(CONSTRUCT_TASKGROUP_WAIT);
    note_scope_end(CONSTRUCT_TASKGROUP);
}
