#include "converters/analysis/output.h"

#include "converters/timeline/output_mark.h"

#include <sys/stat.h>

bool output_begin(struct output *output, const char *path, const char *mark, GError **error)
{
    *output = (struct output){.stream = stdout, .path = path};
    if (!path)
        return true;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && status.st_size && !output_has_mark(path, mark))
        return fail(error, "%s exists and is no earlier output of this kind; remove it first",
                    path);
    /* A pipe, a device or what a link points to is written in place. */
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        output->draft = draft_begin(path, error);
        if (!output->draft)
            return false;
    }
    output->stream = fopen(output->draft ? output->draft->path : path, "we");
    if (output->stream)
        return true;
    fail_errno(error, "%s", path);
    g_clear_pointer(&output->draft, draft_discard);
    return false;
}

bool output_end(struct output *output, bool complete, GError **error)
{
    if (!output->path)
        return complete;
    bool failed = ferror(output->stream);
    if ((fclose(output->stream) != 0 || failed) && complete)
        complete = fail_errno(error, "%s", output->path);
    if (!output->draft)
        return complete;
    if (complete)
        return draft_publish(output->draft, error);
    draft_discard(output->draft);
    return false;
}
