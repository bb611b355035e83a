/* What a launch's folder holds, as seen from any node at any time. */
#pragma once

#include "libtrace/journal/launch.h"
#include "libtrace/journal/reader.h"

enum launch_state {
    LAUNCH_OVER,    /* for certain: nothing writes to its journals again */
    LAUNCH_RUNNING, /* it has given a sign of life lately */
    LAUNCH_SILENT,  /* killed, or suspended; from here there is no telling */
};

struct launch {
    char *folder;
    struct launch_header *header; /* followed by its CPUs; nullptr if the file is missing */
    enum launch_state state;
    bool has_scratch;    /* the journals are the originals on the scratch disk */
    GPtrArray *journals; /* open; of the traced program, one for each rank */
    GPtrArray *left_out; /* paths of the journals of helper processes */
    bool is_guess;       /* one of those may have been the program that the user meant */
};

/* nullptr if the file is missing or not yet written, and with `error` set if it is unsound. */
struct launch_header *launch_read_header(const char *folder, GError **error);

/* The paths of the journals in a folder. */
GPtrArray *launch_list_journals(const char *folder);

/* Whether a process with a journal in that folder is known to run, after waiting that many
 * milliseconds for each. */
bool launch_has_living_journal(const char *folder, int patience);

MUST_CHECK bool launch_load(struct launch *launch, const char *folder, GError **error);
void launch_clear(struct launch *launch);

/* Marks a silent launch as over. Fails on one that still runs. */
MUST_CHECK bool launch_declare_over(const struct launch *launch, GError **error);
