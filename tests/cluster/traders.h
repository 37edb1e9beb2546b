/* Clients of the test world who wander over its borders, trade, ride and shove, and check every answer. */
#ifndef TRADERS_H
#define TRADERS_H

#include <jansson.h>

#include "support/id_map.h"
#include "terrane/client.h"
#include "testing.h"

#define TRADERS 4

typedef struct {
    struct trader_guild *of;
    char account[24];
    terrane_client *client; /* Set by whoever connects it. */
    terrane_id lantern;
    terrane_vector goal;
    uint32_t last_request, last_answered, last_confirmed;
    int64_t deeds, doubts; /* As last confirmed, and how many have had an unknown outcome since. */
} trader;

typedef struct trader_guild {
    trader members[TRADERS];
    testing_random random;
    bool rests;
    id_map visits; /* That a chest has confirmed. */
    uint64_t confirmed, refused, unknown;
} trader_guild;

void traders_found(trader_guild *guild, uint64_t seed); /* It must not move afterwards. */
void traders_free(trader_guild *guild);                 /* But for the clients. */
terrane_client_callbacks trader_callbacks(trader *self);

void traders_play(trader_guild *guild); /* After each update of their clients. */
bool traders_are_playing(const trader_guild *guild);
bool traders_are_answered(const trader_guild *guild);
uint64_t traders_handovers(const trader_guild *guild);

/* Runs an admin line at some server of the cluster. */
typedef const json_t *cluster_asker(void *context, const char *line);
void traders_equip(trader_guild *guild, cluster_asker *ask, void *context); /* While they are all at the spawn. */

/* At rest: every confirmed deed is stored and no other, the coins add up, and everybody has its one lantern. */
void traders_audit(const trader_guild *guild, cluster_asker *ask, void *context);

#endif
