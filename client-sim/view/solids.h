/* A stand-in for a kind that has no far shape: its colliders as triangles. */
#ifndef SOLIDS_H
#define SOLIDS_H

#include "terrane/collider.h"
#include "terrane/far.h"

terrane_far_shape solids_of_colliders(const terrane_shape_list *colliders); /* Free it with far_shape_free. */

#endif
