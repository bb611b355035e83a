#include "libtrace/seal/openmp/address_table.h"

#include "libtrace/support/hot_path.h"

#include <glib.h>
#include <sys/mman.h>

/* Neighbouring array elements get neighbouring slots, which spares most cache misses. */
#define NEIGHBOUR_BITS 4
/* Past the neighbours, whose slots are likely to be taken too. Odd, so that it reaches all. */
#define PROBE_STEP ((1 << NEIGHBOUR_BITS) + 1)
#define PREFETCH_DISTANCE 64
#define HUGE_PAGE (2 << 20)
/* A sweep of an array asks only for new addresses and the newest few. It never needs the index. */
#define NEWEST_ACCESSES 4

static uint32_t hash_of(uint64_t address)
{
    uint64_t hash = (address >> (NEIGHBOUR_BITS + 3) ^ address << 61) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(hash >> 32) ^ (address >> 3 & ((1 << NEIGHBOUR_BITS) - 1));
}

static void index_access(struct address_table *table, uint32_t position)
{
    uint32_t hash = hash_of(table->accesses[position].address),
             mask = (uint32_t)((UINT64_C(1) << table->bits) - 1);
    uint32_t at = hash & mask;
    while (table->slots[at])
        at = (at + PROBE_STEP) & mask;
    table->slots[at] = (hash & ~mask) | (position + 1);
}

static size_t capacity_of(unsigned bits)
{
    return ((size_t)1 << bits) * 5 / 8;
}

/* A search mostly ends within two probes. */
void address_table_prefetch(const struct address_table *table, uint64_t address)
{
    size_t hash = hash_of(address), mask = ((size_t)1 << table->bits) - 1;
    __builtin_prefetch(&table->slots[hash & mask], true);
    __builtin_prefetch(&table->slots[(hash + PROBE_STEP) & mask], true);
}

/* With small pages, each access to a large index would also miss the TLB. */
RARE static uint32_t *new_slots(unsigned bits)
{
    size_t size = sizeof(uint32_t) << bits;
    uint32_t *slots = g_aligned_alloc(1, size, size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE);
    if (size >= HUGE_PAGE)
        madvise(slots, size, MADV_HUGEPAGE);
    return memset(slots, 0, size);
}

static void update_index(struct address_table *table)
{
    if (!table->slots)
        table->slots = new_slots(table->bits);
    for (; table->indexed < table->count; table->indexed++) {
        uint32_t ahead = table->indexed + PREFETCH_DISTANCE;
        if (ahead < table->count)
            address_table_prefetch(table, table->accesses[ahead].address);
        index_access(table, table->indexed);
    }
}

struct access *address_table_find(struct address_table *table, uint64_t address)
{
    if (!table->count || address < table->lowest || address > table->highest)
        return nullptr;
    for (uint32_t i = table->count; i > table->count - MIN(table->count, NEWEST_ACCESSES);)
        if (table->accesses[--i].address == address)
            return &table->accesses[i];

    update_index(table);
    uint32_t hash = hash_of(address), mask = (uint32_t)((UINT64_C(1) << table->bits) - 1);
    for (uint32_t at = hash & mask, slot; (slot = table->slots[at]); at = (at + PROBE_STEP) & mask)
        if (!((slot ^ hash) & ~mask) && table->accesses[(slot & mask) - 1].address == address)
            return &table->accesses[(slot & mask) - 1];
    return nullptr;
}

void address_table_add(struct address_table *table, struct access access)
{
    if (table->count == capacity_of(table->bits)) {
        table->bits = MAX(table->bits + 1, NEIGHBOUR_BITS);
        g_clear_pointer(&table->slots, g_aligned_free);
        table->indexed = 0;
        table->accesses = g_renew(struct access, table->accesses, capacity_of(table->bits));
    }
    uint64_t address = access.address;
    table->lowest = table->count ? MIN(table->lowest, address) : address;
    table->highest = MAX(table->highest, address);
    table->accesses[table->count++] = access;
}

void address_table_clear(struct address_table *table)
{
    g_free(table->accesses);
    g_aligned_free(table->slots);
    *table = (struct address_table){};
}
