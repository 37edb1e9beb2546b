/* A person walks 0.25 m a tick and is 0.4 m in radius. The yard's origin is a cell corner far to the north-west. */
#include <stdlib.h>

#include "yard.h"

#define RADIUS UNITS(0.4)
#define assert_near(value, expected, within) assert_in_range((value) - (expected) + (within), 0, 2 * (within))

static const terrane_input still = {0}, east = {.x_units = METRE}, west = {.x_units = -METRE},
                           north = {.z_units = -METRE}, south = {.z_units = METRE};

static yard *open_yard(place_heights *heights, const void *context) {
    return yard_create((terrane_column){-7031250, -3}, heights, context);
}

/* Level west of x = 0, and from there rising by so many 128ths a metre. */
static int32_t hillside(const void *rise, int64_t x_m, int64_t z_m) {
    (void)z_m;
    return x_m > 0 ? (int32_t)x_m * *(const int32_t *)rise : 0;
}

static void assert_at_rest(yard *y) {
    const terrane_body before = y->body;
    yard_run(y, still, 1);
    assert_true(yard_same_body(before, y->body));
    assert_true(before.velocity.x == 0 && before.velocity.y == 0 && before.velocity.z == 0);
}

static void a_millimetre_is_a_millimetre_and_no_input_beats_the_speed(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_put(y, (metres){0, 0, 0});
    assert_int_equal(y->body.footing, TERRANE_ON_GROUND);
    assert_at_rest(y);
    const terrane_vector at = yard_run(y, (terrane_input){.x_units = -66, .y_units = METRE}, 1);
    assert_true(at.x == -66 && at.y == 0 && at.z == 0);
    assert_int_equal(yard_run(y, (terrane_input){.z_units = INT32_MIN}, 4).z, -METRE);
    yard_destroy(y);
}

static void a_jump_rises_a_metre_and_cannot_be_repeated_in_the_air(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_put(y, (metres){0, 0, 0});
    const terrane_input jump = {.jump = true};
    assert_int_equal(yard_run(y, jump, 9).y, 9 * 15401 - 45 * 1606);
    assert_int_equal(yard_run(y, jump, 9).y, 18 * 15401 - 171 * 1606);
    assert_int_equal(yard_run(y, jump, 1).y, 0);
    assert_at_rest(y);

    yard_add(y, TERRANE_BOX, (metres){0, 2, 0}, (metres){4, 0.01, 4}, 0);
    assert_int_equal(yard_run(y, jump, 1).y, 2 * METRE - UNITS(1.8));
    assert_int_equal(y->body.velocity.y, 0);
    yard_destroy(y);
}

static void a_fall_reaches_55_metres_a_second_and_ends_on_a_thin_roof(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){0, 10, 0}, (metres){1, 1.0 / 1024, 1}, 30);
    yard_put(y, (metres){0, 500, 0});
    yard_run(y, still, 150);
    assert_int_equal(y->body.velocity.y, -UNITS(2.75));
    assert_int_equal(yard_run(y, still, 150).y, 10 * METRE + 64);
    assert_int_equal(y->body.footing, TERRANE_ON_OBJECT);
    assert_at_rest(y);
    yard_destroy(y);
}

static void a_wall_in_the_next_cell_stops_a_body_and_lets_it_slide_past_joints(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    for (int i = 0; i < 5; i++) { /* Their faces are at x = -1, and a few units out of line. */
        yard_add(y, TERRANE_BOX, (metres){1 - i / 65536.0, 0, 2 * i}, (metres){4, 3, 2}, 0);
    }
    yard_put(y, (metres){-3, 0, 0});
    assert_int_equal(yard_run(y, east, 20).x, -METRE - RADIUS - YARD_SKIN);
    assert_int_equal(yard_run(y, (terrane_input){.x_units = 8192, .z_units = 8192}, 64).z, 8 * METRE);
    yard_destroy(y);
}

static void a_ledge_of_the_step_height_is_climbed_and_a_higher_one_is_not(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){3, 0, 0}, (metres){2, 0.5, 2}, 0);
    yard_add(y, TERRANE_CYLINDER, (metres){-3, 0, 0}, (metres){2, 0.5 + 1 / 65536.0, 2}, 0);
    yard_put(y, (metres){0, 0, 0});
    const terrane_vector on = yard_run(y, east, 12), off = yard_run(y, west, 40);
    assert_true(on.x == 3 * METRE && on.y == METRE / 2);
    assert_true(off.x == -2 * METRE + RADIUS + YARD_SKIN && off.y == 0);
    yard_destroy(y);
}

static void stairs_are_walked_up_and_down_without_leaving_them(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    for (int i = 0; i < 12; i++) {
        yard_add(y, TERRANE_BOX, (metres){4 + i * 0.25, 0, 0}, (metres){6, 0.25 * (i + 1), 2}, 0);
    }
    yard_put(y, (metres){0, 0, 0});
    const terrane_vector top = yard_run(y, east, 20);
    assert_true(top.x == 5 * METRE && top.y == 3 * METRE);
    for (int tick = 0; tick < 20; tick++) {
        yard_run(y, west, 1);
        assert_int_not_equal(y->body.footing, TERRANE_IN_AIR);
    }
    assert_true(terrane_position_equal(y->body.position, yard_position(y, (metres){0, 0, 0})));
    yard_destroy(y);
}

static void a_ramp_leads_to_a_second_storey(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_WEDGE, (metres){-3, 0, 0}, (metres){2, 3, 4}, 90); /* From x = -1 up to x = -5. */
    yard_add(y, TERRANE_BOX, (metres){-7, 2.75, 0}, (metres){4, 0.25, 4}, 0);
    yard_put(y, (metres){0, 0, 0});
    assert_near(yard_run(y, west, 12).y, UNITS(2.4 * 0.75), 4); /* Its rim touches the ramp. */
    assert_at_rest(y);
    const terrane_vector top = yard_run(y, west, 16);
    assert_true(top.x == -7 * METRE && top.y == 3 * METRE);
    assert_int_equal(yard_run(y, east, 28).y, 0);
    yard_destroy(y);
}

static void a_body_slides_sideways_where_a_ramp_meets_a_ceiling(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_WEDGE, (metres){0, 0, -3}, (metres){40, 2, 4}, 0);
    yard_add(y, TERRANE_BOX, (metres){0, 2.8, 0}, (metres){40, 1, 20}, 0);
    yard_put(y, (metres){0, 0, 0});
    const terrane_vector at = yard_run(y, (terrane_input){.x_units = 8192, .z_units = -8192}, 64);
    assert_near(at.x, 8 * METRE, 64);
    assert_near(at.y, METRE, 64);
    yard_destroy(y);
}

static void a_doorway_with_a_sill_and_a_low_lintel_passes_a_person_but_not_a_bear(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){-2.6, 0, -2}, (metres){4, 3, 0.2}, 0);
    yard_add(y, TERRANE_BOX, (metres){2.6, 0, -2}, (metres){4, 3, 0.2}, 0);
    yard_add(y, TERRANE_BOX, (metres){0, 0, -2}, (metres){1.2, 0.15, 0.2}, 0);
    yard_add(y, TERRANE_BOX, (metres){0, 2, -2}, (metres){1.2, 1, 0.2}, 0);
    yard_put(y, (metres){0.19, 0, 0});
    assert_int_equal(yard_run(y, north, 16).z, -4 * METRE);
    yard_put(y, (metres){0.3, 0, 0}); /* It brushes the post, which turns it in. */
    assert_true(yard_run(y, north, 20).z < -4 * METRE);
    y->def.radius_units = UNITS(0.61);
    yard_put(y, (metres){0, 0, 0});
    assert_true(yard_run(y, north, 40).z > -2 * METRE);
    yard_destroy(y);
}

static void a_body_in_a_closed_door_walks_out_but_through_no_other_wall(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){0, 0, 0}, (metres){2, 2, 0.25}, 0);
    yard_add(y, TERRANE_BOX, (metres){1, 0, 0}, (metres){0.25, 3, 8}, 0);
    yard_put(y, (metres){0, 0, 0});
    assert_at_rest(y);
    assert_int_equal(yard_run(y, east, 10).x, UNITS(0.875) - RADIUS - YARD_SKIN);
    assert_int_equal(yard_run(y, south, 8).z, 2 * METRE);
    assert_int_equal(yard_run(y, north, 20).z, UNITS(0.125) + RADIUS + YARD_SKIN);
    yard_destroy(y);
}

static void a_body_under_the_ground_or_with_its_feet_in_a_floor_is_put_on_top(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){0, 3, 0}, (metres){4, 0.25, 4}, 0);
    yard_put(y, (metres){9, -300, 0});
    assert_int_equal(yard_run(y, still, 0).y, 0);
    yard_put(y, (metres){0, 3, 0});
    assert_int_equal(yard_run(y, still, 0).y, UNITS(3.25));
    yard_destroy(y);
}

static void a_slope_of_45_degrees_is_walked_and_one_of_56_is_not_even_jumped(void **state) {
    (void)state;
    yard *y = open_yard(hillside, &(int32_t){128});
    yard_put(y, (metres){-1, 0, 0});
    const terrane_vector up = yard_run(y, east, 44);
    assert_true(up.x == 10 * METRE && up.y == 10 * METRE);
    assert_at_rest(y);
    assert_int_equal(yard_run(y, west, 1).y, UNITS(9.75));
    yard_destroy(y);

    y = open_yard(hillside, &(int32_t){192});
    yard_put(y, (metres){-1, 0, 0});
    assert_near(yard_run(y, east, 44).x, 0, YARD_SKIN);
    for (int tick = 0; tick < 200; tick++) {
        assert_true(yard_run(y, (terrane_input){.x_units = METRE, .jump = true}, 1).y < UNITS(1.02));
    }
    yard_put(y, (metres){10, 15, 0});
    assert_int_equal(yard_run(y, east, 60).y, 0);
    yard_destroy(y);
}

static int32_t gully(const void *rise, int64_t x_m, int64_t z_m) {
    return (int32_t)(llabs(z_m) * 400 + x_m * *(const int32_t *)rise);
}

static void a_steep_sided_gully_holds_a_body_unless_it_is_steep_along_its_length_too(void **state) {
    (void)state;
    yard *y = open_yard(gully, &(int32_t){32});
    yard_put(y, (metres){0, 10, 1});
    assert_near(yard_run(y, still, 100).z, 0, 2 * YARD_SKIN);
    assert_at_rest(y);
    assert_int_not_equal(y->body.footing, TERRANE_IN_AIR);
    const int64_t from_x = yard_run(y, still, 0).x;
    assert_near(yard_run(y, east, 20).x, from_x + 5 * METRE, METRE / 10);
    yard_destroy(y);

    y = open_yard(gully, &(int32_t){256});
    yard_put(y, (metres){0, 10, 1});
    assert_true(yard_run(y, still, 80).y < -20 * METRE);
    yard_destroy(y);
}

static void a_swimmer_floats_dives_and_wades_out(void **state) {
    (void)state;
    yard *y = open_yard(hillside, &(int32_t){32});
    y->scene.sea_level_units = 5 * METRE; /* It floats at 3.75 m, which the ground reaches at x = 15. */
    yard_put(y, (metres){5, 9, 0});
    assert_int_equal(yard_run(y, still, 100).y, UNITS(3.75));
    assert_int_equal(y->body.footing, TERRANE_IN_WATER);
    assert_at_rest(y);
    assert_int_equal(yard_run(y, (terrane_input){.y_units = INT32_MAX}, 5).y, UNITS(3.75));
    assert_int_equal(yard_run(y, (terrane_input){.y_units = INT32_MIN}, 8).y, UNITS(2.75));
    assert_int_equal(yard_run(y, east, 80).x, 15 * METRE);
    assert_true(yard_run(y, east, 40).y > 6 * METRE);
    assert_int_equal(y->body.footing, TERRANE_ON_GROUND);
    assert_int_equal(yard_run(y, west, 80).y, UNITS(3.75));

    y->def.swim_speed_units = 0;
    yard_put(y, (metres){4, 5, 0});
    assert_int_equal(yard_run(y, still, 40).y, METRE);
    yard_destroy(y);
}

static void a_swimmer_climbs_onto_a_low_jetty(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    y->scene.sea_level_units = 5 * METRE;
    yard_add(y, TERRANE_BOX, (metres){12, 5, 0}, (metres){20, 0.25, 2}, 0);
    yard_put(y, (metres){0, 3.75, 0});
    assert_int_equal(yard_run(y, east, 30).y, UNITS(5.25));
    yard_destroy(y);
}

static void a_boat_stops_at_the_shore_slides_along_it_and_backs_off(void **state) {
    (void)state;
    yard *y = open_yard(hillside, &(int32_t){32});
    y->scene.sea_level_units = 5 * METRE;
    y->def.speed_units = 0;
    yard_put(y, (metres){10, 3.75, 0});
    const terrane_vector ashore = yard_run(y, (terrane_input){.x_units = METRE, .jump = true}, 100);
    assert_near(ashore.x, 15 * METRE, YARD_SKIN);
    assert_int_equal(ashore.y, UNITS(3.75));
    assert_int_equal(yard_run(y, (terrane_input){.x_units = 4096, .z_units = 4096}, 16).z, METRE);
    assert_int_equal(yard_run(y, west, 8).x, ashore.x - METRE);

    yard_put(y, (metres){18, 4.5, 0}); /* Aground in the shallows. */
    assert_in_range(yard_run(y, east, 10).x, UNITS(17.99), 18 * METRE);
    assert_int_equal(yard_run(y, west, 40).y, UNITS(3.75));

    yard_put(y, (metres){24, 6, 0}); /* High and dry. */
    assert_int_equal(yard_run(y, south, 10).z, 0);
    assert_int_equal(yard_run(y, west, 80).y, UNITS(3.75));
    yard_destroy(y);
}

static void a_flier_hovers_and_shares_its_speed_among_three_axes(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    y->def.flying = true;
    y->def.speed_units = 7000;
    yard_put(y, (metres){0, 1, 0});
    assert_at_rest(y);
    const terrane_vector at = yard_run(y, (terrane_input){.x_units = 20000, .y_units = 30000, .z_units = -60000}, 1);
    assert_true(at.x == 2000 && at.y == METRE + 3000 && at.z == -6000);
    assert_int_equal(yard_run(y, (terrane_input){.y_units = -METRE}, 20).y, 0);
    yard_destroy(y);
}

static void an_impulse_fades_on_the_ground_and_ends_at_a_wall(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){-5, 0, 0}, (metres){1.0 / 1024, 3, 8}, 0);
    yard_put(y, (metres){0, 0, 0});
    terrane_body_push(&y->body, (terrane_vector){METRE, 0, 0});
    assert_int_equal(yard_run(y, still, 2).x, UNITS(1.75));
    assert_near(yard_run(y, still, 40).x, 4 * METRE, 64);
    assert_at_rest(y);
    terrane_body_push(&y->body, (terrane_vector){INT64_MIN, 0, 0});
    assert_int_equal(y->body.velocity.x, -10 * METRE);
    assert_int_equal(yard_run(y, still, 1).x, -5 * METRE + 32 + RADIUS + YARD_SKIN);
    assert_at_rest(y);
    terrane_body_push(&y->body, (terrane_vector){0, METRE, 0});
    assert_int_equal(y->body.footing, TERRANE_IN_AIR);
    assert_int_equal(yard_run(y, still, 1).y, METRE - 1606);
    yard_destroy(y);
}

static void a_cellar_is_fallen_into_and_left_by_its_ramp(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    yard_add(y, TERRANE_CUTOUT, (metres){0, -3, 2}, (metres){4, 3, 4}, 0);
    yard_add(y, TERRANE_CUTOUT, (metres){0, -3, -2}, (metres){4, 3, 4}, 0);
    yard_add(y, TERRANE_BOX, (metres){0, -3, 0}, (metres){4, 0.5, 8}, 0);
    yard_add(y, TERRANE_WEDGE, (metres){0, -2.5, -2}, (metres){4, 2.5, 4}, 0);
    yard_put(y, (metres){0, 0, 5});
    yard_run(y, north, 8);
    assert_int_equal(yard_run(y, still, 20).y, -UNITS(2.5));
    assert_int_equal(y->body.footing, TERRANE_ON_OBJECT);
    assert_int_equal(yard_run(y, east, 20).x, 2 * METRE - YARD_SKIN); /* The earth is its wall. */
    const terrane_vector out = yard_run(y, north, 36);
    assert_true(out.z == -6 * METRE && out.y == 0);
    assert_int_equal(y->body.footing, TERRANE_ON_GROUND);
    yard_destroy(y);
}

static void the_bounds_hold_and_a_missing_column_changes_nothing(void **state) {
    (void)state;
    yard *y = open_yard(NULL, NULL);
    y->scene.bounds.max_x = y->origin.x - 1; /* The yard fails the test if it is asked for a column beyond. */
    yard_put(y, (metres){-1, 0, 0});
    const terrane_vector at = yard_run(y, (terrane_input){.x_units = 8192, .z_units = 8192}, 16);
    assert_true(at.x == -1 && at.z == 2 * METRE);
    const terrane_body before = {.position = yard_position(y, (metres){-250, 3, 0})};
    y->body = before;
    assert_int_equal(terrane_move(&y->body, &y->def, east, &y->scene), TERRANE_ERR_NOT_READY);
    assert_true(yard_same_body(before, y->body));
    y->scene.reach_units = METRE;
    yard_run(y, east, 1);
    yard_destroy(y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_millimetre_is_a_millimetre_and_no_input_beats_the_speed),
        cmocka_unit_test(a_jump_rises_a_metre_and_cannot_be_repeated_in_the_air),
        cmocka_unit_test(a_fall_reaches_55_metres_a_second_and_ends_on_a_thin_roof),
        cmocka_unit_test(a_wall_in_the_next_cell_stops_a_body_and_lets_it_slide_past_joints),
        cmocka_unit_test(a_ledge_of_the_step_height_is_climbed_and_a_higher_one_is_not),
        cmocka_unit_test(stairs_are_walked_up_and_down_without_leaving_them),
        cmocka_unit_test(a_ramp_leads_to_a_second_storey),
        cmocka_unit_test(a_body_slides_sideways_where_a_ramp_meets_a_ceiling),
        cmocka_unit_test(a_doorway_with_a_sill_and_a_low_lintel_passes_a_person_but_not_a_bear),
        cmocka_unit_test(a_body_in_a_closed_door_walks_out_but_through_no_other_wall),
        cmocka_unit_test(a_body_under_the_ground_or_with_its_feet_in_a_floor_is_put_on_top),
        cmocka_unit_test(a_slope_of_45_degrees_is_walked_and_one_of_56_is_not_even_jumped),
        cmocka_unit_test(a_steep_sided_gully_holds_a_body_unless_it_is_steep_along_its_length_too),
        cmocka_unit_test(a_swimmer_floats_dives_and_wades_out),
        cmocka_unit_test(a_swimmer_climbs_onto_a_low_jetty),
        cmocka_unit_test(a_boat_stops_at_the_shore_slides_along_it_and_backs_off),
        cmocka_unit_test(a_flier_hovers_and_shares_its_speed_among_three_axes),
        cmocka_unit_test(an_impulse_fades_on_the_ground_and_ends_at_a_wall),
        cmocka_unit_test(a_cellar_is_fallen_into_and_left_by_its_ramp),
        cmocka_unit_test(the_bounds_hold_and_a_missing_column_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
