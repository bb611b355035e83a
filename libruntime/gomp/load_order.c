#include "libruntime/gomp/load_order.h"

#include "libruntime/gomp/must_have.h"

#include <link.h>

/* A library that an earlier object needs. */
struct need {
    const char *name;
    size_t root;
};

struct reading {
    struct load_order *order;
    struct need *needs;
    size_t need_count;
};

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    return hash;
}

/* The loader relocates these entries in place, unless the section is read-only. */
static const void *dynamic_pointer(const struct dl_phdr_info *info, const ElfW(Dyn) * entries,
                                   ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return (const void *)(entry->d_un.d_ptr +
                                  (entry->d_un.d_ptr < info->dlpi_addr ? info->dlpi_addr : 0));
    return nullptr;
}

static void find_root(const struct reading *reading, struct placed_object *object)
{
    for (size_t i = 0; i < reading->need_count; i++) {
        if (strcmp(basename(reading->needs[i].name), basename(object->name)) == 0) {
            object->root = reading->needs[i].root;
            return;
        }
    }
}

static void add_needs(struct reading *reading, const ElfW(Dyn) * entries, const char *strings,
                      size_t root)
{
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag != DT_NEEDED)
            continue;
        reading->needs =
            must_have(reallocarray(reading->needs, reading->need_count + 1, sizeof(struct need)));
        reading->needs[reading->need_count++] = (struct need){strings + entry->d_un.d_val, root};
    }
}

static int add_object(struct dl_phdr_info *info, size_t size, void *data)
{
    struct reading *reading = data;
    struct load_order *order = reading->order;
    struct placed_object object = {.name = must_have(strdup(info->dlpi_name)),
                                   .name_hash = hash_of(info->dlpi_name),
                                   .begin = UINTPTR_MAX,
                                   .root = order->count};
    const ElfW(Dyn) *entries = nullptr;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t begin = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            entries = (const void *)begin;
        if (segment->p_type == PT_LOAD) {
            object.begin = begin < object.begin ? begin : object.begin;
            object.end = begin + segment->p_memsz;
        }
    }
    /* The third word of the offset table is the resolver that binds at the first call. */
    const uintptr_t *offset_table = dynamic_pointer(info, entries, DT_PLTGOT);
    object.is_bound_lazily = offset_table && offset_table[2];
    find_root(reading, &object);
    add_needs(reading, entries, dynamic_pointer(info, entries, DT_STRTAB), object.root);

    order->at = must_have(reallocarray(order->at, order->count + 1, sizeof object));
    order->at[order->count++] = object;
    order->loads = info->dlpi_adds;
    return 0;
}

struct load_order *load_order_read(void)
{
    struct reading reading = {.order = must_have(calloc(1, sizeof *reading.order))};
    dl_iterate_phdr(add_object, &reading);
    free(reading.needs);
    return reading.order;
}

void load_order_free(struct load_order *order)
{
    for (size_t i = 0; i < order->count; i++)
        free(order->at[i].name);
    free(order->at);
    free(order);
}

static int read_count(struct dl_phdr_info *info, size_t size, void *count)
{
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

unsigned long long load_count(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_count, &count);
    return count;
}
