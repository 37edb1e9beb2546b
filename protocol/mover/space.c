#include "space.h"

#include "private/tile.h"

#define QUAD_STEPS (LATTICE_UNITS / TERRANE_UNITS_PER_HEIGHT_STEP)
#define CELL_QUADS (TERRANE_CELL_M / TERRANE_LATTICE_M)
#define MAX_RELIEF_STEPS (INT64_C(1) << 20) /* 8 km. Ground beyond it is levelled off, so that products fit. */
#define SPARE_UNITS                                                                                                    \
    (TERRANE_UNITS_PER_M / 3) /* With this much around it, one search serves a whole step at a walk.                   \
                               */
#define SPARE_HEIGHT_UNITS (2 * TERRANE_UNITS_PER_M)

bool bounds_touch(terrane_bounds bounds, terrane_tile tile) {
    const int64_t size_units = terrane_tile_size_m(tile.level) * TERRANE_UNITS_PER_M;
    const int64_t x = tile.x * size_units, z = tile.z * size_units;
    return x <= bounds.max_x && x + size_units > bounds.min_x && z <= bounds.max_z && z + size_units > bounds.min_z;
}

space space_open(const terrane_scene *scene, terrane_int3 cell, int64_t radius, int64_t body_height) {
    const terrane_vector origin = terrane_position_units((terrane_position){.cell = cell});
    return (space){.scene = scene,
                   .bounds = scene->bounds,
                   .cell = cell,
                   .search = {.origin = origin, .radius = radius, .body_height = body_height}};
}

terrane_status space_close(space *around) {
    array_free(&around->blocks);
    return around->incomplete ? TERRANE_ERR_NOT_READY : TERRANE_OK;
}

static terrane_column column_at(const space *around, int64_t cells_x, int64_t cells_z) {
    return (terrane_column){(int32_t)(around->cell.x + cells_x), (int32_t)(around->cell.z + cells_z)};
}

static bool is_in_bounds(const space *around, terrane_column column) {
    return bounds_touch(around->bounds, (terrane_tile){0, column.x, column.z});
}

static void search_column(space *around, terrane_column column) {
    if (!is_in_bounds(around, column)) {
        return;
    }
    const terrane_obstacles *obstacles = around->scene->obstacles(around->scene->context, column);
    if (obstacles == NULL) {
        around->incomplete = true;
        return;
    }
    obstacles_find(obstacles, &around->search, &around->blocks);
}

static void search_again(space *around, extent needed) {
    const terrane_vector spare = {SPARE_UNITS, SPARE_HEIGHT_UNITS, SPARE_UNITS};
    const extent within = {vector_subtract(needed.min, spare), vector_add(needed.max, spare)};
    const int64_t reach = block_widen(around->scene->reach_units + around->search.radius);
    around->search.within = within;
    around->has_searched = true;
    around->blocks.count = 0;
    for (int64_t z = terrane_floor_div(within.min.z - reach, TERRANE_CELL_UNITS);
         z * TERRANE_CELL_UNITS <= within.max.z + reach; z++) {
        for (int64_t x = terrane_floor_div(within.min.x - reach, TERRANE_CELL_UNITS);
             x * TERRANE_CELL_UNITS <= within.max.x + reach; x++) {
            search_column(around, column_at(around, x, z));
        }
    }
}

static inline void cover(space *around, extent needed) {
    const extent *held = &around->search.within;
    if (!around->has_searched || needed.min.x < held->min.x || needed.min.y < held->min.y ||
        needed.min.z < held->min.z || needed.max.x > held->max.x || needed.max.y > held->max.y ||
        needed.max.z > held->max.z) {
        search_again(around, needed);
    }
}

static bool fetch_ground(space *around, terrane_column column) {
    if (!is_in_bounds(around, column)) {
        return false;
    }
    around->ground = around->scene->ground(around->scene->context, column);
    around->incomplete |= around->ground == NULL;
    return around->ground != NULL;
}

/* In height steps above the origin, in the order of quad_height. False where there is no ground. */
static inline bool quad_corners(space *around, int64_t quad_x, int64_t quad_z, int64_t corners_out[4]) {
    const int64_t cells_x = terrane_floor_div(quad_x, CELL_QUADS), cells_z = terrane_floor_div(quad_z, CELL_QUADS);
    const terrane_column column = column_at(around, cells_x, cells_z);
    const terrane_ground *last = around->ground;
    if ((last == NULL || last->tile.x != column.x || last->tile.z != column.z) && !fetch_ground(around, column)) {
        return false;
    }
    const int64_t side = CELL_QUADS + 3, floor = (int64_t)around->cell.y * TERRANE_CELL_M * TERRANE_HEIGHT_STEPS_PER_M;
    const int32_t *first =
        &around->ground->heights[(quad_z - cells_z * CELL_QUADS + 1) * side + quad_x - cells_x * CELL_QUADS + 1];
    const int32_t samples[4] = {first[0], first[1], first[side], first[side + 1]};
    for (int i = 0; i < 4; i++) {
        corners_out[i] = integer_clamp(samples[i] - floor, -MAX_RELIEF_STEPS, MAX_RELIEF_STEPS);
    }
    return true;
}

/* The surface of a quad's first or second triangle, lowered so that a height that is rounded down is not behind it. */
static inline plane triangle_plane(const int64_t corners[4], int64_t west, int64_t north, bool second) {
    const terrane_vector normal = second
                                      ? (terrane_vector){corners[2] - corners[3], QUAD_STEPS, corners[1] - corners[3]}
                                      : (terrane_vector){corners[0] - corners[1], QUAD_STEPS, corners[0] - corners[2]};
    const terrane_vector shared = {west + LATTICE_UNITS, corners[1] * TERRANE_UNITS_PER_HEIGHT_STEP, north};
    return (plane){normal, vector_dot(normal, shared) - (QUAD_STEPS - 1)};
}

int64_t space_ground_height(space *around, terrane_vector point) {
    const int64_t quad_x = terrane_floor_div(point.x, LATTICE_UNITS),
                  quad_z = terrane_floor_div(point.z, LATTICE_UNITS);
    const int64_t west = quad_x * LATTICE_UNITS, north = quad_z * LATTICE_UNITS;
    int64_t corners[4];
    if (!quad_corners(around, quad_x, quad_z, corners)) {
        return INT64_MIN;
    }
    return plane_height(triangle_plane(corners, west, north, point.x - west + point.z - north > LATTICE_UNITS), point);
}

/* A total order, so that the order of colliders decides nothing. */
static bool comes_before(const contact *a, const contact *b) {
    const int64_t keys[][2] = {{a->time, b->time},
                               {b->face.normal.y, a->face.normal.y},
                               {a->face.normal.x, b->face.normal.x},
                               {a->face.normal.z, b->face.normal.z},
                               {b->face.offset, a->face.offset},
                               {b->ledge, a->ledge}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1];
        }
    }
    return a->id < b->id;
}

static void keep_first(contact *first, contact other) {
    if (!first->found || comes_before(&other, first)) {
        *first = other;
    }
}

void contact_with_block(contact *first, const block *solid, terrane_vector from, terrane_vector to) {
    span inside;
    if (solid->type != TERRANE_CUTOUT && block_clip(solid, from, to, &inside) && inside.enter >= 0) {
        const int64_t ledge = solid->type == TERRANE_WEDGE ? INT64_MIN : solid->base.y + solid->size.y;
        keep_first(first, (contact){true, inside.enter, inside.entry, solid->id, ledge});
    }
}

/* Moves a contact with the ground on to where the segment leaves a cut-out that holds it. False if none does. */
static bool pass_cutout(const space *around, terrane_vector from, terrane_vector to, contact *met) {
    contact last = *met;
    for (size_t i = 0; i < around->blocks.count; i++) {
        const block *hole = &around->blocks.items[i];
        span inside;
        if (hole->type == TERRANE_CUTOUT && block_clip(hole, from, to, &inside) && inside.enter <= met->time) {
            const plane wall = {vector_subtract((terrane_vector){0}, inside.exit.normal), 1 - inside.exit.offset};
            const contact other = {true, inside.leave, wall, 0, INT64_MIN};
            last = other.time > met->time && comes_before(&last, &other) ? other : last;
        }
    }
    const bool passed = last.time > met->time;
    *met = last;
    return passed;
}

/* The ground under a triangle is a prism. Its edges belong to it, so that there is no crack between two. */
static inline void meet_triangle(const space *around, const int64_t corners[4], terrane_vector corner, bool second,
                                 terrane_vector from, terrane_vector to, contact *first) {
    const plane surface = triangle_plane(corners, corner.x, corner.z, second);
    const int64_t out = second ? TERRANE_NORMAL_ONE : -TERRANE_NORMAL_ONE, far = second ? LATTICE_UNITS : 0;
    span inside = span_whole();
    if (!span_clip(&inside, (plane){{-out, 0, -out}, 1 - out * (corner.x + corner.z + LATTICE_UNITS)}, from, to) ||
        !span_clip(&inside, surface, from, to) ||
        !span_clip(&inside, (plane){{out, 0, 0}, 1 + out * (corner.x + far)}, from, to) ||
        !span_clip(&inside, (plane){{0, 0, out}, 1 + out * (corner.z + far)}, from, to)) {
        return;
    }
    contact met = {true, inside.enter, surface, 0, INT64_MIN};
    while (pass_cutout(around, from, to, &met)) {
        if (met.time >= inside.leave) {
            return;
        }
    }
    met.time = integer_max(met.time, 0);
    keep_first(first, met);
}

contact space_sweep(space *around, terrane_vector from, terrane_vector to) {
    const extent swept = segment_extent(from, to);
    cover(around, swept);
    contact first = {0};
    for (size_t i = 0; i < around->blocks.count && !around->ground_only; i++) {
        const block *solid = &around->blocks.items[i];
        if (around->ignore == 0 || solid->id != around->ignore) {
            contact_with_block(&first, solid, from, to);
        }
    }
    for (int64_t z = terrane_floor_div(swept.min.z, LATTICE_UNITS); z * LATTICE_UNITS <= swept.max.z; z++) {
        for (int64_t x = terrane_floor_div(swept.min.x, LATTICE_UNITS); x * LATTICE_UNITS <= swept.max.x; x++) {
            const terrane_vector corner = {x * LATTICE_UNITS, 0, z * LATTICE_UNITS};
            int64_t corners[4];
            if (quad_corners(around, x, z, corners)) {
                meet_triangle(around, corners, corner, false, from, to, &first);
                meet_triangle(around, corners, corner, true, from, to, &first);
            }
        }
    }
    return first;
}

bool space_in_ground(space *around, terrane_vector point) {
    return point.y < space_ground_height(around, point) && space_sweep(around, point, point).found;
}

bool space_in_block(space *around, terrane_vector point) {
    cover(around, (extent){point, point});
    for (size_t i = 0; i < around->blocks.count; i++) {
        const block *solid = &around->blocks.items[i];
        span inside;
        if (solid->type != TERRANE_CUTOUT && block_clip(solid, point, point, &inside)) {
            return true;
        }
    }
    return false;
}
