#include "drawing.h"

#include <stdio.h>

#include "near.h"
#include "support/memory.h"

static terrane_mesh mesh_objects(const terrane_client *client, const terrane_ground *ground, terrane_layout layout) {
    if (ground->tile.level == 0) {
        return near_mesh_objects(client, ground, layout);
    }
    const terrane_world *world = terrane_client_world(client);
    terrane_far_list objects = terrane_client_far_objects(client, ground->tile);
    const terrane_mesh mesh = terrane_mesh_objects(ground, layout, &objects, world->kinds, world->kind_count);
    terrane_far_list_free(&objects);
    return mesh;
}

/* Frees the meshes, and returns their triangles. */
static size_t add_part(glb *scene, const terrane_client *client, const char *part, terrane_tile tile,
                       glb_primitive *primitives, size_t count) {
    char name[64];
    snprintf(name, sizeof name, "%s/%d/%d/%d", part, tile.level, tile.x, tile.z);
    const int64_t size = terrane_tile_size_m(tile.level) * TERRANE_UNITS_PER_M;
    float corner_m[3];
    terrane_client_local(client, terrane_position_from_units((terrane_vector){tile.x * size, 0, tile.z * size}),
                         corner_m);
    const size_t triangles = glb_add_node(scene, name, corner_m, primitives, count);
    for (size_t i = 0; i < count; i++) {
        terrane_mesh_free(&primitives[i].mesh);
    }
    return triangles;
}

/* Water goes with the objects, so that the terrain nodes are the ground and nothing else. */
static void add_tile(glb *scene, const terrane_client *client, terrane_tile tile, terrane_layout layout,
                     drawn_level *total) {
    const terrane_lineage lineage = terrane_client_lineage(client, tile);
    const terrane_ground *ground = lineage.grounds[tile.level];
    glb_primitive terrain[] = {{terrane_mesh_terrain(&lineage, layout), GLB_LAND}};
    glb_primitive objects[] = {{mesh_objects(client, ground, layout), GLB_LAND},
                               {terrane_mesh_water(ground, layout, lineage.sea_level_units), GLB_WATER}};
    total->tiles++;
    total->terrain_triangles += add_part(scene, client, "terrain", tile, terrain, COUNT_OF(terrain));
    total->object_triangles += add_part(scene, client, "objects", tile, objects, COUNT_OF(objects));
}

static int compare_tiles(const void *a, const void *b) {
    const uint64_t a_key = terrane_tile_key(((const terrane_drawn_tile *)a)->tile);
    const uint64_t b_key = terrane_tile_key(((const terrane_drawn_tile *)b)->tile);
    return (a_key > b_key) - (a_key < b_key);
}

void drawing_add_view(glb *scene, const terrane_client *client, drawn_level levels_out[TERRANE_LEVELS]) {
    ARRAY(terrane_drawn_tile) tiles = {0};
    size_t cursor = 0;
    for (terrane_drawn_tile drawn; terrane_client_next_drawn(client, &cursor, &drawn);) {
        array_push(&tiles, drawn);
    }
    if (tiles.count > 1) { /* So that the file does not depend on the order of arrival. */
        qsort(tiles.items, tiles.count, sizeof *tiles.items, compare_tiles);
    }
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        levels_out[level] = (drawn_level){0};
    }
    for (size_t i = 0; i < tiles.count; i++) {
        const terrane_drawn_tile drawn = tiles.items[i];
        add_tile(scene, client, drawn.tile, drawn.layout, &levels_out[drawn.tile.level]);
    }
    array_free(&tiles);
}
