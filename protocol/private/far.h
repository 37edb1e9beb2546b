/* Making far tiles: shared with the server, and not exported. */
#ifndef PRIVATE_FAR_H
#define PRIVATE_FAR_H

#include "terrane/far.h"

/* The box around a shape's vertices, in far steps. All zero for an empty shape. */
void far_shape_bounds(const terrane_far_shape *shape, terrane_int3 *low_out, terrane_int3 *high_out);

/* The longest side of that box, by which a tile that is over its budget drops the smallest things first. */
int32_t far_shape_size(const terrane_far_shape *shape);

/* For the tile of `level` that holds `position`. Rounding never takes it out of the sixteenth that it is in. */
terrane_far_object far_object_make(int32_t level, uint16_t kind, terrane_position position, uint16_t yaw,
                                   uint16_t scale, bool grounded);

int far_object_compare(const terrane_far_object *a, const terrane_far_object *b);
void far_list_sort(terrane_far_list *list);

#endif
