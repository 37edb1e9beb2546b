/* What a world that keeps only one zone asks of whoever deals with the others. A single server has none.
 *
 * Such a world holds cells of other zones too, and in them reflections: objects that another zone owns. They are seen,
 * read and run into as any others are, but they run no timer and no transaction may change them. */
#ifndef WORLD_BORDER_H
#define WORLD_BORDER_H

#include "world_rules.h"

struct cell;
struct player;

typedef struct {
    void *context;
    zone_number zone;

    void (*poll)(void *context); /* Between ticks, before the jobs run. */
    void (*tick)(void *context); /* After all of the tick's changes, and before its commit. */

    /* Both parts of another zone's cell are wanted. Each ends with loading_finish, later. */
    void (*fetch)(void *context, struct cell *wanted);

    /* What the transaction has put into another zone's cell leaves with this commit. */
    void (*committing)(void *context, const txn *tx);
    void (*ban_changed)(void *context, const char *account, bool banned);

    /* The other zone in which an action should run, or 0. */
    zone_number (*zone_of_action)(void *context, const struct player *who, const world_action *action);
    /* Hands the player over, if it can be, so that its client repeats the request there. */
    bool (*divert)(void *context, struct player *who, uint32_t request, zone_number to);
} world_border;

#endif
