#include "mpi/roster.h"

#include "libruntime/thread.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_WAIT_MS 500
/* Room for what is added to the name of a folder. */
#define PATH_SIZE (PATH_MAX + JOURNAL_NAME_SIZE + 16)

static struct roster_entry own;
static char marks_path[PATH_SIZE], roster_path[PATH_SIZE], own_mark[PATH_SIZE + 64];

static uint64_t hash_file(uint64_t hash, const char *path)
{
    FILE *file = fopen(path, "re");
    for (int byte; file && (byte = getc(file)) != EOF;)
        hash = (hash ^ (unsigned)byte) * 0x100000001b3u;
    if (file)
        fclose(file);
    return hash;
}

/* A host has one clock from boot to boot, except that a time namespace shifts it. */
static uint64_t identify_clock(void)
{
    uint64_t hash = hash_file(0xcbf29ce484222325u, "/proc/sys/kernel/hostname");
    return hash_file(hash_file(hash, "/proc/sys/kernel/random/boot_id"),
                     "/proc/self/timens_offsets");
}

int64_t clock_to_calendar(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec - (int64_t)clock_nanoseconds();
}

void roster_sign_up(void)
{
    const struct journal_origin *origin = &recorder.journal.header->origin;
    if (origin->rank == JOURNAL_NO_RANK || origin->ranks == 1)
        return;
    own = (struct roster_entry){identify_clock(), clock_nanoseconds(), origin->rank};
    snprintf(marks_path, PATH_SIZE, "%s/%s.ranks", recorder.shared_folder, origin->job);
    snprintf(roster_path, PATH_SIZE, "%s/%s.roster", recorder.shared_folder, origin->job);
    snprintf(own_mark, sizeof own_mark, "%s/%" PRIx64 ".%" PRIx64 ".%" PRIx64, marks_path, own.rank,
             own.clock, own.nonce);
    mkdir(marks_path, 0777);
    int descriptor = open(own_mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        close(descriptor);
}

static int compare_entries(const void *first, const void *second, void *first_clock)
{
    const struct roster_entry *a = first, *b = second;
    uint64_t base = *(const uint64_t *)first_clock;
    if (a->clock != b->clock)
        return a->clock - base < b->clock - base ? -1 : 1;
    return a->rank < b->rank ? -1 : 1;
}

static bool parse_mark(char *name, struct roster_entry *entry)
{
    entry->rank = strtoull(name, &name, 16);
    entry->clock = *name == '.' ? strtoull(name + 1, &name, 16) : 0;
    entry->nonce = *name == '.' ? strtoull(name + 1, &name, 16) : 0;
    return entry->nonce && !*name;
}

/* `roster` is zeroed. Two marks of one rank mean that some are left from another run, and then
 * nobody is listed. */
static void list_marks(struct roster *roster, uint32_t ranks)
{
    DIR *folder = opendir(marks_path);
    bool is_stale = false;
    struct roster_entry entry;
    for (struct dirent *file; folder && (file = readdir(folder));) {
        if (!parse_mark(file->d_name, &entry))
            continue;
        is_stale |= entry.rank >= ranks || roster->entries[entry.rank].nonce;
        if (!is_stale)
            roster->entries[entry.rank] = entry;
    }
    if (folder)
        closedir(folder);
    for (uint32_t rank = 0; rank < ranks && !is_stale; rank++)
        if (roster->entries[rank].nonce)
            roster->entries[roster->count++] = roster->entries[rank];
    uint64_t first_clock = roster->entries[0].clock;
    qsort_r(roster->entries, roster->count, sizeof entry, compare_entries, &first_clock);
    roster->to_calendar = clock_to_calendar();
}

static void publish(const struct roster *roster, size_t size)
{
    char draft[PATH_SIZE + 32];
    snprintf(draft, sizeof draft, "%s.%" PRIu64, roster_path, own.rank);
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return;
    bool is_whole = fwrite(roster, size, 1, file) == 1;
    if (fclose(file) == 0 && is_whole)
        (void)!link(draft, roster_path);
    unlink(draft);
}

/* Higher ranks hold back, so that usually only one lists the folder. */
static FILE *open_roster(struct roster *scratch, size_t size, uint32_t ranks)
{
    FILE *file = fopen(roster_path, "re");
    for (unsigned waited = 0; !file && waited < own.rank && waited < LONGEST_WAIT_MS; waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, nullptr);
        file = fopen(roster_path, "re");
    }
    if (file)
        return file;
    list_marks(scratch, ranks);
    publish(scratch, size);
    return fopen(roster_path, "re");
}

static bool find_own_entry(const struct roster *roster, uint32_t *index)
{
    for (*index = 0; *index < roster->count; ++*index)
        if (memcmp(&roster->entries[*index], &own, sizeof own) == 0)
            return true;
    return false;
}

struct roster *roster_read(uint32_t ranks, uint32_t *own_index)
{
    size_t size = sizeof(struct roster) + ranks * sizeof own;
    struct roster *roster = own.nonce ? calloc(1, size) : nullptr;
    FILE *file = roster ? open_roster(roster, size, ranks) : nullptr;
    bool is_listed = file && fread(roster, size, 1, file) == 1 && roster->count <= ranks &&
                     find_own_entry(roster, own_index);
    if (file)
        fclose(file);
    /* The last to read it clears up, unless a rank that is not on it may be yet to come. */
    if (is_listed && unlink(own_mark) == 0 && rmdir(marks_path) == 0 && roster->count == ranks)
        unlink(roster_path);
    if (is_listed && roster->count == ranks)
        own.nonce = 0;
    if (is_listed)
        return roster;
    free(roster);
    return nullptr;
}

void roster_remove(void)
{
    if (!own.nonce)
        return;
    unlink(own_mark);
    rmdir(marks_path);
    unlink(roster_path);
}
