#include "libtrace/archive/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* A draft's writer holds a lock on its folder. Returns the descriptor, or -1. */
static int lock_folder(const char *folder)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        close(lock);
        return -1;
    }
    return lock;
}

/* A lock proves nothing about another host, so the prefix names this one. */
static void remove_orphans(const char *parent, const char *prefix)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, nullptr);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *folder = g_build_filename(parent, name, nullptr);
        g_autofree char *content = g_build_filename(folder, "new", nullptr);
        /* An empty folder may be one whose writer is about to lock it. */
        int lock = g_file_test(content, G_FILE_TEST_EXISTS) ? lock_folder(folder) : -1;
        if (lock >= 0) {
            remove_tree(folder);
            close(lock);
        }
    }
}

struct draft *draft_begin(const char *target, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(target, nullptr);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *name = g_path_get_basename(absolute);
    g_autofree char *prefix = g_strdup_printf(".weft-draft.%.100s.%s.", name, g_get_host_name());
    g_autofree char *folder = g_strdup_printf("%s/%sXXXXXX", parent, prefix);
    (void)signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, with a message */
    remove_orphans(parent, prefix);
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(folder, 0777)) {
        fail_errno(error, "cannot write %s", target);
        return nullptr;
    }
    struct draft *draft = g_new(struct draft, 1);
    draft->lock = lock_folder(folder);
    draft->path = g_build_filename(folder, "new", nullptr);
    draft->target = g_strdup(target);
    draft->folder = g_steal_pointer(&folder);
    return draft;
}

void draft_discard(struct draft *draft)
{
    remove_tree(draft->folder);
    if (draft->lock >= 0)
        close(draft->lock);
    g_free(draft->path);
    g_free(draft->target);
    g_free(draft->folder);
    g_free(draft);
}

static bool target_has_content(void)
{
    return errno == ENOTEMPTY || errno == EEXIST;
}

static bool replace(const struct draft *draft)
{
    g_autofree char *old = g_build_filename(draft->folder, "old", nullptr);
    while (rename(draft->path, draft->target) != 0) {
        if (!target_has_content())
            return false;
        if (renameat2(AT_FDCWD, draft->path, AT_FDCWD, draft->target, RENAME_EXCHANGE) == 0)
            break;
        /* Network file systems cannot exchange. Another weft may be at the same step. */
        remove_tree(old);
        if (rename(draft->target, old) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

static bool conclude(struct draft *draft, bool published, GError **error)
{
    if (!published)
        fail_errno(error, "cannot write %s", draft->target);
    draft_discard(draft);
    return published;
}

bool draft_publish(struct draft *draft, GError **error)
{
    return conclude(draft, replace(draft), error);
}

bool draft_publish_once(struct draft *draft, GError **error)
{
    return conclude(draft, rename(draft->path, draft->target) == 0 || target_has_content(), error);
}

static bool copy_to(int source, const char *target)
{
    int copy = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0)
        return false;
    ssize_t sent;
    while ((sent = sendfile(copy, source, nullptr, 1 << 30)) > 0) {
    }
    return close(copy) == 0 && sent == 0;
}

bool link_or_copy(const char *source, const char *target, GError **error)
{
    if (linkat(AT_FDCWD, source, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0)
        return true;
    int original = open(source, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return fail_errno(error, "cannot read %s", source);
    bool copied = copy_to(original, target) || fail_errno(error, "cannot write %s", target);
    close(original);
    return copied;
}
