/* A small world's messages, for tests of the wire and of the client. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "testing.h"
#include "wire/snapshot.h"

#define METRE TERRANE_UNITS_PER_M
#define PLAYER_ID 7
#define SPEED_UNITS METRE /* A tick. */

enum { KIND_PLAYER, KIND_TREE, KIND_CHEST, KIND_CAMP };
enum { PROP_OPENED = 0, PROP_ITEMS = 2, PROP_RESOURCES = 1 }; /* `items` is restricted; `resources` loses 1 in 5 s. */

terrane_position place_at(double x_m, double y_m, double z_m);
void assert_place(terrane_position position, double x_m, double y_m, double z_m);

wire_welcome sample_welcome(bool resumed);
wire_object sample_object(terrane_id id, uint32_t kind, terrane_position position);
terrane_ground *sample_flat_ground(terrane_tile tile, int32_t height_m);

/* One valid message of each type in turn, and false past the last. */
bool sample_server_message(size_t index, buffer *out);
bool sample_client_message(size_t index, buffer *out);

void damage(buffer *message, testing_random *random); /* Changes, cuts or lengthens it in a few places. */

#endif
