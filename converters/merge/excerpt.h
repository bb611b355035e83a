/* A selection of time and ranks as an OTF2 archive of its own. It has what a timeline shows:
 * regions, messages, device copies and metrics. */
#pragma once

#include "converters/input.h"

/* Runs the input's model. */
MUST_CHECK bool excerpt_write(struct input *input, const char *directory, GError **error);
