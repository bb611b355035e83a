#include "libruntime/objects.h"

#include "libtrace/support/keep_errno.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static void find_build_id(const ElfW(Phdr) * segment, struct loaded_object *object)
{
    size_t mask = segment->p_align == 8 ? 7 : 3;
    const unsigned char *notes = (const unsigned char *)(object->base + segment->p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && note->n_descsz <= UINT8_MAX &&
            memcmp(note + 1, "GNU", 4) == 0) {
            object->build_id = notes + content;
            object->build_id_size = note->n_descsz;
        }
        at = (content + note->n_descsz + mask) & ~mask;
    }
}

struct address_search {
    uintptr_t address;
    struct loaded_object *object;
};

static int match_address(struct dl_phdr_info *info, size_t size, void *data)
{
    struct address_search *search = data;
    struct loaded_object object = {info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0, nullptr, 0};
    bool contains = false;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t begin = object.base + segment->p_vaddr, end = begin + segment->p_memsz;
        if (segment->p_type != PT_LOAD)
            continue;
        contains |= begin <= search->address && search->address < end;
        object.begin = begin < object.begin ? begin : object.begin;
        object.end = end > object.end ? end : object.end;
    }
    for (int i = 0; contains && i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_NOTE)
            find_build_id(&info->dlpi_phdr[i], &object);
    if (contains)
        *search->object = object;
    return contains;
}

bool object_containing(uintptr_t address, struct loaded_object *object)
{
    return dl_iterate_phdr(match_address, &(struct address_search){address, object});
}

struct position_search {
    unsigned objects_to_skip;
    char name[PATH_MAX];
};

static int match_position(struct dl_phdr_info *info, size_t size, void *data)
{
    struct position_search *search = data;
    if (search->objects_to_skip--)
        return false;
    snprintf(search->name, sizeof search->name, "%s", info->dlpi_name);
    return true;
}

void *next_definition(const char *name)
{
    KEEP_ERRNO;
    void *found = dlsym(RTLD_NEXT, name);
    struct loaded_object self = {};
    object_containing((uintptr_t)next_definition, &self);
    /* One object at a time: dlopen() inside dl_iterate_phdr() can deadlock. */
    struct position_search search;
    for (unsigned position = 1; !found; position++) {
        search.objects_to_skip = position;
        if (!dl_iterate_phdr(match_position, &search))
            break;
        void *handle = dlopen(search.name, RTLD_LAZY | RTLD_NOLOAD);
        found = handle ? dlsym(handle, name) : nullptr;
        if (self.begin <= (uintptr_t)found && (uintptr_t)found < self.end)
            found = nullptr;
        /* The object that has it stays open, so the address stays good. */
        if (handle && !found)
            dlclose(handle);
    }
    dlerror();
    return found;
}
