/* Attaches weft to an OpenMP runtime that has the tools interface, OMPT. */
#include "libruntime/openmp/ompt.h"

#include "libruntime/pause.h"
#include "libtrace/support/keep_errno.h"

#include <execinfo.h>

thread_local struct ompt_thread ompt_thread;
struct loaded_object ompt_runtime, ompt_tool;
ompt_get_task_info_t ompt_task_info;

extern void (*const __start_weft_ompt_collectors[])(ompt_function_lookup_t)
    __attribute__((visibility("hidden")));
extern void (*const __stop_weft_ompt_collectors[])(ompt_function_lookup_t)
    __attribute__((visibility("hidden")));

static ompt_set_callback_t set_callback;

void ompt_listen(ompt_callbacks_t event, ompt_callback_t callback)
{
    set_callback(event, callback);
}

site_id ompt_site_by_unwinding(const void *code)
{
    if (LIKELY(!object_contains(&ompt_runtime, code)))
        return ompt_site(code);
    KEEP_ERRNO;
    void *frames[12];
    int count = backtrace(frames, sizeof frames / sizeof *frames), at = 0;
    while (at < count && frames[at] != code)
        at++;
    /* Farther up lies an outer construct: the program reached this one by a tail call. */
    for (int last = at + 2; at < count && at <= last; at++)
        if (!object_contains(&ompt_runtime, frames[at]))
            return ompt_site(frames[at]);
    return 0;
}

static int control_tool(uint64_t command, uint64_t modifier, void *argument, const void *code)
{
    /* omp_control_tool_t and omp_control_tool_result_t, which only omp.h declares. */
    enum {
        START = 1,
        PAUSE = 2,
        FLUSH = 3,
        END = 4,
        SUCCESS = 0,
        IGNORED = 1
    };
    static _Atomic bool has_ended;
    if (command == END)
        has_ended = true;
    if (command == PAUSE || command == END || (command == START && !has_ended))
        set_recording(command == START);
    else if (command != FLUSH) /* each record is in the file already */
        return IGNORED;
    return SUCCESS;
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *unused)
{
    set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    ompt_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
    object_containing((uintptr_t)initialize, &ompt_tool);
    /* A runtime that is linked into the executable cannot be told from the program. */
    if (object_containing((uintptr_t)lookup, &ompt_runtime) && !*ompt_runtime.name)
        ompt_runtime = (struct loaded_object){};
    LISTEN(control_tool, control_tool);
    for (void (*const *collector)(ompt_function_lookup_t) = __start_weft_ompt_collectors;
         is_enabled(GROUP_TEAMS) && collector != __stop_weft_ompt_collectors; collector++)
        (*collector)(lookup);
    note_scope_end(CONSTRUCT_INITIALIZATION);
    return true;
}

static void finalize(ompt_data_t *unused)
{
    recorder_take_clock_pair();
}

EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    if (!recorder_start())
        return nullptr;
    note_scope_begin(GROUP_TEAMS, CONSTRUCT_INITIALIZATION, 0);
    return &tool;
}
