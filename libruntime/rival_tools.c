#include "libruntime/rival_tools.h"

#include "libruntime/objects.h"
#include "libruntime/recorder.h"
#include "libtrace/support/keep_errno.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strings.h>

static struct loaded_object object_at(const void *address)
{
    struct loaded_object object = {.name = ""};
    object_containing((uintptr_t)address, &object);
    return object;
}

void report_rival_tools(void)
{
    KEEP_ERRNO;
    void *runtime = dlsym(RTLD_NEXT, "__kmpc_fork_call");
    if (!runtime) {
        dlerror();
        return;
    }
    const char *mode = getenv("OMP_TOOL"), *listed = getenv("OMP_TOOL_LIBRARIES");
    struct loaded_object first = object_at(dlsym(RTLD_DEFAULT, "ompt_start_tool"));
    struct loaded_object next = object_at(dlsym(RTLD_NEXT, "ompt_start_tool"));
    dlerror();
    /* The runtime's own definition only passes the call on. */
    bool is_hidden = first.end && !object_contains(&first, (void *)report_rival_tools) &&
                     !object_contains(&first, runtime);
    bool hides = next.end && !object_contains(&next, runtime);
    if (mode && *mode && strcasecmp(mode, "enabled") != 0)
        recorder_warn("OpenMP is not recorded, since OMP_TOOL is '%s'; unset it", mode);
    else if (is_hidden)
        recorder_warn("OpenMP is not recorded, since another OMPT tool comes first, in %s",
                      *first.name ? first.name : program_invocation_name);
    else if (hides || (listed && *listed))
        recorder_warn("the other OMPT tool, %s, does not run beside weft",
                      hides ? next.name : listed);
}
