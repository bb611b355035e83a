#include "converters/timeline/draft_file.h"

#include "converters/timeline/interruption.h"
#include "libtrace/archive/publish.h"
#include "libtrace/support/write_fully.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MERGED_BYTES_AT_A_TIME (1 << 20)
#define CACHED_BYTES (512 << 20)
#define BYTES_BETWEEN_RELEASES (32 << 20)

struct merge {
    FILE *old; /* nullptr unless a merge is under way */
    line_clock *time_of;
    char *line; /* the next old one */
    size_t capacity;
    ssize_t length; /* negative at the end */
    GByteArray *merged;
};

struct draft_file {
    struct draft *draft;
    int descriptor;
    off_t preface_size, size, released;
    GThreadPool *releaser;
    struct merge merge;
};

static bool fail_to_write(const struct draft_file *file, GError **error)
{
    return fail_errno(error, "cannot write %s", file->draft->target);
}

static bool create_file(struct draft_file *file, GError **error)
{
    file->descriptor = open(file->draft->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    file->size = file->preface_size;
    file->released = CACHED_BYTES;
    return file->descriptor >= 0 || fail_to_write(file, error);
}

struct draft_file *draft_file_new(const char *path, GError **error)
{
    struct draft_file *file = g_new(struct draft_file, 1);
    *file = (struct draft_file){draft_begin(path, error), .descriptor = -1};
    if (!file->draft || !create_file(file, error)) {
        draft_file_free(file);
        return nullptr;
    }
    interruption_watch(file->draft);
    return file;
}

static void clear_merge(struct merge *merge)
{
    g_clear_pointer(&merge->old, fclose);
    g_clear_pointer(&merge->line, free);
    g_clear_pointer(&merge->merged, g_byte_array_unref);
}

static void stop_releasing(struct draft_file *file)
{
    if (file->releaser)
        g_thread_pool_free(g_steal_pointer(&file->releaser), true, true);
}

void draft_file_free(struct draft_file *file)
{
    stop_releasing(file);
    clear_merge(&file->merge);
    if (file->descriptor >= 0)
        close(file->descriptor);
    interruption_forget(file->draft);
    g_clear_pointer(&file->draft, draft_discard);
    g_free(file);
}

const char *draft_file_target(const struct draft_file *file)
{
    return file->draft->target;
}

char *draft_file_spare_path(const struct draft_file *file)
{
    return g_strconcat(file->draft->path, ".spool", nullptr);
}

void draft_file_keep_room(struct draft_file *file, size_t preface_size)
{
    file->size = file->preface_size = (off_t)preface_size;
}

static void release_up_to(void *end, void *file)
{
    posix_fadvise(((struct draft_file *)file)->descriptor, CACHED_BYTES,
                  (off_t)GPOINTER_TO_SIZE(end) - CACHED_BYTES, POSIX_FADV_DONTNEED);
}

/* A huge file would only fill the page cache and then stall in its write-back. This starts that
 * early, and lets the pages that are on disk serve again. A slow disk holds up no other thread. */
static void spare_the_cache(struct draft_file *file)
{
    if (file->size < file->released + BYTES_BETWEEN_RELEASES)
        return;
    if (!file->releaser)
        file->releaser = g_thread_pool_new(release_up_to, file, 1, true, nullptr);
    file->released = file->size;
    g_thread_pool_push(file->releaser, GSIZE_TO_POINTER(file->released), nullptr);
}

static bool write_at_end(struct draft_file *file, const GByteArray *bytes, GError **error)
{
    spare_the_cache(file);
    file->size += bytes->len;
    return write_fully(file->descriptor, bytes->data, bytes->len, file->size - bytes->len) ||
           fail_to_write(file, error);
}

static bool write_merged(struct draft_file *file, GError **error)
{
    bool well = write_at_end(file, file->merge.merged, error);
    g_byte_array_set_size(file->merge.merged, 0);
    return well;
}

static bool merge_line(struct draft_file *file, const void *line, size_t length, GError **error)
{
    GByteArray *merged = g_byte_array_append(file->merge.merged, line, (unsigned)length);
    return merged->len < MERGED_BYTES_AT_A_TIME || write_merged(file, error);
}

static bool read_old_line(struct draft_file *file, GError **error)
{
    struct merge *merge = &file->merge;
    merge->length = getline(&merge->line, &merge->capacity, merge->old);
    return merge->length > 0 || feof(merge->old) ||
           fail_errno(error, "cannot read back the draft of %s", file->draft->target);
}

static bool merge_old_lines(struct draft_file *file, uint64_t until, GError **error)
{
    struct merge *merge = &file->merge;
    while (merge->length > 0 && (until == UINT64_MAX || merge->time_of(merge->line) <= until))
        if (!merge_line(file, merge->line, (size_t)merge->length, error) ||
            !read_old_line(file, error))
            return false;
    return true;
}

bool draft_file_append(struct draft_file *file, const GByteArray *bytes, GError **error)
{
    if (!file->merge.old)
        return write_at_end(file, bytes, error);
    for (size_t at = 0, length; at < bytes->len; at += length) {
        const char *line = (const char *)bytes->data + at;
        length = (size_t)((const char *)rawmemchr(line, '\n') - line) + 1;
        if (!merge_old_lines(file, file->merge.time_of(line), error) ||
            !merge_line(file, line, length, error))
            return false;
    }
    return true;
}

bool draft_file_begin_merge(struct draft_file *file, line_clock *time_of, GError **error)
{
    stop_releasing(file);
    if (lseek(file->descriptor, file->preface_size, SEEK_SET) < 0 ||
        unlink(file->draft->path) != 0 || !(file->merge.old = fdopen(file->descriptor, "r")))
        return fail_to_write(file, error);
    file->merge.time_of = time_of;
    file->merge.merged = g_byte_array_new();
    return create_file(file, error) && read_old_line(file, error);
}

bool draft_file_end_merge(struct draft_file *file, GError **error)
{
    bool well = merge_old_lines(file, UINT64_MAX, error) && write_merged(file, error);
    clear_merge(&file->merge);
    return well;
}

bool draft_file_close(struct draft_file *file, const GByteArray *preface, GError **error)
{
    g_assert(preface->len == file->preface_size);
    if (!write_fully(file->descriptor, preface->data, preface->len, 0))
        return fail_to_write(file, error);
    stop_releasing(file);
    /* Network file systems report a full disk only now. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    return closed == 0 || fail_to_write(file, error);
}

bool draft_file_publish(struct draft_file *file, GError **error)
{
    interruption_forget(file->draft);
    return draft_publish(g_steal_pointer(&file->draft), error);
}
