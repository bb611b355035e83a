#include "libtrace/seal/seal.h"

#include "libtrace/archive/publish.h"
#include "libtrace/seal/journal.h"
#include "libtrace/seal/launch.h"
#include "libtrace/seal/runs.h"
#include "libtrace/support/folders.h"
#include "libtrace/support/text_hash.h"

#include <inttypes.h>
#include <unistd.h>

static char *directory_of_launch(const char *folder)
{
    g_autofree char *journals = g_path_get_dirname(folder);
    return g_path_get_dirname(journals);
}

static bool write_archive(const struct launch *launch, struct journal *journal, const char *archive,
                          GError **error)
{
    const struct launch_header *header = launch->header;
    /* A copy from a scratch disk may have been cut off at any point. */
    bool is_whole = launch->state == LAUNCH_OVER && journal->header.stop_cause != ENODATA &&
                    !(header && header->is_over == OVER_BY_DECLARATION);
    uint64_t last_alive = header ? header->last_alive : journal->header.origin.start;
    return (is_whole ? journal_require_whole(journal, error)
                     : journal_take_snapshot(journal, last_alive, launch->state == LAUNCH_RUNNING,
                                             error)) &&
           seal_journal(journal, header, archive, error);
}

/* The draft lies in the launch's folder, so that it goes with that after a kill. */
static bool seal_for_good(const struct launch *launch, struct journal *journal, char **home,
                          GError **error)
{
    const struct journal_origin *origin = &journal->header.origin;
    g_autofree char *directory = directory_of_launch(launch->folder);
    g_autofree char *name = g_build_filename(launch->folder, "archive", nullptr);
    if (runs_has_archive(directory, origin->job, journal_rank(origin)))
        return true;
    struct draft *draft = draft_begin(name, error);
    if (!draft)
        return false;
    g_clear_pointer(home, g_free);
    if (write_archive(launch, journal, draft->path, error))
        *home = runs_publish(directory, origin->job, journal_rank(origin), draft->path, error);
    draft_discard(draft);
    return *home;
}

/* Removes the entries that match the patterns, and then the folder if that was all. */
static void clear_folder(const char *folder, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        g_autoptr(GPtrArray) paths = folder_list(folder, *patterns);
        for (unsigned i = 0; i < paths->len; i++)
            remove_tree(paths->pdata[i]);
    }
    rmdir(folder);
}

static void remove_launch_folder(const char *folder)
{
    clear_folder(folder,
                 (const char *[]){"*" JOURNAL_SUFFIX, "*" JOURNAL_SUFFIX JOURNAL_UNBORN,
                                  ".weft-draft.*", "snapshot-*", "link-*", LAUNCH_FILE, nullptr});
}

static void remove_launch(const struct launch *launch)
{
    /* First, or one of them would pass for the program after a kill. */
    for (unsigned i = 0; i < launch->left_out->len; i++)
        unlink(launch->left_out->pdata[i]);
    if (launch->has_scratch)
        remove_launch_folder(launch->header->scratch);
    remove_launch_folder(launch->folder);
    g_autofree char *journals = g_path_get_dirname(launch->folder);
    rmdir(journals);
}

static bool finish_launch(const struct launch *launch, GPtrArray *warnings, GError **error)
{
    g_autofree char *directory = directory_of_launch(launch->folder);
    g_autofree char *home = nullptr;
    for (unsigned i = 0; i < launch->journals->len; i++)
        if (!seal_for_good(launch, launch->journals->pdata[i], &home, error))
            return false;
    if (launch->is_guess)
        g_ptr_array_add(warnings,
                        g_strdup_printf("several programs have recorded, and %s has the one that "
                                        "did most; put `weft run` before the one that you mean",
                                        home ? home : directory));
    remove_launch(launch);
    return true;
}

static bool update_snapshot(const struct launch *launch, struct journal *journal, GError **error)
{
    uint32_t rank = journal_rank(&journal->header.origin);
    g_autofree char *directory = directory_of_launch(launch->folder);
    g_autofree char *pattern = g_strdup_printf("snapshot-%u-*", rank);
    g_autoptr(GPtrArray) older = folder_list(launch->folder, pattern);
    g_autofree char *facts =
        g_strdup_printf("%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %d", basename(journal->path),
                        journal->bytes, (uint64_t)journal->header.stop_time,
                        launch->header ? launch->header->last_alive : 0, launch->state);
    g_autofree char *snapshot = g_strdup_printf("%s/snapshot-%u-%" PRIx64, launch->folder, rank,
                                                text_hash(TEXT_HASH_START, facts));
    if (access(snapshot, F_OK) != 0) {
        struct draft *draft = draft_begin(snapshot, error);
        if (!draft)
            return false;
        if (!write_archive(launch, journal, draft->path, error)) {
            draft_discard(draft);
            return false;
        }
        if (!draft_publish_once(draft, error))
            return false;
    }
    if (!runs_link_snapshot(directory, rank, snapshot, error))
        return false;
    for (unsigned i = 0; i < older->len; i++)
        if (strcmp(older->pdata[i], snapshot) != 0)
            remove_tree(older->pdata[i]);
    return true;
}

static bool snapshot_launch(const struct launch *launch, GPtrArray *warnings, GError **error)
{
    g_autofree char *directory = directory_of_launch(launch->folder);
    for (unsigned i = 0; i < launch->journals->len; i++)
        if (!update_snapshot(launch, launch->journals->pdata[i], error))
            return false;
    if (launch->state == LAUNCH_RUNNING)
        g_ptr_array_add(warnings, g_strdup_printf("%s: the job still seems to run; going on with "
                                                  "what it has recorded so far",
                                                  directory));
    else if (launch->journals->len)
        g_ptr_array_add(warnings, g_strdup_printf("%s: the journals stay, since the job ran on "
                                                  "another node and may be suspended; if it has "
                                                  "ended, `weft seal --ended` frees their space",
                                                  directory));
    return true;
}

/* Another weft may seal the same launch, or move it aside, at any moment. */
static bool is_gone(const char *folder)
{
    g_autoptr(GPtrArray) journals = launch_list_journals(folder);
    return !journals->len && !folder_has(folder, LAUNCH_FILE);
}

static bool is_sealed(const struct launch *launch)
{
    g_autofree char *directory = directory_of_launch(launch->folder);
    bool all = launch->journals->len;
    for (unsigned i = 0; i < launch->journals->len; i++) {
        const struct journal_origin *origin =
            &((const struct journal *)launch->journals->pdata[i])->header.origin;
        all &= runs_has_archive(directory, origin->job, journal_rank(origin));
    }
    return all;
}

/* Its watcher is just starting, or a weft was killed just before it removed the folder. */
static void remove_empty_launch_if_sealed(const char *folder)
{
    g_autofree char *directory = directory_of_launch(folder);
    g_autofree char *job = runs_job_of_launch(basename(folder));
    if (runs_has_archive(directory, job, runs_rank_of_launch(basename(folder))))
        rmdir(folder);
}

static bool seal_launch(const char *folder, GPtrArray *warnings, GError **error)
{
    struct launch launch;
    g_autoptr(GError) failure = nullptr;
    if (launch_load(&launch, folder, &failure)) {
        if (!launch.header && !launch.journals->len)
            remove_empty_launch_if_sealed(folder);
        else if (launch.state == LAUNCH_OVER)
            finish_launch(&launch, warnings, &failure);
        else
            snapshot_launch(&launch, warnings, &failure);
    }
    if (failure && (is_gone(folder) || is_sealed(&launch))) {
        g_clear_error(&failure);
        if (is_gone(folder))
            remove_launch_folder(folder);
    }
    launch_clear(&launch);
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool seal_own_launch(const char *folder, GPtrArray *warnings, GError **error)
{
    char moved[PATH_MAX];
    if (!seal_launch(folder, warnings, error))
        return false;
    return !launch_path_moved(folder, moved) || is_gone(moved) ||
           seal_launch(moved, warnings, error);
}

bool seal_directory(const char *directory, unsigned index, unsigned count, GPtrArray *warnings,
                    GError **error)
{
    g_free(runs_tidy(directory));
    g_autoptr(GPtrArray) launches = runs_list_launches(directory, "*");
    for (unsigned i = 0; i < launches->len; i++) {
        const char *name = basename(launches->pdata[i]);
        if (runs_rank_of_launch(name) % count != index)
            continue;
        if (!runs_is_latest(directory, name))
            runs_move_launch_aside(directory, name);
        else if (!seal_launch(launches->pdata[i], warnings, error))
            return false;
    }
    g_autoptr(GPtrArray) rest = runs_list_launches(directory, "*");
    g_autofree char *journals = g_build_filename(directory, JOURNAL_FOLDER, nullptr);
    /* Ranks that are killed in MPI_Init leave these. */
    if (!rest->len)
        clear_folder(journals, (const char *[]){"[1-9]*-*.ranks", "[1-9]*-*.roster*", nullptr});
    return true;
}

bool seal_declare_over(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) launches = runs_list_launches(directory, "*");
    for (unsigned i = 0; i < launches->len; i++) {
        struct launch launch;
        bool done =
            launch_load(&launch, launches->pdata[i], error) && launch_declare_over(&launch, error);
        launch_clear(&launch);
        if (!done)
            return false;
    }
    return true;
}

static bool view_launch(const char *folder, const char *view, GError **error)
{
    struct launch launch;
    bool done = launch_load(&launch, folder, error);
    for (unsigned i = 0; done && i < launch.journals->len; i++) {
        struct journal *journal = launch.journals->pdata[i];
        g_autofree char *archive =
            g_strdup_printf("%s/rank-%u", view, journal_rank(&journal->header.origin));
        done = access(archive, F_OK) == 0 || write_archive(&launch, journal, archive, error);
    }
    launch_clear(&launch);
    return done;
}

bool seal_view(const char *directory, const char *view, GError **error)
{
    if (access(directory, R_OK) != 0)
        return fail_errno(error, "cannot read the trace directory %s", directory);
    g_autoptr(GPtrArray) launches = runs_list_launches(directory, "*");
    for (unsigned i = 0; i < launches->len; i++) {
        if (!runs_is_latest(directory, basename(launches->pdata[i])) ||
            view_launch(launches->pdata[i], view, error))
            continue;
        if (!is_gone(launches->pdata[i]))
            return false;
        g_clear_error(error);
    }
    g_autoptr(GPtrArray) archives = folder_list(directory, "rank-[0-9]*");
    for (unsigned i = 0; i < archives->len; i++) {
        g_autofree char *target = g_canonicalize_filename(archives->pdata[i], nullptr);
        g_autofree char *link = g_build_filename(view, basename(target), nullptr);
        if (symlink(target, link) != 0 && errno != EEXIST)
            return fail_errno(error, "cannot write %s", link);
    }
    g_autoptr(GPtrArray) ranks = folder_list(view, "*");
    return ranks->len ||
           fail(error,
                launches->len ? "%s: the job has started, but has not used MPI or OpenMP yet"
                              : "%s holds no trace; give the directory that `weft run -o` named",
                directory);
}
