#include <math.h>

#include "oracle.h"

static terrane_hit cast(yard *y, metres from, metres to, terrane_id ignore) {
    terrane_hit hit;
    assert_int_equal(terrane_scene_ray(&y->scene, yard_position(y, from), yard_position(y, to), ignore, &hit),
                     TERRANE_OK);
    return hit;
}

static void assert_hit(const yard *y, terrane_hit hit, terrane_id id, metres place, metres normal) {
    assert_true(hit.found);
    assert_int_equal(hit.id, id);
    const metres at = oracle_metres(y, hit.position);
    assert_true(fabs(at.x - place.x) + fabs(at.y - place.y) + fabs(at.z - place.z) < 0.0002);
    assert_true(terrane_vector_within((terrane_vector){hit.normal.x - UNITS(normal.x), hit.normal.y - UNITS(normal.y),
                                                       hit.normal.z - UNITS(normal.z)},
                                      2));
}

static void every_yaw_turns_a_vector_to_the_nearest_unit(void **state) {
    (void)state;
    const terrane_vector quarter = terrane_vector_turn((terrane_vector){3, 4, INT32_MIN}, 16384);
    assert_true(quarter.x == INT32_MIN && quarter.y == 4 && quarter.z == -3);
    for (int yaw = 0; yaw < 65536; yaw++) {
        const terrane_vector turned = terrane_vector_turn((terrane_vector){0, 0, -64 * METRE}, (uint16_t)yaw);
        const double angle = yaw * 6.283185307179586 / 65536;
        assert_true(fabs((double)turned.x + 64 * 65536 * sin(angle)) < 0.52);
        assert_true(fabs((double)turned.z + 64 * 65536 * cos(angle)) < 0.52);
    }
}

static void a_value_selects_its_list_or_else_the_one_for_any_other(void **state) {
    (void)state;
    const terrane_shape_list lists[] = {{.when = terrane_nil()}, {.when = terrane_flag(true)}};
    assert_ptr_equal(terrane_shapes_select(lists, 2, terrane_flag(true)), &lists[1]);
    assert_ptr_equal(terrane_shapes_select(lists, 2, terrane_flag(false)), &lists[0]);
    assert_null(terrane_shapes_select(&lists[1], 1, terrane_flag(false)));
}

static void the_reach_is_to_the_farthest_corner_or_rim(void **state) {
    (void)state;
    const terrane_shape shapes[] = {{TERRANE_CYLINDER, {30, 0, -40}, {20, 900, 20}, 0},
                                    {TERRANE_BOX, {-200, 0, 0}, {800, 900, 200}, 16384}};
    assert_int_equal(terrane_shapes_reach_units(&(terrane_shape_list){.shapes = shapes, .count = 1}), 60);
    assert_int_equal(terrane_shapes_reach_units(&(terrane_shape_list){.shapes = shapes, .count = 2}), 500);
}

static void a_ray_meets_the_first_shape_or_the_ground(void **state) {
    (void)state;
    yard *y = yard_create((terrane_column){-5, 7031250}, NULL, NULL);
    yard_add(y, TERRANE_BOX, (metres){5, 0, 0}, (metres){4, 2, 2}, 90);
    yard_add(y, TERRANE_CYLINDER, (metres){150, 0, 0}, (metres){1, 2, 1}, 0);
    yard_add(y, TERRANE_WEDGE, (metres){0, 0, -10}, (metres){2, 3, 4}, 0);
    yard_add(y, TERRANE_CUTOUT, (metres){0, -2, 10}, (metres){4, 2, 4}, 0);
    const metres eye = {0, 1, 0}, far = {180, 1, 0}, up = {0, 1, 0}, west = {-1, 0, 0};
    assert_hit(y, cast(y, eye, far, 0), 1, (metres){4, 1, 0}, west);
    assert_hit(y, cast(y, eye, far, 1), 2, (metres){149.5, 1, 0}, west);
    assert_hit(y, cast(y, (metres){5, 1, 0}, far, 0), 2, (metres){149.5, 1, 0}, west);
    assert_hit(y, cast(y, (metres){0, 9, -10}, (metres){0, 0, -10}, 0), 3, (metres){0, 1.5, -10},
               (metres){0, 0.8, 0.6});
    assert_hit(y, cast(y, eye, (metres){-8, -1, 0}, 0), 0, (metres){-4, 0, 0}, up);
    assert_hit(y, cast(y, (metres){0, 1, 10}, (metres){0, -9, 10}, 0), 0, (metres){0, -2, 10}, up);
    assert_hit(y, cast(y, (metres){0, 1, 10}, (metres){4, -3, 10}, 0), 0, (metres){2, -1, 10}, west);
    assert_false(cast(y, eye, (metres){3.99, 1, 0}, 0).found);
    assert_false(cast(y, eye, eye, 0).found);

    const terrane_position from = yard_position(y, eye), beyond = yard_position(y, (metres){-513, 1, 0});
    assert_hit(y, terrane_collider_ray(&y->colliders[0], from, yard_position(y, (metres){9, 1, 0})), 1,
               (metres){4, 1, 0}, west);
    terrane_hit hit;
    assert_int_equal(terrane_scene_ray(&y->scene, from, beyond, 0, &hit), TERRANE_ERR_RANGE);
    assert_int_equal(terrane_scene_ray(&y->scene, from, yard_position(y, (metres){-512, 1, 0}), 0, &hit),
                     TERRANE_ERR_NOT_READY);
    yard_destroy(y);
}

static void volumes_that_only_touch_do_not_overlap(void **state) {
    (void)state;
    yard *y = yard_create((terrane_column){0, 0}, NULL, NULL);
    const terrane_collider *box = yard_add(y, TERRANE_BOX, (metres){0, 0, 0}, (metres){2, 1, 20}, 0);
    yard_add(y, TERRANE_CUTOUT, (metres){0, -2, 0}, (metres){4, 2, 4}, 0);
    terrane_volume volume = {yard_position(y, (metres){1.5, 0, 7}), METRE / 2, 2 * METRE};
    terrane_hit hit;
    assert_false(terrane_collider_overlap(box, volume).found);
    assert_true(terrane_ground_overlap(&y->scene, volume, &hit) == TERRANE_OK && !hit.found);
    volume.base = yard_position(y, (metres){1.25, -0.5, 7});
    assert_hit(y, terrane_collider_overlap(box, volume), 1, (metres){1, 0.5, 7}, (metres){1, 0, 0});
    assert_int_equal(terrane_ground_overlap(&y->scene, volume, &hit), TERRANE_OK);
    assert_hit(y, hit, 0, (metres){1.25, 0, 7}, (metres){0, 1, 0});
    volume.base = yard_position(y, (metres){0, -2, 0});
    assert_true(terrane_ground_overlap(&y->scene, volume, &hit) == TERRANE_OK && !hit.found);
    yard_destroy(y);
}

static metres random_point(testing_random *random) {
    const double x = oracle_between(random, -12, 12), y = oracle_between(random, -3, 8);
    return (metres){x, y, oracle_between(random, -12, 12)};
}

/* The polygon that stands in for a cylinder is up to 2 % wider. */
static double slack_of(const yard *y, size_t i) {
    const double diameter = y->shapes[i].size.x / 65536.0 * y->colliders[i].scale / 256;
    return 0.001 + (y->shapes[i].type == TERRANE_CYLINDER ? diameter / 100 : 0);
}

static bool is_in_something(const yard *y, metres point, bool generous) {
    for (size_t i = 0; i < y->count; i++) {
        if (y->shapes[i].type != TERRANE_CUTOUT &&
            oracle_overlaps(y, &y->colliders[i], point, 0, 0, generous ? slack_of(y, i) : -0.001)) {
            return true;
        }
    }
    return oracle_is_buried(y, point, generous ? -0.001 : 0.001);
}

static void rays_end_on_a_true_surface_and_pass_through_none(void **state) {
    (void)state;
    testing_random random = {1};
    int hits = 0;
    for (int round = 0; round < 30; round++) {
        yard *y = oracle_random_yard(&random, 30);
        for (int ray = 0; ray < 50; ray++) {
            const metres from = random_point(&random), to = random_point(&random);
            if (is_in_something(y, from, true)) {
                continue;
            }
            const terrane_hit hit = cast(y, from, to, 0);
            const metres end = hit.found ? oracle_metres(y, hit.position) : to;
            assert_true(!hit.found || is_in_something(y, end, true));
            hits += hit.found;
            for (int i = 1; i <= 100; i++) {
                const metres on = {from.x + (end.x - from.x) * i / 100, from.y + (end.y - from.y) * i / 100,
                                   from.z + (end.z - from.z) * i / 100};
                assert_false(is_in_something(y, on, false));
            }
        }
        yard_destroy(y);
    }
    assert_true(hits > 300);
}

static void overlaps_agree_with_the_true_shapes(void **state) {
    (void)state;
    testing_random random = {2};
    int overlaps = 0;
    for (int round = 0; round < 3000; round++) {
        yard *y = oracle_random_yard(&random, 30);
        const metres feet = random_point(&random);
        const double radius = oracle_between(&random, 0, 3), height = oracle_between(&random, 0, 3);
        const terrane_volume volume = {yard_position(y, feet), UNITS(radius), UNITS(height)};
        for (size_t i = 0; i < y->count; i++) {
            const terrane_collider *collider = &y->colliders[i];
            if (terrane_collider_overlap(collider, volume).found) {
                overlaps++;
                assert_true(oracle_overlaps(y, collider, feet, radius * 1.42, height, slack_of(y, i)));
            } else if (y->shapes[i].type != TERRANE_CUTOUT) {
                assert_false(oracle_overlaps(y, collider, feet, radius, height, -0.001));
            }
        }
        yard_destroy(y);
    }
    assert_true(overlaps > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_yaw_turns_a_vector_to_the_nearest_unit),
        cmocka_unit_test(a_value_selects_its_list_or_else_the_one_for_any_other),
        cmocka_unit_test(the_reach_is_to_the_farthest_corner_or_rim),
        cmocka_unit_test(a_ray_meets_the_first_shape_or_the_ground),
        cmocka_unit_test(volumes_that_only_touch_do_not_overlap),
        cmocka_unit_test(rays_end_on_a_true_surface_and_pass_through_none),
        cmocka_unit_test(overlaps_agree_with_the_true_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
