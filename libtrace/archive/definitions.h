/* An archive's global definitions in memory: for each kind of definition_kinds.h an array of
 * structs, such as definitions->regions.at[id] for id < definitions->regions.count.
 *
 *     uint32_t name = definitions_intern(definitions, "core 3");
 *     uint32_t core = definitions_add_node(definitions, (struct def_node){name, class, parent});
 *
 * A reference left at 0 names the first of its kind (for a string, ""); say DEF_NONE for none.
 * Adding to a table may move it. */
#pragma once

#include "libtrace/archive/definition_kinds.h"
#include "libtrace/support/failure.h"
#include "libtrace/support/id_map.h"

#include <otf2/otf2.h>

#define DEF_NONE OTF2_UNDEFINED_UINT32

#define AS_KIND(KIND, ...) DEF_##KIND,
enum def_kind {
    DEFINITION_KINDS(AS_KIND) DEF_KIND_COUNT,
    DEF_NO_KIND = DEF_KIND_COUNT
};
#undef AS_KIND

#define DEF_MEMBER(form, ...) DEF_MEMBER_##form(__VA_ARGS__)
#define DEF_MEMBER_NUMBER(type, name) type name;
#define DEF_MEMBER_REF(KIND, name) uint32_t name;
#define DEF_MEMBER_LOCATION(name) uint64_t name;
#define DEF_MEMBER_TEXT(name) const char *name;
#define DEF_MEMBER_LIST(count_type, item_type, KIND, name) \
    uint32_t count;                                        \
    const item_type *name;
#define DEF_MEMBER_VALUE(name) \
    OTF2_Type type;            \
    OTF2_AttributeValue name;
#define AS_STRUCT(KIND, name, ...)                  \
    struct def_##name {                             \
        DEF_##KIND##_FIELDS(DEF_MEMBER, DEF_MEMBER) \
    };
DEFINITION_KINDS(AS_STRUCT)
#undef AS_STRUCT

#define DEF_TABLE(type)           \
    struct {                      \
        type *at;                 \
        uint32_t count, capacity; \
    }
#define AS_TABLE(KIND, name, table, ...) DEF_TABLE(struct def_##name) table;

struct definitions {
    /* In ticks, with clock offsets applied. A new store counts nanoseconds and has no date. */
    struct def_clock {
        uint64_t ticks_per_second, start, length, date;
    } clock;
    union {
        struct {
            DEFINITION_KINDS(AS_TABLE)
        };
        DEF_TABLE(void) tables[DEF_KIND_COUNT];
    };
    /* Private. */
    GHashTable *known[DEF_KIND_COUNT];      /* content to id + 1, for interning */
    struct id_map file_ids[DEF_KIND_COUNT]; /* id to index + 1; empty where they are equal */
    struct id_map location_indexes;         /* likewise, and always filled */
    GPtrArray *owned;
};
#undef AS_TABLE

struct definitions *definitions_new(void);
void definitions_free(struct definitions *definitions);

/* Appends a copy of the row and of its list, and returns its id. */
uint32_t definitions_add(struct definitions *definitions, enum def_kind kind, const void *row);
/* The same, unless this function has added an equal row before. */
uint32_t definitions_unify(struct definitions *definitions, enum def_kind kind, const void *row);

/* Typed forms of both: definitions_add_region(), definitions_unify_region() and so on. */
#define AS_FUNCTIONS(KIND, name, ...)                                                \
    static inline uint32_t definitions_add_##name(struct definitions *definitions,   \
                                                  struct def_##name row)             \
    {                                                                                \
        return definitions_add(definitions, DEF_##KIND, &row);                       \
    }                                                                                \
    static inline uint32_t definitions_unify_##name(struct definitions *definitions, \
                                                    struct def_##name row)           \
    {                                                                                \
        return definitions_unify(definitions, DEF_##KIND, &row);                     \
    }
DEFINITION_KINDS(AS_FUNCTIONS)
#undef AS_FUNCTIONS

/* The id of a string. Bytes that are not UTF-8 are replaced, and a huge text is shortened. */
uint32_t definitions_intern(struct definitions *definitions, const char *text);
uint32_t definitions_printf(struct definitions *definitions, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* "" for DEF_NONE. */
static inline const char *definitions_text(const struct definitions *definitions, uint32_t string)
{
    return string < definitions->strings.count ? definitions->strings.at[string].text : "";
}

/* Another tool's ids may have gaps. Reading numbers each kind anew from 0 and translates all
 * references, so that each is a valid index or DEF_NONE, and a parent precedes its children.
 * This gives the index for an id found in an event, or DEF_NONE if nothing has that id. */
static inline uint32_t definitions_index(const struct definitions *definitions, enum def_kind kind,
                                         uint32_t id)
{
    if (LIKELY(definitions->file_ids[kind].count == 0))
        return id < definitions->tables[kind].count ? id : DEF_NONE;
    return GPOINTER_TO_UINT(id_map_get(&definitions->file_ids[kind], id)) - 1;
}

/* The index in `locations` of the location with that id, or DEF_NONE. */
static inline uint32_t definitions_location_index(const struct definitions *definitions,
                                                  uint64_t id)
{
    return GPOINTER_TO_UINT(id_map_get(&definitions->location_indexes, id)) - 1;
}

/* Room for a row of any kind. */
#define AS_MEMBER(KIND, name, ...) struct def_##name name;
union def_row {
    DEFINITION_KINDS(AS_MEMBER)
};
#undef AS_MEMBER

size_t definitions_row_size(enum def_kind kind);
void *definitions_row(const struct definitions *definitions, enum def_kind kind, uint32_t index);

/* Replaces each reference in the row, and in its list, by what `translate` returns for it.
 * References to locations, and DEF_NONE, stay. */
typedef uint32_t def_translator(void *context, enum def_kind kind, uint32_t id);
void definitions_translate(enum def_kind kind, void *row, def_translator *translate, void *context);
