/* A column's colliders, sorted into strips along x. Their shapes are placed only when something comes near. */
#include "obstacles.h"

#include <assert.h>

#define STRIPS 32
#define MAX_PREFETCHED 24
#define STRIP_UNITS (TERRANE_CELL_UNITS / STRIPS)

typedef struct {
    int32_t x, z, reach; /* From the column's corner. */
    uint16_t yaw, scale;
    int64_t y;
    terrane_id id;
    const terrane_shape_list *shapes;
} obstacle;

struct terrane_obstacles {
    terrane_column column;
    int64_t reach;
    uint32_t starts[STRIPS + 1];
    obstacle items[];
};

terrane_obstacles *terrane_obstacles_create(terrane_column column, const terrane_collider *colliders, size_t count) {
    terrane_obstacles *obstacles = memory_zeroed(1, sizeof *obstacles + count * sizeof(obstacle));
    obstacles->column = column;
    for (size_t i = 0; i < count; i++) {
        assert(colliders[i].position.cell.x == column.x && colliders[i].position.cell.z == column.z);
        obstacles->starts[colliders[i].position.offset.x / STRIP_UNITS]++;
    }
    /* Each entry is now made its strip's end, and filling the strip backward brings it to the start. */
    for (int strip = 1; strip <= STRIPS; strip++) {
        obstacles->starts[strip] += obstacles->starts[strip - 1];
    }
    for (size_t i = 0; i < count; i++) {
        const terrane_collider *collider = &colliders[i];
        const obstacle item = {.x = collider->position.offset.x,
                               .z = collider->position.offset.z,
                               .reach = (int32_t)block_reach_bound(collider),
                               .yaw = collider->yaw,
                               .scale = collider->scale,
                               .y = terrane_position_units(collider->position).y,
                               .id = collider->id,
                               .shapes = collider->shapes};
        obstacles->items[--obstacles->starts[item.x / STRIP_UNITS]] = item;
        obstacles->reach = integer_max(obstacles->reach, item.reach);
    }
    return obstacles;
}

void terrane_obstacles_destroy(terrane_obstacles *obstacles) {
    free(obstacles);
}

static void add_blocks(const obstacle *item, terrane_vector corner, const block_search *search, block_array *found) {
    const terrane_vector place = {corner.x + item->x, item->y, corner.z + item->z};
    const terrane_collider collider = {item->id, terrane_position_from_units(place), item->yaw, item->scale,
                                       item->shapes};
    for (uint32_t i = 0; i < item->shapes->count; i++) {
        block solid;
        if (block_place(&collider, i, search, &solid)) {
            array_push(found, solid);
        }
    }
}

void obstacles_find(const terrane_obstacles *obstacles, const block_search *search, block_array *found) {
    const terrane_vector corner = {obstacles->column.x * TERRANE_CELL_UNITS, 0,
                                   obstacles->column.z * TERRANE_CELL_UNITS};
    const terrane_vector shift = vector_subtract(search->origin, corner);
    const int64_t radius = block_widen(search->radius);
    const int64_t west = search->within.min.x + shift.x - radius, east = search->within.max.x + shift.x + radius;
    const int64_t north = search->within.min.z + shift.z - radius, south = search->within.max.z + shift.z + radius;
    const int64_t first = integer_clamp(terrane_floor_div(west - obstacles->reach, STRIP_UNITS), 0, STRIPS);
    const int64_t end = integer_clamp(terrane_floor_div(east + obstacles->reach, STRIP_UNITS) + 1, 0, STRIPS);
    for (uint32_t i = obstacles->starts[first]; i < obstacles->starts[end]; i++) {
        const obstacle *item = &obstacles->items[i];
        /* One branch for all four, since each alone is a coin toss. */
        if (((item->z + item->reach - north) | (south - item->z + item->reach) | (item->x + item->reach - west) |
             (east - item->x + item->reach)) >= 0) {
            add_blocks(item, corner, search, found);
        }
    }
}

void obstacles_prefetch(const terrane_obstacles *obstacles, int32_t x_units, int depth) {
    if (depth == 0) {
        memory_prefetch(obstacles, sizeof *obstacles);
        return;
    }
    const int64_t reach = obstacles->reach + TERRANE_UNITS_PER_M;
    const uint32_t first = obstacles->starts[integer_clamp((x_units - reach) / STRIP_UNITS, 0, STRIPS)];
    const uint32_t end = obstacles->starts[integer_clamp((x_units + reach) / STRIP_UNITS + 1, 0, STRIPS)];
    memory_prefetch(&obstacles->items[first], (size_t)integer_min(end - first, MAX_PREFETCHED) * sizeof(obstacle));
}
