#pragma once

#include "libruntime/recorder.h"

#include <stdlib.h>

/* For memory without which a call cannot reach the runtime. libgomp too gives up without memory. */
static inline void *must_have(void *memory)
{
    if (!memory) {
        recorder_warn("out of memory");
        abort();
    }
    return memory;
}
