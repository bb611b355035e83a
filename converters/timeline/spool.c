#include "converters/timeline/spool.h"

#include "libtrace/support/write_fully.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MOST_FILES = 64,
    SMALLEST_FILE = 32 * 1024 * 1024,
    /* Each file is this part of all before it, so that a few dozen hold any trace. */
    GROWTH_DIVISOR = 4,
};

struct piece {
    uint8_t *bytes;
    struct extent extent;
};

struct spool {
    char *path, *purpose;
    struct spool_file {
        int descriptor; /* -1 while it is not open */
        size_t extents;
    } files[MOST_FILES];
    uint32_t last_file;
    off_t last_size, earlier_size;
    GArray *queued, *in_writing;
    GThread *writer;
    int failure; /* an errno value */
};

static void clear_piece(void *piece)
{
    g_free(((struct piece *)piece)->bytes);
}

static GArray *new_pieces(void)
{
    GArray *pieces = g_array_new(false, false, sizeof(struct piece));
    g_array_set_clear_func(pieces, clear_piece);
    return pieces;
}

struct spool *spool_new(const char *path, const char *purpose)
{
    struct spool *spool = g_new(struct spool, 1);
    *spool = (struct spool){g_strdup(path), g_strdup(purpose), .queued = new_pieces(),
                            .in_writing = new_pieces()};
    for (int i = 0; i < MOST_FILES; i++)
        spool->files[i].descriptor = -1;
    return spool;
}

static void close_file(struct spool_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

void spool_free(struct spool *spool)
{
    g_clear_pointer(&spool->writer, g_thread_join);
    for (int i = 0; i < MOST_FILES; i++)
        close_file(&spool->files[i]);
    g_array_unref(spool->queued);
    g_array_unref(spool->in_writing);
    g_free(spool->path);
    g_free(spool->purpose);
    g_free(spool);
}

struct extent spool_add(struct spool *spool, uint8_t *bytes, uint32_t size)
{
    if (spool->last_size >= MAX(SMALLEST_FILE, spool->earlier_size / GROWTH_DIVISOR) &&
        spool->last_file + 1 < MOST_FILES) {
        spool->last_file++;
        spool->earlier_size += spool->last_size;
        spool->last_size = 0;
    }
    struct piece piece = {bytes, {spool->last_size, spool->last_file, size}};
    g_array_append_val(spool->queued, piece);
    spool->last_size += size;
    spool->files[spool->last_file].extents++;
    return piece.extent;
}

static bool write_piece(struct spool *spool, const struct piece *piece)
{
    int *file = &spool->files[piece->extent.file].descriptor;
    if (*file < 0) {
        *file = open(spool->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (*file < 0 || unlink(spool->path) != 0)
            return false;
    }
    return write_fully(*file, piece->bytes, piece->extent.size, piece->extent.offset);
}

static void *write_pieces(void *argument)
{
    struct spool *spool = argument;
    for (unsigned i = 0; i < spool->in_writing->len && !spool->failure; i++)
        if (!write_piece(spool, &g_array_index(spool->in_writing, struct piece, i)))
            spool->failure = errno;
    return nullptr;
}

bool spool_wait(struct spool *spool, GError **error)
{
    g_clear_pointer(&spool->writer, g_thread_join);
    g_array_set_size(spool->in_writing, 0);
    errno = spool->failure;
    return !spool->failure || fail_errno(error, "cannot write %s", spool->purpose);
}

bool spool_start_writing(struct spool *spool, GError **error)
{
    bool well = spool_wait(spool, error);
    GArray *emptied = spool->in_writing;
    spool->in_writing = spool->queued;
    spool->queued = emptied;
    if (!(spool->writer = g_thread_try_new("weft spool", write_pieces, spool, nullptr)))
        write_pieces(spool);
    return well;
}

bool spool_read(const struct spool *spool, struct extent extent, uint8_t *bytes, GError **error)
{
    return pread(spool->files[extent.file].descriptor, bytes, extent.size, extent.offset) ==
               (ssize_t)extent.size ||
           fail_errno(error, "cannot read back the draft of %s", spool->purpose);
}

void spool_release(struct spool *spool, struct extent extent)
{
    struct spool_file *file = &spool->files[extent.file];
    if (--file->extents == 0 && extent.file != spool->last_file)
        close_file(file);
}
