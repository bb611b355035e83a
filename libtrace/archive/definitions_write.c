#include "libtrace/archive/definitions_otf2.h"

#define ARGUMENT(form, ...) , ARGUMENT_##form(__VA_ARGS__)
#define ARGUMENT_NUMBER(type, name) row->name
#define ARGUMENT_REF(KIND, name) row->name
#define ARGUMENT_LOCATION(name) row->name
#define ARGUMENT_TEXT(name) row->name
#define ARGUMENT_LIST(count_type, item_type, KIND, name) (count_type) row->count, row->name
#define ARGUMENT_VALUE(name) row->type, row->name
#define ARGUMENTS_OF(KIND) DEF_##KIND##_FIELDS(ARGUMENT, DEF_NO_FIELD)

static OTF2_ErrorCode write_io_paradigm(OTF2_GlobalDefWriter *writer, uint32_t id,
                                        const struct def_io_paradigm *row)
{
    return OTF2_GlobalDefWriter_WriteIoParadigm(writer, id ARGUMENTS_OF(IO_PARADIGM), 0, nullptr,
                                                nullptr, nullptr);
}

static OTF2_ErrorCode write_comm(OTF2_GlobalDefWriter *writer, uint32_t id,
                                 const struct def_comm *row)
{
    if (row->is_inter)
        return OTF2_GlobalDefWriter_WriteInterComm(writer, id, row->name, row->group,
                                                   row->second_group, row->parent, row->flags);
    return OTF2_GlobalDefWriter_WriteComm(writer, id ARGUMENTS_OF(COMM));
}

static OTF2_ErrorCode write_metric(OTF2_GlobalDefWriter *writer, uint32_t id,
                                   const struct def_metric *row)
{
    if (row->is_instance)
        return OTF2_GlobalDefWriter_WriteMetricInstance(writer, id, row->metric_class,
                                                        row->recorder, row->scope_kind, row->scope);
    return OTF2_GlobalDefWriter_WriteMetricClass(writer, id ARGUMENTS_OF(METRIC));
}

#define WRITE_ID(KIND, tag, Record) \
    OTF2_GlobalDefWriter_Write##Record(writer, id ARGUMENTS_OF(KIND))
#define WRITE_ANONYMOUS(KIND, tag, Record) \
    OTF2_GlobalDefWriter_Write##Record(writer ARGUMENTS_OF(KIND))
#define WRITE_IRREGULAR(KIND, tag, Record) write_##tag(writer, id, row)
#define AS_LOOP(KIND, tag, table, Record, naming)                                        \
    for (uint32_t id = 0; code == OTF2_SUCCESS && id < definitions->table.count; id++) { \
        const struct def_##tag *row = &definitions->table.at[id];                        \
        code = WRITE_##naming(KIND, tag, Record);                                        \
    }

OTF2_ErrorCode definitions_write(const struct definitions *definitions,
                                 OTF2_GlobalDefWriter *writer)
{
    const struct def_clock *clock = &definitions->clock;
    OTF2_ErrorCode code = OTF2_GlobalDefWriter_WriteClockProperties(
        writer, clock->ticks_per_second, clock->start, clock->length, clock->date);
    DEFINITION_KINDS(AS_LOOP)
    return code;
}
