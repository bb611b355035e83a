#include "libtrace/journal/writer.h"

#include "libtrace/support/keep_errno.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Programs count on getting the low descriptor numbers themselves. */
#define LOWEST_DESCRIPTOR 200

static int open_aside(const char *path, int flags)
{
    int low = open(path, flags | O_RDWR | O_CLOEXEC, 0666);
    int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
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

static int check_room(struct journal_writer *journal)
{
    uint64_t size = journal->size + JOURNAL_BLOCK;
    struct rlimit limit;
    if (journal->header && journal->header->stop_cause)
        return (int)journal->header->stop_cause;
    if (journal->size_limit && size > journal->size_limit)
        return EMSGSIZE;
    /* Writing past this limit would kill the program with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return EFBIG;
    /* The program may have closed the descriptor, and even have reused its number. */
    if (!descriptor_is_ours(journal)) {
        journal->descriptor = open_aside(journal->path, 0);
        if (journal->descriptor < 0)
            return errno;
        if (!descriptor_is_ours(journal))
            return ESTALE;
    }
    return 0;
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
                   const struct journal_origin *origin, uint64_t size_limit)
{
    KEEP_ERRNO;
    if (strlen(path) >= sizeof journal->path)
        return ENAMETOOLONG;
    memcpy(journal->path, path, strlen(path) + 1);
    pthread_mutex_init(&journal->lock, NULL);
    journal->descriptor = open_aside(path, O_CREAT | O_EXCL);
    struct stat status;
    if (journal->descriptor < 0 || fstat(journal->descriptor, &status) != 0)
        return errno;
    journal->device = status.st_dev;
    journal->inode = status.st_ino;
    journal->size_limit = size_limit;

    void *mapping = NULL;
    int failure = map_new_block(journal, &mapping);
    if (failure || !mapping) {
        unlink(path);
        close(journal->descriptor);
        return failure;
    }
    journal->header = mapping;
    journal->header->format = JOURNAL_FORMAT;
    journal->header->origin = *origin;
    atomic_signal_fence(memory_order_release);
    memcpy(journal->header->magic, JOURNAL_MAGIC, sizeof journal->header->magic);
    return 0;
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
    lane->block->header.lane = journal->lanes++;
    pthread_mutex_unlock(&journal->lock);
    atomic_signal_fence(memory_order_release);
    lane->block->header.kind = BLOCK_LIVE;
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
