#include "libtrace/support/folders.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *folder_list(const char *folder, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (fnmatch(pattern, name, 0) == 0)
            g_ptr_array_add(paths, g_build_filename(folder, name, nullptr));
    g_ptr_array_sort(paths, by_text);
    return paths;
}

bool folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    struct stat status;
    return lstat(path, &status) == 0;
}
