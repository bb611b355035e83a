/* A timeline's file: a preface, then pieces in order. It appears whole or not at all. */
#pragma once

#include "libtrace/support/failure.h"

#include <stdint.h>

struct draft_file *draft_file_new(const char *path, GError **error);
/* Discards what has not been published. */
void draft_file_free(struct draft_file *file);
const char *draft_file_target(const struct draft_file *file);
/* A name beside the file that is free for scratch files. The caller frees it. */
char *draft_file_spare_path(const struct draft_file *file);

/* Comes first: the preface will have exactly this size. */
void draft_file_keep_room(struct draft_file *file, size_t preface_size);
MUST_CHECK bool draft_file_append(struct draft_file *file, const GByteArray *bytes, GError **error);

/* For a file of lines in order of time, where more must go among those that it has. The file starts
 * anew, and until the merge ends, each appended line is preceded by the old ones up to its time. */
typedef uint64_t line_clock(const char *line);
MUST_CHECK bool draft_file_begin_merge(struct draft_file *file, line_clock *time_of,
                                       GError **error);
MUST_CHECK bool draft_file_end_merge(struct draft_file *file, GError **error);

MUST_CHECK bool draft_file_close(struct draft_file *file, const GByteArray *preface,
                                 GError **error);
MUST_CHECK bool draft_file_publish(struct draft_file *file, GError **error);
