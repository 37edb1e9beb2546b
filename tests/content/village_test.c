/* The default world's houses, walked through with the mover wherever the generator puts them. */
#include "world_fixture.h"

#include <string.h>

#define COLUMNS_ACROSS 40
#define MAX_COLLIDERS 512

/* A village lies inside its column. */
typedef struct {
    terrane_column column;
    terrane_ground *ground;
    terrane_obstacles *obstacles, *nothing;
} village;

static bool is_here(const village *place, terrane_column column) {
    return column.x == place->column.x && column.z == place->column.z;
}

static const terrane_ground *ground_of(void *context, terrane_column column) {
    const village *place = context;
    return is_here(place, column) ? place->ground : NULL;
}

static const terrane_obstacles *obstacles_of(void *context, terrane_column column) {
    const village *place = context;
    return is_here(place, column) ? place->obstacles : place->nothing;
}

static terrane_position spot_in(const base_object *house, double x_m, double z_m) {
    const terrane_vector offset = {METRES(x_m), 0, METRES(z_m)};
    return terrane_position_add(house->position, terrane_vector_turn(offset, house->rotation.yaw));
}

static void walk(terrane_body *body, const terrane_scene *scene, terrane_position to) {
    const terrane_move_def person = terrane_move_def_default();
    terrane_vector rest = {0};
    for (int tick = 0; tick < 40; tick++) {
        rest = terrane_position_subtract(to, body->position);
        const terrane_input input = {.x_units = (int32_t)rest.x, .z_units = (int32_t)rest.z};
        assert_int_equal(terrane_move(body, &person, input, scene), TERRANE_OK);
    }
    assert_true(rest.x == 0 && rest.z == 0);
}

/* From before the doorway, up the ramp and into two corners of the upper floor. */
static void tour(const base_object *house, const terrane_scene *scene) {
    static const double stops_m[][2] = {{0, -5}, {0, 3.2}, {2.3, 3.2}, {2.3, -2.5}, {-2.7, -3.2}, {-2.7, 3.2}};
    terrane_body body = {.position = spot_in(house, 0, -5)};
    for (size_t i = 0; i < COUNT_OF(stops_m); i++) {
        walk(&body, scene, spot_in(house, stops_m[i][0], stops_m[i][1]));
    }
    assert_in_range(terrane_position_subtract(body.position, house->position).y, METRES(3) - 2, METRES(3) + 2);
}

static size_t tour_column(const content *base, terrane_column column) {
    base_object_list objects = fixture_column(base, column.x, column.z);
    terrane_collider colliders[MAX_COLLIDERS];
    size_t count = 0, houses = 0;
    for (const base_object *thing = objects.items; thing < objects.items + objects.count; thing++) {
        if (thing->kind->collider_count == 1 && !thing->kind->collider_prop) {
            assert_true(count < MAX_COLLIDERS);
            colliders[count++] = (terrane_collider){thing->id, thing->position, thing->rotation.yaw, thing->scale,
                                                    thing->kind->colliders};
        }
    }
    village place = {.column = column};
    const content_settings *settings = content_get_settings(base);
    const terrane_scene scene = {&place, ground_of,        obstacles_of, settings->collider_reach_units,
                                 0,      settings->bounds, {0}};
    for (const base_object *thing = objects.items; thing < objects.items + objects.count; thing++) {
        if (strcmp(thing->kind->name, "house") != 0) {
            continue;
        }
        if (houses++ == 0) {
            place.ground = fixture_ground(base, (terrane_tile){0, column.x, column.z});
            place.obstacles = terrane_obstacles_create(column, colliders, count);
            place.nothing = terrane_obstacles_create(column, NULL, 0);
        }
        tour(thing, &scene);
    }
    terrane_obstacles_destroy(place.obstacles);
    terrane_obstacles_destroy(place.nothing);
    terrane_ground_destroy(place.ground);
    array_free(&objects);
    return houses;
}

static void every_house_can_be_entered_and_climbed(void **state) {
    (void)state;
    content *base = fixture_load(NULL);
    size_t houses = 0;
    for (int32_t i = 0; i < COLUMNS_ACROSS * COLUMNS_ACROSS; i++) {
        const terrane_column column = {i % COLUMNS_ACROSS - COLUMNS_ACROSS / 2,
                                       i / COLUMNS_ACROSS - COLUMNS_ACROSS / 2};
        houses += tour_column(base, column);
    }
    print_message("%zu houses\n", houses);
    assert_true(houses > 30);
    content_destroy(base);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_house_can_be_entered_and_climbed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
