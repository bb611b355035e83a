#include "libtrace/seal/functions.h"

#include "libtrace/support/order.h"

#include <glib.h>

static GArray **index_of(Dwfl_Module *module)
{
    void **own_data;
    dwfl_module_info(module, &own_data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    return (GArray **)own_data;
}

static int by_address(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    return a->address != b->address ? ORDER(a->address, b->address) : a->precedence - b->precedence;
}

static GArray *list_functions(Dwfl_Module *module)
{
    GArray *functions = g_array_new(false, false, sizeof(struct function));
    /* The sort is stable, so of equal names the table's first comes last. */
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
        if (!name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        int binding = GELF_ST_BIND(symbol.st_info);
        struct function function = {address, symbol.st_size, name,
                                    (binding != STB_LOCAL) + (binding == STB_GLOBAL)};
        g_array_append_val(functions, function);
    }
    g_array_sort(functions, by_address);
    return functions;
}

const struct function *function_at(Dwfl_Module *module, uint64_t address)
{
    GArray **index = index_of(module);
    if (!*index)
        *index = list_functions(module);
    const struct function *functions = (const struct function *)(*index)->data;
    unsigned after = 0;
    for (unsigned end = (*index)->len; after < end;) {
        unsigned middle = (after + end) / 2;
        if (functions[middle].address <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after && address - functions[after - 1].address < functions[after - 1].size
               ? &functions[after - 1]
               : nullptr;
}

void functions_forget(Dwfl_Module *module)
{
    g_clear_pointer(index_of(module), g_array_unref);
}
