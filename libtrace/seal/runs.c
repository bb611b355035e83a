#include "libtrace/seal/runs.h"

#include "libtrace/archive/publish.h"
#include "libtrace/archive/reader.h"
#include "libtrace/archive/writer.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/journal/launch.h"
#include "libtrace/support/folders.h"

#include <sys/stat.h>
#include <unistd.h>

/* Holds a folder for each run's number, and in it an empty file with the name of the job. */
#define CLAIMS ".weft-runs"
/* In that folder until the earlier runs have been moved aside. */
#define UNTIDY "untidy"
#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-"

/* The anchor comes last, since it makes the rest an archive. */
static const char *const archive_parts[] = {"traces", "traces.def", ARCHIVE_ANCHOR, nullptr};

static unsigned number_of(const char *job)
{
    return (unsigned)strtoul(job, nullptr, 10);
}

static unsigned latest_run(const char *directory)
{
    g_autofree char *claims = g_build_filename(directory, CLAIMS, nullptr);
    g_autoptr(GPtrArray) paths = folder_list(claims, "[1-9]*");
    unsigned latest = 0;
    for (unsigned i = 0; i < paths->len; i++)
        latest = MAX(latest, number_of(basename(paths->pdata[i])));
    return latest;
}

static bool is_claimed(const char *directory, const char *job)
{
    g_autofree char *claim = g_strdup_printf(CLAIMS "/%u/%s", number_of(job), job);
    return folder_has(directory, claim);
}

static bool is_displaced(const char *directory, const char *job)
{
    return is_claimed(directory, job) && number_of(job) < latest_run(directory);
}

/* A trace that was copied into the directory has no number there. */
static char *aside_folder(const char *directory, const char *job)
{
    g_autofree char *name = is_claimed(directory, job)
                                ? g_strdup_printf("%u", number_of(job))
                                : g_strcanon(g_strndup(job, 64), NAME_LETTERS, '_');
    return g_strconcat(directory, "/" EARLIER_PREFIX, name, nullptr);
}

static char *rank_folder(const char *directory, uint32_t rank)
{
    return g_strdup_printf("%s/rank-%u", directory, rank);
}

/* nullptr unless weft has written an archive there. */
static char *job_of_archive(const char *folder)
{
    g_autofree char *anchor = g_build_filename(folder, ARCHIVE_ANCHOR, nullptr);
    return g_file_test(folder, G_FILE_TEST_IS_SYMLINK)
               ? nullptr
               : archive_peek_property(anchor, PROPERTY_JOB);
}

bool runs_has_archive(const char *directory, const char *job, uint32_t rank)
{
    g_autofree char *folder = rank_folder(directory, rank);
    g_autofree char *found = job_of_archive(folder);
    return g_strcmp0(found, job) == 0;
}

static bool move_entry(const char *from, const char *to, const char *name)
{
    g_autofree char *source = g_build_filename(from, name, nullptr);
    g_autofree char *target = g_build_filename(to, name, nullptr);
    return rename(source, target) == 0;
}

/* Never replaces an archive. So a process that is late, and takes a newer archive for the one it
 * meant to move, finds the place taken. The user's files in either folder stay where they are. */
static bool move_archive(const char *from, const char *to)
{
    g_autoptr(GPtrArray) entries = folder_list(from, "*");
    bool is_alone = true;
    for (unsigned i = 0; i < entries->len; i++)
        is_alone &= g_strv_contains(archive_parts, basename(entries->pdata[i]));
    if (is_alone && rename(from, to) == 0)
        return true;
    for (const char *const *part = archive_parts; *part; part++) {
        if (folder_has(to, *part) && folder_has(from, *part)) {
            errno = EEXIST;
            return false;
        }
    }
    mkdir(to, 0777);
    for (const char *const *part = archive_parts; *part; part++)
        if (!folder_has(to, *part) && !move_entry(from, to, *part))
            return false;
    return true;
}

static bool move_archive_aside(const char *directory, const char *folder, const char *job)
{
    g_autofree char *aside = aside_folder(directory, job);
    g_autofree char *target = g_build_filename(aside, basename(folder), nullptr);
    mkdir(aside, 0777);
    return move_archive(folder, target);
}

char *runs_job_of_launch(const char *name)
{
    return g_strndup(name, strcspn(name, "."));
}

uint32_t runs_rank_of_launch(const char *name)
{
    return (uint32_t)strtoul(strchr(name, '.') + 1, nullptr, 10);
}

void runs_move_launch_aside(const char *directory, const char *name)
{
    g_autofree char *job = runs_job_of_launch(name);
    g_autofree char *from = g_build_filename(directory, JOURNAL_FOLDER, nullptr);
    g_autofree char *aside = aside_folder(directory, job);
    g_autofree char *to = g_build_filename(aside, JOURNAL_FOLDER, nullptr);
    g_mkdir_with_parents(to, 0777);
    move_entry(from, to, name);
}

GPtrArray *runs_list_launches(const char *directory, const char *pattern)
{
    g_autofree char *journals = g_build_filename(directory, JOURNAL_FOLDER, nullptr);
    GPtrArray *folders = folder_list(journals, pattern);
    for (unsigned i = folders->len; i--;) {
        const char *name = basename(folders->pdata[i]), *dot = strchr(name, '.');
        if (!number_of(name) || !dot ||
            !g_ascii_string_to_unsigned(dot + 1, 10, 0, UINT32_MAX, nullptr, nullptr))
            g_ptr_array_remove_index(folders, i);
    }
    return folders;
}

bool runs_is_latest(const char *directory, const char *name)
{
    g_autofree char *job = runs_job_of_launch(name);
    return !is_displaced(directory, job);
}

/* unlink() cannot remove the folder of a finished archive that has just taken the link's place. */
static void remove_snapshot_link(const char *path)
{
    g_autofree char *target = g_file_read_link(path, nullptr);
    if (target && g_str_has_prefix(target, JOURNAL_FOLDER "/"))
        unlink(path);
}

static bool belongs_aside(const char *directory, const char *job)
{
    return job && (!is_claimed(directory, job) || is_displaced(directory, job));
}

static void keep_later(char **latest, const char *job)
{
    if (!*latest || number_of(job) > number_of(*latest)) {
        g_free(*latest);
        *latest = g_strdup(job);
    }
}

char *runs_tidy(const char *directory)
{
    g_autofree char *mark =
        g_strdup_printf("%s/" CLAIMS "/%u/" UNTIDY, directory, latest_run(directory));
    if (access(mark, F_OK) != 0)
        return nullptr;
    g_autofree char *latest = nullptr;
    g_autoptr(GPtrArray) launches = runs_list_launches(directory, "*");
    for (unsigned i = 0; i < launches->len; i++) {
        const char *name = basename(launches->pdata[i]);
        g_autofree char *job = runs_job_of_launch(name);
        if (folder_has(launches->pdata[i], LAUNCH_FILE) && belongs_aside(directory, job)) {
            runs_move_launch_aside(directory, name);
            keep_later(&latest, job);
        }
    }
    g_autoptr(GPtrArray) archives = folder_list(directory, "rank-[0-9]*");
    g_ptr_array_add(archives, g_build_filename(directory, "merged", nullptr));
    for (unsigned i = 0; i < archives->len; i++) {
        remove_snapshot_link(archives->pdata[i]);
        g_autofree char *job = job_of_archive(archives->pdata[i]);
        if (belongs_aside(directory, job)) {
            move_archive_aside(directory, archives->pdata[i], job);
            keep_later(&latest, job);
        }
    }
    unlink(mark);
    return latest ? aside_folder(directory, latest) : nullptr;
}

static bool touch(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0;
}

/* Renaming fails if the number is taken, since its folder is never empty. */
static bool try_to_claim(const char *directory, struct seat *seat, GError **error)
{
    g_autofree char *claims = g_build_filename(directory, CLAIMS, nullptr);
    g_autofree char *draft = g_build_filename(claims, "new-XXXXXX", nullptr);
    g_autofree char *claim = g_strdup_printf("%s/%u", claims, seat->number);
    if (access(claim, F_OK) == 0)
        return true;
    if (g_mkdir_with_parents(claims, 0777) != 0 || !g_mkdtemp_full(draft, 0777))
        return fail_errno(error, "cannot write %s", directory);
    seat->is_first = touch(draft, seat->job) && touch(draft, UNTIDY) && rename(draft, claim) == 0;
    bool done = seat->is_first || errno == ENOTEMPTY || errno == EEXIST ||
                fail_errno(error, "cannot write %s", directory);
    remove_tree(draft);
    return done;
}

/* A rank that ends removes the folder of all launches if it is empty. */
static bool make_launch_folder(const char *folder)
{
    g_autofree char *journals = g_path_get_dirname(folder);
    for (int attempt = 0; attempt < 100; attempt++) {
        if (mkdir(journals, 0777) != 0 && errno != EEXIST)
            return false;
        if (mkdir(folder, 0777) == 0)
            return true;
        if (errno != ENOENT)
            return false;
    }
    return false;
}

/* Looks in the order in which a launch's traces move, so that none slips by. */
static bool has_run_before(const char *directory, const struct seat *seat, uint32_t rank)
{
    g_autofree char *aside = aside_folder(directory, seat->job);
    g_autofree char *launch = g_build_filename(JOURNAL_FOLDER, basename(seat->folder), nullptr);
    return folder_has(aside, launch) || runs_has_archive(directory, seat->job, rank) ||
           runs_has_archive(aside, seat->job, rank);
}

bool runs_join(const char *directory, const char *id, uint32_t rank, struct seat *seat,
               GError **error)
{
    unsigned latest = latest_run(directory);
    for (unsigned number = 1;; number++) {
        seat_clear(seat);
        seat->number = number;
        seat->job = g_strdup_printf("%u-%s", number, id);
        seat->folder = g_strdup_printf("%s/" JOURNAL_FOLDER "/%s.%u", directory, seat->job, rank);
        g_autofree char *aside = g_strdup_printf(EARLIER_PREFIX "%u", number);
        if (number > latest && !folder_has(directory, aside) &&
            !try_to_claim(directory, seat, error))
            return false;
        if (!is_claimed(directory, seat->job))
            continue;
        bool is_new = make_launch_folder(seat->folder);
        if (!is_new && errno != EEXIST)
            return fail_errno(error, "cannot write %s", directory);
        if (is_new && !has_run_before(directory, seat, rank))
            return true;
        if (is_new)
            rmdir(seat->folder);
    }
}

void seat_clear(struct seat *seat)
{
    g_free(seat->job);
    g_free(seat->folder);
    *seat = (struct seat){};
}

static bool publish_in(const char *home, const char *job, uint32_t rank, const char *archive,
                       GError **error)
{
    g_autofree char *target = rank_folder(home, rank);
    g_autofree char *occupant = job_of_archive(target);
    if (g_strcmp0(occupant, job) != 0 && is_claimed(home, job) && belongs_aside(home, occupant))
        move_archive_aside(home, target, occupant);
    mkdir(home, 0777);
    int cause = 0;
    /* A converter may link its snapshot again in between. */
    for (int attempt = 0; attempt < 3; attempt++) {
        remove_snapshot_link(target);
        if (move_archive(archive, target))
            return true;
        cause = errno;
        if (runs_has_archive(home, job, rank))
            return true;
    }
    return fail(error, "cannot write %s: %s", target, g_strerror(cause));
}

char *runs_publish(const char *directory, const char *job, uint32_t rank, const char *archive,
                   GError **error)
{
    g_autofree char *aside = aside_folder(directory, job);
    g_autoptr(GError) failure = nullptr;
    bool is_published =
        !is_displaced(directory, job) && publish_in(directory, job, rank, archive, &failure);
    /* Asked again: a later run may have started meanwhile, and have tidied up already. */
    if (!is_displaced(directory, job)) {
        if (failure)
            g_propagate_error(error, g_steal_pointer(&failure));
        return is_published ? g_strdup(directory) : nullptr;
    }
    g_autofree char *folder = rank_folder(directory, rank);
    if (is_published && runs_has_archive(directory, job, rank))
        move_archive_aside(directory, folder, job);
    return is_published || publish_in(aside, job, rank, archive, error) ? g_steal_pointer(&aside)
                                                                        : nullptr;
}

bool runs_link_snapshot(const char *directory, uint32_t rank, const char *snapshot, GError **error)
{
    g_autofree char *launch = g_path_get_dirname(snapshot);
    g_autofree char *text =
        g_build_filename(JOURNAL_FOLDER, basename(launch), basename(snapshot), nullptr);
    g_autofree char *target = rank_folder(directory, rank);
    g_autofree char *present = g_file_read_link(target, nullptr);
    g_autofree char *link = g_strdup_printf("%s/link-%08x", launch, g_random_int());
    /* Renaming a link cannot replace a folder, so a finished archive is safe without a lock. */
    bool done = g_strcmp0(present, text) == 0 ||
                (symlink(text, link) == 0 && rename(link, target) == 0) || errno == EISDIR ||
                fail_errno(error, "cannot write %s", target);
    unlink(link);
    return done;
}
