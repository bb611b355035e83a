#include "libruntime/launcher/mirror.h"

#include "libtrace/seal/launch.h"
#include "libtrace/support/write_fully.h"

#include <unistd.h>

struct copy {
    int source, target;
    off_t examined;       /* the blocks before this are copied, or in one of the two lists */
    off_t earlier_size;   /* of what another process has copied already */
    GArray *live, *blank; /* offsets */
};

struct mirror {
    char *scratch;
    GHashTable *copies; /* by the journal's name */
    struct block live, full;
};

void mirror_sync(const char *folder)
{
    g_autoptr(GPtrArray) paths = launch_list_journals(folder);
    for (unsigned i = 0; i < paths->len; i++) {
        int journal = open(paths->pdata[i], O_WRONLY | O_CLOEXEC);
        if (journal >= 0) {
            fdatasync(journal);
            close(journal);
        }
    }
}

static void copy_free(void *data)
{
    struct copy *copy = data;
    close(copy->source);
    close(copy->target);
    g_array_unref(copy->live);
    g_array_unref(copy->blank);
    g_free(copy);
}

struct mirror *mirror_new(const char *scratch)
{
    struct mirror *mirror = g_new0(struct mirror, 1);
    mirror->scratch = g_strdup(scratch);
    mirror->copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, copy_free);
    return mirror;
}

void mirror_free(struct mirror *mirror)
{
    g_hash_table_unref(mirror->copies);
    g_free(mirror->scratch);
    g_free(mirror);
}

/* The header goes last, as in the original. */
static bool write_block(const struct copy *copy, const struct block *block, size_t size,
                        off_t offset)
{
    return write_fully(copy->target, block->records, size, offset + (off_t)sizeof block->header) &&
           write_fully(copy->target, &block->header, sizeof block->header, offset);
}

static uint32_t kind_at(int file, off_t offset)
{
    uint32_t kind;
    return pread(file, &kind, sizeof kind, offset) == sizeof kind ? kind : 0;
}

static bool examine_block(struct mirror *mirror, struct copy *copy, off_t offset)
{
    uint32_t kind = kind_at(copy->source, offset);
    if (kind != BLOCK_FULL) {
        g_array_append_val(kind == BLOCK_LIVE ? copy->live : copy->blank, offset);
        return true;
    }
    return (offset < copy->earlier_size && kind_at(copy->target, offset) == BLOCK_FULL) ||
           (pread(copy->source, &mirror->full, JOURNAL_BLOCK, offset) == JOURNAL_BLOCK &&
            write_block(copy, &mirror->full, BLOCK_CAPACITY, offset));
}

static bool copy_full_blocks(struct mirror *mirror, struct copy *copy)
{
    for (unsigned left = copy->blank->len; left--; g_array_remove_index(copy->blank, 0))
        if (!examine_block(mirror, copy, g_array_index(copy->blank, off_t, 0)))
            return false;
    for (off_t size = lseek(copy->source, 0, SEEK_END); copy->examined < size;
         copy->examined += JOURNAL_BLOCK)
        if (!examine_block(mirror, copy, copy->examined))
            return false;
    return true;
}

static bool update_copy(struct mirror *mirror, struct copy *copy, uint64_t clock)
{
    struct journal_header header;
    if (pread(copy->source, &header, sizeof header, 0) != sizeof header ||
        !copy_full_blocks(mirror, copy))
        return false;
    /* A live block replaces its older copy only once the full blocks between them are there. */
    for (unsigned i = 0; i < copy->live->len; i++) {
        off_t offset = g_array_index(copy->live, off_t, i);
        if (!journal_read_live_block(copy->source, offset, &mirror->live) ||
            !copy_full_blocks(mirror, copy) ||
            !write_block(copy, &mirror->live, MIN(mirror->live.header.used, BLOCK_CAPACITY),
                         offset))
            return false;
    }
    if (clock && !header.stop_cause) {
        header.stop_cause = ENODATA;
        header.stop_time = clock;
    }
    return write_fully(copy->target, &header, sizeof header, 0) && fdatasync(copy->target) == 0;
}

static bool update_journal(struct mirror *mirror, const char *source, const char *target,
                           uint64_t clock)
{
    g_autofree char *unborn = g_strconcat(target, JOURNAL_UNBORN, nullptr);
    bool is_born = access(target, F_OK) == 0;
    struct copy *copy = g_hash_table_lookup(mirror->copies, basename(source));
    if (!copy) {
        copy = g_new(struct copy, 1);
        *copy = (struct copy){.source = open(source, O_RDONLY | O_CLOEXEC),
                              .target = launch_open(is_born ? target : unborn, O_RDWR | O_CREAT),
                              .examined = JOURNAL_BLOCK,
                              .live = g_array_new(false, false, sizeof(off_t)),
                              .blank = g_array_new(false, false, sizeof(off_t))};
        g_hash_table_insert(mirror->copies, g_path_get_basename(source), copy);
        if (copy->source < 0 || copy->target < 0)
            return false;
        copy->earlier_size = lseek(copy->target, 0, SEEK_END);
    }
    /* If the folder has just been moved, the next update renames the copy. */
    return update_copy(mirror, copy, clock) &&
           (is_born || rename(unborn, target) == 0 || errno == ENOENT);
}

bool mirror_update(struct mirror *mirror, const char *folder, uint64_t clock, GError **error)
{
    g_autoptr(GPtrArray) sources = launch_list_journals(mirror->scratch);
    for (unsigned i = 0; i < sources->len; i++) {
        g_autofree char *target = g_build_filename(folder, basename(sources->pdata[i]), nullptr);
        if (!update_journal(mirror, sources->pdata[i], target, clock))
            return fail_errno(error, "cannot copy the journal to %s", target);
    }
    return true;
}
