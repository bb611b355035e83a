#include "libtrace/seal/symbols.h"

#include "libtrace/seal/functions.h"
#include "libtrace/seal/tail_calls.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <glib.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <sys/stat.h>

struct object_file {
    struct object_identity identity;
    bool is_opened;
    Dwfl *session;
    Dwfl_Module *module; /* nullptr if the file is gone or is another build */
    GArray *unit_ranges;
};

struct unit_range {
    Dwarf_Addr begin, end;
    Dwarf_Die unit;
};

struct object_file *object_file_new(const struct object_identity *identity)
{
    struct object_file *object = g_new0(struct object_file, 1);
    object->identity = *identity;
    object->identity.path = g_strdup(identity->path);
    object->identity.build_id = g_memdup2(identity->build_id, identity->build_id_size);
    object->unit_ranges = g_array_new(false, false, sizeof(struct unit_range));
    return object;
}

void object_file_free(struct object_file *object)
{
    if (!object)
        return;
    if (object->module)
        functions_forget(object->module);
    dwfl_end(object->session);
    g_array_unref(object->unit_ranges);
    g_free((char *)object->identity.path);
    g_free((void *)object->identity.build_id);
    g_free(object);
}

const char *object_file_path(const struct object_file *object)
{
    return object->identity.path;
}

static bool is_same_build(const struct object_identity *identity, Dwfl_Module *module,
                          const struct stat *status)
{
    const unsigned char *build_id;
    GElf_Addr unused;
    if (!identity->build_id_size)
        return (uint64_t)status->st_size == identity->file_size &&
               status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec == identity->modified;
    return dwfl_module_build_id(module, &build_id, &unused) == (int)identity->build_id_size &&
           memcmp(build_id, identity->build_id, identity->build_id_size) == 0;
}

/* libdw finds a unit through .debug_aranges, which Clang does not write. */
static void index_units(struct object_file *object)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = nullptr; (unit = dwfl_module_nextcu(object->module, unit, &bias));) {
        struct unit_range range = {.unit = *unit};
        Dwarf_Addr base;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &range.begin, &range.end)) > 0;)
            if (range.begin) /* the linker moves discarded code to 0 */
                g_array_append_val(object->unit_ranges, range);
    }
}

static void open_object(struct object_file *object)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    const char *path = object->identity.path;
    struct stat status;
    object->is_opened = true;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    /* Otherwise each rank would ask a server on the network for missing debug information. */
    g_unsetenv("DEBUGINFOD_URLS");
    object->session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(object->session, path, path, -1, 0, true);
    dwfl_report_end(object->session, nullptr, nullptr);
    if (module && is_same_build(&object->identity, module, &status)) {
        object->module = module;
        index_units(object);
    }
}

static Dwarf_Die *unit_at(const struct object_file *object, Dwarf_Addr address)
{
    for (unsigned i = 0; i < object->unit_ranges->len; i++) {
        struct unit_range *range = &g_array_index(object->unit_ranges, struct unit_range, i);
        if (range->begin <= address && address < range->end)
            return &range->unit;
    }
    return nullptr;
}

char *symbol_demangle(const char *name)
{
    /* What compilers append to the parts they outline: main._omp_fn.0, main.omp_outlined. */
    g_autofree char *plain = g_strndup(name, *name == '.' ? strlen(name) : strcspn(name, "."));
    char *readable = cplus_demangle(plain, DMGL_PARAMS | DMGL_ANSI | DMGL_GNU_V3);
    return readable ? readable : g_steal_pointer(&plain);
}

struct function_search {
    Dwarf_Addr address;
    const char *file;
    int line;
    const char *running, *enclosing;
    int enclosing_line;
    bool is_function_start;
};

static const char *name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return linkage && g_str_has_prefix(linkage, "_Z") ? linkage : dwarf_diename(function);
}

/* Clang names the body of a task like this, after no function of the user's. */
static bool is_anonymous(const char *name)
{
    return !name || *name == '.' || g_str_has_prefix(name, "__omp_");
}

static void visit_scopes(Dwarf_Die *parent, struct function_search *search)
{
    Dwarf_Die scope;
    for (int status = dwarf_child(parent, &scope); status == 0;
         status = dwarf_siblingof(&scope, &scope)) {
        int tag = dwarf_tag(&scope), line;
        bool is_function = tag == DW_TAG_subprogram ||
                           (tag == DW_TAG_inlined_subroutine && !search->is_function_start);
        bool holds_address = dwarf_haspc(&scope, search->address) > 0;
        if (is_function && holds_address)
            search->running = name_of(&scope);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&scope, DW_AT_declaration) &&
            dwarf_decl_line(&scope, &line) == 0 && line <= search->line &&
            line > search->enclosing_line && !is_anonymous(name_of(&scope)) &&
            g_strcmp0(dwarf_decl_file(&scope), search->file) == 0) {
            search->enclosing = name_of(&scope);
            search->enclosing_line = line;
        }
        if (holds_address || tag == DW_TAG_subprogram || tag == DW_TAG_namespace ||
            tag == DW_TAG_module)
            visit_scopes(&scope, search);
    }
}

/* Optimised code has several rows for a function's first address. The last is the one in force,
 * but the first is the line at which the function or directive starts. */
static Dwarf_Line *opening_row(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *rows;
    size_t count;
    for (size_t i = 0; dwarf_getsrclines(unit, &rows, &count) == 0 && i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr at;
        bool is_statement, is_end;
        if (dwarf_lineaddr(row, &at) == 0 && at == address &&
            dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement &&
            dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
            return row;
    }
    return dwarf_getsrc_die(unit, address);
}

static char *path_in_unit(Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder)
                                                : g_strdup(file);
}

static struct place find_place(struct object_file *object, uint64_t address, uint64_t shown_offset)
{
    struct function_search search = {.address = address,
                                     .is_function_start = object->module &&
                                                          starts_function(object->module, address)};
    Dwarf_Die *unit = unit_at(object, address);
    Dwarf_Line *row = !unit                      ? nullptr
                      : search.is_function_start ? opening_row(unit, address)
                                                 : dwarf_getsrc_die(unit, address);
    if (row && dwarf_lineno(row, &search.line) == 0)
        search.file = dwarf_linesrc(row, nullptr, nullptr);
    if (unit)
        visit_scopes(unit, &search);

    const char *function = is_anonymous(search.running) ? search.enclosing : search.running;
    const struct function *symbol =
        !function && object->module ? function_at(object->module, address) : nullptr;
    if (symbol)
        function = symbol->name;

    struct place place = {symbol_demangle(function ? function : ""), nullptr, 0};
    if (search.file && search.line > 0) {
        place.file = path_in_unit(unit, search.file);
        place.line = (uint32_t)search.line;
    } else {
        g_autofree char *name = g_path_get_basename(object->identity.path);
        place.file = g_strdup_printf("%s+0x%" PRIx64, name, shown_offset);
    }
    return place;
}

struct place object_file_place_at(struct object_file *object, uint64_t offset)
{
    if (!object->is_opened)
        open_object(object);
    return find_place(object, offset, offset);
}

struct place object_file_place_of_call(struct object_file *object, uint64_t offset)
{
    if (!object->is_opened)
        open_object(object);
    uint64_t call = offset - 1;
    if (!object->module || starts_function(object->module, call) ||
        follow_tail_calls(object->module, offset, &call))
        return find_place(object, call, offset);

    /* The function is known, but not which of its last calls this was. */
    struct place place = find_place(object, call, call);
    g_autofree char *name = g_path_get_basename(object->identity.path);
    g_free(place.file);
    return (struct place){place.function, g_strdup_printf("%s+0x%" PRIx64, name, call), 0};
}

char *object_file_source_path(struct object_file *object, const char *file)
{
    if (!object->is_opened)
        open_object(object);
    g_autofree char *agreed = nullptr;
    bool all_agree = true;
    for (unsigned i = 0; i < object->unit_ranges->len; i++) {
        Dwarf_Die *unit = &g_array_index(object->unit_ranges, struct unit_range, i).unit;
        char *path = path_in_unit(unit, file);
        if (g_strcmp0(dwarf_diename(unit), file) == 0)
            return path;
        all_agree &= !agreed || strcmp(agreed, path) == 0;
        g_free(agreed);
        agreed = path;
    }
    return g_strdup(agreed && all_agree ? agreed : file);
}

void place_clear(struct place *place)
{
    g_free(place->function);
    g_free(place->file);
}
