#pragma once

#include <glib.h>
#include <sched.h>

/* How many cores the process may run on. */
static inline size_t usable_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return g_get_num_processors();
    return (size_t)CPU_COUNT(&allowed);
}
