#include "libruntime/launcher/topology.h"

#include "libtrace/journal/launch.h"

#include <hwloc.h>

static uint32_t index_of(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t cpu)
{
    hwloc_obj_t holder =
        hwloc_get_next_obj_covering_cpuset_by_type(topology, cpu->cpuset, type, nullptr);
    return holder ? holder->logical_index : type == HWLOC_OBJ_CORE ? cpu->logical_index : 0;
}

GArray *topology_read(void)
{
    GArray *cpus = g_array_new(false, false, sizeof(struct launch_cpu));
    hwloc_topology_t topology;
    /* The plug-ins find only I/O devices, and loading them takes longer than all the rest. */
    g_setenv("HWLOC_PLUGINS_PATH", "", true);
    if (hwloc_topology_init(&topology) != 0)
        return cpus;
    /* All ranks of a node must number its parts alike, whatever each is confined to. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (hwloc_topology_load(topology) == 0) {
        hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
        for (int number = hwloc_bitmap_first(all); number >= 0;
             number = hwloc_bitmap_next(all, number)) {
            hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology, (unsigned)number);
            struct launch_cpu cpu = {(uint32_t)number, index_of(topology, HWLOC_OBJ_CORE, unit),
                                     index_of(topology, HWLOC_OBJ_NUMANODE, unit),
                                     index_of(topology, HWLOC_OBJ_PACKAGE, unit)};
            g_array_append_val(cpus, cpu);
        }
    }
    hwloc_topology_destroy(topology);
    return cpus;
}
