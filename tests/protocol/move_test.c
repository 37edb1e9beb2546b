#include <jansson.h>

#include "places.h"
#include "terrane/move.h"

/* A scene that makes the ground it is asked for. */
typedef struct {
    place_heights *heights;
    const void *context;
    terrane_ground *ground;
} field;

static const terrane_ground *field_ground(void *context, terrane_column column) {
    field *land = context;
    if (land->ground == NULL || land->ground->tile.x != column.x || land->ground->tile.z != column.z) {
        terrane_ground_destroy(land->ground);
        land->ground = place_ground((terrane_tile){0, column.x, column.z}, land->heights, land->context);
    }
    return land->ground;
}

static terrane_scene scene_of(field *land) {
    return (terrane_scene){
        .context = land, .ground = field_ground, .bounds = {-WORLD_EDGE, -WORLD_EDGE, WORLD_EDGE, WORLD_EDGE}};
}

static terrane_vector step_from(terrane_position from, field *land, int32_t speed_units, terrane_input input) {
    const terrane_scene scene = scene_of(land);
    terrane_body body = {.position = from};
    assert_int_equal(terrane_move(&body, &(terrane_move_def){.speed_units = speed_units, .ghost = true}, input, &scene),
                     TERRANE_OK);
    assert_int_equal(body.yaw, input.yaw);
    return terrane_position_subtract(body.position, from);
}

static int32_t two_metres_down(const void *context, int64_t x_m, int64_t z_m) {
    (void)context, (void)x_m, (void)z_m;
    return -256;
}

static void a_long_step_is_shortened_and_ends_on_the_ground(void **state) {
    (void)state;
    field land = {.heights = two_metres_down};
    const terrane_vector step =
        step_from(place_at(0, 0), &land, 500, (terrane_input){.x_units = -3000, .z_units = 4000, .yaw = 77});
    assert_int_equal(step.x, -300);
    assert_int_equal(step.y, -2 * METRE);
    assert_int_equal(step.z, 400);
    terrane_ground_destroy(land.ground);
}

static void no_direction_is_faster_than_the_speed_or_than_its_opposite(void **state) {
    (void)state;
    testing_random random = {1};
    field land = {.heights = place_rough_heights};
    const terrane_position centre = place_at(-900000064 * METRE, 64 * METRE);
    for (int round = 0; round < 20000; round++) {
        const int64_t reach = INT32_MAX >> testing_between(&random, 0, 30);
        const int32_t speed = (int32_t)testing_between(&random, 0, 60 * METRE >> testing_between(&random, 0, 20));
        const int32_t x = (int32_t)testing_between(&random, -reach, reach);
        const int32_t z = (int32_t)testing_between(&random, -reach, reach);
        const terrane_vector there = step_from(centre, &land, speed, (terrane_input){.x_units = x, .z_units = z});
        const terrane_vector back = step_from(centre, &land, speed, (terrane_input){.x_units = -x, .z_units = -z});
        assert_true(there.x == -back.x && there.z == -back.z);
        const terrane_vector level = {there.x, 0, there.z};
        assert_true(terrane_vector_within(level, speed));
        if (terrane_vector_within((terrane_vector){x, 0, z}, speed)) {
            assert_true(there.x == x && there.z == z);
        } else {
            assert_true(terrane_vector_length(level) >= speed - 3);
        }
    }
    terrane_ground_destroy(land.ground);
}

static const terrane_ground *no_ground(void *context, terrane_column column) {
    (void)context, (void)column;
    return NULL;
}

static void a_body_waits_unchanged_for_missing_ground(void **state) {
    (void)state;
    terrane_scene scene = scene_of(NULL);
    scene.ground = no_ground;
    terrane_body body = {.position = place_at(5, 6), .yaw = 7};
    const terrane_move_def def = {.speed_units = 100, .ghost = true};
    assert_int_equal(terrane_move(&body, &def, (terrane_input){.x_units = 10, .z_units = 10, .yaw = 99}, &scene),
                     TERRANE_ERR_NOT_READY);
    assert_true(terrane_position_equal(body.position, place_at(5, 6)));
    assert_int_equal(body.yaw, 7);
}

static int64_t integer_at(const json_t *array, size_t index) {
    assert_true(json_is_integer(json_array_get(array, index)));
    return json_integer_value(json_array_get(array, index));
}

static int32_t repeating_heights(const void *rows, int64_t x_m, int64_t z_m) {
    const int64_t side = (int64_t)json_array_size(rows), i = x_m / 2, j = z_m / 2;
    const json_t *row = json_array_get(rows, (size_t)((j % side + side) % side));
    return (int32_t)integer_at(row, (size_t)((i % side + side) % side));
}

static terrane_position position_of(const json_t *units) {
    return terrane_position_from_units(
        (terrane_vector){integer_at(units, 0), integer_at(units, 1), integer_at(units, 2)});
}

static void replay(json_t *vector, json_t *bounds, field *land) {
    const char *name = NULL;
    json_t *from = NULL, *to = NULL;
    terrane_input input = {0};
    terrane_move_def def = {.ghost = true};
    int yaw = 0;
    assert_int_equal(json_unpack(vector, "{s:s, s:o, s:[ii], s:i, s:i, s:o, s?o !}", "name", &name, "from", &from,
                                 "step", &input.x_units, &input.z_units, "yaw", &yaw, "speed", &def.speed_units, "to",
                                 &to, "bounds", &bounds),
                     0);
    input.yaw = (uint16_t)yaw;
    const terrane_scene scene = {
        .context = land,
        .ground = field_ground,
        .bounds = {integer_at(bounds, 0), integer_at(bounds, 1), integer_at(bounds, 2), integer_at(bounds, 3)}};
    terrane_body body = {.position = position_of(from)};
    assert_int_equal(terrane_move(&body, &def, input, &scene), TERRANE_OK);
    if (!terrane_position_equal(body.position, position_of(to)) || body.yaw != yaw) {
        fail_msg("\"%s\" ends elsewhere", name);
    }
}

static void the_published_vectors_replay_bit_for_bit(void **state) {
    (void)state;
    json_t *file = json_load_file(TESTING_SOURCE_DIR "/protocol/vectors/move.json", 0, NULL);
    const json_t *cases = json_object_get(file, "cases");
    assert_true(json_array_size(cases) >= 40);
    field land = {.heights = repeating_heights, .context = json_object_get(file, "heights")};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        replay(json_array_get(cases, i), json_object_get(file, "bounds"), &land);
    }
    terrane_ground_destroy(land.ground);
    json_decref(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_step_is_shortened_and_ends_on_the_ground),
        cmocka_unit_test(no_direction_is_faster_than_the_speed_or_than_its_opposite),
        cmocka_unit_test(a_body_waits_unchanged_for_missing_ground),
        cmocka_unit_test(the_published_vectors_replay_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
