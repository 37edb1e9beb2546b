/* The objects of level 0, which a game draws with models of its own. Here each gets its kind's far shape, or else its
 * colliders, and goes through the same mesher as those of a far tile. */
#ifndef NEAR_H
#define NEAR_H

#include "terrane/client.h"

terrane_mesh near_mesh_objects(const terrane_client *client, const terrane_ground *ground, terrane_layout layout);

#endif
