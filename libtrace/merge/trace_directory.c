#include "libtrace/merge/trace_directory.h"

#include "libtrace/archive/publish.h"
#include "libtrace/archive/reader.h"
#include "libtrace/archive/writer.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/merge/merge.h"
#include "libtrace/merge/shared_work.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define RANK_PREFIX "rank-"

/* The rank of a running job is a link to a snapshot. Following it once keeps a newer snapshot's
 * events from meeting this one's definitions. */
static char *anchor_of(const char *directory, unsigned rank)
{
    g_autofree char *folder = g_strdup_printf("%s/" RANK_PREFIX "%u", directory, rank);
    g_autofree char *snapshot =
        g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? realpath(folder, nullptr) : nullptr;
    return g_build_filename(snapshot ? snapshot : folder, ARCHIVE_ANCHOR, nullptr);
}

/* The anchor file of each rank, with nullptr in the gaps. */
static GPtrArray *find_ranks(const char *directory, GError **error)
{
    DIR *entries = opendir(directory);
    if (!entries) {
        fail_errno(error, "cannot read the trace directory %s", directory);
        return nullptr;
    }
    GPtrArray *anchors = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        uint64_t rank;
        if (!g_str_has_prefix(entry->d_name, RANK_PREFIX) ||
            !g_ascii_string_to_unsigned(entry->d_name + strlen(RANK_PREFIX), 10, 0, MOST_RANKS,
                                        &rank, nullptr))
            continue;
        g_autofree char *anchor = anchor_of(directory, (unsigned)rank);
        if (!g_file_test(anchor, G_FILE_TEST_EXISTS))
            continue;
        g_ptr_array_set_size(anchors, (int)MAX(anchors->len, rank + 1));
        g_free(anchors->pdata[rank]);
        anchors->pdata[rank] = g_steal_pointer(&anchor);
    }
    closedir(entries);
    return anchors;
}

/* Each anchor holds a random id of its archive. Unlike times of change, it survives copying. */
static char *digest_of(const GPtrArray *anchors)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)WEFT_VERSION, -1);
    for (unsigned rank = 0; rank < anchors->len; rank++) {
        const char *anchor = anchors->pdata[rank];
        g_autofree char *content = nullptr;
        gsize size;
        g_checksum_update(digest, (const guchar *)&rank, sizeof rank);
        if (anchor && g_file_test(anchor, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(anchor, &content, &size, nullptr))
            g_checksum_update(digest, (const guchar *)content, (gssize)size);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static bool is_made_from(const char *anchor, const char *sources)
{
    g_autofree char *found = archive_peek_property(anchor, PROPERTY_SOURCES);
    return g_strcmp0(found, sources) == 0;
}

static bool bring_up_to_date(const GPtrArray *anchors, const char *merged, const char *anchor,
                             GError **error)
{
    g_autofree char *sources = digest_of(anchors);
    if (is_made_from(anchor, sources))
        return true;
    bool replaces = g_file_test(merged, G_FILE_TEST_EXISTS);
    if (replaces && !archive_check_replaceable(merged, PROPERTY_SOURCES, error))
        return false;
    struct draft *draft = draft_begin(merged, error);
    if (!draft)
        return false;
    bool done = merge_archives(anchors, sources, draft->path, error);
    /* Another weft may have been faster, and be reading its result. */
    if (!done || is_made_from(anchor, sources)) {
        draft_discard(draft);
        return done;
    }
    return replaces ? draft_publish(draft, error) : draft_publish_once(draft, error);
}

static bool is_missing(const GPtrArray *anchors, uint64_t rank)
{
    return rank >= anchors->len || !anchors->pdata[rank];
}

static void name_missing_ranks(const char *directory, const GPtrArray *anchors, const char *anchor,
                               GPtrArray *warnings)
{
    g_autofree char *size_text = archive_peek_property(anchor, PROPERTY_RANKS);
    uint64_t size = size_text ? g_ascii_strtoull(size_text, nullptr, 10) : 0;
    g_autoptr(GString) list = g_string_new(nullptr);
    unsigned missing = 0;
    for (unsigned rank = 0; rank < MIN(size, MOST_RANKS); rank++) {
        if (!is_missing(anchors, rank))
            continue;
        missing++;
        if (rank == 0 || !is_missing(anchors, rank - 1))
            g_string_append_printf(list, "%s%u", list->len ? ", " : "", rank);
        else if (rank + 1 == size || !is_missing(anchors, rank + 1))
            g_string_append_printf(list, "-%u", rank);
    }
    if (missing > 0)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s: %s %s of %s %s missing; going on with the rest",
                                        directory, missing > 1 ? "ranks" : "rank", list->str,
                                        size_text, missing > 1 ? "are" : "is"));
}

/* A directory without ranks may hold just a merged archive, or be an archive itself. */
static char *find_lone_archive(const char *directory, const char *merged_anchor, GError **error)
{
    g_autofree char *own = g_build_filename(directory, ARCHIVE_ANCHOR, nullptr);
    if (g_file_test(merged_anchor, G_FILE_TEST_EXISTS))
        return g_strdup(merged_anchor);
    if (g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    fail(error, "%s %s; give the directory that `weft run -o` named, or an .otf2 file", directory,
         entries && g_dir_read_name(entries) ? "holds no trace" : "is empty");
    return nullptr;
}

char *trace_directory_prepare(const char *directory, GPtrArray *warnings, GError **error)
{
    if (!seal_leftovers(directory, warnings, error))
        return nullptr;
    g_autoptr(GPtrArray) anchors = find_ranks(directory, error);
    if (!anchors)
        return nullptr;
    g_autofree char *merged = g_build_filename(directory, "merged", nullptr);
    g_autofree char *anchor = g_build_filename(merged, ARCHIVE_ANCHOR, nullptr);
    if (anchors->len == 0)
        return find_lone_archive(directory, anchor, error);
    if (!bring_up_to_date(anchors, merged, anchor, error))
        return nullptr;
    name_missing_ranks(directory, anchors, anchor, warnings);
    return g_steal_pointer(&anchor);
}
