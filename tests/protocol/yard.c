#include "yard.h"

#include "private/tile.h"
#include "support/memory.h"

static int index_of(const yard *y, terrane_column column) {
    assert_true(bounds_touch(y->scene.bounds, (terrane_tile){0, column.x, column.z}));
    const int64_t x = column.x - y->origin.x / TERRANE_CELL_UNITS + YARD_SIDE / 2;
    const int64_t z = column.z - y->origin.z / TERRANE_CELL_UNITS + YARD_SIDE / 2;
    return x >= 0 && x < YARD_SIDE && z >= 0 && z < YARD_SIDE ? (int)(z * YARD_SIDE + x) : -1;
}

static int32_t own_heights(const void *context, int64_t x_m, int64_t z_m) {
    const yard *y = context;
    return y->heights != NULL ? y->heights(y->context, x_m - y->origin.x / METRE, z_m - y->origin.z / METRE) : 0;
}

static const terrane_ground *ground_of(void *context, terrane_column column) {
    yard *y = context;
    const int index = index_of(y, column);
    if (index >= 0 && y->grounds[index] == NULL) {
        y->grounds[index] = place_ground((terrane_tile){0, column.x, column.z}, own_heights, y);
    }
    return index >= 0 ? y->grounds[index] : NULL;
}

static const terrane_obstacles *obstacles_of(void *context, terrane_column column) {
    yard *y = context;
    const int index = index_of(y, column);
    if (index >= 0 && y->obstacles[index] == NULL) {
        terrane_collider own[YARD_MAX_THINGS];
        size_t count = 0;
        for (size_t i = 0; i < y->count; i++) {
            own[count] = y->colliders[y->reversed ? y->count - 1 - i : i];
            count += own[count].position.cell.x == column.x && own[count].position.cell.z == column.z;
        }
        y->obstacles[index] = terrane_obstacles_create(column, own, count);
    }
    return index >= 0 ? y->obstacles[index] : NULL;
}

yard *yard_create(terrane_column corner, place_heights *heights, const void *context) {
    yard *y = memory_zeroed(1, sizeof *y);
    y->scene = (terrane_scene){.context = y,
                               .ground = ground_of,
                               .obstacles = obstacles_of,
                               .reach_units = TERRANE_MAX_REACH_M * METRE,
                               .sea_level_units = -10000 * METRE,
                               .bounds = {-WORLD_EDGE, -WORLD_EDGE, WORLD_EDGE, WORLD_EDGE}};
    y->origin = (terrane_vector){corner.x * TERRANE_CELL_UNITS, 0, corner.z * TERRANE_CELL_UNITS};
    y->heights = heights;
    y->context = context;
    y->def = terrane_move_def_default();
    return y;
}

void yard_forget_obstacles(yard *y) {
    for (size_t i = 0; i < COUNT_OF(y->obstacles); i++) {
        terrane_obstacles_destroy(y->obstacles[i]);
        y->obstacles[i] = NULL;
    }
}

void yard_destroy(yard *y) {
    yard_forget_obstacles(y);
    for (size_t i = 0; i < COUNT_OF(y->grounds); i++) {
        terrane_ground_destroy(y->grounds[i]);
    }
    free(y);
}

terrane_collider *yard_add_shape(yard *y, terrane_shape shape, terrane_vector place, uint16_t yaw, uint16_t scale) {
    const size_t i = y->count++;
    assert_true(i < YARD_MAX_THINGS);
    y->shapes[i] = shape;
    y->lists[i] = (terrane_shape_list){.shapes = &y->shapes[i], .count = 1};
    const terrane_position position = terrane_position_add(terrane_position_from_units(y->origin), place);
    y->colliders[i] = (terrane_collider){i + 1, position, yaw, scale, &y->lists[i]};
    yard_forget_obstacles(y);
    return &y->colliders[i];
}

static terrane_vector in_units(metres place) {
    return (terrane_vector){UNITS(place.x), UNITS(place.y), UNITS(place.z)};
}

terrane_collider *yard_add(yard *y, terrane_shape_type type, metres base, metres size, double yaw_degrees) {
    const terrane_shape shape = {.type = type, .size = {UNITS(size.x), UNITS(size.y), UNITS(size.z)}};
    return yard_add_shape(y, shape, in_units(base), terrane_angle_from_degrees(yaw_degrees), TERRANE_SCALE_ONE);
}

terrane_position yard_position(const yard *y, metres place) {
    return terrane_position_add(terrane_position_from_units(y->origin), in_units(place));
}

terrane_vector yard_units(const yard *y, terrane_position position) {
    return terrane_position_subtract(position, terrane_position_from_units(y->origin));
}

int64_t yard_ground_height(yard *y, terrane_position position) {
    return terrane_ground_height(ground_of(y, terrane_position_column(position)), position);
}

void yard_put(yard *y, metres place) {
    y->body = (terrane_body){.position = yard_position(y, place)};
    yard_run(y, (terrane_input){0}, 1);
}

terrane_vector yard_run(yard *y, terrane_input input, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        assert_int_equal(terrane_move(&y->body, &y->def, input, &y->scene), TERRANE_OK);
    }
    return yard_units(y, y->body.position);
}

bool yard_same_body(terrane_body a, terrane_body b) {
    return terrane_position_equal(a.position, b.position) && a.velocity.x == b.velocity.x &&
           a.velocity.y == b.velocity.y && a.velocity.z == b.velocity.z && a.yaw == b.yaw && a.footing == b.footing;
}
