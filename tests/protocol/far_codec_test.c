#include "places.h"
#include "private/far.h"
#include "support/memory.h"
#include "wire/far_codec.h"

#define KINDS 40

static terrane_far_object random_object(testing_random *random, bool grounded) {
    terrane_position at = place_random(random);
    at.cell.y = (int32_t)testing_between(random, -100000, 100000);
    return far_object_make(1, (uint16_t)testing_between(random, 0, KINDS - 1), at, (uint16_t)testing_next(random),
                           (uint16_t)testing_next(random), grounded);
}

/* With some of `like`, of which a few come twice. */
static terrane_far_list random_list(testing_random *random, const terrane_far_list *like) {
    ARRAY(terrane_far_object) objects = {0};
    for (size_t i = 0; i < like->count; i++) {
        for (int64_t copies = testing_chance(random, 80) ? 1 : testing_between(random, 0, 2); copies > 0; copies--) {
            array_push(&objects, like->items[i]);
        }
    }
    for (int64_t more = testing_between(random, -20, 60); more > 0; more--) {
        array_push(&objects, random_object(random, testing_chance(random, 60)));
    }
    terrane_far_list list = {objects.items, objects.count};
    far_list_sort(&list);
    return list;
}

static terrane_far_list forest(size_t trees) {
    testing_random random = {7};
    terrane_far_list list = {memory_zeroed(trees, sizeof *list.items), trees};
    for (size_t i = 0; i < trees; i++) {
        const terrane_position at =
            place_at(testing_between(&random, 0, 512 * METRE - 1), testing_between(&random, 0, 512 * METRE - 1));
        list.items[i] = far_object_make(1, 3, at, (uint16_t)testing_next(&random),
                                        (uint16_t)testing_between(&random, 192, 384), true);
    }
    far_list_sort(&list);
    return list;
}

static void assert_same_list(const terrane_far_list *a, const terrane_far_list *b) {
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        assert_int_equal(far_object_compare(&a->items[i], &b->items[i]), 0);
    }
}

static void a_grounded_object_is_rounded_and_a_built_one_is_not(void **state) {
    (void)state;
    const terrane_position at =
        terrane_position_from_units((terrane_vector){-METRE * 7 / 8, -METRE * 5 / 2, 512 * METRE + METRE / 8});
    terrane_far_object object = far_object_make(1, 2, at, 65000, 300, false);
    assert_int_equal(far_object_compare(&object, &(terrane_far_object){2, 65424, 16, 65000, 300, false, -320}), 0);
    object = far_object_make(1, 2, at, 65100, 300, true);
    assert_int_equal(far_object_compare(&object, &(terrane_far_object){2, 65408, 0, 0, 304, true, 0}), 0);
    assert_int_equal(far_object_make(1, 0, at, 0, 1, true).scale, 16);
    assert_int_equal(far_object_make(1, 0, at, 0, 65535, true).scale, 65520);
}

static void rounding_never_takes_an_object_out_of_its_child(void **state) {
    (void)state;
    testing_random random = {1};
    for (int i = 0; i < 20000; i++) {
        const terrane_position at = place_random(&random);
        const int32_t level = 1 + i % 2;
        const terrane_far_object object = far_object_make(level, 0, at, 0, 256, i % 4 < 2);
        assert_int_equal(terrane_far_object_child(object), terrane_tile_child_index(terrane_tile_at(level - 1, at)));
        const int64_t size = terrane_tile_size_m(level) * METRE, step = size / 65536;
        const int64_t x = terrane_tile_at(level, at).x * size + object.x * step;
        assert_true(llabs(x - terrane_position_units(at).x) < (object.grounded ? 64 : 1) * step);
    }
}

static void a_list_has_the_bytes_that_the_manual_gives(void **state) {
    (void)state;
    terrane_far_object objects[] = {{3, 64, 64, 2048, 256, true, 0}, {5, 7, 0, 100, 256, false, -2}};
    buffer out = {0};
    far_encode_list(&out, &(terrane_far_list){objects, 2});
    const uint8_t expected[] = {1, 1, 0, 0x81, 8, 0, 3, 0, 2, 0, 16, 0, 7, 0, 5, 0, 100, 0, 0x80, 2, 0, 3};
    assert_true(slice_equal(buffer_slice(&out), (slice){expected, sizeof expected}));
    buffer_free(&out);
}

static void a_tree_takes_under_three_bytes_and_felling_one_takes_six(void **state) {
    (void)state;
    terrane_far_list trees = forest(1900);
    buffer out = {0};
    far_encode_list(&out, &trees);
    print_message("1,900 trees take %zu bytes\n", out.size);
    assert_true(out.size < 3 * 1900);
    out.size = 0;
    far_encode_list_update(&out, &trees, &(terrane_far_list){trees.items, trees.count - 1});
    assert_int_equal(out.size, 6);
    buffer_free(&out);
    terrane_far_list_free(&trees);
}

static void lists_arrive_whole_or_as_a_chain_of_updates(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++) {
        testing_random random = {seed};
        terrane_far_list sent = {0}, mirror = {0};
        for (int step = 0; step < 8; step++) {
            terrane_far_list next = random_list(&random, &sent), whole = {0};
            buffer list = {0}, update = {0};
            far_encode_list(&list, &next);
            far_encode_list_update(&update, &sent, &next);
            assert_true(far_decode_list(buffer_slice(&list), KINDS, &whole));
            assert_true(far_apply_list_update(buffer_slice(&update), KINDS, &mirror));
            assert_same_list(&whole, &next);
            assert_same_list(&mirror, &next);
            buffer_free(&list);
            buffer_free(&update);
            terrane_far_list_free(&whole);
            terrane_far_list_free(&sent);
            sent = next;
        }
        terrane_far_list_free(&sent);
        terrane_far_list_free(&mirror);
    }
}

static terrane_cover random_cover(testing_random *random, terrane_cover like, int percent) {
    for (size_t i = 0; i < sizeof like.samples; i++) {
        if (testing_chance(random, percent)) {
            like.samples[i] = (uint8_t)testing_between(random, 0, TERRANE_COVER_TYPES - 1);
        }
    }
    return like;
}

static void a_cover_arrives_whole_or_as_an_update(void **state) {
    (void)state;
    testing_random random = {2};
    terrane_cover mirror = {0}, whole;
    for (int percent = 0; percent <= 100; percent += 5) {
        const terrane_cover next = random_cover(&random, mirror, percent);
        buffer out = {0};
        far_encode_cover_update(&out, &mirror, &next);
        assert_true(percent > 0 || out.size == 1);
        assert_true(far_apply_cover_update(buffer_slice(&out), &mirror));
        out.size = 0;
        far_encode_cover(&out, &next);
        assert_true(far_decode_cover(buffer_slice(&out), &whole));
        assert_memory_equal(&mirror, &next, sizeof next);
        assert_memory_equal(&whole, &next, sizeof next);
        buffer_free(&out);
    }
}

static const terrane_far_vertex sail_vertices[] = {
    {-32768, 0, 5, {255, 0, 1}}, {32767, -1, 5, {2, 3, 4}}, {0, 900, -6, {0, 0, 0}}};
static const terrane_far_shape sail = {sail_vertices, (const uint16_t[]){0, 1, 2, 2, 1, 0}, 3, 6, 2};

static void a_shape_arrives_as_it_was(void **state) {
    (void)state;
    buffer out = {0};
    terrane_far_shape shape = sail;
    far_encode_shape(&out, &(terrane_far_shape){0});
    assert_true(out.size == 0 && far_decode_shape(buffer_slice(&out), &shape) && shape.index_count == 0);
    far_encode_shape(&out, &sail);
    assert_true(far_decode_shape(buffer_slice(&out), &shape));
    assert_true(shape.level == 2 && shape.vertex_count == 3 && shape.index_count == 6);
    assert_memory_equal(shape.indices, sail.indices, 6 * sizeof(uint16_t));
    for (size_t i = 0; i < 3; i++) {
        assert_memory_equal(&shape.vertices[i], &sail_vertices[i], 9);
    }
    assert_int_equal(far_shape_size(&shape), 65535);
    far_shape_free(&shape);
    out.data[out.size - 1] = 3; /* An index past the vertices. */
    assert_false(far_decode_shape(buffer_slice(&out), &shape));
    buffer_free(&out);
}

#define BYTES(...) ((slice){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

static void what_is_out_of_range_is_refused(void **state) {
    (void)state;
    terrane_far_list list = {0};
    assert_false(far_decode_list(BYTES(1, 0, 0, 0, 0, 4, 0, 0, 0, 16), 4, &list));                /* No such kind. */
    assert_false(far_decode_list(BYTES(1, 0, 0, 0x80, 0x80, 0x40, 0, 3, 0, 0, 0, 16), 4, &list)); /* Past the tile. */
    assert_false(far_decode_list(BYTES(1, 0, 0, 0, 0, 3, 0, 64, 0, 16), 4, &list));               /* A whole turn. */
    assert_false(far_decode_list(BYTES(2, 0, 0, 0, 0, 0, 3, 2, 0, 0, 0, 0, 16, 16), 4, &list));   /* Out of order. */
    assert_false(far_decode_list(BYTES(0, 0, 0), 4, &list)); /* A byte left over. */
    assert_true(far_decode_list(BYTES(1, 0, 0, 0, 0, 3, 0, 63, 0, 16), 4, &list));
    assert_false(far_apply_list_update(BYTES(1, 0, 1, 0, 0), 4, &list)); /* It has no second object. */
    terrane_far_list_free(&list);

    list = forest(TERRANE_MAX_FAR_OBJECTS);
    assert_false(far_apply_list_update(BYTES(0, 1, 0, 0, 0, 0, 3, 0, 0, 0, 16), 4, &list)); /* One too many. */
    terrane_far_list_free(&list);

    terrane_cover cover = {0};
    assert_false(far_apply_cover_update(BYTES(1, 0, 0xc1, 8, 0, 1), &cover)); /* Sample 1,089. */
    assert_false(far_apply_cover_update(BYTES(1, 0, 0xc0, 8, 0, 5), &cover)); /* No such type. */
    assert_true(far_apply_cover_update(BYTES(1, 0, 0xc0, 8, 0, 4), &cover));
    assert_int_equal(cover.samples[1088], TERRANE_COVER_SETTLEMENT);
}

/* Every decoder gets the bytes, whatever they were meant for. */
static void decode_as_anything(slice bytes, const terrane_far_list *held) {
    terrane_far_list list = {memory_copy(held->items, held->count * sizeof *held->items), held->count};
    if (!far_apply_list_update(bytes, KINDS, &list)) {
        assert_same_list(&list, held);
    }
    terrane_far_list_free(&list);
    assert_true(far_decode_list(bytes, KINDS, &list) || list.items == NULL);
    terrane_far_list_free(&list);
    terrane_cover cover = {0};
    if (!far_decode_cover(bytes, &cover) && !far_apply_cover_update(bytes, &cover)) {
        assert_memory_equal(&cover, &(terrane_cover){0}, sizeof cover);
    }
    terrane_far_shape shape = {0};
    assert_true(far_decode_shape(bytes, &shape) || shape.vertices == NULL);
    far_shape_free(&shape);
}

static void damaged_bytes_change_nothing_unless_they_are_still_valid(void **state) {
    (void)state;
    testing_random random = {3};
    terrane_far_list from = forest(80), to = random_list(&random, &from);
    const terrane_cover cover = random_cover(&random, (terrane_cover){0}, 10);
    buffer parts[5] = {0};
    far_encode_list(&parts[0], &to);
    far_encode_list_update(&parts[1], &from, &to);
    far_encode_cover(&parts[2], &cover);
    far_encode_cover_update(&parts[3], &(terrane_cover){0}, &cover);
    far_encode_shape(&parts[4], &sail);
    for (size_t i = 0; i < 1500; i++) {
        const buffer *part = &parts[i % COUNT_OF(parts)];
        const size_t size = i % 3 ? part->size : (size_t)testing_between(&random, 1, (int64_t)part->size);
        uint8_t *bytes = memory_copy(part->data, size);
        bytes[testing_between(&random, 0, (int64_t)size - 1)] = (uint8_t)testing_next(&random);
        decode_as_anything((slice){bytes, size}, &from);
        free(bytes);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_free(&parts[i]);
    }
    terrane_far_list_free(&from);
    terrane_far_list_free(&to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grounded_object_is_rounded_and_a_built_one_is_not),
        cmocka_unit_test(rounding_never_takes_an_object_out_of_its_child),
        cmocka_unit_test(a_list_has_the_bytes_that_the_manual_gives),
        cmocka_unit_test(a_tree_takes_under_three_bytes_and_felling_one_takes_six),
        cmocka_unit_test(lists_arrive_whole_or_as_a_chain_of_updates),
        cmocka_unit_test(a_cover_arrives_whole_or_as_an_update),
        cmocka_unit_test(a_shape_arrives_as_it_was),
        cmocka_unit_test(what_is_out_of_range_is_refused),
        cmocka_unit_test(damaged_bytes_change_nothing_unless_they_are_still_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
