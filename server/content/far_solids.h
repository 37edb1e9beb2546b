/* Makes the triangles of a kind's far shape. */
#ifndef FAR_SOLIDS_H
#define FAR_SOLIDS_H

#include "obj_file.h"
#include "terrane/far.h"

#define FAR_MAX_SIDES 16

typedef enum { FAR_BOX, FAR_CONE, FAR_CYLINDER, FAR_ROOF } far_solid_type;

typedef struct {
    far_solid_type type;
    double size_m[3], base_m[3]; /* The base is the middle of its underside. */
    double yaw_radians;
    int sides; /* Of a cone or a cylinder. */
    terrane_colour colour;
} far_solid;

/* All zero is empty. */
typedef struct {
    ARRAY(terrane_far_vertex) vertices;
    ARRAY(uint16_t) indices;
} far_builder;

/* Every vertex must fit 16 bits of far steps. Triangles that rounding leaves without an area are dropped. */
void far_builder_add_solid(far_builder *shape, const far_solid *solid);
void far_builder_add_triangle(far_builder *shape, const obj_triangle *triangle);
void far_builder_free(far_builder *shape);

#endif
