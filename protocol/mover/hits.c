/* Rays and overlaps. */
#include "space.h"

#define MAX_RAY_UNITS (TERRANE_MAX_RAY_M * TERRANE_UNITS_PER_M)
#define RAY_PIECE_UNITS (4 * TERRANE_UNITS_PER_M)

static terrane_hit hit_at(terrane_vector origin, terrane_vector point, terrane_vector normal, terrane_id id) {
    /* The ground's normals can be short, and are lengthened first so that the root keeps its digits. */
    normal = vector_share(normal, TERRANE_NORMAL_ONE * 256, vector_longest(normal));
    normal = vector_share(normal, TERRANE_NORMAL_ONE, integer_root(vector_dot(normal, normal)));
    return (terrane_hit){.found = true,
                         .id = id,
                         .position = terrane_position_from_units(vector_add(origin, point)),
                         .normal = {(int32_t)normal.x, (int32_t)normal.y, (int32_t)normal.z}};
}

static terrane_hit hit_of(contact met, terrane_vector origin, terrane_vector from, terrane_vector to) {
    if (!met.found) {
        return (terrane_hit){0};
    }
    return hit_at(origin, segment_point(from, to, met.time), met.face.normal, met.id);
}

static terrane_vector offset_of(terrane_position position) {
    return (terrane_vector){position.offset.x, position.offset.y, position.offset.z};
}

terrane_status terrane_scene_ray(const terrane_scene *scene, terrane_position from, terrane_position to,
                                 terrane_id ignore, terrane_hit *hit_out) {
    const terrane_vector start = offset_of(from), whole = terrane_position_subtract(to, from);
    if (!terrane_vector_within(whole, MAX_RAY_UNITS)) {
        return TERRANE_ERR_RANGE;
    }
    space around = space_open(scene, from.cell, 0, 0);
    around.ignore = ignore;
    terrane_hit hit = {0};
    const int64_t pieces = vector_longest(whole) / RAY_PIECE_UNITS + 1;
    for (int64_t i = 0; i < pieces && !hit.found && !around.incomplete; i++) {
        const terrane_vector near = vector_add(start, vector_share(whole, i, pieces));
        const terrane_vector far = vector_add(start, vector_share(whole, i + 1, pieces));
        hit = hit_of(space_sweep(&around, near, far), around.search.origin, near, far);
    }
    const terrane_status status = space_close(&around);
    if (status == TERRANE_OK) {
        *hit_out = hit;
    }
    return status;
}

terrane_hit terrane_collider_ray(const terrane_collider *collider, terrane_position from, terrane_position to) {
    const terrane_vector start = {0}, end = terrane_position_subtract(to, from);
    if (!terrane_vector_within(end, MAX_RAY_UNITS)) {
        return (terrane_hit){0};
    }
    const block_search search = {.origin = terrane_position_units(from), .within = segment_extent(start, end)};
    contact first = {0};
    for (uint32_t i = 0; i < collider->shapes->count; i++) {
        block solid;
        if (block_place(collider, i, &search, &solid)) {
            contact_with_block(&first, &solid, start, end);
        }
    }
    return hit_of(first, search.origin, start, end);
}

/* For a volume at the origin: the face through which it would get out soonest, and where it meets that face. */
static terrane_hit overlap_hit(const block *solid, terrane_vector origin) {
    plane nearest = block_plane(solid, 0);
    for (int i = 1; i < block_plane_count(solid); i++) {
        const plane face = block_plane(solid, i);
        nearest = face.offset < nearest.offset ? face : nearest;
    }
    const int64_t gap = integer_max(solid->radius - nearest.offset / TERRANE_NORMAL_ONE, 0);
    const int64_t low = integer_max(solid->base.y, 0);
    const int64_t high = integer_min(solid->base.y + solid->size.y, solid->body_height);
    terrane_vector point = vector_share(nearest.normal, -gap, TERRANE_NORMAL_ONE);
    point.y = solid->type == TERRANE_WEDGE ? low : (low + high) / 2;
    return hit_at(origin, point, nearest.normal, solid->id);
}

terrane_hit terrane_collider_overlap(const terrane_collider *collider, terrane_volume volume) {
    const block_search search = {.origin = terrane_position_units(volume.base),
                                 .radius = volume.radius_units,
                                 .body_height = volume.height_units};
    const terrane_vector feet = {0};
    for (uint32_t i = 0; i < collider->shapes->count; i++) {
        block solid;
        span inside;
        if (block_place(collider, i, &search, &solid) && solid.type != TERRANE_CUTOUT &&
            block_clip(&solid, feet, feet, &inside)) {
            return overlap_hit(&solid, search.origin);
        }
    }
    return (terrane_hit){0};
}

terrane_status terrane_ground_overlap(const terrane_scene *scene, terrane_volume volume, terrane_hit *hit_out) {
    space around = space_open(scene, volume.base.cell, 0, 0);
    around.ground_only = true;
    const terrane_vector feet = offset_of(volume.base), head = {feet.x, feet.y + volume.height_units, feet.z};
    const terrane_hit hit = hit_of(space_sweep(&around, head, feet), around.search.origin, head, feet);
    const terrane_status status = space_close(&around);
    if (status == TERRANE_OK) {
        *hit_out = hit;
    }
    return status;
}
