/* Random players and an operator on a faulty network and disk, checked against a model. A seed decides everything. */
#ifndef SIMULATION_H
#define SIMULATION_H

#include "content.h"

typedef struct {
    uint64_t digest; /* Of every packet and when it was sent, and of what the disks held in the end. */
    uint64_t confirmed, refused, unknown, logins, crashes, stops;
} simulation_totals;

typedef struct {
    content *base;
    bool traced; /* Prints each thing that is done, and the server's log. */
    simulation_totals totals;
} simulator;

simulator simulator_make(void);
void simulator_free(simulator *host);

/* Adds to the totals. If a check fails, so does the running test. */
void simulator_run(simulator *host, uint64_t seed);

#endif
