#include <math.h>

#include "oracle.h"

#define TOLERANCE_M 0.001
#define MAX_SPEED_UNITS (TERRANE_MAX_BODY_SPEED_M_PER_S * METRE / TERRANE_TICK_HZ)
#ifndef ROUNDS
#define ROUNDS 150
#endif

static int32_t up_to(testing_random *random, int64_t most, int halvings) {
    const int64_t limit = most >> testing_between(random, 0, halvings);
    return (int32_t)testing_between(random, 0, limit);
}

static int32_t either_way(testing_random *random, int64_t most, int halvings) {
    const int32_t size = up_to(random, most, halvings);
    return testing_chance(random, 50) ? size : -size - 1;
}

static void choose_body(yard *y, testing_random *random) {
    y->def.speed_units = testing_chance(random, 10) ? 0 : up_to(random, MAX_SPEED_UNITS, 6);
    y->def.swim_speed_units = up_to(random, MAX_SPEED_UNITS, 6);
    y->def.radius_units = UNITS(0.01) + up_to(random, METRE, 2);
    y->def.height_units = UNITS(0.1) + up_to(random, 3 * METRE, 1);
    y->def.step_units = up_to(random, METRE, 1);
    y->def.slope_units = up_to(random, 4 * METRE, 2);
    y->def.flying = testing_chance(random, 15);
    y->scene.sea_level_units = testing_chance(random, 30) ? 2 * METRE : -100 * METRE;
}

/* Keeps to one input for a while, so as to press into corners. */
static void stir(yard *y, testing_random *random, terrane_input *input) {
    if (testing_chance(random, 15)) {
        input->x_units = either_way(random, INT32_MAX, 3);
        input->y_units = either_way(random, INT32_MAX, 20);
        input->z_units = either_way(random, INT32_MAX, 3);
    }
    input->jump = testing_chance(random, 10);
    if (testing_chance(random, 5)) {
        const int64_t x = either_way(random, MAX_SPEED_UNITS, 6), z = either_way(random, MAX_SPEED_UNITS, 6);
        terrane_body_push(&y->body, (terrane_vector){x, up_to(random, MAX_SPEED_UNITS, 6) / -2 + METRE / 4, z});
    }
}

static void assert_free(yard *y, int round) {
    const metres feet = oracle_metres(y, y->body.position);
    for (size_t i = 0; i < y->count; i++) {
        if (y->shapes[i].type != TERRANE_CUTOUT &&
            oracle_overlaps(y, &y->colliders[i], feet, y->def.radius_units / 65536.0, y->def.height_units / 65536.0,
                            -TOLERANCE_M)) {
            fail_msg("round %d: inside collider %zu", round, i);
        }
    }
    if (oracle_is_buried(y, feet, TOLERANCE_M)) {
        fail_msg("round %d: under the ground", round);
    }
    if (y->body.footing == TERRANE_ON_GROUND) {
        assert_int_equal(yard_units(y, y->body.position).y, yard_ground_height(y, y->body.position));
    }
}

static void fence_in(yard *y, int64_t half_m) {
    const int64_t half = half_m * METRE;
    y->scene.bounds = (terrane_bounds){y->origin.x - half, y->origin.z - half, y->origin.x + half, y->origin.z + half};
}

static void drop_in(yard *y) {
    y->body = (terrane_body){.position = yard_position(y, (metres){0, 14, 0}), .velocity = {0, -METRE, 0}};
}

static void a_body_is_never_inside_anything_and_comes_to_rest(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        testing_random random = {(uint64_t)round};
        yard *y = oracle_random_yard(&random, 40);
        choose_body(y, &random);
        fence_in(y, 11);
        drop_in(y);
        terrane_input input = {0};
        for (int tick = 0; tick < 100; tick++) {
            stir(y, &random, &input);
            yard_run(y, input, 1);
            assert_free(y, round);
        }
        terrane_body before;
        int ticks = 0;
        do {
            before = y->body;
            yard_run(y, (terrane_input){0}, 1);
            assert_free(y, round);
        } while (!yard_same_body(before, y->body) && ++ticks < 1000);
        if (ticks == 1000 || before.velocity.x != 0 || before.velocity.y != 0 || before.velocity.z != 0) {
            fail_msg("round %d: never rests", round);
        }
        yard_destroy(y);
    }
}

/* A millimetre thick, and higher than any body gets. */
static void add_wall(yard *y, metres a, metres b) {
    const double yaw_degrees = atan2(b.x - a.x, b.z - a.z) * 57.29577951308232;
    yard_add(y, TERRANE_BOX, (metres){(a.x + b.x) / 2, -30, (a.z + b.z) / 2},
             (metres){0.001, 120, hypot(b.x - a.x, b.z - a.z) + 0.1}, yaw_degrees);
}

static void a_body_never_gets_out_of_a_pen_with_thin_walls_and_sharp_corners(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        testing_random random = {(uint64_t)round + 1000000};
        yard *y = oracle_random_yard(&random, 12);
        choose_body(y, &random);
        const double turn = oracle_between(&random, 0, 7), tip = oracle_between(&random, 5, 40);
        const metres corners[3] = {{tip * cos(turn), 0, tip * sin(turn)},
                                   {4 * cos(turn + 2.2), 0, 4 * sin(turn + 2.2)},
                                   {4 * cos(turn - 2.2), 0, 4 * sin(turn - 2.2)}};
        for (int i = 0; i < 3; i++) {
            add_wall(y, corners[i], corners[(i + 1) % 3]);
        }
        yard_add(y, TERRANE_BOX, (metres){0, 20, 0}, (metres){85, 0.001, 85}, 0);
        drop_in(y);
        terrane_input input = {0};
        for (int tick = 0; tick < 100; tick++) {
            stir(y, &random, &input);
            yard_run(y, input, 1);
            assert_free(y, round);
            const metres at = oracle_metres(y, y->body.position);
            for (int i = 0; i < 3; i++) {
                const metres a = corners[i], b = corners[(i + 1) % 3];
                assert_true((b.x - a.x) * (at.z - a.z) - (b.z - a.z) * (at.x - a.x) > 0 && at.y < 20);
            }
        }
        yard_destroy(y);
    }
}

static void the_order_of_colliders_changes_nothing(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS / 3; round++) {
        terrane_body ends[2];
        for (int order = 0; order < 2; order++) {
            testing_random random = {(uint64_t)round + 2000000};
            yard *y = oracle_random_yard(&random, 60);
            y->reversed = order == 1;
            choose_body(y, &random);
            fence_in(y, 8);
            yard_put(y, (metres){0, 0, 0}); /* Often inside several, where it meets others at the very same time. */
            terrane_input input = {0};
            for (int tick = 0; tick < 60; tick++) {
                stir(y, &random, &input);
                yard_run(y, input, 1);
            }
            ends[order] = y->body;
            yard_destroy(y);
        }
        assert_true(yard_same_body(ends[0], ends[1]));
    }
}

static int32_t gentle_heights(const void *context, int64_t x_m, int64_t z_m) {
    return place_rough_heights(context, x_m, z_m) / 256; /* No triangle is steeper than 48 degrees. */
}

static void ground_that_is_not_too_steep_costs_no_distance_and_is_never_left(void **state) {
    (void)state;
    testing_random random = {3};
    yard *y = yard_create((terrane_column){7031250, -7031250}, gentle_heights, NULL);
    y->def.speed_units = MAX_SPEED_UNITS;
    for (int round = 0; round < ROUNDS * 10; round++) {
        yard_put(y, (metres){0, -5, 0});
        terrane_input input = {.x_units = either_way(&random, 7 * METRE, 12)};
        input.z_units = either_way(&random, 7 * METRE, 12);
        if (testing_chance(&random, 30)) { /* Along the triangles' edges. */
            input.z_units = testing_chance(&random, 50) ? 0 : -input.x_units;
        }
        for (int64_t tick = 1; tick <= 10; tick++) {
            const terrane_vector at = yard_run(y, input, 1);
            assert_true(at.x == tick * input.x_units && at.z == tick * input.z_units);
            assert_int_equal(y->body.footing, TERRANE_ON_GROUND);
        }
    }
    yard_destroy(y);
}

static void a_body_pressed_against_a_wall_of_panels_keeps_its_speed_along_it(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        testing_random random = {(uint64_t)round + 4000000};
        yard *y = yard_create((terrane_column){-1, 0}, round % 2 == 0 ? gentle_heights : NULL, NULL);
        const double degrees = terrane_angle_degrees((uint16_t)testing_next(&random));
        const double along_x = sin(degrees / 57.29577951308232), along_z = cos(degrees / 57.29577951308232);
        for (int i = 0; i < 12; i++) {
            yard_add(y, TERRANE_BOX, (metres){2 * i * along_x, -2, 2 * i * along_z}, (metres){0.2, 6, 2}, degrees);
        }
        yard_put(y, (metres){0.6 * along_z, -5, -0.6 * along_x});
        const double forward = oracle_between(&random, 0.02, 0.17), inward = oracle_between(&random, 0.01, 0.17);
        yard_run(y,
                 (terrane_input){.x_units = UNITS(forward * along_x - inward * along_z),
                                 .z_units = UNITS(forward * along_z + inward * along_x)},
                 100);
        const metres at = oracle_metres(y, y->body.position);
        assert_true(fabs(at.x * along_x + at.z * along_z - 100 * forward) < 0.01);
        yard_destroy(y);
    }
}

static void a_body_slips_round_a_trunk_that_it_does_not_meet_squarely(void **state) {
    (void)state;
    testing_random random = {5};
    yard *y = yard_create((terrane_column){0, 0}, gentle_heights, NULL);
    yard_add(y, TERRANE_CYLINDER, (metres){0, -2, 0}, (metres){0.6, 8, 0.6}, 0);
    for (int round = 0; round < ROUNDS * 3; round++) {
        const double angle = oracle_between(&random, 0, 7), aside = oracle_between(&random, 0.3, 0.7);
        const double x = cos(angle), z = sin(angle);
        yard_put(y, (metres){-2 * x + aside * z, -5, -2 * z - aside * x});
        yard_run(y, (terrane_input){.x_units = UNITS(x), .z_units = UNITS(z)}, 30);
        const metres at = oracle_metres(y, y->body.position);
        assert_true(at.x * x + at.z * z > 3);
    }
    yard_destroy(y);
}

static int32_t extreme_heights(const void *context, int64_t x_m, int64_t z_m) {
    return place_rough_heights(context, x_m, z_m) * (x_m > 0 ? 80000 : 1);
}

/* The sanitizers are the judge of overflow. */
static void any_parameters_on_any_ground_keep_to_the_speed_limit(void **state) {
    (void)state;
    testing_random random = {6};
    yard *y = yard_create((terrane_column){0, 0}, extreme_heights, NULL);
    yard_add_shape(y, (terrane_shape){TERRANE_WEDGE, {0, INT32_MIN, 0}, {INT32_MAX, INT32_MAX, 1}, 1},
                   (terrane_vector){0}, 77, UINT16_MAX);
    for (int round = 0; round < ROUNDS * 10; round++) {
        int32_t *const fields[] = {&y->def.swim_speed_units, &y->def.jump_speed_units, &y->def.gravity_units,
                                   &y->def.radius_units,     &y->def.height_units,     &y->def.step_units,
                                   &y->def.draft_units,      &y->def.slope_units,      &y->body.velocity.x,
                                   &y->body.velocity.y,      &y->body.velocity.z};
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
            *fields[i] = either_way(&random, INT32_MAX, 20);
        }
        y->def.speed_units = up_to(&random, INT32_MAX, 20);
        y->def.flying = testing_chance(&random, 30);
        y->body.position = yard_position(y, (metres){oracle_between(&random, -9, 9), 0, 1});
        const terrane_vector from = yard_run(y, (terrane_input){0}, 0);
        const terrane_vector to = yard_run(y, (terrane_input){INT32_MIN, INT32_MIN, INT32_MIN, 0, true}, 1);
        assert_true(terrane_vector_within((terrane_vector){to.x - from.x, 0, to.z - from.z}, 3 * MAX_SPEED_UNITS));
    }
    yard_destroy(y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_is_never_inside_anything_and_comes_to_rest),
        cmocka_unit_test(a_body_never_gets_out_of_a_pen_with_thin_walls_and_sharp_corners),
        cmocka_unit_test(the_order_of_colliders_changes_nothing),
        cmocka_unit_test(ground_that_is_not_too_steep_costs_no_distance_and_is_never_left),
        cmocka_unit_test(a_body_pressed_against_a_wall_of_panels_keeps_its_speed_along_it),
        cmocka_unit_test(a_body_slips_round_a_trunk_that_it_does_not_meet_squarely),
        cmocka_unit_test(any_parameters_on_any_ground_keep_to_the_speed_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
