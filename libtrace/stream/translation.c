#include "libtrace/stream/translation.h"

#include "libtrace/stream/record_file.h"

#include <math.h>

enum {
    RECORD_MAPPING_TABLE = 5,
    RECORD_CLOCK_OFFSET = 6,
};

static void translation_free(void *data)
{
    struct translation *translation = data;
    for (unsigned type = 0; type < OTF2_MAPPING_MAX; type++) {
        g_free(translation->mappings[type].dense);
        id_map_clear(&translation->mappings[type].sparse, nullptr);
    }
    g_free(translation->offsets);
    g_free(translation);
}

GHashTable *translations_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 translation_free);
}

static bool add_mapping(struct translation *translation, const uint8_t *at, const uint8_t *end)
{
    unsigned type = *at++;
    uint64_t count = record_number(&at);
    unsigned mode = *at++;
    if (at > end || count > (uint64_t)(end - at) || mode > OTF2_ID_MAP_SPARSE)
        return false;
    if (type >= OTF2_MAPPING_MAX)
        return true; /* of a newer OTF2 */
    struct mapping *mapping = &translation->mappings[type];
    if (mapping->dense || mapping->sparse.count)
        return false;
    if (mode == OTF2_ID_MAP_DENSE)
        mapping->dense = g_new(uint32_t, count);
    for (; count && at < end; count--) {
        uint64_t id = record_number(&at);
        if (mode == OTF2_ID_MAP_DENSE)
            mapping->dense[mapping->count++] = (uint32_t)id;
        else
            id_map_put(&mapping->sparse, id,
                       GSIZE_TO_POINTER((size_t)(uint32_t)record_number(&at) + 1));
    }
    return !count && at <= end;
}

static bool add_offset(struct translation *translation, const uint8_t *at, const uint8_t *end)
{
    uint64_t time = record_fixed(&at);
    int64_t offset = (int64_t)record_number(&at);
    uint32_t count = translation->offset_count;
    if (at > end || (count && time <= translation->offsets[count - 1].time))
        return false;
    if (!(count & (count - 1)))
        translation->offsets = g_renew(struct clock_offset, translation->offsets, 2 * count + 1);
    struct clock_offset *added = &translation->offsets[translation->offset_count++];
    *added = (struct clock_offset){time, offset, 0};
    if (count)
        added->slope = (double)(int64_t)((uint64_t)offset - (uint64_t)added[-1].offset) /
                       (double)(time - added[-1].time);
    return true;
}

static bool read_records(struct translation *translation, struct record_file *file, GError **error)
{
    while (record_file_need(file, 1, error)) {
        unsigned type = *file->at;
        if (type == MARK_FILE_END)
            return true;
        if (type == MARK_CHUNK_END) {
            if (!record_file_next_chunk(file, error))
                return false;
            continue;
        }
        const uint8_t *fields = record_file_take(file, error);
        if (!fields)
            return false;
        if (type == RECORD_MAPPING_TABLE && !add_mapping(translation, fields, file->at))
            return record_file_damaged(file, "a mapping table is not valid", error);
        if (type == RECORD_CLOCK_OFFSET && !add_offset(translation, fields, file->at))
            return record_file_damaged(file, "a clock offset is not valid", error);
    }
    return false;
}

static const struct translation *find_or_read(GHashTable *translations, struct record_file *file,
                                              GError **error)
{
    g_autoptr(GBytes) content = g_bytes_new(file->window, file->size);
    struct translation *translation = g_hash_table_lookup(translations, content);
    if (translation)
        return translation;
    translation = g_new0(struct translation, 1);
    if (!read_records(translation, file, error)) {
        translation_free(translation);
        return nullptr;
    }
    g_hash_table_insert(translations, g_steal_pointer(&content), translation);
    return translation;
}

const struct translation *translation_load(GHashTable *translations, char *path,
                                           uint32_t chunk_size, GError **error)
{
    const uint32_t largest = 1u << 30;
    struct record_file file;
    const struct translation *translation = nullptr;
    if (record_file_open(&file, path, chunk_size, largest, error) &&
        (file.size <= largest || fail(error, "%s: larger than the limit of 1 GiB", path)))
        translation = find_or_read(translations, &file, error);
    record_file_close(&file);
    return translation;
}

uint64_t translation_correct(const struct translation *translation, uint64_t time)
{
    const struct clock_offset *from = translation->offsets;
    for (uint32_t intervals = translation->offset_count - 1; intervals > 1;) {
        uint32_t half = intervals / 2;
        from += time > from[half].time ? half : 0;
        intervals -= half;
    }
    double drift = from[1].slope * (double)(int64_t)(time - from->time);
    return time + (uint64_t)from->offset + (uint64_t)llrint(drift);
}
