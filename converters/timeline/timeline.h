/* A file of records in order of time, made from records that come in nearly any order, in bounded
 * memory. A state is known only at its end and a line only at its arrival, but files list both by
 * their start. So records are kept in compact form in blocks of time, on disk beyond some
 * megabytes. At the end, workers sort the blocks and render them in the file's format. */
#pragma once

#include "converters/timeline/block.h"
#include "libtrace/model/model.h"
#include "libtrace/workers/workers.h"

struct timeline;

/* A failed write aborts the model's run. */
struct timeline *timeline_new(const char *path, struct model *model, GError **error);
void timeline_free(struct timeline *timeline);

/* Write a payload of at most LONGEST_PAYLOAD bytes at the result, and give its end. */
uint8_t *timeline_begin_record(struct timeline *timeline, uint64_t time);
void timeline_end_record(struct timeline *timeline, const uint8_t *end);

/* Writes the preface and the records into a draft of the file. The job calls block_render(). */
MUST_CHECK bool timeline_write(struct timeline *timeline, GByteArray *preface, worker_job *job,
                               bool compress, GError **error);
MUST_CHECK bool timeline_publish(struct timeline *timeline, GError **error);
