/* Reads the kernels' execution modes from a device image. The compiler stores each in the third
 * byte of the variable KERNEL_kernel_environment. */
#include "libruntime/device/offload.h"

#include <elf.h>

#define SUFFIX "_kernel_environment"
#define SUFFIX_LENGTH (sizeof SUFFIX - 1)
#define MODE_OFFSET 2

struct image {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

/* An image need not be aligned. */
static bool copy_from(const struct image *image, uint64_t offset, void *to, size_t size)
{
    if (offset > image->size || size > image->size - offset)
        return false;
    memcpy(to, image->bytes + offset, size);
    return true;
}

/* False for a section whose content is not in the image. */
static bool read_section(const struct image *image, unsigned index, Elf64_Shdr *section)
{
    return index < image->header.e_shnum &&
           copy_from(image, image->header.e_shoff + index * sizeof *section, section,
                     sizeof *section) &&
           section->sh_type != SHT_NOBITS && section->sh_offset <= image->size &&
           section->sh_size <= image->size - section->sh_offset;
}

static void define_mode(uint16_t device, const struct image *image, const Elf64_Sym *symbol,
                        const Elf64_Shdr *names)
{
    if (symbol->st_name >= names->sh_size)
        return;
    const char *name = image->bytes + names->sh_offset + symbol->st_name;
    size_t length = strnlen(name, names->sh_size - symbol->st_name);
    Elf64_Shdr section;
    uint8_t mode;
    if (length > SUFFIX_LENGTH && length <= RECORD_TAIL_LIMIT &&
        memcmp(name + length - SUFFIX_LENGTH, SUFFIX, SUFFIX_LENGTH) == 0 &&
        read_section(image, symbol->st_shndx, &section) &&
        copy_from(image, section.sh_offset + symbol->st_value - section.sh_addr + MODE_OFFSET,
                  &mode, sizeof mode))
        DEFINE_TAILED(kernel_mode, name, length - SUFFIX_LENGTH, .device = device, .mode = mode);
}

void image_define_modes(uint16_t device, const void *bytes, size_t size)
{
    struct image image = {.bytes = bytes, .size = size};
    if (!copy_from(&image, 0, &image.header, sizeof image.header) ||
        memcmp(image.header.e_ident, ELFMAG, SELFMAG) != 0 ||
        image.header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    for (unsigned index = 0; index < image.header.e_shnum; index++) {
        Elf64_Shdr table, names;
        if (!read_section(&image, index, &table) ||
            (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !read_section(&image, table.sh_link, &names))
            continue;
        Elf64_Sym symbol;
        for (size_t at = 0; at + sizeof symbol <= table.sh_size; at += sizeof symbol)
            if (copy_from(&image, table.sh_offset + at, &symbol, sizeof symbol))
                define_mode(device, &image, &symbol, &names);
    }
}
