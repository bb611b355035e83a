#include "libtrace/support/failure.h"

#include <errno.h>
#include <stdio.h>

#define FORMAT_ARGUMENTS(text, format)                           \
    va_list arguments;                                           \
    va_start(arguments, format);                                 \
    g_autofree char *text = g_strdup_vprintf(format, arguments); \
    va_end(arguments)

bool fail(GError **error, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    g_set_error_literal(error, g_quark_from_static_string("weft"), 0, text);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    FORMAT_ARGUMENTS(text, format);
    return fail(error, "%s: %s", text, g_strerror(cause));
}

bool fail_within(GError **error, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    g_prefix_error(error, "%s: ", text);
    return false;
}

void tell_user(const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    fprintf(stderr, "weft: %s\n", text);
}
