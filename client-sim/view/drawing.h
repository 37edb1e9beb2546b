/* Meshes all that a client has, as a game would. */
#ifndef DRAWING_H
#define DRAWING_H

#include "glb.h"
#include "terrane/client.h"

typedef struct {
    size_t tiles, terrain_triangles, object_triangles;
} drawn_level;

void drawing_add_view(glb *scene, const terrane_client *client, drawn_level levels_out[TERRANE_LEVELS]);

#endif
