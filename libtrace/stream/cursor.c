#include "libtrace/stream/cursor.h"

/* How many records may lie between a fork or a collective's begin and what completes it. */
#define LOOK_AHEAD 256

ALWAYS_INLINE const uint8_t *take_record(struct record_file *file, GError **error)
{
    if (!record_is_bare(*file->at))
        return record_file_take(file, error);
    if (!record_file_need(file, 2, error))
        return nullptr;
    unsigned length = file->at[1] == UINT8_MAX ? 0 : file->at[1];
    if (UNLIKELY(length > 8)) {
        record_file_damaged(file, "a number is too long", error);
        return nullptr;
    }
    if (!record_file_need(file, 2 + length, error))
        return nullptr;
    file->at += 2 + length;
    return file->at - length - 1;
}

ALWAYS_INLINE bool advance(struct cursor *cursor, GError **error)
{
    struct record_file *file = &cursor->file;
    while (record_file_need(file, 1, error)) {
        unsigned type = *file->at;
        if (type >= MARK_FIRST_EVENT)
            return true;
        if (LIKELY(type == MARK_TIMESTAMP)) {
            if (!record_file_need(file, 9, error))
                return false;
            file->at++;
            uint64_t ticks = record_fixed(&file->at);
            if (cursor->translation->offset_count > 1) {
                uint64_t local = ticks;
                ticks = translation_correct(cursor->translation, local);
                cursor->shift = (uint32_t)(local - ticks) + (1u << 31);
            }
            if (UNLIKELY(ticks < cursor->ticks))
                cursor->went_back = true;
            else
                cursor->ticks = ticks;
        } else if (type == MARK_ATTRIBUTES) {
            return true;
        } else if (type != MARK_CHUNK_END && type != MARK_FILE_END) {
            return record_file_damaged(file, "a record has no valid type", error);
        } else if (file->events_due > 0) {
            return record_file_damaged(file, "a chunk has fewer events than it states", error);
        } else if (type == MARK_FILE_END) {
            cursor->finished = true;
            return file->size - record_file_offset(file) <= 2 ||
                   record_file_damaged(file, "there is data after the end mark", error);
        } else if (!record_file_next_chunk(file, error)) {
            return false;
        }
    }
    return false;
}

bool cursor_advance(struct cursor *cursor, GError **error)
{
    return advance(cursor, error);
}

#define RESOLVE(KIND, MAPPING, id)         \
    definitions_index(                     \
        decoding->definitions, DEF_##KIND, \
        translation_map(cursor->translation, OTF2_MAPPING_##MAPPING, (uint32_t)(id)))

static uint64_t read_attribute_value(const struct cursor *cursor, const struct decoding *decoding,
                                     const uint8_t **at)
{
    switch (*(*at)++) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return *(*at)++;
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        *at += 2;
        return (*at)[-2] | (unsigned)(*at)[-1] << 8;
    case OTF2_TYPE_FLOAT:
        *at += sizeof(float);
        return 0;
    case OTF2_TYPE_DOUBLE:
        return record_fixed(at);
    case OTF2_TYPE_COMM:
        return RESOLVE(COMM, COMM, record_number(at));
    case OTF2_TYPE_CALLING_CONTEXT:
        return RESOLVE(CALLING_CONTEXT, CALLING_CONTEXT, record_number(at));
    default:
        return record_number(at);
    }
}

G_GNUC_NO_INLINE static bool read_attributes(struct cursor *cursor, const struct decoding *decoding,
                                             struct event *event, union event_value **values,
                                             GError **error)
{
    struct record_file *file = &cursor->file;
    const uint8_t *at = record_file_take(file, error);
    if (!at)
        return false;
    uint64_t found[ATTRIBUTE_COUNT + 1], count = record_number(&at);
    uint32_t present = 0;
    for (; count && at < file->at; count--) {
        uint32_t index = RESOLVE(ATTRIBUTE, ATTRIBUTE, record_number(&at));
        unsigned attribute = index == DEF_NONE ? ATTRIBUTE_COUNT : decoding->attributes[index];
        found[attribute] = read_attribute_value(cursor, decoding, &at);
        present |= 1u << attribute;
    }
    if (count || at > file->at)
        return record_file_damaged(file, "an attribute list is not valid", error);
    event->attributes = present &= ~(1u << ATTRIBUTE_COUNT);
    for (unsigned attribute = 0; present >> attribute; attribute++)
        if (present >> attribute & 1)
            (*values)++->number = found[attribute];
    return advance(cursor, error) &&
           (*file->at >= MARK_FIRST_EVENT ||
            record_file_damaged(file, "an attribute list has no event", error));
}

#define BYTE(member) event->member = *at++;
#define NUMBER(member) event->member = (typeof(event->member))record_number(&at);
#define REGION(member) event->member = RESOLVE(REGION, REGION, record_number(&at));
#define COMM(member) event->member = RESOLVE(COMM, COMM, record_number(&at));
#define METRIC(member) event->member = RESOLVE(METRIC, METRIC, record_number(&at));
#define PARAMETER(member) event->member = RESOLVE(PARAMETER, PARAMETER, record_number(&at));
#define STRING(member) event->member = RESOLVE(STRING, STRING, record_number(&at));
#define WINDOW(member) event->member = RESOLVE(WINDOW, RMA_WIN, record_number(&at));
#define CALLING_CONTEXT(member) \
    event->member = RESOLVE(CALLING_CONTEXT, CALLING_CONTEXT, record_number(&at));
#define AS_CASE(name, number, fields) \
    case EVENT_##name:                \
        fields break;

/* Returns where the fields end. */
ALWAYS_INLINE const uint8_t *read_fields(const struct cursor *cursor,
                                         const struct decoding *decoding, unsigned type,
                                         const uint8_t *at, struct event *event)
{
    switch (type) {
        EVENT_KINDS(AS_CASE) /* NOLINT(bugprone-branch-clone): records can have equal fields */
    default:
        break;
    }
    return at;
}

static const uint8_t *read_metric_values(const uint8_t *at, const uint8_t *end, unsigned count,
                                         union event_value **values)
{
    for (; count && at <= end; count--) {
        unsigned type = *at++;
        union event_value value = {.number = record_number(&at)};
        if (type != OTF2_TYPE_DOUBLE)
            value.real =
                type == OTF2_TYPE_INT64 ? (double)(int64_t)value.number : (double)value.number;
        *(*values)++ = value;
    }
    return at;
}

/* Gives the event the fields of the next record of the wanted type, unless one of its own type
 * comes first. Damage is left for the real reading to find. */
G_GNUC_NO_INLINE static void look_ahead(struct cursor *cursor, const struct decoding *decoding,
                                        unsigned wanted, struct event *event)
{
    const struct cursor before = *cursor;
    struct record_file *file = &cursor->file;
    uint64_t offset = record_file_offset(file);
    for (unsigned i = 0; i < LOOK_AHEAD && advance(cursor, nullptr) && !cursor->finished; i++) {
        unsigned type = *file->at;
        const uint8_t *fields = take_record(file, nullptr);
        if (fields && type == wanted)
            read_fields(cursor, decoding, type, fields, event);
        if (!fields || type == wanted || type == event->kind)
            break;
        file->events_due -= type != MARK_ATTRIBUTES;
    }
    record_file_seek(file, offset);
    file->events_due = before.file.events_due;
    cursor->ticks = before.ticks;
    cursor->shift = before.shift;
    cursor->went_back = before.went_back;
    cursor->finished = false;
}

bool cursor_read(struct cursor *cursor, const struct decoding *decoding, struct event *event,
                 union event_value **values, GError **error)
{
    struct record_file *file = &cursor->file;
    event->location = cursor->location;
    event->ref = DEF_NONE;
    event->values = *values;
    if (UNLIKELY(cursor->went_back)) {
        event->flags |= EVENT_WENT_BACK;
        cursor->went_back = false;
    }
    if (UNLIKELY(*file->at == MARK_ATTRIBUTES) &&
        !read_attributes(cursor, decoding, event, values, error))
        return false;

    unsigned type = event->kind = *file->at;
    const uint8_t *at = take_record(file, error);
    if (!at)
        return false;
    at = read_fields(cursor, decoding, type, at, event);
    if (type == EVENT_METRIC)
        at = read_metric_values(at, file->at, event->count, values);
    if (UNLIKELY(at > file->at))
        return record_file_damaged(file, "a record is shorter than its fields", error);
    file->events_due--;

    if (type == EVENT_FORK)
        look_ahead(cursor, decoding, EVENT_TEAM_BEGIN, event);
    else if (type == EVENT_COLLECTIVE_BEGIN)
        look_ahead(cursor, decoding, EVENT_COLLECTIVE_END, event);
    if (!advance(cursor, error))
        return false;
    if (UNLIKELY(cursor->finished))
        event->flags |= EVENT_IS_LAST;
    return true;
}

/* Loads that many bytes, or the rest of the file. */
static inline bool look_at(struct record_file *file, uint64_t bytes, GError **error)
{
    return LIKELY((uint64_t)(file->end - file->at) >= bytes) ||
           record_file_need(file, MIN(bytes, file->size - record_file_offset(file)), error);
}

bool cursor_is_at_local_event(struct cursor *cursor, const struct decoding *decoding,
                              GError **error)
{
    const unsigned head = 8; /* the type, the length and a reference */
    struct record_file *file = &cursor->file;
    if (!look_at(file, head, error))
        return false;
    unsigned list = *file->at == MARK_ATTRIBUTES ? 2 + file->at[1] : 0;
    if (list && (file->at[1] == UINT8_MAX || !look_at(file, list + head, error) ||
                 list > file->end - file->at))
        return false;
    const uint8_t *at = file->at + list;
    unsigned type = *at++;
    if (type == EVENT_ENTER || type == EVENT_LEAVE) {
        uint32_t region = RESOLVE(REGION, REGION, record_number(&at));
        return region != DEF_NONE && decoding->is_local_region[region];
    }
    if (type == EVENT_PARAMETER && *at++ != UINT8_MAX) {
        uint32_t parameter = RESOLVE(PARAMETER, PARAMETER, record_number(&at));
        return parameter != DEF_NONE && decoding->is_local_parameter[parameter];
    }
    return (type >= EVENT_FORK && type <= EVENT_TASK_COMPLETE) || type == EVENT_METRIC;
}
