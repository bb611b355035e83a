/* The groups of cursors, in the order of their next events. Of many groups, the first few wait
 * outside the tournament, so that their memory can be asked for before their turn. */
#pragma once

#include "libtrace/stream/tournament.h"

#define LINEUP_FRONT 8
#define LINEUP_MOST_WITHOUT_FRONT 64

/* The low 32 bits of a key are a cursor's index. */
struct lineup {
    order_key front[LINEUP_FRONT]; /* in order, and before all the rest */
    unsigned waiting;              /* in the front: all that it takes, or none */
    struct tournament rest;        /* with its winner in node 0 */
    uint32_t *seats;               /* there, by cursor */
};

/* Takes one key for each group, and sorts them. Returns the least, which is out of the lineup. */
order_key lineup_start(struct lineup *lineup, order_key *keys, uint32_t groups, uint32_t cursors);
void lineup_clear(struct lineup *lineup);

/* Puts a key in, and takes the least one out. */
static inline order_key lineup_exchange(struct lineup *lineup, order_key key)
{
    order_key winner = lineup->rest.nodes[0];
    if (winner < key) {
        uint32_t seat = lineup->seats[(uint32_t)winner];
        if (key != NO_KEY)
            lineup->seats[(uint32_t)key] = seat;
        lineup->rest.nodes[0] = tournament_replay(&lineup->rest, seat, key);
        key = winner;
    }
    for (unsigned at = lineup->waiting; at--;) {
        order_key other = lineup->front[at];
        lineup->front[at] = MAX(other, key);
        key = MIN(other, key);
    }
    return key;
}
