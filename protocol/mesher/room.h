/* Memory for a mesh whose size is known beforehand. */
#ifndef MESHER_ROOM_H
#define MESHER_ROOM_H

#include "support/memory.h"
#include "terrane/mesh.h"

/* An empty mesh that can grow to these counts. */
static inline terrane_mesh room_for_mesh(size_t vertex_count, size_t index_count) {
    return (terrane_mesh){.positions = memory_resize(NULL, 3 * vertex_count, sizeof(float)),
                          .normals = memory_resize(NULL, 3 * vertex_count, sizeof(float)),
                          .colours = memory_resize(NULL, vertex_count, sizeof(terrane_colour)),
                          .indices = memory_resize(NULL, index_count, sizeof(uint32_t))};
}

static inline void room_add_vertex(terrane_mesh *mesh, const double position[3], const double normal[3],
                                   terrane_colour colour) {
    const size_t vertex = mesh->vertex_count++;
    for (size_t axis = 0; axis < 3; axis++) {
        mesh->positions[3 * vertex + axis] = (float)position[axis];
        mesh->normals[3 * vertex + axis] = (float)normal[axis];
    }
    mesh->colours[vertex] = colour;
}

#endif
