/* What a far tile carries besides its ground: large objects, and at level 2 an image of what covers the land. */
#ifndef TERRANE_FAR_H
#define TERRANE_FAR_H

#include "terrane/tile.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TERRANE_FAR_STEPS_PER_M 128    /* Of a shape's vertices. */
#define TERRANE_MAX_FAR_VERTICES 768   /* Of one shape. */
#define TERRANE_MAX_FAR_TRIANGLES 256  /* Of one shape. */
#define TERRANE_MAX_FAR_OBJECTS 16384  /* Of one tile. */
#define TERRANE_FAR_TILE_STEPS 65536   /* Along a tile's side: 1/128 m at level 1, and 1/32 m at level 2. */
#define TERRANE_GROUNDED_PLACE_STEP 64 /* 0.5 m at level 1, and 2 m at level 2. */
#define TERRANE_GROUNDED_YAW_STEP 1024 /* 5.6 degrees. */
#define TERRANE_GROUNDED_SCALE_STEP 16 /* A sixteenth of the natural size. */
#define TERRANE_COVER_SPACING_M 64
#define TERRANE_COVER_SIDE 33

typedef struct {
    uint8_t red, green, blue; /* sRGB. */
} terrane_colour;

typedef struct {
    int16_t x, y, z; /* In far steps, in its object's frame. */
    terrane_colour colour;
} terrane_far_vertex;

/* How a kind looks from afar. All zero for one that does not show. Triangles wind counter-clockwise seen from outside.
 * Those that share a vertex are shaded as one smooth surface, so a sharp edge has its vertices twice. */
typedef struct {
    const terrane_far_vertex *vertices;
    const uint16_t *indices; /* Three for each triangle. */
    uint32_t vertex_count, index_count;
    int32_t level; /* The highest at which it shows: 1, or 2 for a landmark. */
} terrane_far_shape;

/* It has no id. A grounded one stands on the ground as its tile draws it, and its place, yaw and scale are multiples
 * of the TERRANE_GROUNDED steps. Any other keeps them in full, so that the pieces of a building meet. */
typedef struct {
    uint16_t kind; /* Its index among the world's kinds. */
    uint16_t x, z; /* In tile steps from the tile's -x-z corner. */
    uint16_t yaw, scale;
    bool grounded;
    int32_t height; /* In height steps. 0 if grounded. */
} terrane_far_object;

int terrane_far_object_child(terrane_far_object object); /* The bit of the child mask that hides it. */

/* A tile's objects, the grounded first, and then by place. Two may be equal. All zero is empty. */
typedef struct {
    terrane_far_object *items;
    size_t count;
} terrane_far_list;

void terrane_far_list_free(terrane_far_list *list); /* Leaves it empty. */

typedef enum {
    TERRANE_COVER_GROUND,
    TERRANE_COVER_WATER,
    TERRANE_COVER_FOREST,
    TERRANE_COVER_CLEARING, /* Forest that has been felled. */
    TERRANE_COVER_SETTLEMENT,
    TERRANE_COVER_TYPES,
} terrane_cover_type;

/* A level-2 tile's samples of one global lattice, row by row along z. They lie where its heights do: the first on its
 * -x-z corner, and the last on the opposite one. So tiles that touch must hold the same samples along their edge. */
typedef struct {
    uint8_t samples[TERRANE_COVER_SIDE * TERRANE_COVER_SIDE]; /* Each is a terrane_cover_type. */
} terrane_cover;

terrane_colour terrane_cover_colour(terrane_cover_type type);

#ifdef __cplusplus
}
#endif

#endif
