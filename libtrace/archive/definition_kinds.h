/* Every kind of OTF2 global definition, described once. A kind's struct, its reading, its writing
 * and the translation of its references all follow from these rows. Use definitions.h. */
#pragma once

/* Fields stand in the order of OTF2's own arguments:
 *   F(NUMBER, type, name)
 *   F(REF, KIND, name)                          uint32_t: an index into that kind, or DEF_NONE
 *   F(LOCATION, name)                           uint64_t: a location's id
 *   F(LIST, count type, item type, KIND, name)  `count` items; KIND is NO_KIND for plain numbers
 *   F(VALUE, name)                              `type`, and an OTF2_AttributeValue of that type
 *   F(TEXT, name)                               const char *
 * An X field is stored and translated, but belongs to a second record that shares the kind's ids.
 */

/* clang-format off */
#define DEF_STRING_FIELDS(F, X) F(TEXT, text)
#define DEF_PARADIGM_FIELDS(F, X) \
    F(NUMBER, OTF2_Paradigm, paradigm) F(REF, STRING, name) \
    F(NUMBER, OTF2_ParadigmClass, paradigm_class)
#define DEF_PARADIGM_PROPERTY_FIELDS(F, X) \
    F(NUMBER, OTF2_Paradigm, paradigm) F(NUMBER, OTF2_ParadigmProperty, property) F(VALUE, value)
#define DEF_IO_PARADIGM_FIELDS(F, X) \
    F(REF, STRING, identification) F(REF, STRING, name) \
    F(NUMBER, OTF2_IoParadigmClass, paradigm_class) F(NUMBER, OTF2_IoParadigmFlag, flags)
#define DEF_NODE_FIELDS(F, X) F(REF, STRING, name) F(REF, STRING, class_name) F(REF, NODE, parent)
#define DEF_NODE_DOMAIN_FIELDS(F, X) F(REF, NODE, node) F(NUMBER, OTF2_SystemTreeDomain, domain)
#define DEF_NODE_PROPERTY_FIELDS(F, X) F(REF, NODE, node) F(REF, STRING, name) F(VALUE, value)
#define DEF_LOCATION_GROUP_FIELDS(F, X) \
    F(REF, STRING, name) F(NUMBER, OTF2_LocationGroupType, type) F(REF, NODE, node) \
    F(REF, LOCATION_GROUP, creator)
#define DEF_LOCATION_GROUP_PROPERTY_FIELDS(F, X) \
    F(REF, LOCATION_GROUP, group) F(REF, STRING, name) F(VALUE, value)
#define DEF_LOCATION_FIELDS(F, X) \
    F(LOCATION, id) F(REF, STRING, name) F(NUMBER, OTF2_LocationType, type) \
    F(NUMBER, uint64_t, events) F(REF, LOCATION_GROUP, group)
#define DEF_LOCATION_PROPERTY_FIELDS(F, X) F(LOCATION, location) F(REF, STRING, name) F(VALUE, value)
#define DEF_REGION_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, STRING, canonical_name) F(REF, STRING, description) \
    F(NUMBER, OTF2_RegionRole, role) F(NUMBER, OTF2_Paradigm, paradigm) \
    F(NUMBER, OTF2_RegionFlag, flags) F(REF, STRING, file) F(NUMBER, uint32_t, line) \
    F(NUMBER, uint32_t, end_line)
/* What the members are depends on the type, so they are never translated. */
#define DEF_GROUP_FIELDS(F, X) \
    F(REF, STRING, name) F(NUMBER, OTF2_GroupType, type) F(NUMBER, OTF2_Paradigm, paradigm) \
    F(NUMBER, OTF2_GroupFlag, flags) F(LIST, uint32_t, uint64_t, NO_KIND, members)
/* An InterComm, which only other tools write, has `is_inter` and a second group. */
#define DEF_COMM_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, GROUP, group) F(REF, COMM, parent) F(NUMBER, OTF2_CommFlag, flags) \
    X(NUMBER, bool, is_inter) X(REF, GROUP, second_group)
#define DEF_WINDOW_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, COMM, comm) F(NUMBER, OTF2_RmaWinFlag, flags)
#define DEF_METRIC_MEMBER_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, STRING, description) F(NUMBER, OTF2_MetricType, type) \
    F(NUMBER, OTF2_MetricMode, mode) F(NUMBER, OTF2_Type, value_type) F(NUMBER, OTF2_Base, base) \
    F(NUMBER, int64_t, exponent) F(REF, STRING, unit)
/* A MetricClass, or with `is_instance` a MetricInstance, whose members are those of its class. */
#define DEF_METRIC_FIELDS(F, X) \
    F(LIST, uint8_t, uint32_t, METRIC_MEMBER, members) F(NUMBER, OTF2_MetricOccurrence, occurrence) \
    F(NUMBER, OTF2_RecorderKind, recorder_kind) \
    X(NUMBER, bool, is_instance) X(REF, METRIC, metric_class) X(LOCATION, recorder) \
    X(NUMBER, OTF2_MetricScope, scope_kind) X(NUMBER, uint64_t, scope)
#define DEF_METRIC_RECORDER_FIELDS(F, X) F(REF, METRIC, metric) F(LOCATION, recorder)
#define DEF_PARAMETER_FIELDS(F, X) F(REF, STRING, name) F(NUMBER, OTF2_ParameterType, type)
#define DEF_ATTRIBUTE_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, STRING, description) F(NUMBER, OTF2_Type, type)
#define DEF_SOURCE_LOCATION_FIELDS(F, X) F(REF, STRING, file) F(NUMBER, uint32_t, line)
#define DEF_CALLING_CONTEXT_FIELDS(F, X) \
    F(REF, REGION, region) F(REF, SOURCE_LOCATION, source_location) F(REF, CALLING_CONTEXT, parent)
#define DEF_DIMENSION_FIELDS(F, X) \
    F(REF, STRING, name) F(NUMBER, uint32_t, size) F(NUMBER, OTF2_CartPeriodicity, periodicity)
#define DEF_TOPOLOGY_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, COMM, comm) F(LIST, uint8_t, uint32_t, DIMENSION, dimensions)
#define DEF_COORDINATE_FIELDS(F, X) \
    F(REF, TOPOLOGY, topology) F(NUMBER, uint32_t, rank) \
    F(LIST, uint8_t, uint32_t, NO_KIND, coordinates)
#define DEF_IO_FILE_FIELDS(F, X) F(REF, STRING, name) F(REF, NODE, scope)
#define DEF_IO_FILE_PROPERTY_FIELDS(F, X) F(REF, IO_FILE, file) F(REF, STRING, name) F(VALUE, value)
#define DEF_IO_HANDLE_FIELDS(F, X) \
    F(REF, STRING, name) F(REF, IO_FILE, file) F(REF, IO_PARADIGM, io_paradigm) \
    F(NUMBER, OTF2_IoHandleFlag, flags) F(REF, COMM, comm) F(REF, IO_HANDLE, parent)

/* KIND, struct def_NAME, table, OTF2 record, and how the record is named: by an ID, by none
 * (ANONYMOUS), or by an id with code of its own (IRREGULAR). Rows are in the order of writing, and
 * refer only to earlier rows or to their own. */
#define DEFINITION_KINDS(K) \
    K(STRING,                  string,                  strings,                   String,                 ID) \
    K(PARADIGM,                paradigm,                paradigms,                 Paradigm,               ANONYMOUS) \
    K(PARADIGM_PROPERTY,       paradigm_property,       paradigm_properties,       ParadigmProperty,       ANONYMOUS) \
    K(IO_PARADIGM,             io_paradigm,             io_paradigms,              IoParadigm,             IRREGULAR) \
    K(NODE,                    node,                    nodes,                     SystemTreeNode,         ID) \
    K(NODE_DOMAIN,             node_domain,             node_domains,              SystemTreeNodeDomain,   ANONYMOUS) \
    K(NODE_PROPERTY,           node_property,           node_properties,           SystemTreeNodeProperty, ANONYMOUS) \
    K(LOCATION_GROUP,          location_group,          location_groups,           LocationGroup,          ID) \
    K(LOCATION_GROUP_PROPERTY, location_group_property, location_group_properties, LocationGroupProperty,  ANONYMOUS) \
    K(LOCATION,                location,                locations,                 Location,               ANONYMOUS) \
    K(LOCATION_PROPERTY,       location_property,       location_properties,       LocationProperty,       ANONYMOUS) \
    K(REGION,                  region,                  regions,                   Region,                 ID) \
    K(GROUP,                   group,                   groups,                    Group,                  ID) \
    K(COMM,                    comm,                    comms,                     Comm,                   IRREGULAR) \
    K(WINDOW,                  window,                  windows,                   RmaWin,                 ID) \
    K(METRIC_MEMBER,           metric_member,           metric_members,            MetricMember,           ID) \
    K(METRIC,                  metric,                  metrics,                   MetricClass,            IRREGULAR) \
    K(METRIC_RECORDER,         metric_recorder,         metric_recorders,          MetricClassRecorder,    ANONYMOUS) \
    K(PARAMETER,               parameter,               parameters,                Parameter,              ID) \
    K(ATTRIBUTE,               attribute,               attributes,                Attribute,              ID) \
    K(SOURCE_LOCATION,         source_location,         source_locations,          SourceCodeLocation,     ID) \
    K(CALLING_CONTEXT,         calling_context,         calling_contexts,          CallingContext,         ID) \
    K(DIMENSION,               dimension,               dimensions,                CartDimension,          ID) \
    K(TOPOLOGY,                topology,                topologies,                CartTopology,           ID) \
    K(COORDINATE,              coordinate,              coordinates,               CartCoordinate,         ANONYMOUS) \
    K(IO_FILE,                 io_file,                 io_files,                  IoRegularFile,          ID) \
    K(IO_FILE_PROPERTY,        io_file_property,        io_file_properties,        IoFileProperty,         ANONYMOUS) \
    K(IO_HANDLE,               io_handle,               io_handles,                IoHandle,               ID)
/* clang-format on */

#define DEF_NO_FIELD(...)
