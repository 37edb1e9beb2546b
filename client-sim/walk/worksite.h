/* The bulk of a walk's changes: it clears land and builds on it, and opens, moves and kills what it comes across. */
#ifndef WORKSITE_H
#define WORKSITE_H

#include "labour.h"

#define WORKSITE_RADIUS_M 220 /* Around home, so that all of it is in view from there. */

bool worksite_holds(const labour *work, const terrane_object *object);

/* Both work until the journal has that many changes: of every sort, or only buildings. */
bool worksite_fill(labour *work, size_t change_count);
bool worksite_build(labour *work, size_t change_count);

#endif
