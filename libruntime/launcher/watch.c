#include "libruntime/launcher/watch.h"

#include "libruntime/clock.h"
#include "libruntime/launcher/ancestry.h"
#include "libruntime/launcher/mirror.h"
#include "libruntime/launcher/topology.h"
#include "libtrace/journal/process.h"
#include "libtrace/seal/launch.h"
#include "libtrace/seal/seal.h"
#include "libtrace/support/folders.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* How long to wait for a process that outlives its wrapper script, in milliseconds. */
#define STRAGGLER_PATIENCE 500

/* Ranks may run different programs. The first to start names the directory, through a link that
 * stands until the directory does. */
static char *make_default_directory(const struct watch *watch)
{
    g_autofree char *suffix = g_strdup_printf("-trace-%.8s", watch->id);
    g_autofree char *pattern = g_strconcat("*", suffix, nullptr);
    g_autofree char *link = g_strconcat(".weft", suffix, ".name", nullptr);
    g_autofree char *own = g_strdup_printf("%.100s%s", basename(watch->program), suffix);
    bool is_namer = symlink(own, link) == 0;
    g_autofree char *named = g_file_read_link(link, nullptr);
    g_autoptr(GPtrArray) present = folder_list(".", pattern);
    char *name = g_strdup(present->len ? basename(present->pdata[0]) : named ? named : own);
    if (mkdir(name, 0777) == 0)
        tell_user("the trace goes to %s", name);
    if (is_namer)
        unlink(link);
    return name;
}

void watch_locate(struct watch *watch, const struct settings *settings)
{
    uint64_t mark = watch->job.ranks != 1 && watch->job.world
                        ? watch->job.world
                        : ancestry_identify((pid_t)watch->header.program_pid);
    watch->id = g_strdup_printf("%012" PRIx64, (mark ^ mark << 32) >> 16);
    g_autofree char *name =
        settings->output ? g_strdup(settings->output) : make_default_directory(watch);
    /* Not made canonical: behind a link, ".." leads elsewhere. */
    g_autofree char *here = g_get_current_dir();
    watch->directory = g_build_filename(*name == '/' ? "/" : here, name, ".", nullptr);
    watch->directory[strlen(watch->directory) - strlen("/.")] = '\0';
    watch->file = -1;
}

static void make_scratch(struct watch *watch, const char *scratch)
{
    g_autofree char *parent = g_canonicalize_filename(scratch, nullptr);
    g_autofree char *folder =
        g_strdup_printf("%s/weft-%s.XXXXXX", parent, basename(watch->seat.folder));
    if (g_mkdir_with_parents(parent, 0777) == 0 && g_mkdtemp(folder))
        g_strlcpy(watch->header.scratch, folder, PATH_MAX);
    else
        tell_user("cannot write %s: %s; the journal goes to the trace directory", scratch,
                  g_strerror(errno));
}

static void note_time(struct watch *watch)
{
    watch->header.last_alive = clock_now();
    watch->header.last_beat = g_get_real_time();
}

static bool save_header(struct watch *watch)
{
    note_time(watch);
    errno = ENOSPC;
    return pwrite(watch->file, &watch->header, sizeof watch->header, 0) == sizeof watch->header;
}

bool watch_begin(struct watch *watch, const struct settings *settings, GError **error)
{
    if (!runs_join(watch->directory, watch->id, watch_rank(watch), &watch->seat, error))
        return false;
    struct launch_header *header = &watch->header;
    memcpy(header->magic, LAUNCH_MAGIC, sizeof header->magic);
    header->format = JOURNAL_FORMAT;
    header->watcher_pid = (uint32_t)getpid();
    header->pid_space = own_pid_space();
    header->world = watch->job.world;
    if (settings->scratch)
        make_scratch(watch, settings->scratch);
    clock_choose(!settings->system_clock);

    g_autofree char *path = g_build_filename(watch->seat.folder, LAUNCH_FILE, nullptr);
    watch->file = launch_open(path, O_WRONLY | O_CREAT);
    if (watch->file >= 0 && save_header(watch))
        return true;
    fail_errno(error, "cannot write %s", path);
    unlink(path);
    rmdir(watch->seat.folder);
    rmdir(header->scratch);
    return false;
}

void watch_describe_node(struct watch *watch)
{
    save_header(watch);
    g_autoptr(GArray) cpus = topology_read();
    size_t size = cpus->len * sizeof(struct launch_cpu);
    if (pwrite(watch->file, cpus->data, size, sizeof watch->header) == (ssize_t)size)
        watch->header.cpu_count = cpus->len;
    save_header(watch);
}

static char *current_folder(const struct watch *watch)
{
    char moved[PATH_MAX];
    bool has_moved = launch_path_moved(watch->seat.folder, moved) && folder_has(moved, LAUNCH_FILE);
    return g_strdup(has_moved ? moved : watch->seat.folder);
}

static void update_copies(struct watch *watch, uint64_t clock)
{
    g_autofree char *folder = current_folder(watch);
    g_autoptr(GError) error = nullptr;
    if (!watch->mirror)
        watch->mirror = mirror_new(watch->header.scratch);
    if (watch->mirror_has_failed || mirror_update(watch->mirror, folder, clock, &error))
        return;
    watch->mirror_has_failed = true;
    tell_user("%s; the rest is in %s alone", error->message, watch->header.scratch);
}

static bool save_time(struct watch *watch)
{
    note_time(watch);
    /* These two alone, since another process may be writing the end. */
    off_t offset = offsetof(struct launch_header, last_alive);
    return pwrite(watch->file, (char *)&watch->header + offset, 2 * sizeof(uint64_t), offset) > 0;
}

void watch_beat(struct watch *watch)
{
    g_autofree char *folder = current_folder(watch);
    if (*watch->header.scratch)
        update_copies(watch, clock_now());
    else
        mirror_sync(folder);
    if (save_time(watch))
        fdatasync(watch->file);
}

void watch_note_life(struct watch *watch)
{
    /* Copies from a scratch disk reach only as far as the last real heartbeat. */
    if (!*watch->header.scratch)
        save_time(watch);
}

void watch_end(struct watch *watch)
{
    g_autofree char *folder = current_folder(watch);
    save_header(watch);
    if (launch_has_living_journal(*watch->header.scratch ? watch->header.scratch : folder,
                                  STRAGGLER_PATIENCE))
        return;
    watch->header.is_over = OVER_AS_WATCHED;
    save_header(watch);
}

static void raise_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool has_tried_to_record(const struct watch *watch)
{
    g_autofree char *folder = current_folder(watch);
    g_autoptr(GPtrArray) journals = folder_list(
        *watch->header.scratch ? watch->header.scratch : folder, "*" JOURNAL_SUFFIX "*");
    /* An abandoned journal has had its own message, and a converter may have been faster. */
    return journals->len || !folder_has(folder, LAUNCH_FILE);
}

void watch_seal(struct watch *watch)
{
    const struct launch_header *header = &watch->header;
    bool has_failed = header->has_status && header->wait_status != 0;
    /* A job that is being killed may lose its scratch disk before sealing is done. */
    if (*header->scratch && (has_failed || !header->is_over))
        update_copies(watch, header->is_over ? 0 : clock_now());
    if (!header->is_over) {
        tell_user("%s has left a process behind that still records; `weft merge` seals it later",
                  watch->program);
        return;
    }
    if (!has_tried_to_record(watch) && header->has_status && watch->seat.is_first)
        tell_user("nothing was recorded: weft saw %s use neither MPI nor OpenMP", watch->program);
    raise_limit(RLIMIT_NOFILE);
    raise_limit(RLIMIT_FSIZE);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = nullptr;
    if (!seal_own_launch(watch->seat.folder, warnings, &error)) {
        tell_user("%s; the journal stays, and `weft merge` tries again", error->message);
        if (*header->scratch)
            update_copies(watch, 0);
    }
    for (unsigned i = 0; i < warnings->len; i++)
        tell_user("%s", (const char *)warnings->pdata[i]);
}

void watch_clear(struct watch *watch)
{
    if (watch->file >= 0)
        close(watch->file);
    g_clear_pointer(&watch->mirror, mirror_free);
    seat_clear(&watch->seat);
    g_free(watch->id);
    g_free(watch->directory);
}
