/* The walk from login to logout, in order. It observes, and judges nothing. */
#ifndef JOURNEY_H
#define JOURNEY_H

#include "journal.h"
#include "progress.h"
#include "target.h"

/* False if the walk could not be finished, in which case the journal is incomplete. */
bool journey_make(target *server, double km, journal *notes, progress *meter, failure *why);

#endif
