/* The ways in which a body gets from one free point to another. None of them enters the ground or a block. */
#ifndef MOVER_SLIDE_H
#define MOVER_SLIDE_H

#include "space.h"

#define SLIDE_MAX_UNITS (TERRANE_UNITS_PER_M / 2) /* On each axis, of one move across or down. */

typedef struct {
    space around;
    terrane_vector at;
    terrane_vector velocity; /* Walls take away the part that points into them. */
    int64_t slope_units;     /* The steepest floor. */
    bool climbs;             /* If not, floors that rise are walls. */
} slider;

/* Along walls and up floors, and over a ledge of up to `lift`. */
void slide_across(slider *body, terrane_vector step, int64_t lift);

/* Down to `y`, along what is too steep to stand on. True if something holds it up. */
bool slide_down(slider *body, int64_t y);

typedef enum { SLIDE_CLEAR, SLIDE_FLOOR, SLIDE_BLOCKED } slide_end;
slide_end slide_straight(slider *body, int64_t y); /* Up or down, until it meets anything. */

#endif
