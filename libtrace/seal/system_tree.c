/* The machine, the host, and its packages, NUMA nodes and cores. */
#include "libtrace/seal/sealer.h"

#include "libtrace/support/number_list.h"

static uint32_t define_node(struct definitions *definitions, uint32_t parent,
                            const char *class_name, uint32_t name, OTF2_SystemTreeDomain domain)
{
    uint32_t node = definitions_unify_node(
        definitions, (struct def_node){name, definitions_intern(definitions, class_name), parent});
    definitions_unify_node_domain(definitions, (struct def_node_domain){node, domain});
    return node;
}

static uint32_t define_part(struct definitions *definitions, uint32_t parent,
                            const char *class_name, uint32_t number, OTF2_SystemTreeDomain domain)
{
    return define_node(definitions, parent, class_name,
                       definitions_printf(definitions, "%s %u", class_name, number), domain);
}

static void add_cpu(GPtrArray *cpus_by_node, uint32_t node, uint32_t cpu)
{
    while (cpus_by_node->len <= node)
        g_ptr_array_add(cpus_by_node, g_array_new(false, false, sizeof cpu));
    g_array_append_val(cpus_by_node->pdata[node], cpu);
}

uint32_t seal_system_tree(struct definitions *definitions, const char *host_name,
                          const struct launch_cpu *cpus, unsigned count)
{
    uint32_t machine =
        define_node(definitions, DEF_NONE, "machine", definitions_intern(definitions, "machine"),
                    OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    uint32_t host =
        define_node(definitions, machine, "node", definitions_intern(definitions, host_name),
                    OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    g_autoptr(GPtrArray) cpus_by_node =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (const struct launch_cpu *cpu = cpus; count--; cpu++) {
        uint32_t node =
            define_part(definitions, host, "package", cpu->package, OTF2_SYSTEM_TREE_DOMAIN_SOCKET);
        node = define_part(definitions, node, "NUMA node", cpu->numa_node,
                           OTF2_SYSTEM_TREE_DOMAIN_NUMA);
        node = define_part(definitions, node, "core", cpu->core, OTF2_SYSTEM_TREE_DOMAIN_CORE);
        add_cpu(cpus_by_node, node, cpu->number);
        add_cpu(cpus_by_node, host, cpu->number);
    }
    for (uint32_t node = 0; node < cpus_by_node->len; node++) {
        g_autofree char *list = number_list_format(cpus_by_node->pdata[node]);
        if (*list)
            definitions_add_node_property(
                definitions,
                (struct def_node_property){node,
                                           definitions_intern(definitions, PROPERTY_CPUS),
                                           OTF2_TYPE_STRING,
                                           {.stringRef = definitions_intern(definitions, list)}});
    }
    return host;
}
