/* The true shapes, round and in floating point, worked out without any of the mover's code. Lengths are metres. */
#ifndef ORACLE_H
#define ORACLE_H

#include "yard.h"

metres oracle_metres(const yard *y, terrane_position position);

/* Whether an upright cylinder overlaps a collider's first shape, grown by `margin` (or shrunk, if that is negative). */
bool oracle_overlaps(const yard *y, const terrane_collider *collider, metres feet, double radius, double height,
                     double margin);

/* Whether a point is under the ground and outside every cut-out, by more than `margin`. */
bool oracle_is_buried(const yard *y, metres point, double margin);

double oracle_between(testing_random *random, double low, double high);

/* Ground of a random roughness and random shapes within 10 m of the origin, which is anywhere in the world. */
yard *oracle_random_yard(testing_random *random, int shape_count);

#endif
