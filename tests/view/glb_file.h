/* Reads back what terrane-sim view wrote, and fails the test wherever it is not well formed. */
#ifndef GLB_FILE_H
#define GLB_FILE_H

#include <jansson.h>

#include "support/bytes.h"
#include "support/memory.h"
#include "terrane/tile.h"
#include "testing.h"

typedef struct {
    bool is_terrain, is_water;
    terrane_tile tile;
    double translation_m[3];
    const float *positions, *normals;
    const uint16_t *colours; /* Four for each vertex. */
    const uint32_t *indices;
    size_t vertex_count, index_count;
} glb_part;

typedef struct {
    buffer bytes;
    ARRAY(glb_part) parts; /* One for each primitive. */
} glb_file;

glb_file glb_file_read(const char *path);
void glb_file_free(glb_file *file);

#endif
