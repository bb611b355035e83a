#include "libtrace/archive/reader.h"

#include "libtrace/archive/definitions_otf2.h"
#include "libtrace/format/vocabulary.h"

#include <inttypes.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <string.h>
#include <unistd.h>

#define ANCHOR_EXTENSION ".otf2"

static int stem_length(const char *anchor)
{
    return (int)(strlen(anchor) - strlen(ANCHOR_EXTENSION));
}

char *archive_location_file(const char *anchor, uint64_t location, const char *extension)
{
    return g_strdup_printf("%.*s/%" PRIu64 ".%s", stem_length(anchor), anchor, location, extension);
}

char *archive_property(const struct archive_reader *archive, const char *name)
{
    char *value = nullptr;
    if (OTF2_Reader_GetProperty(archive->otf2, name, &value) != OTF2_SUCCESS)
        otf2_forget_error();
    return value;
}

char *archive_peek_property(const char *anchor, const char *name)
{
    otf2_capture_errors();
    if (!g_file_test(anchor, G_FILE_TEST_IS_REGULAR))
        return nullptr;
    struct archive_reader archive = {.otf2 = OTF2_Reader_Open(anchor)};
    char *value = archive.otf2 ? archive_property(&archive, name) : nullptr;
    OTF2_Reader_Close(archive.otf2);
    otf2_forget_error();
    return value;
}

static bool check_format(const struct archive_reader *archive, GError **error)
{
    g_autofree char *format = archive_property(archive, PROPERTY_FORMAT);
    if (format && g_ascii_strtoull(format, nullptr, 10) > ARCHIVE_FORMAT)
        return fail(error, "%s has format %s, and this weft reads format %d: use a newer weft",
                    archive->anchor, format, ARCHIVE_FORMAT);
    return true;
}

static bool load(struct archive_reader *archive, GError **error)
{
    const char *anchor = archive->anchor;
    if (access(anchor, R_OK) != 0)
        return fail_errno(error, "cannot read %s", anchor);
    if (!g_str_has_suffix(anchor, ANCHOR_EXTENSION) || !g_file_test(anchor, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is no OTF2 anchor file, such as traces" ANCHOR_EXTENSION, anchor);
    archive->otf2 = OTF2_Reader_Open(anchor);
    if (!otf2_check(archive->otf2 ? OTF2_SUCCESS : OTF2_ERROR_INVALID_DATA, anchor, error))
        return false;
    OTF2_Pthread_Reader_SetLockingCallbacks(archive->otf2, nullptr);
    g_autofree char *path = g_strdup_printf("%.*s.def", stem_length(anchor), anchor);
    if (!otf2_check(OTF2_Reader_SetSerialCollectiveCallbacks(archive->otf2), anchor, error) ||
        !check_format(archive, error) || !otf2_check_whole(path, error) ||
        !otf2_check(definitions_read(archive->definitions, archive->otf2), path, error))
        return false;
    return archive->definitions->clock.ticks_per_second > 0 ||
           fail(error, "%s gives its clock no ticks per second", path);
}

struct archive_reader *archive_open(const char *anchor, GError **error)
{
    otf2_capture_errors();
    struct archive_reader *archive = g_new0(struct archive_reader, 1);
    archive->anchor = g_strdup(anchor);
    archive->definitions = definitions_new();
    if (!load(archive, error))
        g_clear_pointer(&archive, archive_close);
    return archive;
}

void archive_close(struct archive_reader *archive)
{
    if (!archive)
        return;
    if (archive->otf2)
        OTF2_Reader_Close(archive->otf2);
    otf2_forget_error();
    definitions_free(archive->definitions);
    g_free(archive->anchor);
    g_free(archive);
}
