#include "libtrace/support/progress.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool is_shown;

void progress_show(const char *activity, double share)
{
    static int64_t next_update;
    int64_t now = g_get_monotonic_time();
    if (next_update == 0)
        next_update = isatty(STDERR_FILENO) ? now + G_USEC_PER_SEC : INT64_MAX;
    if (now < next_update)
        return;
    next_update = now + G_USEC_PER_SEC / 10;
    fprintf(stderr, ERASE_LINE "weft: %s, %.0f%%", activity, 100 * share);
    is_shown = true;
}

void progress_hide(void)
{
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    is_shown = false;
}
