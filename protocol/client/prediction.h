/* The player's inputs that the server has yet to apply, and where they lead. */
#ifndef CLIENT_PREDICTION_H
#define CLIENT_PREDICTION_H

#include "wire/message.h"

/* All zero is a new login. */
typedef struct {
    wire_own_state confirmed;
    terrane_move_def move;
    terrane_id move_vehicle; /* Whose that is. A snapshot can name another vehicle before its move def has come. */
    terrane_input pending[TERRANE_MAX_PENDING_INPUTS]; /* Numbered from confirmed.last_input + 1. */
    terrane_body expected[TERRANE_MAX_PENDING_INPUTS]; /* After each. */
    uint32_t pending_count;
    uint32_t expected_count; /* Fewer while the ground ahead has not arrived. */
} prediction;

typedef enum {
    PREDICTION_HELD,
    PREDICTION_CORRECTED,
    PREDICTION_TELEPORTED,
    PREDICTION_STALE,      /* Older than what is known, and ignored. */
    PREDICTION_IMPOSSIBLE, /* It confirms an input that was never sent, or takes a confirmation back. */
} prediction_verdict;

terrane_body prediction_body(const prediction *path); /* Of the vehicle, if there is one. */
wire_move prediction_message(const prediction *path);

void prediction_push(prediction *path, terrane_input input); /* There must be room. */
prediction_verdict prediction_confirm(prediction *path, const wire_own_state *state);
void prediction_set_move(prediction *path, const wire_self *self);

/* Works out where the pending inputs lead, as far as there is ground. Call it after any of the three above. */
void prediction_advance(prediction *path, const terrane_scene *scene);

#endif
