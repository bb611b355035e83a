/* Feeds a journal's records to the sealer: the definitions, then all lanes merged by time. */
#pragma once

#include "libtrace/seal/sealer.h"

struct seal_lane {
    struct journal_cursor cursor;
    struct seal_thread *thread; /* the one that uses the lane at this point, or nullptr */
    uint64_t turn;              /* its record's ticks, or later if that has been postponed */
    uint64_t records;           /* sealed so far */
    uint64_t postponed;         /* the number of the record that `postponements` counts for */
    unsigned postponements;
    bool has_ended;
};

struct replay {
    struct seal_lane *lanes;
    unsigned lane_count;
    struct seal_lane *current;
    struct seal_lane **heap; /* of the other lanes that have a record, the earliest first */
    unsigned heap_size;
    bool is_postponed;
    uint64_t ends[2]; /* of the current turn, in ticks: for any record, and for a private one */
    uint64_t in_step_from; /* no lane runs ahead to these ticks or beyond */
    struct id_map threads; /* by index */
};

struct replay *replay_new(const struct journal *journal);
void replay_free(struct replay *replay);

/* Both leave a failure in sealer->error. */
void replay_definitions(struct sealer *sealer);
void replay_events(struct sealer *sealer);
