#include "libtrace/archive/writer.h"

#include "libtrace/archive/definitions_otf2.h"
#include "libtrace/archive/publish.h"
#include "libtrace/archive/reader.h"
#include "libtrace/format/vocabulary.h"

#include <otf2/OTF2_Pthread_Locks.h>

struct archive_writer {
    char *anchor;
    OTF2_Archive *otf2;
    local_definer *define;
    void *context;
};

static OTF2_FlushType always_flush(void *unused, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    return OTF2_FLUSH;
}

/* Each writer has one chunk. Refusing a second makes libotf2 flush, release it and ask again. */
struct chunk {
    bool in_use;
    max_align_t bytes[];
};

static void *lend_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                        uint64_t size)
{
    if (!*slot) {
        *slot = g_malloc(sizeof(struct chunk) + size);
        ((struct chunk *)*slot)->in_use = false;
    }
    struct chunk *chunk = *slot;
    if (chunk->in_use)
        return nullptr;
    chunk->in_use = true;
    return chunk->bytes;
}

static void release_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                          bool final)
{
    if (final)
        g_clear_pointer(slot, g_free);
    else if (*slot)
        ((struct chunk *)*slot)->in_use = false;
}

static OTF2_ErrorCode start(OTF2_Archive *otf2)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, release_chunk};
    if (!otf2)
        return OTF2_ERROR_FILE_CAN_NOT_OPEN;
    OTF2_Archive_SetFlushCallbacks(otf2, &flush, nullptr);
    OTF2_Archive_SetMemoryCallbacks(otf2, &memory, nullptr);
    OTF2_Pthread_Archive_SetLockingCallbacks(otf2, nullptr);
    OTF2_Archive_SetCreator(otf2, "weft " WEFT_VERSION);
    OTF2_Archive_SetProperty(otf2, PROPERTY_FORMAT, G_STRINGIFY(ARCHIVE_FORMAT), true);
    OTF2_ErrorCode code = OTF2_Archive_SetSerialCollectiveCallbacks(otf2);
    return code != OTF2_SUCCESS ? code : OTF2_Archive_OpenEvtFiles(otf2);
}

bool archive_check_replaceable(const char *directory, const char *property, GError **error)
{
    static const char *const own[] = {ARCHIVE_ANCHOR, "traces.def", "traces", nullptr};
    g_autofree char *anchor = g_build_filename(directory, ARCHIVE_ANCHOR, nullptr);
    g_autofree char *value = archive_peek_property(anchor, property);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    if (!entries && g_file_test(directory, G_FILE_TEST_EXISTS))
        return fail(error, "%s is no directory that weft can read", directory);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!value || !g_strv_contains(own, name))
            return fail(error, "%s must be written anew, but holds %s; move or remove that",
                        directory, name);
    return true;
}

struct archive_writer *archive_create(const char *directory, GError **error)
{
    otf2_capture_errors();
    struct archive_writer *archive = g_new0(struct archive_writer, 1);
    archive->anchor = g_build_filename(directory, ARCHIVE_ANCHOR, nullptr);
    archive->otf2 =
        OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, ARCHIVE_EVENT_CHUNK,
                          OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!otf2_check(start(archive->otf2), archive->anchor, error))
        g_clear_pointer(&archive, archive_abandon);
    return archive;
}

void archive_set_property(struct archive_writer *archive, const char *name, const char *value)
{
    OTF2_Archive_SetProperty(archive->otf2, name, value, true);
}

char *archive_events_path(const struct archive_writer *archive, uint64_t location)
{
    return archive_location_file(archive->anchor, location, "evt");
}

OTF2_EvtWriter *archive_open_events(struct archive_writer *archive, uint64_t location,
                                    GError **error)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive->otf2, location);
    return otf2_check(events ? OTF2_SUCCESS : OTF2_ERROR_INVALID, archive->anchor, error) ? events
                                                                                          : nullptr;
}

bool archive_close_events(struct archive_writer *archive, OTF2_EvtWriter *events, uint64_t *count,
                          GError **error)
{
    OTF2_LocationRef location;
    OTF2_EvtWriter_GetLocationID(events, &location);
    g_autofree char *path = archive_events_path(archive, location);
    return otf2_check(OTF2_EvtWriter_GetNumberOfEvents(events, count), path, error) &&
           otf2_check(OTF2_Archive_CloseEvtWriter(archive->otf2, events), path, error) &&
           otf2_check_whole(path, error);
}

void archive_define_locally(struct archive_writer *archive, local_definer *define, void *context)
{
    archive->define = define;
    archive->context = context;
}

static bool complete_events(struct archive_writer *archive, const struct definitions *definitions,
                            GError **error)
{
    for (uint32_t i = 0; i < definitions->locations.count; i++) {
        uint64_t location = definitions->locations.at[i].id, count;
        g_autofree char *path = archive_events_path(archive, location);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        OTF2_EvtWriter *events = archive_open_events(archive, location, error);
        if (!events || !archive_close_events(archive, events, &count, error))
            return false;
    }
    return otf2_check(OTF2_Archive_CloseEvtFiles(archive->otf2), archive->anchor, error);
}

/* A record must fit into one chunk, but every reader pays for a chunk for each location. The
 * longest records are groups and mapping tables. */
static uint64_t definition_chunk(const struct definitions *definitions)
{
    enum {
        BYTES_PER_ITEM = 10,
        SLACK = 1024
    };
    uint64_t items = 0;
    for (uint32_t i = 0; i < definitions->groups.count; i++)
        items = MAX(items, definitions->groups.at[i].count);
    for (enum def_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        items = MAX(items, definitions->tables[kind].count / 2);
    return CLAMP(items * BYTES_PER_ITEM + SLACK, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
}

static bool write_local_file(struct archive_writer *archive, const struct def_location *location,
                             const char *path, GError **error)
{
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive->otf2, location->id);
    OTF2_ErrorCode code = writer ? OTF2_SUCCESS : OTF2_ERROR_INVALID;
    if (writer && archive->define)
        code = archive->define(archive->context, location, writer);
    return otf2_check(code, path, error) &&
           otf2_check(OTF2_Archive_CloseDefWriter(archive->otf2, writer), path, error) &&
           otf2_check_whole(path, error);
}

static bool write_local_files(struct archive_writer *archive, const struct definitions *definitions,
                              GError **error)
{
    if (!otf2_check(OTF2_Archive_OpenDefFiles(archive->otf2), archive->anchor, error))
        return false;
    const struct def_location *first = nullptr;
    for (uint32_t i = 0; i < definitions->locations.count; i++) {
        const struct def_location *location = &definitions->locations.at[i];
        if (!first || first->group != location->group)
            first = location;
        g_autofree char *original = archive_location_file(archive->anchor, first->id, "def");
        g_autofree char *path = archive_location_file(archive->anchor, location->id, "def");
        if (location == first ? !write_local_file(archive, location, path, error)
                              : !link_or_copy(original, path, error))
            return false;
    }
    return otf2_check(OTF2_Archive_CloseDefFiles(archive->otf2), archive->anchor, error);
}

static bool write_global_file(struct archive_writer *archive, const struct definitions *definitions,
                              GError **error)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive->otf2);
    return otf2_check(writer ? definitions_write(definitions, writer) : OTF2_ERROR_INVALID,
                      archive->anchor, error) &&
           otf2_check(OTF2_Archive_Close(g_steal_pointer(&archive->otf2)), archive->anchor, error);
}

bool archive_finish(struct archive_writer *archive, const struct definitions *definitions,
                    GError **error)
{
    bool done =
        complete_events(archive, definitions, error) &&
        otf2_check(OTF2_Archive_SetDefChunkSize(archive->otf2, definition_chunk(definitions)),
                   archive->anchor, error) &&
        write_local_files(archive, definitions, error) &&
        write_global_file(archive, definitions, error);
    archive_abandon(archive);
    return done;
}

void archive_abandon(struct archive_writer *archive)
{
    /* After a failed write, closing makes libotf2 free a buffer twice. So it stays open. */
    static GSList *abandoned;
    G_LOCK_DEFINE_STATIC(abandoned);
    if (archive->otf2) {
        G_LOCK(abandoned);
        abandoned = g_slist_prepend(abandoned, archive->otf2);
        G_UNLOCK(abandoned);
    }
    g_free(archive->anchor);
    g_free(archive);
}
