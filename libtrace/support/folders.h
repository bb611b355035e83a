/* Lists a folder. */
#pragma once

#include <glib.h>

/* The sorted paths of the entries whose names match a pattern with * and ?. Never nullptr. */
GPtrArray *folder_list(const char *folder, const char *pattern);

/* Unlike g_file_test(), this counts a dangling link. */
bool folder_has(const char *folder, const char *name);
