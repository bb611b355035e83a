#include "libtrace/journal/writer.h"

#include "libtrace/journal/launch.h"
#include "libtrace/support/keep_errno.h"
#include "libtrace/support/write_fully.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Programs count on getting the low descriptor numbers themselves. */
#define LOWEST_DESCRIPTOR 200
/* An archive takes up to this many times the bytes of its journal. Empty tasks come closest. */
#define ARCHIVE_FACTOR 5
#define MOST_RESERVE (UINT64_C(256) << 20)
#define MOST_BYTES_UNCHECKED (INT64_C(32) << 20)

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static bool is_journal(const struct journal_writer *journal, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == journal->device &&
           status.st_ino == journal->inode;
}

/* Under a low limit no descriptor is kept, since the program may need them all. */
static int keep_if_aside(struct journal_writer *journal, int low)
{
    journal->descriptor = fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (journal->descriptor < 0)
        return low;
    close(low);
    return journal->descriptor;
}

/* A descriptor for writing one block. One that is not kept comes with the journal's lock, so that
 * threads take turns and weft never needs more than one. */
struct loan {
    int descriptor;
    bool is_kept;
    pthread_mutex_t *lock;
    off_t offset;
};

/* The program may have closed the kept descriptor, and even have reused its number. */
static int borrow_descriptor(struct journal_writer *journal, struct loan *loan)
{
    loan->descriptor = journal->descriptor;
    if (!is_journal(journal, loan->descriptor)) {
        int low = launch_open(journal->path, O_RDWR);
        if (low < 0)
            return errno;
        loan->descriptor = keep_if_aside(journal, low);
        loan->is_kept = loan->descriptor == journal->descriptor;
    }
    return is_journal(journal, loan->descriptor) ? 0 : ESTALE;
}

static void end_loan(const struct loan *loan)
{
    if (loan->is_kept)
        return;
    close(loan->descriptor);
    pthread_mutex_unlock(loan->lock);
}

#define LOAN(name) __attribute__((cleanup(end_loan))) struct loan name = {.is_kept = true}

/* The free bytes that weft may take. Some file systems do not tell. */
static int64_t usable_space(const struct statvfs *space)
{
    uint64_t reserve = MIN(space->f_blocks / 20 * space->f_frsize, MOST_RESERVE);
    uint64_t free_bytes = MIN(space->f_bavail * space->f_frsize, INT64_MAX / 2);
    return space->f_blocks ? (int64_t)free_bytes - (int64_t)reserve : INT64_MAX / 2;
}

/* Asking is slow on a parallel file system, so it is done the less often the more is free. */
static bool has_space(struct journal_writer *journal, int descriptor, uint64_t event_bytes)
{
    if (journal->size < journal->next_space_check)
        return true;
    struct statvfs own = {}, archive = {};
    fstatvfs(descriptor, &own);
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

static int check_room(struct journal_writer *journal, struct loan *loan)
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
    int failure = borrow_descriptor(journal, loan);
    return failure || has_space(journal, loan->descriptor, event_bytes) ? failure : ENOBUFS;
}

static int write_at(int descriptor, const void *bytes, size_t size, off_t offset)
{
    return write_fully(descriptor, bytes, size, offset) ? 0 : errno;
}

/* Takes the next place in the file. */
static int claim_block(struct journal_writer *journal, struct loan *loan)
{
    loan->lock = &journal->lock;
    pthread_mutex_lock(loan->lock);
    int failure = check_room(journal, loan);
    loan->offset = (off_t)journal->size;
    journal->size += failure ? 0 : JOURNAL_BLOCK;
    if (loan->is_kept)
        pthread_mutex_unlock(loan->lock);
    return failure;
}

/* The zeros are written first, because a store to a hole on a full disk raises SIGBUS. */
static int map_new_block(struct journal_writer *journal, void **mapping)
{
    static char zeros[JOURNAL_BLOCK];
    LOAN(loan);
    int failure = claim_block(journal, &loan);
    if (failure || (failure = write_at(loan.descriptor, zeros, sizeof zeros, loan.offset)))
        return failure;
    *mapping = mmap(nullptr, JOURNAL_BLOCK, PROT_READ | PROT_WRITE, MAP_SHARED, loan.descriptor,
                    loan.offset);
    return *mapping == MAP_FAILED ? errno : 0;
}

int journal_create(struct journal_writer *journal, const char *path,
                   const struct journal_origin *origin, struct journal_limits limits)
{
    KEEP_ERRNO;
    if (snprintf(journal->path, PATH_MAX, "%s" JOURNAL_UNBORN, path) >= PATH_MAX)
        return ENAMETOOLONG;
    pthread_mutex_init(&journal->lock, nullptr);
    journal->descriptor = -1;
    int created = launch_open(journal->path, O_RDWR | O_CREAT | O_EXCL);
    struct stat status;
    if (created < 0 || fstat(created, &status) != 0)
        return errno;
    close(created);
    journal->device = status.st_dev;
    journal->inode = status.st_ino;
    journal->limits = limits;
    journal->ranks = MAX(origin->ranks, 1);

    void *mapping = nullptr;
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
    journal->header = nullptr;
    (void)!truncate(journal->path, 0);
    if (journal->descriptor >= 0)
        close(journal->descriptor);
}

int journal_add_lane(struct journal_writer *journal, struct lane *lane)
{
    KEEP_ERRNO;
    void *mapping = nullptr;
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
    LOAN(loan);
    int failure = claim_block(journal, &loan);
    /* The header goes last: a block that has one is whole. */
    if (failure ||
        (failure = write_at(loan.descriptor, block->records, BLOCK_CAPACITY,
                            loan.offset + (off_t)sizeof header)) ||
        (failure = write_at(loan.descriptor, &header, sizeof header, loan.offset)))
        return failure;
    block->header.used = lane->used = 0;
    lane->epoch = 0;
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
