/* What the generator promises for any world, and what the default world promises. */
#include "world_fixture.h"

#include <string.h>
#include <xxhash.h>

#include "lineage.h"

#define EDGE_CELLS 7812500

/* It uses every feature of the generator. The golden hashes pin it, so it never changes. */
#define PINNED_LAND                                                                                                    \
    "world({ seed = -5, sea_level = -2 })\n"                                                                           \
    "terrain({ height = 12, layers = { { size = 700, amplitude = 20, octaves = 6 },\n"                                 \
    "  { name = 'peaks', size = 333, amplitude = 50, ridged = true, mask = { size = 900, above = 0 } } } })\n"         \
    "kind('pine') kind('hut') kind('pedlar', { route = { stops = { {}, { x = 900, z = -70, wait = 5 } } } })\n"        \
    "local hamlet = { name = 'hamlet', chance = 0.5, radius = 60, max_slope = 20 }\n"                                  \
    "place('well', { kind = 'hut', x = 1, z = -1 })\n"
#define PINES                                                                                                          \
    "scatter('pines', { kind = 'pine', slots = { 10, 109 }, density = 60, scale = { 0.5, 2 }, max_slope = 25,\n"       \
    "  mask = { size = 200, octaves = 2, below = 0.3, fade = 0.4 }, avoid = { hamlet }, keep_clear = 30 })\n"
#define HUTS "scatter('huts', { kind = 'hut', slots = { 200, 206 }, site = hamlet, distance = { 50, 60 } })\n"
#define PEDLARS "scatter('pedlars', { kind = 'pedlar', slots = { 0, 9 }, density = 8 })\n"

static const terrane_column far_and_near[] = {
    {0, 0}, {-1, -1}, {-1, 0}, {3, -2}, {-391, 390}, {-256, 255}, {EDGE_CELLS - 1, -EDGE_CELLS}, {-EDGE_CELLS, 77}};

static base_object_list district_of(const content *base, terrane_column column) {
    base_object_list travellers = {0};
    problem why;
    assert_true(content_district_travellers(base, (int32_t)terrane_floor_div(column.x, DISTRICT_CELLS),
                                            (int32_t)terrane_floor_div(column.z, DISTRICT_CELLS), &travellers, &why));
    return travellers;
}

static uint64_t hash_number(uint64_t hash, int64_t number) {
    uint8_t bytes[8];
    bytes_write_big(bytes, (uint64_t)number, sizeof bytes);
    return XXH64(bytes, sizeof bytes, hash);
}

/* Frees the list. */
static uint64_t hash_objects(uint64_t hash, base_object_list objects) {
    for (size_t i = 0; i < objects.count; i++) {
        const base_object *object = &objects.items[i];
        const terrane_vector at = terrane_position_units(object->position);
        const int64_t parts[] = {(int64_t)object->id, at.x, at.y, at.z, object->rotation.yaw, object->scale,
                                 object->set_out_us};
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            hash = hash_number(hash, parts[part]);
        }
    }
    array_free(&objects);
    return hash;
}

static uint64_t hash_all_objects(const char *world_lua) {
    content *base = fixture_world(world_lua);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(far_and_near); i++) {
        hash = hash_objects(hash, fixture_column(base, far_and_near[i].x, far_and_near[i].z));
        hash = hash_objects(hash, district_of(base, far_and_near[i]));
    }
    content_destroy(base);
    return hash;
}

/* If this fails, every stored world has changed under its players. New hashes need a new GENERATOR_VERSION. */
static void the_generator_is_pinned(void **state) {
    (void)state;
    content *base = fixture_world(PINNED_LAND);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(far_and_near); i++) {
        terrane_ground *ground = fixture_ground(base, (terrane_tile){0, far_and_near[i].x, far_and_near[i].z});
        for (int sample = 0; sample < 67 * 67; sample++) {
            hash = hash_number(hash, ground->heights[sample]);
        }
        terrane_ground_destroy(ground);
    }
    content_destroy(base);
    assert_int_equal(hash, UINT64_C(0x62cb230a9be65e75));
    assert_int_equal(hash_all_objects(PINNED_LAND PINES HUTS PEDLARS), UINT64_C(0x16319b4a3644a70a));
}

/* Data folders hold these, and take other values for other rules or other ground. */
static void the_version_and_the_layouts_are_pinned(void **state) {
    (void)state;
    content *base = fixture_world(PINNED_LAND PINES HUTS PEDLARS);
    scatter_layout_list layouts = {0};
    lineage_scatter_layouts(base, &layouts);
    uint64_t hash = lineage_ground_hash(base);
    for (size_t i = 0; i < layouts.count; i++) {
        hash = hash_number(hash, layouts.items[i].layout);
    }
    assert_int_equal(GENERATOR_VERSION, 1);
    assert_int_equal(hash, UINT64_C(0x4d8f08c971dc6158));
    array_free(&layouts);
    content_destroy(base);
}

static void the_order_of_rules_does_not_matter_and_a_new_one_moves_nothing(void **state) {
    (void)state;
    assert_int_equal(hash_all_objects(PINNED_LAND PEDLARS HUTS PINES),
                     hash_all_objects(PINNED_LAND PINES HUTS PEDLARS));
    content *before = fixture_world(PINNED_LAND PINES), *after = fixture_world(PINNED_LAND PEDLARS HUTS PINES);
    size_t compared = 0;
    for (int32_t x = -5; x < 5; x++) {
        base_object_list objects = fixture_column(before, x, 2);
        for (size_t i = 0; i < objects.count; i++, compared++) {
            fixture_assert_same(fixture_object(after, objects.items[i].id), objects.items[i]);
        }
        array_free(&objects);
    }
    assert_true(compared > 100);
    content_destroy(before);
    content_destroy(after);
}

static terrane_column any_column(testing_random *random, size_t round) {
    if (round < COUNT_OF(far_and_near)) {
        return far_and_near[round];
    }
    const int32_t reach = round % 2 ? 50 : EDGE_CELLS - 1, x = (int32_t)testing_between(random, -reach, reach);
    return (terrane_column){x, (int32_t)testing_between(random, -reach, reach)};
}

static void every_level_samples_one_lattice(void **state) {
    (void)state;
    content *base = fixture_world(PINNED_LAND);
    testing_random random = {1};
    for (size_t round = 0; round < 40; round++) {
        const terrane_column column = any_column(&random, round);
        terrane_tile tile = {0, column.x, column.z};
        while (tile.level < TERRANE_LEVELS - 1) {
            tile = terrane_tile_parent(tile);
            terrane_ground *coarse = fixture_ground(base, tile);
            const int64_t size_m = terrane_tile_size_m(tile.level), spacing_m = terrane_tile_spacing_m(tile.level);
            const int32_t along[] = {-1, (int32_t)testing_between(&random, 0, 31), 32, 33};
            for (size_t i = 0; i < COUNT_OF(along); i++) {
                const int32_t x = along[i], z = along[(i + round) % COUNT_OF(along)];
                assert_int_equal(
                    terrane_ground_sample(coarse, x, z),
                    fixture_height_steps(base, tile.x * size_m + x * spacing_m, tile.z * size_m + z * spacing_m));
            }
            terrane_ground_destroy(coarse);
        }
    }
    content_destroy(base);
}

static void the_ground_is_as_smooth_at_the_edge_of_the_world_as_at_its_origin(void **state) {
    (void)state;
    content *base = fixture_world("terrain({ layers = { { size = 100, amplitude = 10 } } })");
    for (size_t i = 0; i < COUNT_OF(far_and_near); i++) {
        terrane_ground *ground = fixture_ground(base, (terrane_tile){0, far_and_near[i].x, far_and_near[i].z});
        int32_t highest = 0;
        for (int32_t sample = 0; sample < 65 * 65; sample++) {
            const int32_t x = sample % 65, z = sample / 65, here = terrane_ground_sample(ground, x, z);
            assert_true(
                abs(terrane_ground_sample(ground, x - 1, z) + terrane_ground_sample(ground, x + 1, z) - 2 * here) < 16);
            assert_true(
                abs(terrane_ground_sample(ground, x, z - 1) + terrane_ground_sample(ground, x, z + 1) - 2 * here) < 16);
            highest = abs(here) > highest ? abs(here) : highest;
        }
        assert_in_range(highest, 2 * 128, 20 * 128);
        terrane_ground_destroy(ground);
    }
    content_destroy(base);
}

static void check_generated(const content *base, const terrane_ground *ground, base_object object) {
    const terrane_vector at = terrane_position_units(object.position);
    assert_true(object.position.cell.x == ground->tile.x && object.position.cell.z == ground->tile.z);
    assert_true(id_column(object.id).x == ground->tile.x && id_column(object.id).z == ground->tile.z);
    assert_int_equal(at.y, terrane_ground_height(ground, object.position));
    assert_true(at.y >= content_get_settings(base)->sea_level_units);
    assert_true(at.x % METRES(0.125) == 0 && at.z % METRES(0.125) == 0);
    assert_true(object.rotation.yaw % 256 == 0 && object.scale % 16 == 0);
    fixture_assert_same(fixture_object(base, object.id), object);
}

static void generated_objects_stand_on_dry_ground_and_are_found_by_id_alone(void **state) {
    (void)state;
    content *base = fixture_world(PINNED_LAND PINES HUTS PEDLARS);
    testing_random random = {2};
    size_t total = 0;
    for (size_t round = 0; round < 150; round++) {
        const terrane_column column = any_column(&random, round);
        terrane_ground *ground = fixture_ground(base, (terrane_tile){0, column.x, column.z});
        base_object_list objects = fixture_column(base, column.x, column.z);
        size_t listed = 0, found = 0;
        for (size_t i = 0; i < objects.count; i++) {
            if (!objects.items[i].name) {
                check_generated(base, ground, objects.items[i]);
                listed++;
            }
        }
        for (uint32_t slot = 10; slot < 256; slot++) {
            found += fixture_object(base, id_generated(column, slot)).kind != NULL;
        }
        assert_int_equal(found, listed);
        total += listed;
        array_free(&objects);
        terrane_ground_destroy(ground);
    }
    assert_true(total > 2000);
    assert_null(fixture_object(base, 0).kind);
    assert_null(fixture_object(base, id_built(0, 1)).kind);
    content_destroy(base);
}

static void a_traveller_has_one_id_in_its_district(void **state) {
    (void)state;
    content *base = fixture_world(PINNED_LAND PEDLARS);
    base_object_list travellers = district_of(base, (terrane_column){-1, 0});
    assert_in_range(travellers.count, 4, 10);
    for (size_t i = 0; i < travellers.count; i++) {
        const base_object traveller = travellers.items[i];
        const terrane_column home = id_column(traveller.id);
        assert_true(-256 <= home.x && home.x < 0 && 0 <= home.z && home.z < 256);
        assert_true(traveller.set_out_us < 0 && (i == 0 || traveller.set_out_us != travellers.items[0].set_out_us));
        fixture_assert_same(fixture_object(base, traveller.id), traveller);
        assert_null(
            fixture_object(base, id_generated((terrane_column){home.x ^ 1, home.z}, id_slot(traveller.id))).kind);
        assert_int_equal(fixture_count(base, home.x, home.z, NULL), 0);
    }
    array_free(&travellers);
    content_destroy(base);
}

static void nothing_is_generated_out_of_bounds_or_beside_what_it_keeps_clear_of(void **state) {
    (void)state;
    content *base = fixture_world("world({ bounds = { min_x = -64, max_x = 64 } }) kind('k')\n"
                                  "kind('pedlar', { route = { stops = { {}, { x = 200 } } } })\n"
                                  "place('p', { kind = 'k', x = 1, z = -1 })\n"
                                  "scatter('p', { kind = 'pedlar', slots = { 1000, 9999 } })\n"
                                  "scatter('s', { kind = 'k', slots = { 0, 255 }, keep_clear = 20 })");
    assert_int_equal(fixture_count(base, -1, 5, NULL), 128); /* Half of a grid of 16 x 16. */
    assert_int_equal(fixture_count(base, 1, 5, NULL), 0);
    assert_null(fixture_object(base, id_generated((terrane_column){1, 5}, 0)).kind);
    assert_int_equal(district_of(base, (terrane_column){0, 0}).count, 0);
    base_object_list objects = fixture_column(base, -1, 0);
    assert_in_range(objects.count, 120, 126); /* A quarter of the disc covers five squares. */
    for (size_t i = 0; i < objects.count; i++) {
        const terrane_vector at = terrane_position_units(objects.items[i].position);
        assert_false(terrane_vector_within((terrane_vector){at.x - METRES(1), 0, at.z + METRES(1)}, METRES(20)));
    }
    array_free(&objects);
    content_destroy(base);
}

static void the_built_in_world_is_the_default_folder(void **state) {
    (void)state;
    content *worlds[] = {fixture_load(NULL), fixture_load(TESTING_SOURCE_DIR "/worlds/default")};
    script_list rules[2] = {0};
    problem why;
    assert_int_equal(content_get_settings(worlds[0])->version, content_get_settings(worlds[1])->version);
    assert_true(content_read_rules(worlds[0], &rules[0], &why) && content_read_rules(worlds[1], &rules[1], &why));
    assert_int_equal(rules[0].count, rules[1].count);
    for (size_t i = 0; i < rules[0].count; i++) {
        assert_true(slice_equal(buffer_slice(&rules[0].items[i].text), buffer_slice(&rules[1].items[i].text)));
    }
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        script_list_free(&rules[i]);
        content_destroy(worlds[i]);
    }
}

static void the_default_world_starts_in_a_gentle_forest_with_one_of_everything(void **state) {
    (void)state;
    static const char *const names[] = {"first-tree",  "first-rock",  "first-grass",   "first-chest",
                                        "first-crate", "first-house", "first-tower",   "first-crop",
                                        "first-enemy", "first-camp",  "first-merchant"};
    content *base = fixture_load(NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const base_object object = fixture_object(base, id_placed(names[i]));
        const terrane_vector at = terrane_position_units(object.position);
        assert_string_equal(object.kind->name, names[i] + strlen("first-"));
        assert_true(terrane_vector_within((terrane_vector){at.x, 0, at.z}, METRES(60)) && object.set_out_us == 0);
        assert_true(at.y > METRES(5) && llabs(at.y - fixture_height_steps(base, 0, 0) * 512) < METRES(4));
    }
    const route *path = content_find_kind(base, "merchant", NULL)->route;
    assert_true(route_at(path, 600000000).x_units == 0 && route_at(path, 602000000).x_units == METRES(3));
    assert_int_equal(path->round_us, INT64_C(16400000000)); /* 21 km at 1.5 m/s, and four waits of 600 s. */
    size_t trees = 0;
    for (int32_t i = 0; i < 36; i++) {
        trees += fixture_count(base, i % 6 - 3, i / 6 - 3, "tree");
    }
    assert_in_range(trees / 36, 117, 125);
    content_destroy(base);
}

static void the_default_world_has_lakes_meadows_and_settlements_and_no_crowded_column(void **state) {
    (void)state;
    content *base = fixture_load(NULL);
    size_t lakes = 0, meadows = 0, houses = 0, camps = 0;
    for (int32_t i = 0; i < 900; i++) {
        base_object_list objects = fixture_column(base, i % 30 * 7 - 100, i / 30 * 7 - 100);
        assert_true(objects.count <= 220);
        lakes += objects.count == 0;
        meadows += objects.count > 40 && objects.count < 70;
        for (size_t k = 0; k < objects.count; k++) {
            houses += strcmp(objects.items[k].kind->name, "house") == 0;
            camps += strcmp(objects.items[k].kind->name, "camp") == 0;
        }
        array_free(&objects);
    }
    assert_true(lakes > 10 && meadows > 100 && houses > 10 && camps > 3);
    content_destroy(base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generator_is_pinned),
        cmocka_unit_test(the_version_and_the_layouts_are_pinned),
        cmocka_unit_test(the_order_of_rules_does_not_matter_and_a_new_one_moves_nothing),
        cmocka_unit_test(every_level_samples_one_lattice),
        cmocka_unit_test(the_ground_is_as_smooth_at_the_edge_of_the_world_as_at_its_origin),
        cmocka_unit_test(generated_objects_stand_on_dry_ground_and_are_found_by_id_alone),
        cmocka_unit_test(a_traveller_has_one_id_in_its_district),
        cmocka_unit_test(nothing_is_generated_out_of_bounds_or_beside_what_it_keeps_clear_of),
        cmocka_unit_test(the_built_in_world_is_the_default_folder),
        cmocka_unit_test(the_default_world_starts_in_a_gentle_forest_with_one_of_everything),
        cmocka_unit_test(the_default_world_has_lakes_meadows_and_settlements_and_no_crowded_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
