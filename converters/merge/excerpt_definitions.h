#pragma once

#include "libtrace/model/model.h"

/* The model's definitions without the ranks that are not selected. Regions, communicators and
 * windows keep their indexes, and metric N is a class of just member N. */
struct definitions *excerpt_definitions(const struct model *model);
