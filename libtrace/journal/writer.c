#include "libtrace/journal/writer.h"

#include "libtrace/journal/launch.h"
#include "libtrace/support/keep_errno.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Programs count on getting the low descriptor numbers themselves. */
#define LOWEST_DESCRIPTOR 200
/* An archive takes up to this many times the bytes of its journal. */
#define ARCHIVE_FACTOR 3
#define MOST_RESERVE (UINT64_C(256) << 20)
#define MOST_BYTES_UNCHECKED (INT64_C(32) << 20)

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static int open_aside(const char *path, int flags)
{
    int low = launch_open(path, flags | O_RDWR);
    int lowest = (int)MIN(LOWEST_DESCRIPTOR, limit_of(RLIMIT_NOFILE) - 1);
    int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, lowest);
    if (high < 0)
        return low;
    close(low);
    return high;
}

static bool descriptor_is_ours(const struct journal_writer *journal)
{
    struct stat status;
    return fstat(journal->descriptor, &status) == 0 && status.st_dev == journal->device &&
           status.st_ino == journal->inode;
}

/* The free bytes that weft may take. Some file systems do not tell. */
static int64_t usable_space(const struct statvfs *space)
{
    uint64_t reserve = MIN(space->f_blocks / 20 * space->f_frsize, MOST_RESERVE);
    uint64_t free_bytes = MIN(space->f_bavail * space->f_frsize, INT64_MAX / 2);
    return space->f_blocks ? (int64_t)free_bytes - (int64_t)reserve : INT64_MAX / 2;
}

/* Asking is slow on a parallel file system, so it is done the less often the more is free. */
static bool has_space(struct journal_writer *journal, uint64_t event_bytes)
{
    if (journal->size < journal->next_space_check)
        return true;
    struct statvfs own = {0}, archive = {0};
    fstatvfs(journal->descriptor, &own);
    statvfs(journal->limits.archive_folder, &archive);
    int64_t space = usable_space(&archive);
    journal->space_at_start = MAX(journal->space_at_start, space);
    /* The other ranks write as much as this one, unless less than that has been used up. */
    uint64_t used_up = (uint64_t)(journal->space_at_start - space);
    uint64_t job_bytes = MAX(event_bytes, MIN(event_bytes * journal->ranks, used_up));
    int64_t spare = MIN(usable_space(&own), space - (int64_t)(ARCHIVE_FACTOR * job_bytes));
    if (spare < JOURNAL_BLOCK)
        return false;
    journal->next_space_check =
        journal->size +
        (uint64_t)MIN(spare / 4 / (ARCHIVE_FACTOR + 1) / journal->ranks, MOST_BYTES_UNCHECKED);
    return true;
}

static int check_room(struct journal_writer *journal)
{
    uint64_t size = journal->size + JOURNAL_BLOCK;
    /* The header and the definitions make next to nothing of the archive. */
    uint64_t event_bytes = size - MIN(size, 2 * JOURNAL_BLOCK);
    if (journal->header && journal->header->stop_cause)
        return (int)journal->header->stop_cause;
    if (journal->limits.size && size > journal->limits.size)
        return EMSGSIZE;
    /* Writing past this limit would kill the program with SIGXFSZ. */
    if (MAX(size, ARCHIVE_FACTOR * event_bytes) > limit_of(RLIMIT_FSIZE))
        return EFBIG;
    /* The program may have closed the descriptor, and even have reused its number. */
    if (!descriptor_is_ours(journal)) {
        journal->descriptor = open_aside(journal->path, 0);
        if (journal->descriptor < 0)
            return errno;
        if (!descriptor_is_ours(journal))
            return ESTALE;
    }
    return has_space(journal, event_bytes) ? 0 : ENOBUFS;
}

static int write_at(int descriptor, const void *bytes, size_t size, off_t offset)
{
    while (size) {
        ssize_t written = pwrite(descriptor, bytes, size, offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written ? errno : ENOSPC;
        bytes = (const char *)bytes + written;
        size -= (size_t)written;
        offset += written;
    }
    return 0;
}

/* Takes the next place in the file. */
static int claim_block(struct journal_writer *journal, int *descriptor, off_t *offset)
{
    pthread_mutex_lock(&journal->lock);
    int failure = check_room(journal);
    *descriptor = journal->descriptor;
    *offset = (off_t)journal->size;
    journal->size += failure ? 0 : JOURNAL_BLOCK;
    pthread_mutex_unlock(&journal->lock);
    return failure;
}

/* The zeros are written first, because a store to a hole on a full disk raises SIGBUS. */
static int map_new_block(struct journal_writer *journal, void **mapping)
{
    static char zeros[JOURNAL_BLOCK];
    int descriptor;
    off_t offset;
    int failure = claim_block(journal, &descriptor, &offset);
    if (failure || (failure = write_at(descriptor, zeros, sizeof zeros, offset)))
        return failure;
    *mapping = mmap(NULL, JOURNAL_BLOCK, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    return *mapping == MAP_FAILED ? errno : 0;
}

int journal_create(struct journal_writer *journal, const char *path,
                   const struct journal_origin *origin, struct journal_limits limits)
{
    KEEP_ERRNO;
    if (snprintf(journal->path, PATH_MAX, "%s" JOURNAL_UNBORN, path) >= PATH_MAX)
        return ENAMETOOLONG;
    pthread_mutex_init(&journal->lock, NULL);
    journal->descriptor = open_aside(journal->path, O_CREAT | O_EXCL);
    struct stat status;
    if (journal->descriptor < 0 || fstat(journal->descriptor, &status) != 0)
        return errno;
    journal->device = status.st_dev;
    journal->inode = status.st_ino;
    journal->limits = limits;
    journal->ranks = MAX(origin->ranks, 1);

    void *mapping = NULL;
    int failure = map_new_block(journal, &mapping);
    if (failure || !mapping) {
        journal_abandon(journal);
        return failure;
    }
    journal->header = mapping;
    memcpy(journal->header->magic, JOURNAL_MAGIC, sizeof journal->header->magic);
    journal->header->format = JOURNAL_FORMAT;
    journal->header->origin = *origin;
    return 0;
}

static int reveal(const char *unborn)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(strlen(unborn) - strlen(JOURNAL_UNBORN)), unborn);
    return rename(unborn, path);
}

int journal_reveal(struct journal_writer *journal)
{
    KEEP_ERRNO;
    char moved[PATH_MAX];
    if (reveal(journal->path) != 0 &&
        (!launch_path_moved(journal->path, moved) || reveal(moved) != 0))
        return errno;
    journal->path[strlen(journal->path) - strlen(JOURNAL_UNBORN)] = '\0';
    return 0;
}

void journal_abandon(struct journal_writer *journal)
{
    KEEP_ERRNO;
    unlink(journal->path);
    close(journal->descriptor);
    journal->header = NULL;
}

int journal_add_lane(struct journal_writer *journal, struct lane *lane)
{
    KEEP_ERRNO;
    void *mapping = NULL;
    int failure = map_new_block(journal, &mapping);
    if (failure || !mapping)
        return failure;
    *lane = (struct lane){.block = mapping, .capacity = BLOCK_CAPACITY};
    pthread_mutex_lock(&journal->lock);
    lane->block->header.lane = journal->header->lanes;
    atomic_signal_fence(memory_order_release);
    lane->block->header.kind = BLOCK_LIVE;
    atomic_signal_fence(memory_order_release);
    journal->header->lanes++;
    pthread_mutex_unlock(&journal->lock);
    return 0;
}

int journal_flush_lane(struct journal_writer *journal, struct lane *lane)
{
    KEEP_ERRNO;
    struct block *block = lane->block;
    struct block_header header = {BLOCK_FULL, block->header.lane, block->header.sequence,
                                  lane->used, block_checksum(block)};
    int descriptor;
    off_t offset;
    int failure = claim_block(journal, &descriptor, &offset);
    /* The header goes last: a block that has one is whole. */
    if (failure ||
        (failure =
             write_at(descriptor, block->records, BLOCK_CAPACITY, offset + (off_t)sizeof header)) ||
        (failure = write_at(descriptor, &header, sizeof header, offset)))
        return failure;
    block->header.used = lane->used = 0;
    block->header.sequence++;
    /* A reader of a running job must see the new number before any new record. */
    atomic_signal_fence(memory_order_release);
    return 0;
}

bool journal_stop(struct journal_writer *journal, int cause, uint64_t clock)
{
    pthread_mutex_lock(&journal->lock);
    bool first = !journal->header->stop_cause;
    if (first || clock < journal->header->stop_time)
        journal->header->stop_time = clock;
    if (first)
        journal->header->stop_cause = (uint32_t)cause;
    pthread_mutex_unlock(&journal->lock);
    return first;
}
