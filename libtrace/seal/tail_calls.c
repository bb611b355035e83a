#include "libtrace/seal/tail_calls.h"

#include "libtrace/seal/functions.h"

#include <gelf.h>
#include <glib.h>

/* x86-64: an opcode, then a 32-bit distance from the instruction's end. */
enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    BRANCH_SIZE = 5,
    DEEPEST_CHAIN = 8,
};

static const unsigned char *code_at(Dwfl_Module *module, Dwarf_Addr address, size_t size,
                                    const char **section_name)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return nullptr;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            size > header.sh_size || address - header.sh_addr > header.sh_size - size)
            continue;
        Elf_Data *data = elf_rawdata(section, nullptr);
        *section_name = elf_strptr(elf, names, header.sh_name);
        return data && data->d_buf ? (const unsigned char *)data->d_buf + (address - header.sh_addr)
                                   : nullptr;
    }
    return nullptr;
}

static uint64_t branch_target(const unsigned char *instruction, uint64_t address)
{
    int32_t distance;
    memcpy(&distance, instruction + 1, sizeof distance);
    return address + BRANCH_SIZE + (uint64_t)(int64_t)distance;
}

static bool is_linkage_stub(Dwfl_Module *module, uint64_t address)
{
    const char *section = nullptr;
    return address % 8 == 0 && code_at(module, address, 1, &section) && section &&
           g_str_has_prefix(section, ".plt");
}

/* The size of the function that starts exactly here, or 0. */
static uint64_t function_size(Dwfl_Module *module, uint64_t address)
{
    const struct function *function = function_at(module, address);
    return function && function->address == address ? function->size : 0;
}

/* Counts the function's jumps to other objects, also those by way of other functions. */
static unsigned count_exits(Dwfl_Module *module, uint64_t function, unsigned depth, uint64_t *last)
{
    const char *section;
    uint64_t size = function_size(module, function);
    const unsigned char *code = size ? code_at(module, function, size, &section) : nullptr;
    unsigned exits = 0;
    for (uint64_t at = 0; code && at + BRANCH_SIZE <= size && exits < 2; at++) {
        bool is_conditional = at && code[at - 1] == 0x0f && (code[at] & 0xf0) == 0x80;
        uint64_t target = branch_target(code + at, function + at);
        if ((code[at] != JUMP && !is_conditional) || target - function < size)
            continue;
        if (is_linkage_stub(module, target)) {
            *last = function + at;
            exits++;
        } else if (depth < DEEPEST_CHAIN) {
            exits += count_exits(module, target, depth + 1, last);
        }
    }
    return exits;
}

bool starts_function(Dwfl_Module *module, uint64_t address)
{
    return function_size(module, address);
}

/* The function that was called directly from here, or 0. */
static uint64_t callee_before(Dwfl_Module *module, uint64_t return_address)
{
    const char *section;
    const unsigned char *code =
        code_at(module, return_address - BRANCH_SIZE, BRANCH_SIZE, &section);
    uint64_t callee = code && *code == CALL ? branch_target(code, return_address - BRANCH_SIZE) : 0;
    return is_linkage_stub(module, callee) ? 0 : callee;
}

bool follow_tail_calls(Dwfl_Module *module, uint64_t return_address, uint64_t *call)
{
    Dwarf_Addr bias;
    GElf_Ehdr header;
    bool is_tail_call = starts_function(module, return_address);
    *call = is_tail_call ? return_address : return_address - 1;
    if (!gelf_getehdr(dwfl_module_getelf(module, &bias), &header) || header.e_machine != EM_X86_64)
        return !is_tail_call;
    uint64_t callee = is_tail_call ? return_address : callee_before(module, return_address);
    uint64_t jump = 0;
    unsigned exits = count_exits(module, callee, 0, &jump);
    if (exits)
        *call = exits == 1 ? jump : callee;
    return exits == 1 || (!exits && !is_tail_call);
}
