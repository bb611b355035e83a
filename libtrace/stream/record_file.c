#include "libtrace/stream/record_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((cold)) bool record_file_damaged(const struct record_file *file, const char *cause,
                                               GError **error)
{
    fail(error, "%s: damaged near byte %" PRIu64 ": %s", file->path,
         MIN(record_file_offset(file), file->size), cause);
    return false;
}

static bool read_window(struct record_file *file, size_t bytes, GError **error)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(error, "%s", file->path);
    size_t done = 0;
    ssize_t got = 1;
    while (done < bytes && (got = pread(descriptor, file->window + done, bytes - done,
                                        (off_t)(file->window_offset + done))) > 0)
        done += (size_t)got;
    if (got < 0)
        fail_errno(error, "%s", file->path);
    else if (got == 0)
        fail(error, "%s: the file shrank while it was read", file->path);
    close(descriptor);
    return got > 0;
}

G_GNUC_NO_INLINE bool record_file_refill(struct record_file *file, uint64_t bytes, GError **error)
{
    uint64_t offset = record_file_offset(file);
    if (offset > file->size || bytes > file->size - offset)
        return record_file_damaged(file, "the file is cut short", error);
    if (bytes > file->capacity) {
        file->capacity = (uint32_t)bytes;
        file->window = g_realloc(file->window, bytes + RECORD_SLACK);
    }
    size_t length = MIN(file->capacity, file->size - offset);
    file->window_offset = offset;
    file->at = file->window;
    file->end = file->window + length;
    memset(file->window + length, 0, RECORD_SLACK);
    return read_window(file, length, error);
}

void record_file_seek(struct record_file *file, uint64_t offset)
{
    if (offset >= file->window_offset &&
        offset - file->window_offset <= (uint64_t)(file->end - file->window)) {
        file->at = file->window + (offset - file->window_offset);
    } else {
        file->window_offset = offset;
        file->at = file->end = file->window;
    }
}

static bool read_chunk_header(struct record_file *file, GError **error)
{
    if (!record_file_need(file, CHUNK_HEADER_SIZE, error))
        return false;
    if (file->at[0] == MARK_CHUNK_HEADER && file->at[1] == MARK_BIG_ENDIAN)
        return fail(error, "%s: written on a big-endian machine, which weft does not read",
                    file->path);
    if (file->at[0] != MARK_CHUNK_HEADER || file->at[1] != MARK_LITTLE_ENDIAN)
        return record_file_damaged(file, "a chunk has no header", error);
    file->at += 2;
    uint64_t first = record_fixed(&file->at), last = record_fixed(&file->at);
    file->events_due = (int64_t)MIN(last + 1 - first, file->chunk_size);
    return true;
}

bool record_file_next_chunk(struct record_file *file, GError **error)
{
    record_file_seek(file, (record_file_offset(file) / file->chunk_size + 1) * file->chunk_size);
    return read_chunk_header(file, error);
}

bool record_file_open(struct record_file *file, char *path, uint32_t chunk_size,
                      uint32_t window_size, GError **error)
{
    *file = (struct record_file){.path = path, .chunk_size = chunk_size};
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "%s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: not a regular file", path);
    file->size = (uint64_t)status.st_size;
    file->capacity = (uint32_t)MIN(window_size, file->size);
    file->at = file->end = file->window = g_malloc(file->capacity + RECORD_SLACK);
    return read_chunk_header(file, error);
}

void record_file_close(struct record_file *file)
{
    g_free(file->window);
    g_free(file->path);
    *file = (struct record_file){};
}
