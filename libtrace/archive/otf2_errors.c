#include "libtrace/archive/otf2_errors.h"

#include "libtrace/format/otf2_encoding.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static thread_local char first_error[512];

G_GNUC_PRINTF(6, 0)
static OTF2_ErrorCode keep_error(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    if (code > OTF2_SUCCESS && !*first_error) {
        g_autofree char *detail = g_strdup_vprintf(format, arguments);
        snprintf(first_error, sizeof first_error, "%s (%s)", OTF2_Error_GetDescription(code),
                 g_strstrip(detail));
    }
    return code;
}

void otf2_capture_errors(void)
{
    static gsize done;
    if (g_once_init_enter(&done)) {
        OTF2_Error_RegisterCallback(keep_error, nullptr);
        g_once_init_leave(&done, 1);
    }
}

void otf2_forget_error(void)
{
    *first_error = '\0';
}

bool otf2_check(OTF2_ErrorCode code, const char *path, GError **error)
{
    if (code == OTF2_SUCCESS && !*first_error)
        return true;
    fail(error, "%s: %s", path, *first_error ? first_error : OTF2_Error_GetDescription(code));
    otf2_forget_error();
    return false;
}

bool otf2_check_whole(const char *path, GError **error)
{
    static const char end_mark[] = {MARK_FILE_END, MARK_BUFFER_END};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail_errno(error, "cannot read %s", path);
    char tail[sizeof end_mark];
    bool whole = lseek(file, -(off_t)sizeof tail, SEEK_END) > 0 &&
                 read(file, tail, sizeof tail) == sizeof tail &&
                 memcmp(tail, end_mark, sizeof tail) == 0;
    close(file);
    return whole || fail(error, "%s is cut short or is no OTF2 file", path);
}
