/* Notes the CUDA calls that hand work to a GPU or wait for it. A call's correlation number leads
 * to its activity records, and its place among the thread's records to its construct and task. */
#include "libruntime/device/cupti_parts.h"
#include "libruntime/device/offload.h"
#include "libruntime/names.h"

/* By domain and number, whether a function hands over work. The others wait for it. */
static bool issues_work[2][CUDA_FUNCTION_LIMIT];

/* CUDA's runtime calls its driver, and the outermost call is the program's. */
static thread_local unsigned depth;
static thread_local bool is_recorded;

bool cupti_choose_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name)
{
    bool *issues = &issues_work[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
    *issues = (strstr(name, "Launch") && !strstr(name, "HostFunc")) ||
              (strstr(name, "Memcpy") && !strstr(name, "Node"));
    return *issues || strstr(name, "Synchronize");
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
    bool is_own = !offload_call.is_wrapped && !offload_call.is_open;
    if (call->callbackSite == CUPTI_API_ENTER) {
        if (is_own && depth++ == 0)
            begin_own_call(call->functionName);
        if (issues_work[is_driver][id] && (is_own ? is_recorded : offload_call.is_operating))
            NOTE(gpu_call, clock_now(), call->correlationId);
    } else if (is_own && depth) {
        if (--depth == 0 && is_recorded)
            NOTE(cuda_end, thread_observe(), 0);
    }
}
