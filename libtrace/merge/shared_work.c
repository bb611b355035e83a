#include "libtrace/merge/shared_work.h"

#include "libtrace/archive/publish.h"
#include "libtrace/archive/reader.h"
#include "libtrace/archive/writer.h"
#include "libtrace/journal/launch.h"
#include "libtrace/seal/seal.h"

#include <string.h>

/* Requests and answers are texts, each with its ending zero. */
static void put_text(GByteArray *message, const char *text)
{
    g_byte_array_append(message, (const uint8_t *)text, (unsigned)strlen(text) + 1);
}

static const char *take_text(const GByteArray *message, size_t *cursor)
{
    if (*cursor == message->len)
        return nullptr;
    const char *text = (const char *)message->data + *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

struct share {
    unsigned index, count;
};

struct sealing {
    const char *directory;
    GPtrArray *warnings;
    unsigned shares;
};

static bool ask_to_seal(void *context, size_t piece, GByteArray *request, GError **error)
{
    const struct sealing *sealing = context;
    struct share share = {(unsigned)piece, sealing->shares};
    put_text(g_byte_array_append(request, (uint8_t *)&share, sizeof share), sealing->directory);
    return true;
}

bool seal_share_job(const GByteArray *request, GByteArray *answer, GError **error)
{
    struct share share;
    memcpy(&share, request->data, sizeof share);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool done = seal_directory((const char *)request->data + sizeof share, share.index, share.count,
                               warnings, error);
    for (unsigned i = 0; i < warnings->len; i++)
        put_text(answer, warnings->pdata[i]);
    return done;
}

static bool take_warnings(void *context, size_t piece, const GByteArray *answer, GError **error)
{
    GPtrArray *warnings = ((struct sealing *)context)->warnings;
    size_t cursor = 0;
    for (const char *warning; (warning = take_text(answer, &cursor));)
        if (!g_ptr_array_find_with_equal_func(warnings, warning, g_str_equal, nullptr))
            g_ptr_array_add(warnings, g_strdup(warning));
    return true;
}

bool seal_leftovers(const char *directory, GPtrArray *warnings, GError **error)
{
    g_autofree char *journals = g_build_filename(directory, JOURNAL_FOLDER, nullptr);
    if (!g_file_test(journals, G_FILE_TEST_IS_DIR))
        return true;
    struct sealing sealing = {directory, warnings, (unsigned)workers_count()};
    return workers_run(&(struct batch){"sealing", seal_share_job, sealing.shares, &sealing,
                                       ask_to_seal, take_warnings},
                       error);
}

enum {
    LINKS_IN_A_PIECE = 64
};

struct linking {
    const GPtrArray *anchors;
    const struct definitions *merged;
    const char *merged_anchor;
};

static bool ask_to_link(void *context, size_t piece, GByteArray *request, GError **error)
{
    const struct linking *linking = context;
    size_t end = MIN((piece + 1) * LINKS_IN_A_PIECE, linking->merged->locations.count);
    for (size_t i = piece * LINKS_IN_A_PIECE; i < end; i++) {
        uint64_t location = linking->merged->locations.at[i].id;
        uint32_t rank = (uint32_t)location;
        if (rank >= linking->anchors->len || !linking->anchors->pdata[rank])
            continue;
        g_autofree char *source =
            archive_location_file(linking->anchors->pdata[rank], location, "evt");
        g_autofree char *target = archive_location_file(linking->merged_anchor, location, "evt");
        put_text(request, source);
        put_text(request, target);
    }
    return true;
}

bool link_events_job(const GByteArray *request, GByteArray *answer, GError **error)
{
    size_t cursor = 0;
    for (const char *source; (source = take_text(request, &cursor));)
        if (!otf2_check_whole(source, error) ||
            !link_or_copy(source, take_text(request, &cursor), error))
            return false;
    return true;
}

bool link_events(const GPtrArray *anchors, const struct definitions *merged, const char *directory,
                 GError **error)
{
    g_autofree char *anchor = g_build_filename(directory, ARCHIVE_ANCHOR, nullptr);
    struct linking linking = {anchors, merged, anchor};
    size_t pieces = (merged->locations.count + LINKS_IN_A_PIECE - 1) / LINKS_IN_A_PIECE;
    return workers_run(
        &(struct batch){"linking", link_events_job, pieces, &linking, ask_to_link, nullptr}, error);
}
