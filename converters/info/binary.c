#include "converters/info/binary.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>

/* weft.h looks this name up at run time. */
#define WEFT_INTERFACE "weft_interface_1"

static const struct {
    const char *symbol;
    unsigned traits;
} telltales[] = {
    {"PMPI_Init", TRAIT_MPI},
    {"ompi_mpi_init", TRAIT_OPEN_MPI},
    {"MPIR_Dup_fn", TRAIT_MPICH},
    {"__kmpc_fork_call", TRAIT_LLVM_OPENMP},
    {"GOMP_parallel", TRAIT_GNU_OPENMP},
    {"GOMP_parallel_start", TRAIT_GNU_OPENMP},
    {"ompt_start_tool", TRAIT_OMPT},
    {"__tgt_register_lib", TRAIT_LLVM_OFFLOAD},
    {"GOMP_target_ext", TRAIT_GNU_OFFLOAD},
    {"cuInit", TRAIT_CUDA},
    {"__cudaRegisterFatBinary", TRAIT_CUDA},
    {WEFT_INTERFACE, TRAIT_WEFT},
};

static void read_symbols(struct binary *binary, Elf *elf, Elf_Data *symbols, size_t names)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        for (size_t k = 0; name && k < G_N_ELEMENTS(telltales); k++)
            if (strcmp(name, telltales[k].symbol) == 0)
                *(symbol.st_shndx ? &binary->defines : &binary->imports) |= telltales[k].traits;
    }
}

static void read_sections(struct binary *binary, Elf *elf)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            continue;
        bool has_symbols = header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB;
        bool has_constants = header.sh_type == SHT_PROGBITS &&
                             (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
        Elf_Data *data = has_symbols || has_constants ? elf_getdata(section, nullptr) : nullptr;
        if (data && has_symbols)
            read_symbols(binary, elf, data, header.sh_link);
        else if (data && data->d_buf &&
                 memmem(data->d_buf, data->d_size, WEFT_INTERFACE, strlen(WEFT_INTERFACE)))
            binary->has_marks = true;
    }
}

static void read_headers(struct binary *binary, Elf *elf)
{
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header))
        binary->machine = header.e_machine;
    binary->elf_class = (unsigned)gelf_getclass(elf);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        binary->has_interpreter |= segment.p_type == PT_INTERP;
}

struct binary *binary_read(const char *path, GError **error)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    /* The sealer asks no server for debug information either. */
    g_unsetenv("DEBUGINFOD_URLS");
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    Dwarf_Addr bias;
    Elf *elf = module ? dwfl_module_getelf(module, &bias) : nullptr;
    struct binary *binary = elf ? g_new0(struct binary, 1) : nullptr;
    if (binary) {
        dwfl_report_end(session, nullptr, nullptr);
        binary->path = g_strdup(path);
        read_headers(binary, elf);
        read_sections(binary, elf);
        binary->has_lines = binary->has_interpreter && dwfl_module_getdwarf(module, &bias);
    } else {
        fail(error, "%s: %s", path, dwfl_errmsg(-1));
    }
    dwfl_end(session);
    return binary;
}

void binary_free(struct binary *binary)
{
    if (binary)
        g_free(binary->path);
    g_free(binary);
}

/* A line of ldd is "NAME => PATH (0xADDRESS)", "PATH (0xADDRESS)" or "NAME => not found". */
static bool add_library(struct program *program, char *line, GError **error)
{
    char *arrow = strstr(line, " => "), *address = g_strrstr(line, " (0x");
    if (arrow && !address)
        g_ptr_array_add(program->missing, g_strstrip(g_strndup(line, (size_t)(arrow - line))));
    if (!address)
        return true;
    *address = '\0';
    const char *path = arrow ? arrow + strlen(" => ") : g_strchug(line);
    if (!strchr(path, '/'))
        return true; /* the kernel's own */
    struct binary *library = binary_read(path, error);
    if (!library)
        return false;
    /* The recording library would pass for all that it wraps. */
    if (library->defines & TRAIT_WEFT)
        binary_free(library);
    else
        g_ptr_array_add(program->binaries, library);
    return true;
}

bool program_load(struct program *program, struct binary *executable, GError **error)
{
    program->binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
    program->missing = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(program->binaries, executable);

    /* ldd takes $ORIGIN from the path that it is given. */
    g_autofree char *resolved = realpath(executable->path, nullptr);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    g_autofree char *listing = nullptr, *complaint = nullptr;
    int status;
    if (!g_spawn_sync(nullptr, (char *[]){"ldd", resolved, nullptr}, environment,
                      G_SPAWN_SEARCH_PATH, nullptr, nullptr, &listing, &complaint, &status, error))
        return false;
    if (status != 0)
        return fail(error, "%s: the loader cannot read it: %s", executable->path,
                    g_strstrip(*complaint ? complaint : listing));
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!add_library(program, *line, error))
            return false;
    return true;
}

void program_clear(struct program *program)
{
    g_clear_pointer(&program->binaries, g_ptr_array_unref);
    g_clear_pointer(&program->missing, g_ptr_array_unref);
}

static const struct binary *find(const struct program *program, unsigned defined, unsigned imported)
{
    for (unsigned i = 0; i < program->binaries->len; i++) {
        const struct binary *binary = program->binaries->pdata[i];
        if (binary->defines & defined || binary->imports & imported)
            return binary;
    }
    return nullptr;
}

const struct binary *program_definer(const struct program *program, unsigned traits)
{
    return find(program, traits, 0);
}

const struct binary *program_importer(const struct program *program, unsigned traits)
{
    return find(program, 0, traits);
}
