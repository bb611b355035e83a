/* Finds the least of many keys again and again, as the winner's key changes. */
#pragma once

#include <glib.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 order_key;
#define NO_KEY (~(order_key)0)

struct tournament {
    order_key *nodes; /* one for each player. Node n has the loser of its subtree; 0 is spare */
    uint32_t players;
};

static inline order_key tournament_play_below(struct tournament *tournament, const order_key *keys,
                                              size_t node)
{
    if (node >= tournament->players)
        return keys[node - tournament->players];
    order_key left = tournament_play_below(tournament, keys, 2 * node);
    order_key right = tournament_play_below(tournament, keys, 2 * node + 1);
    tournament->nodes[node] = MAX(left, right);
    return MIN(left, right);
}

/* Both return the winner's key. */
static inline order_key tournament_play(struct tournament *tournament, const order_key *keys)
{
    return tournament->players ? tournament_play_below(tournament, keys, 1) : NO_KEY;
}

/* The last winner, in that seat, has a new key. */
static inline order_key tournament_replay(const struct tournament *tournament, uint32_t seat,
                                          order_key winner)
{
    order_key *nodes = tournament->nodes;
    for (size_t node = ((size_t)tournament->players + seat) / 2; node; node /= 2) {
        order_key other = nodes[node];
        nodes[node] = MAX(other, winner);
        winner = MIN(other, winner);
    }
    return winner;
}
