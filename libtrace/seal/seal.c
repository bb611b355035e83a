#include "libtrace/seal/seal.h"

#include "libtrace/archive/publish.h"
#include "libtrace/seal/journal.h"

#include <glib/gstdio.h>

/* NULL if there is none, which costs only the topology and the exit status. */
static struct launch_header *read_launch(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL) || size < sizeof(struct launch_header))
        return NULL;
    const struct launch_header *launch = (const void *)bytes;
    if (memcmp(launch->magic, LAUNCH_MAGIC, sizeof launch->magic) != 0 ||
        launch->format != JOURNAL_FORMAT ||
        size < sizeof *launch + launch->cpu_count * sizeof(struct launch_cpu))
        return NULL;
    return (struct launch_header *)g_steal_pointer(&bytes);
}

static bool seal_file(const char *directory, const char *path, const struct launch_header *launch,
                      GError **error)
{
    struct journal *journal = journal_open(path, error);
    if (!journal)
        return false;
    g_autofree char *target =
        g_strdup_printf("%s/rank-%u", directory, journal_rank(&journal->header.origin));
    struct draft *draft = draft_begin(target, error);
    bool done = draft && seal_journal(journal, launch, draft->path, error);
    journal_close(journal);
    if (draft && !done)
        draft_discard(draft);
    return done && draft_publish_once(draft, error) &&
           (g_unlink(path) == 0 || fail_errno(error, "%s", path));
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_journals(const char *folder, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, JOURNAL_SUFFIX))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_text);
    return names;
}

bool seal_launch(const char *directory, const char *launch_name, unsigned *journals, GError **error)
{
    g_autofree char *folder = g_build_filename(directory, JOURNAL_FOLDER, NULL);
    g_autofree char *prefix = g_strconcat(launch_name, ".", NULL);
    g_autofree char *launch_path = g_strconcat(folder, "/", launch_name, LAUNCH_SUFFIX, NULL);
    g_autofree struct launch_header *launch = read_launch(launch_path);
    g_autoptr(GPtrArray) names = list_journals(folder, prefix);
    *journals = names->len;
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!seal_file(directory, path, launch, error))
            return false;
    }
    g_unlink(launch_path);
    g_rmdir(folder);
    return true;
}

bool seal_directory(const char *directory, unsigned index, unsigned count, GPtrArray *warnings,
                    GError **error)
{
    g_autofree char *folder = g_build_filename(directory, JOURNAL_FOLDER, NULL);
    g_autoptr(GPtrArray) names = list_journals(folder, "");
    for (unsigned i = 0, journals; i < names->len; i++) {
        char *name = names->pdata[i];
        *strrchr(name, '.') = '\0';
        char *process = strrchr(name, '.');
        if (process)
            *process = '\0';
        if (g_str_hash(name) % count == index && !seal_launch(directory, name, &journals, error))
            return false;
    }
    return true;
}
