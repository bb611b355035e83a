/* Notes the CUDA calls that hand work to a GPU or wait for it. A call's correlation number leads
 * to its activity records, and its place among the thread's records to its construct and task. */
#include "libruntime/device/cupti_parts.h"
#include "libruntime/device/offload.h"
#include "libruntime/names.h"

/* CUDA 13 has about 800 functions in either domain. */
#define CACHED_FUNCTIONS 2048

enum purpose {
    PURPOSE_UNSEEN,
    PURPOSE_OTHER,
    PURPOSE_ISSUE,
    PURPOSE_WAIT,
};

/* CUDA's runtime calls its driver, and the outermost call is the program's. */
static _Thread_local unsigned depth;
static _Thread_local bool is_recorded;

static enum purpose purpose_by_name(const char *name)
{
    if ((strstr(name, "Launch") && !strstr(name, "HostFunc")) ||
        (strstr(name, "Memcpy") && !strstr(name, "Node")))
        return PURPOSE_ISSUE;
    return strstr(name, "Synchronize") ? PURPOSE_WAIT : PURPOSE_OTHER;
}

static enum purpose purpose_of(bool is_driver, CUpti_CallbackId id, const char *name)
{
    static _Atomic uint8_t purposes[2][CACHED_FUNCTIONS];
    if (id >= CACHED_FUNCTIONS)
        return purpose_by_name(name);
    if (purposes[is_driver][id] == PURPOSE_UNSEEN)
        purposes[is_driver][id] = purpose_by_name(name);
    return purposes[is_driver][id];
}

static void begin_own_call(const char *function)
{
    is_recorded = is_recording(GROUP_DEVICES);
    if (!is_recorded)
        return;
    uint32_t name = name_of(function);
    NOTE(cuda_begin, clock_now(), name);
}

void cupti_note_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void *details)
{
    const CUpti_CallbackData *call = details;
    bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    if (!is_driver && domain != CUPTI_CB_DOMAIN_RUNTIME_API)
        return;
    enum purpose purpose = purpose_of(is_driver, id, call->functionName);
    if (purpose == PURPOSE_OTHER)
        return;

    bool is_own = !offload_call.is_wrapped && !offload_call.is_open;
    if (call->callbackSite == CUPTI_API_ENTER) {
        if (is_own && depth++ == 0)
            begin_own_call(call->functionName);
        if (purpose == PURPOSE_ISSUE && (is_own ? is_recorded : offload_call.is_operating))
            NOTE(gpu_call, clock_now(), call->correlationId);
    } else if (is_own && depth) {
        if (--depth == 0 && is_recorded)
            NOTE(cuda_end, thread_observe(), 0);
    }
}
