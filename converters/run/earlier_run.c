#include "converters/run/earlier_run.h"

#include "converters/timeline/output_mark.h"
#include "libtrace/support/folders.h"

#include <unistd.h>

static void move_converted(const char *from, const char *to, const char *pattern)
{
    g_autoptr(GPtrArray) paths = folder_list(from, pattern);
    /* All are judged first, since one file can vouch for another. */
    for (unsigned i = paths->len; i--;)
        if (!output_is_wefts(paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *name = basename(paths->pdata[i]);
        g_autofree char *target = g_build_filename(to, name, nullptr);
        if (g_mkdir_with_parents(to, 0777) == 0 && !folder_has(to, name))
            (void)rename(paths->pdata[i], target);
    }
    if (paths->len)
        rmdir(from);
}

void move_earlier_run_aside(const struct watch *watch)
{
    g_autofree char *aside = watch->seat.is_first ? runs_tidy(watch->directory) : nullptr;
    if (!aside)
        return;
    g_autofree char *paraver = g_build_filename(watch->directory, "paraver", nullptr);
    g_autofree char *paraver_aside = g_build_filename(aside, "paraver", nullptr);
    move_converted(paraver, paraver_aside, "*");
    move_converted(watch->directory, aside, "trace.pftrace*");
    tell_user("the earlier trace is now in %s", aside);
}
