/* Steers a player toward a goal with ordinary inputs, and notes each step as the server confirms it. */
#ifndef STRIDE_H
#define STRIDE_H

#include "itinerary.h"
#include "journal.h"
#include "terrane/client.h"

#define STRIDE_STEPS_AHEAD 3 /* Unconfirmed inputs: enough that the server has one for every tick. */

typedef struct {
    trail_notes *notes;
    spot goal;
    uint32_t idle_steps; /* Still to be sent, on the spot. */
    uint64_t sent, confirmed;
    spot trail[STRIDE_STEPS_AHEAD + 1]; /* Where each input from `confirmed` to `sent` should end, as a ring. */
} stride;

stride stride_start(trail_notes *notes, spot standing);
void stride_update(stride *legs, terrane_client *client); /* After each terrane_client_update. */
bool stride_has_arrived(const stride *legs);              /* As confirmed by the server. */

#endif
