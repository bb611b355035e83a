/* The last accesses to each dependence address. There may be tens of millions, so one takes 16
 * bytes and a 4-byte slot in the index, and growing never holds two copies of either. */
#pragma once

#include <stdint.h>

#define ADDRESS_BITS 59
#define LARGE_INDEX_BITS 17

/* The tasks that accessed an address together: none (0), one, or a set. */
struct access {
    uint64_t address : ADDRESS_BITS;
    uint64_t kind : 3; /* of `current` */
    uint64_t previous_is_set : 1, current_is_set : 1;
    uint32_t previous, current;
};

/* A zeroed struct is an empty table. */
struct address_table {
    struct access *accesses;
    uint32_t count, indexed;  /* the index is brought up to date when it is needed */
    uint64_t lowest, highest; /* address */
    uint32_t *slots;          /* an access's position + 1 in the low bits, and hash bits above */
    unsigned bits;
};

/* Whether its index has outgrown the CPU's nearer caches. */
static inline bool address_table_is_large(const struct address_table *table)
{
    return table->slots && table->bits >= LARGE_INDEX_BITS;
}

/* The table has an index. */
void address_table_prefetch(const struct address_table *table, uint64_t address);
/* nullptr if absent. */
struct access *address_table_find(struct address_table *table, uint64_t address);
/* Its address is absent. Earlier results may move. */
void address_table_add(struct address_table *table, struct access access);
void address_table_clear(struct address_table *table);
