/* What far tiles show of the base, against what its columns hold. */
#include "far_content.h"
#include "world_fixture.h"

#define SHAPES "shapes = { { shape = 'cone', radius = 1, height = 4 } }"

/* Fine, ridged and masked noise, where the quick path is most likely to part from the plain one. */
#define ROUGH_WORLD                                                                                                    \
    "world({ seed = 5, sea_level = -3, bounds = { min_x = -700.5 } })\n"                                               \
    "terrain({ layers = { { size = 37, amplitude = 6, octaves = 4 },\n"                                                \
    "    { size = 300, amplitude = 30, ridged = true, mask = { size = 90, octaves = 2, above = 0 } } } })\n"           \
    "kind('oak', { far = { " SHAPES " } })\nkind('mast', { far = { level = 2, " SHAPES " } })\n"                       \
    "kind('plank', { far = { scattered = false, " SHAPES " } })\nkind('moss')\n"                                       \
    "local camp = { name = 'camp', chance = 0.3, radius = 30 }\n"                                                      \
    "scatter('oaks', { kind = 'oak', slots = { 0, 99 }, density = 60, max_slope = 20, keep_clear = 9,\n"               \
    "    mask = { size = 16, octaves = 3, above = -0.2 }, avoid = { camp }, scale = { 1, 2 } })\n"                     \
    "scatter('masts', { kind = 'mast', slots = { 100, 101 }, site = camp })\n"                                         \
    "scatter('lone-masts', { kind = 'mast', slots = { 102, 109 }, density = 4 })\n"                                    \
    "scatter('planks', { kind = 'plank', slots = { 110, 113 } })\n"                                                    \
    "scatter('moss', { kind = 'moss', slots = { 120, 123 } })\n"                                                       \
    "for i, k in ipairs({ 'oak', 'mast', 'plank', 'moss' }) do place(k, { kind = k, x = -i, z = 0 }) end\n"

static void a_far_tile_has_exactly_the_large_objects_of_its_columns(void **state) {
    (void)state;
    content *worlds[] = {fixture_world(ROUGH_WORLD), fixture_load(NULL)};
    testing_random random = {3};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        size_t shown = 0;
        for (int32_t x = -3; x <= 0; x++) {
            shown += fixture_assert_far_agrees(worlds[i], (terrane_tile){1, x, -1});
            shown += fixture_assert_far_agrees(worlds[i], (terrane_tile){1, x, 0});
            const terrane_tile remote = {1, (int32_t)testing_between(&random, 0, 1950000),
                                         (int32_t)testing_between(&random, -1950000, 1950000)};
            shown += fixture_assert_far_agrees(worlds[i], remote);
        }
        assert_true(shown > 1000);
        assert_true(fixture_assert_far_agrees(worlds[i], (terrane_tile){2, -1, -1}) > 0);
        content_destroy(worlds[i]);
    }
}

static void a_kind_can_show_only_when_it_is_built_or_placed(void **state) {
    (void)state;
    content *base = fixture_world(ROUGH_WORLD);
    base_object plank = fixture_object(base, id_placed("plank"));
    assert_true(far_content_shows(&plank, 1) && !far_content_shows(&plank, 2));
    plank.id = id_built(0, 1);
    assert_true(far_content_shows(&plank, 1));
    plank.id = id_generated((terrane_column){0, 0}, 110);
    assert_false(far_content_shows(&plank, 1));
    content_destroy(base);
}

/* The default world's, against a count of every tree and house. */
static void the_estimated_cover_shows_what_stands_there(void **state) {
    (void)state;
    content *base = fixture_load(NULL);
    const terrane_tile tile = {2, 0, -1};
    terrane_ground *ground = fixture_ground(base, tile);
    const far_tally none = {.tile = tile};
    far_tally counted = none;
    terrane_cover cover;
    problem why;
    assert_true(far_content_cover(base, ground, &none, &none, &cover, &why));
    for (int32_t i = 0; i < 18 * 18; i++) {
        base_object_list column = fixture_column(base, i % 18 - 1, i / 18 - 17);
        for (size_t j = 0; j < column.count; j++) {
            far_tally_add(&counted, &column.items[j]);
        }
        array_free(&column);
    }
    int counts[TERRANE_COVER_TYPES] = {0}, misjudged = 0;
    for (int32_t i = 0; i < FAR_COVER_SAMPLES; i++) {
        const bool settled = counted.weights[FAR_TINT_SETTLEMENT][i] >= FAR_COVER_WHOLE;
        const bool wet = terrane_ground_sample(ground, i % TERRANE_COVER_SIDE, i / TERRANE_COVER_SIDE) < 0;
        const bool wooded = counted.weights[FAR_TINT_FOREST][i] >= FAR_COVER_WHOLE;
        assert_int_equal(cover.samples[i] == TERRANE_COVER_SETTLEMENT, settled);
        assert_int_equal(cover.samples[i] == TERRANE_COVER_WATER, wet && !settled);
        misjudged += !wet && !settled && wooded != (cover.samples[i] == TERRANE_COVER_FOREST);
        counts[cover.samples[i]]++;
    }
    assert_true(counts[TERRANE_COVER_FOREST] > 200 && counts[TERRANE_COVER_GROUND] > 200);
    assert_true(counts[TERRANE_COVER_WATER] > 0 && counts[TERRANE_COVER_SETTLEMENT] > 0);
    assert_int_equal(counts[TERRANE_COVER_CLEARING], 0);
    assert_in_range(misjudged, 0, FAR_COVER_SAMPLES / 15);
    terrane_ground_destroy(ground);
    content_destroy(base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_far_tile_has_exactly_the_large_objects_of_its_columns),
        cmocka_unit_test(a_kind_can_show_only_when_it_is_built_or_placed),
        cmocka_unit_test(the_estimated_cover_shows_what_stands_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
