/* Turns what the model sees into Perfetto's tracks: slices for regions, counters for metrics, and
 * a pair of instants joined by a flow for each link. */
#pragma once

#include "converters/timeline/timeline.h"

/* Observes the model. `lines` has a bit for each link_kind to draw. */
struct tracks *tracks_new(struct model *model, struct timeline *timeline, unsigned lines);
void tracks_free(struct tracks *tracks);

/* After the run: the packets that describe the tracks and names. The caller frees them. */
GByteArray *tracks_preface(const struct tracks *tracks);
