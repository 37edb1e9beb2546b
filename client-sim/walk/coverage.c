/* Two triangles that meet properly run along their shared edge in opposite directions, so such edges cancel. If every
 * triangle faces up, the number of them over a point is the number of times that the edges left over wind round it.
 * So the view is covered exactly once if and only if what is left, seen from above, is the view's outline. */
#include "coverage.h"

#include "private/tile.h"
#include "support/id_map.h"
#include "support/memory.h"

#define TOP_LEVEL (TERRANE_LEVELS - 1)

typedef struct {
    terrane_vector low, high; /* Its ends, in a fixed order. */
    int32_t direction;        /* 1 from low to high, -1 back. */
    int32_t level;
} edge;

/* Where a run along an axis starts or stops. Runs on one line cancel exactly when their ends do. */
typedef struct {
    terrane_vector place; /* y names the axis. */
    int64_t weight;
} run_end;

typedef ARRAY(edge) edge_list;
typedef ARRAY(run_end) run_end_list;

static int compare_vectors(terrane_vector a, terrane_vector b) {
    const int64_t difference = a.x != b.x ? a.x - b.x : a.z != b.z ? a.z - b.z : a.y - b.y;
    return (difference > 0) - (difference < 0);
}

static int compare_edges(const void *left, const void *right) {
    const edge *a = left, *b = right;
    const int order = compare_vectors(a->low, b->low);
    return order != 0 ? order : compare_vectors(a->high, b->high);
}

static int compare_run_ends(const void *left, const void *right) {
    return compare_vectors(((const run_end *)left)->place, ((const run_end *)right)->place);
}

static int64_t tile_size_units(int32_t level) {
    return terrane_tile_size_m(level) * TERRANE_UNITS_PER_M;
}

static terrane_vector vertex_at(const terrane_mesh *mesh, terrane_tile tile, uint32_t index) {
    const float *metres = &mesh->positions[3 * (size_t)index];
    const int64_t size = tile_size_units(tile.level);
    return (terrane_vector){tile.x * size + (int64_t)(metres[0] * TERRANE_UNITS_PER_M),
                            (int64_t)(metres[1] * TERRANE_UNITS_PER_M),
                            tile.z * size + (int64_t)(metres[2] * TERRANE_UNITS_PER_M)};
}

static bool faces_up(const terrane_mesh *mesh, terrane_tile tile, const uint32_t corners[3]) {
    const terrane_vector a = vertex_at(mesh, tile, corners[0]), b = vertex_at(mesh, tile, corners[1]),
                         c = vertex_at(mesh, tile, corners[2]);
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z) > 0;
}

/* `start` points into the mesh's indices; the edge ends at the triangle's next corner. */
static uint32_t edge_end(const terrane_mesh *mesh, const uint32_t *start) {
    return (start - mesh->indices) % 3 == 2 ? start[-2] : start[1];
}

static void add_edge(const terrane_mesh *mesh, terrane_tile tile, const uint32_t *start, edge_list *out) {
    const terrane_vector from = vertex_at(mesh, tile, *start), to = vertex_at(mesh, tile, edge_end(mesh, start));
    array_push(out, compare_vectors(from, to) < 0 ? (edge){from, to, 1, tile.level} : (edge){to, from, -1, tile.level});
}

/* Nearly all edges cancel inside their own tile, where vertex numbers are enough to match them. */
static void add_tile_border(const terrane_mesh *mesh, terrane_tile tile, edge_list *out) {
    id_map unmatched = {0};
    for (uint32_t *start = mesh->indices; start < mesh->indices + mesh->index_count; start++) {
        const uint64_t from = *start, to = edge_end(mesh, start);
        if (id_map_remove(&unmatched, to << 32 | from)) {
            continue;
        }
        if (id_map_get(&unmatched, from << 32 | to)) {
            add_edge(mesh, tile, start, out);
        } else {
            id_map_put(&unmatched, from << 32 | to, start);
        }
    }
    size_t cursor = 0;
    for (const uint32_t *start; (start = id_map_next(&unmatched, &cursor));) {
        add_edge(mesh, tile, start, out);
    }
    id_map_free(&unmatched);
}

static void mesh_tile(const terrane_ground *ground, terrane_layout layout, edge_list *borders, coverage *total) {
    terrane_mesh mesh = terrane_mesh_ground(ground, layout);
    for (uint32_t i = 0; i < mesh.index_count; i += 3) {
        total->flipped += !faces_up(&mesh, ground->tile, &mesh.indices[i]);
    }
    if (mesh.index_count > 0) {
        add_tile_border(&mesh, ground->tile, borders);
    }
    total->tiles++;
    total->triangles += mesh.index_count / 3;
    terrane_mesh_free(&mesh);
}

static void add_run(run_end_list *ends, terrane_vector from, terrane_vector to, int64_t weight) {
    from.y = to.y = from.x == to.x;
    array_push(ends, (run_end){from, weight});
    array_push(ends, (run_end){to, -weight});
}

/* The view is the top level's tiles. Their shared sides cancel, which leaves its outline. */
static void subtract_outline(terrane_tile tile, run_end_list *ends) {
    const int64_t size = tile_size_units(tile.level), x = tile.x * size, z = tile.z * size;
    const terrane_vector corners[] = {{x, 0, z}, {x, 0, z + size}, {x + size, 0, z + size}, {x + size, 0, z}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        add_run(ends, corners[i], corners[(i + 1) % COUNT_OF(corners)], -1);
    }
}

static bool in_view(const terrane_client *client, int64_t x_units, int64_t z_units) {
    const terrane_position place = terrane_position_from_units((terrane_vector){x_units, 0, z_units});
    return terrane_client_ground(client, terrane_tile_at(TOP_LEVEL, place)) != NULL;
}

static bool on_outline(const terrane_client *client, const edge *side) {
    const int64_t x = side->low.x + (side->high.x - side->low.x) / 2,
                  z = side->low.z + (side->high.z - side->low.z) / 2;
    return !in_view(client, x, z) || !in_view(client, x - 1, z - 1);
}

static void match_borders(const terrane_client *client, edge_list *borders, run_end_list *ends, coverage *total) {
    qsort(borders->items, borders->count, sizeof(edge), compare_edges);
    for (size_t i = 0; i < borders->count; i++) {
        const edge *side = &borders->items[i], *next = side + 1;
        if (i + 1 < borders->count && compare_edges(side, next) == 0 && side->direction != next->direction) {
            total->seam_edges += side->level != next->level;
            i++;
            continue;
        }
        total->cracks += !on_outline(client, side);
        if (side->low.x == side->high.x || side->low.z == side->high.z) {
            add_run(ends, side->low, side->high, side->direction);
        } else {
            total->cover_errors++;
        }
    }
}

static void cancel_runs(run_end_list *ends, coverage *total) {
    qsort(ends->items, ends->count, sizeof(run_end), compare_run_ends);
    int64_t weight = 0;
    for (size_t i = 0; i < ends->count; i++) {
        weight += ends->items[i].weight;
        if (i + 1 == ends->count || compare_run_ends(&ends->items[i], &ends->items[i + 1]) != 0) {
            total->cover_errors += weight != 0;
            weight = 0;
        }
    }
}

static bool in_bounds(terrane_tile tile, terrane_bounds bounds) {
    const int64_t size = tile_size_units(tile.level), x = tile.x * size, z = tile.z * size;
    return x <= bounds.max_x && x + size > bounds.min_x && z <= bounds.max_z && z + size > bounds.min_z;
}

static void count_undrawn(const terrane_client *client, int32_t level, coverage *total) {
    const terrane_world *world = terrane_client_world(client);
    const terrane_position viewer = terrane_client_player(client).confirmed.position;
    const terrane_residency residency = terrane_client_residency(client);
    terrane_tile first, last;
    tile_range(level, viewer, world->radius_m[level], &first, &last);
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            terrane_layout layout;
            total->tiles_undrawn += tile_wanted(tile, viewer, world->radius_m[level], false) &&
                                    in_bounds(tile, world->bounds) && !terrane_tile_layout(tile, &residency, &layout);
        }
    }
}

void coverage_measure(const terrane_client *client, bool at_rest, coverage *total) {
    const terrane_residency residency = terrane_client_residency(client);
    edge_list borders = {0};
    run_end_list ends = {0};
    size_t cursor = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(client, &cursor));) {
        terrane_layout layout;
        if (terrane_tile_layout(ground->tile, &residency, &layout)) {
            mesh_tile(ground, layout, &borders, total);
        }
        if (ground->tile.level == TOP_LEVEL) {
            subtract_outline(ground->tile, &ends);
        }
    }
    if (borders.count > 0) {
        match_borders(client, &borders, &ends, total);
    }
    if (ends.count > 0) {
        cancel_runs(&ends, total);
    }
    for (int32_t level = 0; at_rest && level < TERRANE_LEVELS; level++) {
        count_undrawn(client, level, total);
    }
    array_free(&borders);
    array_free(&ends);
}
