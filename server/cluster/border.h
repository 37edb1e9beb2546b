/* All that passes between the owner of one zone and the others: hand-overs, what each sees of the other, bans, values,
 * time and operators' commands. Like the game it has no socket, clock or thread, so tests run it on fakes. */
#ifndef BORDER_H
#define BORDER_H

#include "bus.h"
#include "directory.h"
#include "game.h"

#define BORDER_HYSTERESIS_M 16 /* How far past it a player goes before it is handed over. */

typedef struct border border;

typedef struct {
    zone_number zone;
    int64_t epoch;          /* Higher than that of any earlier owner of the zone. */
    const directory *known; /* Borrowed, and kept up to date by the caller. */
    bus others;
} border_def;

/* In this order: create it, which plugs it into the definition; create the game; start it; stop it with the game;
 * let the disk finish every read; destroy the game; destroy it. */
border *border_create(const border_def *def, game_def *plugged, problem *why);
void border_start(border *b, game *server);
void border_stop(border *b);
void border_destroy(border *b); /* Accepts NULL. */

/* Since the start, but for the last two. */
typedef struct {
    uint64_t sent_bytes, received_bytes;
    uint64_t departures, arrivals; /* Of players. */
    size_t accounts;               /* That are in play. */
    size_t letters_waiting;        /* In the outbox. */
} border_stats;

border_stats border_get_stats(const border *b);

#endif
