#include "libtrace/merge/merge.h"

#include "libtrace/archive/reader.h"
#include "libtrace/archive/writer.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/merge/clock_offsets.h"
#include "libtrace/merge/shared_work.h"
#include "libtrace/merge/unify.h"
#include "libtrace/support/progress.h"

#include <string.h>

/* Each holds in the merged archive unless a rank denies it. */
static const char *const completeness[] = {
    "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
    "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE",
    "OTF2::THREAD_LOCK_EVENT_COMPLETE",
};

struct rank {
    struct rank_mapping mapping;
    GArray *clock_offsets; /* nullptr for a missing rank */
    struct def_clock clock;
};

struct merge {
    struct archive_writer *output;
    struct definitions *merged;
    struct unifier *unifier;

    /* From the first archive. */
    const char *first_anchor;
    char *job;
    uint32_t size;

    struct rank *ranks;
    bool incomplete[G_N_ELEMENTS(completeness)], lacks_messages;
};

static bool property_is(const struct archive_reader *archive, const char *name, const char *value)
{
    g_autofree char *found = archive_property(archive, name);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

static bool check_job(struct merge *merge, const struct archive_reader *archive, uint32_t rank,
                      GError **error)
{
    g_autofree char *job = archive_property(archive, PROPERTY_JOB);
    g_autofree char *size_text = archive_property(archive, PROPERTY_RANKS);
    uint64_t size;
    if (!job || !size_text)
        return fail(error, "%s was not written by weft run; give the converter this file itself",
                    archive->anchor);
    if (!g_ascii_string_to_unsigned(size_text, 10, rank + 1, MOST_RANKS, &size, nullptr))
        return fail(error, "%s is rank %u of %s ranks; a job has at most %u, numbered from 0",
                    archive->anchor, rank, size_text, MOST_RANKS);
    if (!merge->job) {
        merge->job = g_strdup(job);
        merge->size = (uint32_t)size;
    }
    if (strcmp(job, merge->job) != 0 || size != merge->size)
        return fail(error, "%s and %s come from different jobs; move one job's ranks elsewhere",
                    merge->first_anchor, archive->anchor);
    return true;
}

/* What lets the event files serve unchanged. */
static bool check_layout(const struct archive_reader *archive, uint32_t rank, GError **error)
{
    const struct definitions *own = archive->definitions;
    uint64_t event_chunk = 0, definition_chunk;
    OTF2_Reader_GetChunkSize(archive->otf2, &event_chunk, &definition_chunk);
    bool fits = event_chunk == ARCHIVE_EVENT_CHUNK && own->clock.ticks_per_second == 1000000000;
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        fits &= own->file_ids[kind].count == 0;
    if (!fits)
        return fail(error, "%s has another chunk size, clock or numbering than weft writes",
                    archive->anchor);
    for (uint32_t i = 0; i < own->locations.count; i++)
        if ((uint32_t)own->locations.at[i].id != rank)
            return fail(error, "%s holds a thread of rank %u, not of rank %u", archive->anchor,
                        (uint32_t)own->locations.at[i].id, rank);
    return definitions_location_index(own, rank) != DEF_NONE ||
           fail(error, "%s has no main thread", archive->anchor);
}

/* A text property of the rank's process, or nullptr. */
static const char *process_property(const struct definitions *own, const char *name)
{
    for (uint32_t i = 0; i < own->location_group_properties.count; i++) {
        const struct def_location_group_property *row = &own->location_group_properties.at[i];
        if (row->type == OTF2_TYPE_STRING && strcmp(definitions_text(own, row->name), name) == 0)
            return definitions_text(own, row->value.stringRef);
    }
    return nullptr;
}

static bool add_archive(struct merge *merge, uint32_t number, const struct archive_reader *archive,
                        GError **error)
{
    if (!check_job(merge, archive, number, error) || !check_layout(archive, number, error))
        return false;
    if (!merge->unifier) {
        merge->unifier = unifier_new(merge->merged, merge->size);
        merge->ranks = g_new0(struct rank, merge->size);
        for (uint32_t earlier = 0; earlier < number; earlier++)
            unifier_add_missing_rank(merge->unifier, earlier);
    }
    struct rank *rank = &merge->ranks[number];
    struct definitions *own = archive->definitions;
    const char *offsets = process_property(own, PROPERTY_CLOCK_OFFSETS);
    if (!(rank->clock_offsets = clock_offsets_parse(offsets ? offsets : "", error)))
        return fail_within(error, "%s", archive->anchor);
    rank->clock = own->clock;
    for (size_t i = 0; i < G_N_ELEMENTS(completeness); i++)
        merge->incomplete[i] |= property_is(archive, completeness[i], "false");
    merge->lacks_messages |=
        process_property(own, PROPERTY_CUT) || property_is(archive, PROPERTY_GAPS, "true");
    unifier_add_rank(merge->unifier, number, own, &rank->mapping);
    return true;
}

static bool add_ranks(struct merge *merge, const GPtrArray *anchors, GError **error)
{
    for (uint32_t rank = 0; rank < MAX(anchors->len, merge->size); rank++) {
        const char *anchor = rank < anchors->len ? anchors->pdata[rank] : nullptr;
        if (!anchor) {
            merge->lacks_messages = true;
            if (rank < merge->size)
                unifier_add_missing_rank(merge->unifier, rank);
            continue;
        }
        progress_show("merging", (double)rank / anchors->len);
        if (!merge->first_anchor)
            merge->first_anchor = anchor;
        struct archive_reader *archive = archive_open(anchor, error);
        bool added = archive && add_archive(merge, rank, archive, error);
        archive_close(archive);
        if (!added)
            return false;
    }
    return true;
}

/* Ranks of one node start with the same measurement. One that was killed lacks the later ones,
 * and takes a neighbour's, so that their order stays exact. */
static void share_clock_offsets(struct merge *merge)
{
    struct id_map longest = {};
    for (int pass = 0; pass < 2; pass++) {
        for (struct rank *rank = merge->ranks; rank < merge->ranks + merge->size; rank++) {
            GArray *own = rank->clock_offsets;
            if (!own || own->len == 0)
                continue;
            uint64_t first = g_array_index(own, struct clock_offset, 0).time;
            GArray *other = id_map_get(&longest, first);
            if (!other || other->len < own->len)
                id_map_put(&longest, first, own);
            else if (memcmp(own->data, other->data, own->len * sizeof(struct clock_offset)) == 0)
                g_array_append_vals(own, &g_array_index(other, struct clock_offset, own->len),
                                    other->len - own->len);
        }
    }
    id_map_clear(&longest, nullptr);
}

static void set_clock(struct merge *merge)
{
    struct def_clock *clock = &merge->merged->clock;
    uint64_t end = 0;
    clock->start = UINT64_MAX;
    for (const struct rank *rank = merge->ranks; rank < merge->ranks + merge->size; rank++) {
        if (!rank->clock_offsets)
            continue;
        uint64_t start = clock_offsets_apply(rank->clock_offsets, rank->clock.start);
        if (start < clock->start) {
            clock->start = start;
            clock->date = rank->clock.date;
        }
        end = MAX(end,
                  clock_offsets_apply(rank->clock_offsets, rank->clock.start + rank->clock.length));
    }
    clock->length = end - clock->start;
}

static OTF2_ErrorCode define_location(void *context, const struct def_location *location,
                                      OTF2_DefWriter *writer)
{
    static const struct {
        enum def_kind kind;
        OTF2_MappingType type;
    } tables[] = {
        {DEF_STRING, OTF2_MAPPING_STRING},
        {DEF_ATTRIBUTE, OTF2_MAPPING_ATTRIBUTE},
        {DEF_REGION, OTF2_MAPPING_REGION},
        {DEF_GROUP, OTF2_MAPPING_GROUP},
        {DEF_METRIC, OTF2_MAPPING_METRIC},
        {DEF_COMM, OTF2_MAPPING_COMM},
        {DEF_PARAMETER, OTF2_MAPPING_PARAMETER},
        {DEF_WINDOW, OTF2_MAPPING_RMA_WIN},
        {DEF_SOURCE_LOCATION, OTF2_MAPPING_SOURCE_CODE_LOCATION},
        {DEF_CALLING_CONTEXT, OTF2_MAPPING_CALLING_CONTEXT},
        {DEF_IO_FILE, OTF2_MAPPING_IO_FILE},
        {DEF_IO_HANDLE, OTF2_MAPPING_IO_HANDLE},
    };
    const struct rank *rank = &((struct merge *)context)->ranks[(uint32_t)location->id];
    OTF2_ErrorCode code = OTF2_SUCCESS;
    for (size_t i = 0; code == OTF2_SUCCESS && i < G_N_ELEMENTS(tables); i++) {
        uint32_t count = rank->mapping.counts[tables[i].kind];
        /* There is no map where each id stays as it is. */
        OTF2_IdMap *map =
            count ? OTF2_IdMap_CreateFromUint32Array(count, rank->mapping.ids[tables[i].kind], true)
                  : nullptr;
        if (map) {
            code = OTF2_DefWriter_WriteMappingTable(writer, tables[i].type, map);
            OTF2_IdMap_Free(map);
        }
    }
    if (code == OTF2_SUCCESS && rank->clock_offsets)
        code = clock_offsets_write(rank->clock_offsets, writer);
    return code;
}

static void set_properties(struct merge *merge, const char *sources)
{
    g_autofree char *size = g_strdup_printf("%u", merge->size);
    archive_set_property(merge->output, PROPERTY_JOB, merge->job);
    archive_set_property(merge->output, PROPERTY_RANKS, size);
    archive_set_property(merge->output, PROPERTY_SOURCES, sources);
    archive_set_property(merge->output, "OTF2::MPI_COMMUNICATION_COMPLETE",
                         merge->lacks_messages ? "false" : "true");
    for (size_t i = 0; i < G_N_ELEMENTS(completeness); i++)
        archive_set_property(merge->output, completeness[i],
                             merge->incomplete[i] ? "false" : "true");
    archive_set_property(merge->output, "OTF2::PTHREAD_LOCATION_REUSED", "false");
}

bool merge_archives(const GPtrArray *anchors, const char *sources, const char *directory,
                    GError **error)
{
    struct merge merge = {.output = archive_create(directory, error)};
    if (!merge.output)
        return false;
    merge.merged = definitions_new();
    bool done = add_ranks(&merge, anchors, error);
    progress_hide();
    g_clear_pointer(&merge.unifier, unifier_finish);
    done = done && link_events(anchors, merge.merged, directory, error);
    if (done) {
        share_clock_offsets(&merge);
        set_clock(&merge);
        set_properties(&merge, sources);
        archive_define_locally(merge.output, define_location, &merge);
        done = archive_finish(merge.output, merge.merged, error);
    } else {
        archive_abandon(merge.output);
    }
    for (uint32_t rank = 0; merge.ranks && rank < merge.size; rank++) {
        rank_mapping_clear(&merge.ranks[rank].mapping);
        g_clear_pointer(&merge.ranks[rank].clock_offsets, g_array_unref);
    }
    g_free(merge.ranks);
    g_free(merge.job);
    definitions_free(merge.merged);
    return done;
}
