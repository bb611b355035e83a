#include "libtrace/stream/lineup.h"

#include "libtrace/support/order.h"

#include <stdlib.h>
#include <string.h>

static int ascending(const void *left, const void *right)
{
    return ORDER(*(const order_key *)left, *(const order_key *)right);
}

order_key lineup_start(struct lineup *lineup, order_key *keys, uint32_t groups, uint32_t cursors)
{
    qsort(keys, groups, sizeof *keys, ascending);
    lineup->waiting = groups > LINEUP_MOST_WITHOUT_FRONT ? LINEUP_FRONT : 0;
    memcpy(lineup->front, keys + 1, lineup->waiting * sizeof *keys);

    const order_key *rest = keys + 1 + lineup->waiting;
    uint32_t players = groups - 1 - lineup->waiting;
    lineup->seats = g_new(uint32_t, cursors);
    for (uint32_t seat = 0; seat < players && rest[seat] != NO_KEY; seat++)
        lineup->seats[(uint32_t)rest[seat]] = seat;
    lineup->rest = (struct tournament){g_new(order_key, players + 1), players};
    lineup->rest.nodes[0] = tournament_play(&lineup->rest, rest);
    return keys[0];
}

void lineup_clear(struct lineup *lineup)
{
    g_free(lineup->rest.nodes);
    g_free(lineup->seats);
}
