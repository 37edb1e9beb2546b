#include <jansson.h>

#include "yard.h"

static int64_t item(const json_t *array, size_t index) {
    assert_true(json_is_integer(json_array_get(array, index)));
    return json_integer_value(json_array_get(array, index));
}

static int32_t item32(const json_t *array, size_t index) {
    return (int32_t)item(array, index);
}

static terrane_int3 three(const json_t *array, size_t first) {
    return (terrane_int3){item32(array, first), item32(array, first + 1), item32(array, first + 2)};
}

static terrane_vector vector_at(const json_t *array, size_t first) {
    return (terrane_vector){item(array, first), item(array, first + 1), item(array, first + 2)};
}

static int32_t repeating_heights(const void *rows, int64_t x_m, int64_t z_m) {
    const int64_t side = (int64_t)json_array_size(rows), i = x_m / 2, j = z_m / 2;
    return item32(json_array_get(rows, (size_t)((j % side + side) % side)), (size_t)((i % side + side) % side));
}

static yard *yard_of(const json_t *walk) {
    const json_t *corner = json_object_get(walk, "corner"), *def = json_object_get(walk, "def");
    yard *y = yard_create((terrane_column){item32(corner, 0), item32(corner, 1)}, repeating_heights,
                          json_object_get(walk, "heights"));
    y->scene.sea_level_units = json_integer_value(json_object_get(walk, "sea"));
    const int64_t half = json_integer_value(json_object_get(walk, "fence"));
    y->scene.bounds = (terrane_bounds){y->origin.x - half, y->origin.z - half, y->origin.x + half, y->origin.z + half};
    y->def = (terrane_move_def){item32(def, 0), item32(def, 1),    item32(def, 2), item32(def, 3),
                                item32(def, 4), item32(def, 5),    item32(def, 6), item32(def, 7),
                                item32(def, 8), item(def, 9) == 1, false,          {0}};
    const json_t *colliders = json_object_get(walk, "colliders");
    for (size_t i = 0; i < json_array_size(colliders); i++) {
        const json_t *row = json_array_get(colliders, i);
        const terrane_shape shape = {(terrane_shape_type)item(row, 5), three(row, 6), three(row, 9),
                                     (uint16_t)item(row, 12)};
        yard_add_shape(y, shape, vector_at(row, 0), (uint16_t)item(row, 3), (uint16_t)item(row, 4));
    }
    y->body.position =
        terrane_position_add(terrane_position_from_units(y->origin), vector_at(json_object_get(walk, "from"), 0));
    return y;
}

static void replay(const json_t *walk) {
    yard *y = yard_of(walk);
    const json_t *legs = json_object_get(walk, "legs");
    assert_true(json_array_size(legs) > 0);
    for (size_t i = 0; i < json_array_size(legs); i++) {
        const json_t *leg = json_array_get(legs, i);
        terrane_body_push(&y->body, vector_at(leg, 0));
        const terrane_input input = {
            .x_units = item32(leg, 3), .y_units = item32(leg, 4), .z_units = item32(leg, 5), .jump = item(leg, 6) == 1};
        yard_run(y, input, item32(leg, 7));
        const terrane_body expected = {terrane_position_add(terrane_position_from_units(y->origin), vector_at(leg, 8)),
                                       three(leg, 11), 0, (terrane_footing)item(leg, 14)};
        if (!yard_same_body(y->body, expected)) {
            fail_msg("leg %zu of \"%s\" ends elsewhere", i, json_string_value(json_object_get(walk, "name")));
        }
    }
    yard_destroy(y);
}

static void the_published_walks_replay_bit_for_bit(void **state) {
    (void)state;
    json_t *file = json_load_file(TESTING_SOURCE_DIR "/protocol/vectors/move.json", 0, NULL);
    const json_t *walks = json_object_get(file, "walks");
    assert_true(json_array_size(walks) >= 12);
    for (size_t i = 0; i < json_array_size(walks); i++) {
        replay(json_array_get(walks, i));
    }
    json_decref(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_published_walks_replay_bit_for_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
