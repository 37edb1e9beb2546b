/* Writes meshes as binary glTF 2.0: one scene of named nodes. */
#ifndef GLB_H
#define GLB_H

#include <jansson.h>

#include "failure.h"
#include "support/bytes.h"
#include "terrane/mesh.h"

typedef enum { GLB_LAND, GLB_WATER } glb_material;

typedef struct {
    terrane_mesh mesh;
    glb_material material;
} glb_primitive;

typedef struct {
    json_t *nodes, *meshes, *accessors, *buffer_views;
    buffer binary;
    uint16_t linear[UINT8_MAX + 1]; /* glTF's vertex colours are linear light. By sRGB value. */
} glb;

glb glb_start(void);
void glb_free(glb *scene);

/* Leaves out empty meshes, which glTF forbids, and the node if all are empty. Returns the triangles that it added. */
size_t glb_add_node(glb *scene, const char *name, const float translation_m[3], const glb_primitive *primitives,
                    size_t count);
bool glb_write(const glb *scene, const char *path, failure *why);

#endif
