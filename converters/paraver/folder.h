/* The folder of Paraver files. Users keep their own views there, so weft replaces single files, and
 * only those that carry its mark. */
#pragma once

#include "converters/paraver/views.h"

struct folder {
    char *path;
    char *mark; /* a comment line that names the source and the selection */
    bool compress;
};

void folder_init(struct folder *folder, char *path, const struct model *model, bool compress);
void folder_clear(struct folder *folder);

/* The caller frees the path. */
char *folder_trace_path(const struct folder *folder, enum view_kind view);
MUST_CHECK bool folder_check_free(const struct folder *folder, enum view_kind view, GError **error);

/* Puts the view's files in place, the written timeline last. */
MUST_CHECK bool folder_publish(const struct folder *folder, enum view_kind kind,
                               const struct view *view, const GString *pcf, GError **error);

/* Removes the view if it shows another trace or selection. */
void folder_remove_stale(const struct folder *folder, enum view_kind view);
