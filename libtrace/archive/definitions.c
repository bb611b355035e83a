#include "libtrace/archive/definitions.h"

#include <string.h>

/* OTF2 must fit a string into one chunk, and no viewer shows more. */
#define LONGEST_TEXT 65536

enum field_form {
    FIELD_END,
    FIELD_NUMBER,
    FIELD_REF,
    FIELD_LIST,
    FIELD_VALUE,
    FIELD_TEXT,
};

struct field {
    enum field_form form;
    size_t offset;
    size_t size;        /* of the field, or of a list's item */
    enum def_kind kind; /* of what it refers to */
    size_t companion;   /* the offset of a list's count or a value's type */
};

#define FIELD(form, ...) DESCRIBE_##form(__VA_ARGS__),
#define DESCRIBE_NUMBER(type, name) \
    {FIELD_NUMBER, offsetof(row, name), sizeof(type), DEF_NO_KIND, 0}
#define DESCRIBE_LOCATION(name) DESCRIBE_NUMBER(uint64_t, name)
#define DESCRIBE_REF(KIND, name) {FIELD_REF, offsetof(row, name), sizeof(uint32_t), DEF_##KIND, 0}
#define DESCRIBE_TEXT(name) {FIELD_TEXT, offsetof(row, name), 0, DEF_NO_KIND, 0}
#define DESCRIBE_VALUE(name) {FIELD_VALUE, offsetof(row, name), 0, DEF_NO_KIND, offsetof(row, type)}
#define DESCRIBE_LIST(count_type, item_type, KIND, name) \
    {FIELD_LIST, offsetof(row, name), sizeof(item_type), DEF_##KIND, offsetof(row, count)}
#define AS_CASE(KIND, name, ...)                                                     \
    case DEF_##KIND: {                                                               \
        typedef struct def_##name row;                                               \
        static const struct field fields[] = {DEF_##KIND##_FIELDS(FIELD, FIELD){0}}; \
        return fields;                                                               \
    }

static const struct field *fields_of(enum def_kind kind)
{
    switch (kind) {
        DEFINITION_KINDS(AS_CASE)
    default:
        g_assert_not_reached();
    }
}

#define AT(type, row, offset) (*(type *)((char *)(row) + (offset)))

size_t definitions_row_size(enum def_kind kind)
{
#define AS_SIZE(KIND, name, ...) sizeof(struct def_##name),
    static const size_t sizes[] = {DEFINITION_KINDS(AS_SIZE)};
    return sizes[kind];
}

void *definitions_row(const struct definitions *definitions, enum def_kind kind, uint32_t index)
{
    return (char *)definitions->tables[kind].at + index * definitions_row_size(kind);
}

struct definitions *definitions_new(void)
{
    struct definitions *definitions = g_new0(struct definitions, 1);
    definitions->clock = (struct def_clock){1000000000, 0, 0, OTF2_UNDEFINED_TIMESTAMP};
    definitions->owned = g_ptr_array_new_with_free_func(g_free);
    definitions_intern(definitions, "");
    return definitions;
}

void definitions_free(struct definitions *definitions)
{
    if (!definitions)
        return;
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        g_free(definitions->tables[kind].at);
        g_clear_pointer(&definitions->known[kind], g_hash_table_unref);
        id_map_clear(&definitions->file_ids[kind], nullptr);
    }
    id_map_clear(&definitions->location_indexes, nullptr);
    g_ptr_array_unref(definitions->owned);
    g_free(definitions);
}

static size_t list_bytes(const struct field *field, const void *row)
{
    return AT(uint32_t, row, field->companion) * field->size;
}

static void copy_contents(struct definitions *definitions, enum def_kind kind, void *row)
{
    for (const struct field *field = fields_of(kind); field->form; field++) {
        if (field->form != FIELD_TEXT && field->form != FIELD_LIST)
            continue;
        void **content = &AT(void *, row, field->offset);
        if (field->form == FIELD_TEXT)
            *content = g_utf8_make_valid(*content, (gssize)strnlen(*content, LONGEST_TEXT));
        else
            *content = g_memdup2(*content, list_bytes(field, row));
        g_ptr_array_add(definitions->owned, *content);
    }
}

uint32_t definitions_add(struct definitions *definitions, enum def_kind kind, const void *row)
{
    typeof(definitions->tables[0]) *table = &definitions->tables[kind];
    if (table->count == table->capacity) {
        table->capacity = MAX(8, table->capacity * 2);
        table->at = g_realloc_n(table->at, table->capacity, definitions_row_size(kind));
    }
    uint32_t id = table->count++;
    void *copy = definitions_row(definitions, kind, id);
    memcpy(copy, row, definitions_row_size(kind));
    copy_contents(definitions, kind, copy);
    if (kind == DEF_LOCATION)
        id_map_put(&definitions->location_indexes, ((const struct def_location *)row)->id,
                   GUINT_TO_POINTER(id + 1));
    return id;
}

/* The bytes of the union that a value of this type uses. */
static size_t value_size(OTF2_Type type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return sizeof(uint8_t);
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return sizeof(uint16_t);
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return sizeof(uint64_t);
    default:
        return sizeof(uint32_t);
    }
}

/* Bytes that are equal exactly when two rows are, whatever their padding holds. */
static GString *content_of(enum def_kind kind, const void *row)
{
    GString *content = g_string_new(nullptr);
    for (const struct field *field = fields_of(kind); field->form; field++) {
        const char *bytes = (const char *)row + field->offset;
        size_t size = field->size;
        if (field->form == FIELD_VALUE) {
            g_string_append_c(content, AT(char, row, field->companion));
            size = value_size(AT(OTF2_Type, row, field->companion));
        } else if (field->form == FIELD_LIST || field->form == FIELD_TEXT) {
            bytes = AT(const char *, row, field->offset);
            size = field->form == FIELD_LIST ? list_bytes(field, row) : strlen(bytes);
        }
        g_string_append_len(content, bytes, (gssize)size);
    }
    return content;
}

static void free_content(void *content)
{
    g_string_free(content, true);
}

uint32_t definitions_unify(struct definitions *definitions, enum def_kind kind, const void *row)
{
    GHashTable **known = &definitions->known[kind];
    if (!*known)
        *known = g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal,
                                       free_content, nullptr);
    GString *content = content_of(kind, row);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(*known, content)) - 1;
    if (id != DEF_NONE) {
        free_content(content);
        return id;
    }
    id = definitions_add(definitions, kind, row);
    g_hash_table_insert(*known, content, GUINT_TO_POINTER(id + 1));
    return id;
}

uint32_t definitions_intern(struct definitions *definitions, const char *text)
{
    return definitions_unify_string(definitions, (struct def_string){text ? text : ""});
}

uint32_t definitions_printf(struct definitions *definitions, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return definitions_intern(definitions, text);
}

static enum def_kind kind_of_value(OTF2_Type type)
{
    static const struct {
        OTF2_Type type;
        enum def_kind kind;
    } references[] = {
        {OTF2_TYPE_STRING, DEF_STRING},  {OTF2_TYPE_REGION, DEF_REGION},
        {OTF2_TYPE_GROUP, DEF_GROUP},    {OTF2_TYPE_COMM, DEF_COMM},
        {OTF2_TYPE_RMA_WIN, DEF_WINDOW}, {OTF2_TYPE_LOCATION_GROUP, DEF_LOCATION_GROUP},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        if (references[i].type == type)
            return references[i].kind;
    return DEF_NO_KIND;
}

static void translate_scope(struct def_metric *metric, def_translator *translate, void *context)
{
    static const enum def_kind kinds[] = {
        [OTF2_SCOPE_LOCATION] = DEF_NO_KIND,
        [OTF2_SCOPE_LOCATION_GROUP] = DEF_LOCATION_GROUP,
        [OTF2_SCOPE_SYSTEM_TREE_NODE] = DEF_NODE,
        [OTF2_SCOPE_GROUP] = DEF_GROUP,
    };
    if (metric->scope_kind < G_N_ELEMENTS(kinds) && kinds[metric->scope_kind] != DEF_NO_KIND)
        metric->scope = translate(context, kinds[metric->scope_kind], (uint32_t)metric->scope);
}

void definitions_translate(enum def_kind kind, void *row, def_translator *translate, void *context)
{
    /* Fields of a second record mean nothing in the first. */
    if (kind == DEF_COMM && !((struct def_comm *)row)->is_inter)
        ((struct def_comm *)row)->second_group = DEF_NONE;
    if (kind == DEF_METRIC && !((struct def_metric *)row)->is_instance)
        ((struct def_metric *)row)->metric_class = DEF_NONE;
    else if (kind == DEF_METRIC)
        translate_scope(row, translate, context);

    for (const struct field *field = fields_of(kind); field->form; field++) {
        enum def_kind target = field->form == FIELD_VALUE
                                   ? kind_of_value(AT(OTF2_Type, row, field->companion))
                                   : field->kind;
        if (target == DEF_NO_KIND)
            continue;
        bool is_list = field->form == FIELD_LIST;
        uint32_t *ids =
            is_list ? AT(uint32_t *, row, field->offset) : &AT(uint32_t, row, field->offset);
        for (uint32_t i = 0; i < (is_list ? AT(uint32_t, row, field->companion) : 1); i++)
            if (ids[i] != DEF_NONE)
                ids[i] = translate(context, target, ids[i]);
    }
}
