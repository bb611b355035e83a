#include "libtrace/archive/definitions_otf2.h"

static OTF2_CallbackCode keep(struct definitions *definitions, enum def_kind kind, uint32_t id,
                              const void *row)
{
    if (definitions_index(definitions, kind, id) != DEF_NONE)
        return OTF2_CALLBACK_SUCCESS; /* defined twice: the first one holds */
    uint32_t index = definitions_add(definitions, kind, row);
    struct id_map *file_ids = &definitions->file_ids[kind];
    if (file_ids->count == 0 && id == index)
        return OTF2_CALLBACK_SUCCESS;
    if (file_ids->count == 0)
        for (uint32_t earlier = 0; earlier < index; earlier++)
            id_map_put(file_ids, earlier, GUINT_TO_POINTER(earlier + 1));
    id_map_put(file_ids, id, GUINT_TO_POINTER(index + 1));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode keep_anonymous(struct definitions *definitions, enum def_kind kind,
                                        const void *row)
{
    if (kind != DEF_LOCATION ||
        definitions_location_index(definitions, ((const struct def_location *)row)->id) == DEF_NONE)
        definitions_add(definitions, kind, row);
    return OTF2_CALLBACK_SUCCESS;
}

#define PARAMETER(form, ...) , PARAMETER_##form(__VA_ARGS__)
#define PARAMETER_NUMBER(type, name) type name
#define PARAMETER_REF(KIND, name) REF_TYPE_##KIND name
#define PARAMETER_LOCATION(name) uint64_t name
#define PARAMETER_TEXT(name) const char *name
#define PARAMETER_LIST(count_type, item_type, KIND, name) count_type count, const item_type *name
#define PARAMETER_VALUE(name) OTF2_Type type, OTF2_AttributeValue name
#define AS_REF_TYPE(KIND, ...)                                                                 \
    typedef typeof(__builtin_choose_expr(DEF_##KIND == DEF_IO_PARADIGM, (OTF2_IoParadigmRef)0, \
                                         (uint32_t)0)) REF_TYPE_##KIND;
DEFINITION_KINDS(AS_REF_TYPE)

#define SET(form, ...) SET_##form(__VA_ARGS__),
#define SET_NUMBER(type, name) .name = name
#define SET_REF(KIND, name) .name = name
#define SET_LOCATION(name) .name = name
#define SET_TEXT(name) .name = name
#define SET_LIST(count_type, item_type, KIND, name) .count = count, .name = name
#define SET_VALUE(name) .type = type, .name = name

#define PARAMETERS_OF(KIND) DEF_##KIND##_FIELDS(PARAMETER, DEF_NO_FIELD)
#define ROW_OF(KIND, tag) (&(struct def_##tag){DEF_##KIND##_FIELDS(SET, DEF_NO_FIELD)})

#define CALLBACK_ID(KIND, tag)                                                                \
    static OTF2_CallbackCode read_##tag(void *definitions, uint32_t self PARAMETERS_OF(KIND)) \
    {                                                                                         \
        return keep(definitions, DEF_##KIND, self, ROW_OF(KIND, tag));                        \
    }
#define CALLBACK_ANONYMOUS(KIND, tag)                                          \
    static OTF2_CallbackCode read_##tag(void *definitions PARAMETERS_OF(KIND)) \
    {                                                                          \
        return keep_anonymous(definitions, DEF_##KIND, ROW_OF(KIND, tag));     \
    }
#define CALLBACK_IRREGULAR(KIND, tag)
#define AS_CALLBACK(KIND, tag, table, Record, naming) CALLBACK_##naming(KIND, tag)
DEFINITION_KINDS(AS_CALLBACK)
CALLBACK_ID(COMM, comm)
CALLBACK_ID(METRIC, metric)

static OTF2_CallbackCode read_io_paradigm(void *definitions,
                                          OTF2_IoParadigmRef self PARAMETERS_OF(IO_PARADIGM),
                                          uint8_t count, const OTF2_IoParadigmProperty *properties,
                                          const OTF2_Type *types, const OTF2_AttributeValue *values)
{
    return keep(definitions, DEF_IO_PARADIGM, self, ROW_OF(IO_PARADIGM, io_paradigm));
}

static OTF2_CallbackCode read_inter_comm(void *definitions, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef first, OTF2_GroupRef second,
                                         OTF2_CommRef common, OTF2_CommFlag flags)
{
    return keep(definitions, DEF_COMM, self,
                &(struct def_comm){name, first, common, flags, true, second});
}

static OTF2_CallbackCode read_metric_instance(void *definitions, OTF2_MetricRef self,
                                              OTF2_MetricRef metric_class,
                                              OTF2_LocationRef recorder,
                                              OTF2_MetricScope scope_kind, uint64_t scope)
{
    return keep(definitions, DEF_METRIC, self,
                &(struct def_metric){.is_instance = true,
                                     .metric_class = metric_class,
                                     .recorder = recorder,
                                     .scope_kind = scope_kind,
                                     .scope = scope});
}

static OTF2_CallbackCode read_clock(void *definitions, uint64_t ticks_per_second, uint64_t start,
                                    uint64_t length, uint64_t date)
{
    ((struct definitions *)definitions)->clock =
        (struct def_clock){ticks_per_second, start, length, date};
    return OTF2_CALLBACK_SUCCESS;
}

struct referrer {
    const struct definitions *definitions;
    enum def_kind kind;
    uint32_t index;
};

static uint32_t resolve(void *context, enum def_kind kind, uint32_t id)
{
    const struct referrer *referrer = context;
    uint32_t index = definitions_index(referrer->definitions, kind, id);
    /* Without forward references, a walk up the parents ends. */
    return kind == referrer->kind && index >= referrer->index ? DEF_NONE : index;
}

OTF2_ErrorCode definitions_read(struct definitions *definitions, OTF2_Reader *reader)
{
    OTF2_GlobalDefReader *source = OTF2_Reader_GetGlobalDefReader(reader);
    if (!source)
        return OTF2_ERROR_FILE_CAN_NOT_OPEN;
    /* The archive has its own string 0. */
    definitions->strings.count = 0;
    g_hash_table_remove_all(definitions->known[DEF_STRING]);

    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define AS_REGISTRATION(KIND, tag, table, Record, naming) \
    OTF2_GlobalDefReaderCallbacks_Set##Record##Callback(callbacks, read_##tag);
    DEFINITION_KINDS(AS_REGISTRATION)
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, read_clock);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, read_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, read_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetIoDirectoryCallback(callbacks, read_io_file);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, callbacks, definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    OTF2_ErrorCode code = OTF2_Reader_ReadAllGlobalDefinitions(reader, source, &count);
    OTF2_Reader_CloseGlobalDefReader(reader, source);

    struct referrer row = {.definitions = definitions};
    for (row.kind = 0; row.kind < DEF_KIND_COUNT; row.kind++)
        for (row.index = 0; row.index < definitions->tables[row.kind].count; row.index++)
            definitions_translate(row.kind, definitions_row(definitions, row.kind, row.index),
                                  resolve, &row);
    return code;
}
