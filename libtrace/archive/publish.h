/* Output appears whole or not at all: it is written as a hidden draft beside its final place, and
 * then renamed. */
#pragma once

#include "libtrace/support/failure.h"

struct draft {
    char *path; /* where to create the file or directory; nothing is there yet */
    char *target;
    char *folder; /* the hidden folder that holds `path` */
    int lock;     /* private */
};

/* Creates the target's parents, and removes drafts of this target that a killed process left. */
struct draft *draft_begin(const char *target, GError **error);

/* These three free the draft, also on failure. Publishing replaces the target, even a directory:
 * the caller makes sure that weft wrote it. */
MUST_CHECK bool draft_publish(struct draft *draft, GError **error);
/* For a directory. If a target with content is there already, that one stays and all is well. */
MUST_CHECK bool draft_publish_once(struct draft *draft, GError **error);
void draft_discard(struct draft *draft);

/* Removes what it can of a file or directory, and follows no link. */
void remove_tree(const char *path);

/* Makes a hard link, or a copy where the file system has no links. */
MUST_CHECK bool link_or_copy(const char *source, const char *target, GError **error);
