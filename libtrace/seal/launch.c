#include "libtrace/seal/launch.h"

#include "libtrace/journal/process.h"
#include "libtrace/seal/journal.h"
#include "libtrace/support/folders.h"

/* Allows for a slow file system, and for nodes whose clocks disagree. */
#define SILENCE_SECONDS 60
/* How long a program may take to follow its killed watcher, in milliseconds. */
#define DYING_TIME 300

struct launch_header *launch_read_header(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LAUNCH_FILE, nullptr);
    g_autofree char *bytes = nullptr;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &bytes, &size, nullptr) || size < sizeof(struct launch_header))
        return nullptr;
    struct launch_header *header = (void *)bytes;
    if (memcmp(header->magic, LAUNCH_MAGIC, sizeof header->magic) != 0)
        fail(error, "%s: not a launch file of weft", path);
    else if (!JOURNAL_IS_READABLE(header->format))
        fail(error, "%s: the file has format %u, and this weft reads formats 1 to %d", path,
             header->format, JOURNAL_FORMAT);
    else {
        header->cpu_count =
            MIN(header->cpu_count, (size - sizeof *header) / sizeof(struct launch_cpu));
        header->scratch[PATH_MAX - 1] = '\0';
        return (struct launch_header *)g_steal_pointer(&bytes);
    }
    return nullptr;
}

GPtrArray *launch_list_journals(const char *folder)
{
    return folder_list(folder, "*" JOURNAL_SUFFIX);
}

/* Dead only if all are. */
static enum process_state state_of_journals(const char *folder, int patience)
{
    g_autoptr(GPtrArray) paths = launch_list_journals(folder);
    enum process_state all = PROCESS_DEAD;
    for (unsigned i = 0; i < paths->len && all != PROCESS_ALIVE; i++) {
        struct journal_header header = {};
        (void)!journal_read_header(paths->pdata[i], &header, nullptr);
        enum process_state state =
            process_state(header.origin.pid_space, header.origin.pid, patience);
        all = state == PROCESS_DEAD ? all : state;
    }
    return all;
}

bool launch_has_living_journal(const char *folder, int patience)
{
    return state_of_journals(folder, patience) == PROCESS_ALIVE;
}

static enum launch_state judge(const struct launch_header *header, const char *journals)
{
    if (header && header->is_over)
        return LAUNCH_OVER;
    enum process_state program = PROCESS_DEAD;
    int patience = 0;
    if (header) {
        if (process_state(header->pid_space, header->watcher_pid, 0) == PROCESS_DEAD)
            patience = DYING_TIME;
        program = process_state(header->pid_space, header->program_pid, patience);
    }
    enum process_state writers = state_of_journals(journals, patience);
    if (program == PROCESS_DEAD && writers == PROCESS_DEAD)
        return LAUNCH_OVER;
    bool beats = program == PROCESS_UNKNOWN &&
                 header->last_beat > g_get_real_time() - SILENCE_SECONDS * G_USEC_PER_SEC;
    return program == PROCESS_ALIVE || writers == PROCESS_ALIVE || beats ? LAUNCH_RUNNING
                                                                         : LAUNCH_SILENT;
}

/* A process that uses MPI counts most, and next the one that the user named. */
static int standing_of(const struct journal *journal, const struct launch_header *header)
{
    const struct journal_origin *origin = &journal->header.origin;
    return 2 * (origin->has_mpi != 0) + (header && origin->pid == header->program_pid);
}

static int by_importance(const void *left, const void *right, void *header)
{
    const struct journal *a = *(struct journal *const *)left, *b = *(struct journal *const *)right;
    int lead = standing_of(b, header) - standing_of(a, header);
    return lead ? lead : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* There are several ranks where `weft run` has started mpirun, and not the other way round. */
static void choose_journals(struct launch *launch)
{
    GPtrArray *journals = launch->journals;
    g_ptr_array_sort_with_data(journals, by_importance, launch->header);
    g_autoptr(GHashTable) ranks = g_hash_table_new(nullptr, nullptr);
    for (unsigned i = 0; i < journals->len;) {
        const struct journal *best = journals->pdata[0], *journal = journals->pdata[i];
        const struct journal_origin *origin = &journal->header.origin;
        if (origin->world == best->header.origin.world &&
            g_hash_table_add(ranks, GUINT_TO_POINTER(journal_rank(origin)))) {
            i++;
            continue;
        }
        launch->is_guess |= origin->has_mpi || standing_of(best, launch->header) == 0;
        g_ptr_array_add(launch->left_out, g_strdup(journal->path));
        g_ptr_array_remove_index(journals, i);
    }
}

/* The path comes from a file, and weft removes what it finds there. */
static bool is_own_scratch(const char *scratch, const char *folder)
{
    g_autofree char *prefix = g_strconcat("weft-", basename(folder), ".", nullptr);
    return g_str_has_prefix(basename(scratch), prefix) && g_file_test(scratch, G_FILE_TEST_IS_DIR);
}

bool launch_load(struct launch *launch, const char *folder, GError **error)
{
    g_autoptr(GError) unsound = nullptr;
    *launch = (struct launch){
        .folder = g_strdup(folder),
        .header = launch_read_header(folder, &unsound),
        .journals = g_ptr_array_new_with_free_func((GDestroyNotify)journal_close),
        .left_out = g_ptr_array_new_with_free_func(g_free),
    };
    if (unsound) {
        g_propagate_error(error, g_steal_pointer(&unsound));
        return false;
    }
    if (launch->header && is_own_scratch(launch->header->scratch, folder)) {
        /* A cleaner may have left the folder and taken the files. */
        g_autoptr(GPtrArray) originals = launch_list_journals(launch->header->scratch);
        g_autoptr(GPtrArray) copies = launch_list_journals(folder);
        launch->has_scratch = originals->len >= copies->len;
    }
    const char *source = launch->has_scratch ? launch->header->scratch : folder;
    launch->state = judge(launch->header, source);
    g_autoptr(GPtrArray) paths = launch_list_journals(source);
    for (unsigned i = 0; i < paths->len; i++) {
        int64_t now = g_get_real_time();
        struct journal *journal = journal_open(paths->pdata[i], error);
        if (!journal)
            return false;
        const struct journal_origin *origin = &journal->header.origin;
        int64_t beat = launch->header ? launch->header->last_beat : 0;
        if (0 < beat && beat < now &&
            process_state(origin->pid_space, origin->pid, 0) == PROCESS_ALIVE)
            journal->alive_since_beat = 1000 * (uint64_t)(now - beat);
        g_ptr_array_add(launch->journals, journal);
    }
    choose_journals(launch);
    return true;
}

void launch_clear(struct launch *launch)
{
    g_free(launch->folder);
    g_free(launch->header);
    g_clear_pointer(&launch->journals, g_ptr_array_unref);
    g_clear_pointer(&launch->left_out, g_ptr_array_unref);
    *launch = (struct launch){};
}

bool launch_declare_over(const struct launch *launch, GError **error)
{
    if (launch->state == LAUNCH_RUNNING)
        return fail(error, "%s: the rank still runs, or did within the last %d seconds",
                    launch->folder, SILENCE_SECONDS);
    if (launch->state == LAUNCH_OVER)
        return true;
    g_autofree char *path = g_build_filename(launch->folder, LAUNCH_FILE, nullptr);
    struct launch_header header = {.format = JOURNAL_FORMAT};
    memcpy(header.magic, LAUNCH_MAGIC, sizeof header.magic);
    if (launch->header)
        header = *launch->header;
    header.is_over = OVER_BY_DECLARATION;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool done = (file >= 0 && write(file, &header, sizeof header) == sizeof header) ||
                fail_errno(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    return done;
}
