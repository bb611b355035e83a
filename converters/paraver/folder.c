#include "converters/paraver/folder.h"

#include "converters/timeline/output_mark.h"
#include "libtrace/archive/publish.h"
#include "libtrace/merge/merge.h"

#include <inttypes.h>
#include <stdio.h>

#define MARK "# " OUTPUT_MARK

static const char *const stems[VIEW_COUNT] = {"trace", "cpu", "breakdown"};
static const char *const extensions[] = {"prv", "prv.gz", "row", "pcf"};

void folder_init(struct folder *folder, char *path, const struct model *model, bool compress)
{
    g_autofree char *sources = archive_property(model->archive, PROPERTY_SOURCES);
    uint64_t id = 0;
    if (!sources)
        OTF2_Reader_GetTraceId(model->archive->otf2, &id);
    g_autoptr(GString) origin = g_string_new(sources);
    g_string_append_printf(origin, " %" PRIu64 " %" PRIu64 " %" PRIu64, id, model->from, model->to);
    for (uint32_t i = 0; i < model->process_count; i++)
        g_string_append_c(origin, model->processes[i].selected ? '+' : '-');
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, origin->str, -1);
    *folder = (struct folder){path, g_strdup_printf(MARK " from %.16s\n", digest), compress};
}

void folder_clear(struct folder *folder)
{
    g_free(folder->path);
    g_free(folder->mark);
}

static char *path_of(const struct folder *folder, const char *stem, const char *extension)
{
    return g_strdup_printf("%s/%s.%s", folder->path, stem, extension);
}

char *folder_trace_path(const struct folder *folder, enum view_kind view)
{
    return path_of(folder, stems[view], folder->compress ? "prv.gz" : "prv");
}

static bool has_mark(const struct folder *folder, const char *stem, const char *extension,
                     const char *mark)
{
    g_autofree char *path = path_of(folder, stem, extension);
    return output_has_mark(path, mark);
}

/* The .pcf file speaks for the whole view. It is written first and removed last. */
bool folder_check_free(const struct folder *folder, enum view_kind view, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *path = path_of(folder, stems[view], extensions[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !output_is_wefts(path))
            return fail(error, "%s may not be weft's; move it, or choose another folder with -o",
                        path);
    }
    return true;
}

static void remove_file(const struct folder *folder, enum view_kind view, const char *extension)
{
    g_autofree char *path = path_of(folder, stems[view], extension);
    (void)remove(path);
}

void folder_remove_stale(const struct folder *folder, enum view_kind view)
{
    if (has_mark(folder, stems[view], "pcf", MARK) &&
        !has_mark(folder, stems[view], "pcf", folder->mark))
        for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
            remove_file(folder, view, extensions[i]);
}

static bool write_file(const struct folder *folder, const char *stem, const char *extension,
                       const char *mark, const GString *text, GError **error)
{
    g_autofree char *path = path_of(folder, stem, extension);
    struct draft *draft = draft_begin(path, error);
    if (!draft)
        return false;
    FILE *file = fopen(draft->path, "we");
    bool written = file && fputs(mark, file) >= 0 && fputs(text->str, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return draft_publish(draft, error);
    fail_errno(error, "cannot write %s", path);
    draft_discard(draft);
    return false;
}

/* Paraver saves a changed view without the mark, and it then stays as the user has it. */
static bool write_configurations(const struct folder *folder, const struct prv_records *records,
                                 enum view_kind view, GError **error)
{
    for (unsigned cursor = 0;;) {
        g_autoptr(GString) text = nullptr;
        const char *name = configuration_next(records, view, &cursor, &text);
        if (!name)
            return true;
        g_autofree char *path = path_of(folder, name, "cfg");
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !output_is_wefts(path))
            continue;
        if (!text)
            (void)remove(path);
        else if (!write_file(folder, name, "cfg", "#ParaverCFG\n" MARK "\n", text, error))
            return false;
    }
}

bool folder_publish(const struct folder *folder, enum view_kind kind, const struct view *view,
                    const GString *pcf, GError **error)
{
    g_autoptr(GString) rows = layout_row_file(view->layout);
    remove_file(folder, kind, folder->compress ? "prv" : "prv.gz");
    return write_file(folder, stems[kind], "pcf", folder->mark, pcf, error) &&
           write_file(folder, stems[kind], "row", "", rows, error) &&
           write_configurations(folder, &view->records, kind, error) &&
           timeline_publish(view->records.timeline, error);
}
