/* Folds the definitions of rank archives, one after the other, into those of the job. */
#pragma once

#include "libtrace/archive/definitions.h"

/* The value of weft::cut for a rank that left no archive. */
#define MISSING_RANK_CUT "it left no trace"

/* For each kind, the merged id of each of a rank's own ids. */
struct rank_mapping {
    uint32_t *ids[DEF_KIND_COUNT];
    uint32_t counts[DEF_KIND_COUNT];
};
void rank_mapping_clear(struct rank_mapping *mapping);

struct unifier;

/* Fills `merged`, a new store that the caller keeps. Process N gets the id N. */
struct unifier *unifier_new(struct definitions *merged, uint32_t ranks);
/* Call one of these two for each rank, in order. The first overwrites references in `own`. */
void unifier_add_rank(struct unifier *unifier, uint32_t rank, struct definitions *own,
                      struct rank_mapping *mapping);
void unifier_add_missing_rank(struct unifier *unifier, uint32_t rank);
/* Completes the merged definitions and frees the unifier. */
void unifier_finish(struct unifier *unifier);
