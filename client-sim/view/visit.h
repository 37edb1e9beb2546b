/* Puts a new player somewhere, and waits for all that it sees. */
#ifndef VISIT_H
#define VISIT_H

#include "target.h"
#include "terrane/client.h"

/* A client that has just logged in on the ground there, and has its full view. NULL on failure. */
terrane_client *visit_place(target *server, double x_m, double z_m, failure *why);

#endif
