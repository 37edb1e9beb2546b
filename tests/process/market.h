/* Real clients of the default world who trade, pass gold through a chest and carry a crate, all across the region
 * border at x = 0. Each repeats one action, so the world's state says how many of each were stored. */
#ifndef MARKET_H
#define MARKET_H

#include "guest.h"

typedef enum { MARKET_SELLER, MARKET_BUYER, MARKET_GIVER, MARKET_TAKER, MARKET_CARRIER, MARKET_ROLES } market_role;

typedef struct {
    server_process *server;
    guest guests[MARKET_ROLES];
    terrane_id chest, crate;
    int64_t stored[MARKET_ROLES]; /* Each one's actions, up to the last check. */
} market;

market market_found(server_process *server);
void market_open(market *place);          /* Everybody joins. */
void market_update(market *place);        /* Everybody keeps a few actions under way. */
bool market_is_busy(const market *place); /* Each has had one confirmed since it opened. */
void market_listen(market *place);        /* Takes the replies that have come. */

/* With the server started again: what was confirmed is there, what was refused is not, and the items add up. Then
 * everybody leaves. */
void market_check_and_close(market *place);

int64_t market_count(server_process *server, const char *holder, const char *item); /* In an inventory or a chest. */

#endif
