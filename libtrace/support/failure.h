/* The error convention outside the traced process: a function that can fail returns false or
 * nullptr and fills a GError whose text names the file and the cause. Only commands print. */
#pragma once

#include "libtrace/support/hot_path.h"

#include <glib.h>

#define MUST_CHECK __attribute__((warn_unused_result))

/* All three return false, so that a caller can write `return fail(error, ...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends ": " and the text of errno. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Puts "context: " before an error that is already set. */
bool fail_within(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "weft: text" as one line on standard error. */
void tell_user(const char *format, ...) G_GNUC_PRINTF(1, 2);
