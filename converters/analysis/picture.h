/* A picture of the run that has a bounded size: rows of threads, and the critical path. Spans too
 * short to show are merged, and the merged span takes the state that fills most of it. */
#pragma once

#include "converters/analysis/journey.h"

struct picture;

struct picture *picture_new(const struct model *model, uint64_t steps);
/* Both take their parts from the end of the run to its start. */
void picture_add_step(struct picture *picture, const struct step *step);
void picture_add_path(struct picture *picture, uint32_t thread, uint32_t region, uint64_t begin,
                      uint64_t end);
/* Frees the picture. */
json_t *picture_finish(struct picture *picture);
