#include <math.h>
#include <string.h>

#include "support/memory.h"
#include "testing.h"
#include "wire/pack.h"

#define BYTES(literal) ((slice){(const uint8_t *)(literal), sizeof(literal) - 1})

static bool unpacks(slice data) {
    unpacker reader = {0};
    msgpack_object root;
    const bool whole = unpack(&reader, data, &root);
    unpacker_free(&reader);
    return whole;
}

static bool unpacks_as_value(slice data, terrane_value *copy_out) {
    unpacker reader = {0};
    msgpack_object root;
    const bool sound = unpack(&reader, data, &root) && unpack_value(&root, copy_out);
    unpacker_free(&reader);
    return sound;
}

static void each_item_takes_its_shortest_form(void **state) {
    (void)state;
    buffer out = {0};
    pack_array(&out, 9);
    pack_nil(&out);
    pack_flag(&out, true);
    pack_integer(&out, -32);
    pack_integer(&out, 128);
    pack_text(&out, "");
    pack_binary(&out, (slice){0});
    pack_map(&out, 0);
    pack_value(&out, terrane_number(0.5));
    pack_value(&out, terrane_number(0.1));
    assert_true(slice_equal(buffer_slice(&out), BYTES("\x99\xc0\xc3\xe0\xcc\x80\xa0\xc4\x00\x80\xca\x3f\x00\x00\x00"
                                                      "\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a")));
    buffer_free(&out);
}

static void a_huge_count_is_refused_before_anything_is_allocated(void **state) {
    (void)state;
    const slice claims[] = {BYTES("\xdd\xff\xff\xff\xff"), BYTES("\xdf\xff\xff\xff\xff"), BYTES("\xdb\xff\xff\xff\xff"),
                            BYTES("\xc9\xff\xff\xff\xff\x01"), BYTES("\x91\xdd\x10\x00\x00\x00\xc0")};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        unpacker reader = {0};
        msgpack_object root;
        assert_false(unpack(&reader, claims[i], &root));
        assert_null(reader.zone);
    }
}

static void nesting_is_accepted_up_to_its_limit(void **state) {
    (void)state;
    static uint8_t nest[100000];
    memset(nest, 0x91, sizeof nest);
    nest[sizeof nest - 1] = 0x90;
    const uint8_t *end = nest + sizeof nest;
    assert_true(unpacks((slice){end - 16, 16}));
    assert_false(unpacks((slice){end - 17, 17}));
    assert_false(unpacks((slice){nest, sizeof nest}));
    terrane_value value = {0};
    assert_false(unpacks_as_value((slice){end - 9, 9}, &value));
    assert_true(unpacks_as_value((slice){end - 8, 8}, &value));
    terrane_value_free(&value);
}

/* The walk before msgpack-c has its own table of formats, so the two must agree on every first byte and length. */
static void the_bounds_check_accepts_just_what_the_library_does(void **state) {
    (void)state;
    msgpack_zone *zone = msgpack_zone_new(1024);
    for (int first = 0; first <= UINT8_MAX; first++) {
        for (size_t one_at = 1; one_at <= 4; one_at++) {
            uint8_t data[40] = {(uint8_t)first};
            const bool wide_count = first == 0xdd || first == 0xdf;
            data[wide_count ? 4 : one_at] = 1;
            for (size_t size = 0; size <= sizeof data; size++) {
                msgpack_object root;
                const msgpack_unpack_return result = msgpack_unpack((const char *)data, size, NULL, zone, &root);
                assert_int_equal(unpacks((slice){data, size}), result == MSGPACK_UNPACK_SUCCESS);
            }
        }
        msgpack_zone_clear(zone);
    }
    msgpack_zone_free(zone);
}

static void readers_refuse_another_type_or_range(void **state) {
    (void)state;
    unpacker reader = {0};
    msgpack_object root; /* {1: nil, "a": [true, -5, 2^63, "abc", bin "x"]} */
    assert_true(unpack(
        &reader, BYTES("\x82\x01\xc0\xa1\x61\x95\xc3\xfb\xcf\x80\0\0\0\0\0\0\0\xa3\x61\x62\x63\xc4\x01x"), &root));
    const msgpack_object *list = unpack_key(&root, "a");
    assert_null(unpack_key(&root, "ab"));
    assert_null(unpack_key(list, "a"));
    assert_null(unpack_at(list, 5));
    assert_null(unpack_at(NULL, 0));

    bool flag = false;
    assert_false(unpack_flag(unpack_at(list, 1), &flag));
    assert_true(unpack_flag(unpack_at(list, 0), &flag) && flag);
    int64_t integer = 0;
    assert_false(unpack_integer(unpack_at(list, 1), -4, 9, &integer));
    assert_false(unpack_integer(unpack_at(list, 1), -9, -6, &integer));
    assert_false(unpack_integer(unpack_at(list, 2), INT64_MIN, INT64_MAX, &integer));
    assert_true(unpack_integer(unpack_at(list, 1), -5, -5, &integer) && integer == -5);
    char text[4];
    assert_false(unpack_text(unpack_at(list, 3), text, 3));
    assert_true(unpack_text(unpack_at(list, 3), text, 4));
    assert_string_equal(text, "abc");
    slice data = {0};
    assert_false(unpack_binary(unpack_at(list, 3), &data));
    assert_true(unpack_binary(unpack_at(list, 4), &data) && slice_equal(data, BYTES("x")));
    unpacker_free(&reader);
}

static void unsound_values_are_refused(void **state) {
    (void)state;
    const slice unsound[] = {
        BYTES("\xca\x7f\xc0\x00\x00"),            /* NaN */
        BYTES("\x91\xa1\xff"),                    /* not UTF-8 */
        BYTES("\xa2x\0"),                         /* a NUL inside */
        BYTES("\x81\x01\x02"),                    /* an integer key */
        BYTES("\x83\xa1x\x01\xa1y\x02\xa1x\x03"), /* a key twice */
        BYTES("\xc4\x00"),                        /* binary */
    };
    for (size_t i = 0; i < COUNT_OF(unsound); i++) {
        terrane_value value = terrane_integer(7);
        assert_true(unpacks(unsound[i]));
        assert_false(unpacks_as_value(unsound[i], &value));
        assert_int_equal(value.as.integer, 7);
    }
    assert_false(value_is_sound(terrane_number(-INFINITY)));
    assert_false(value_is_sound(terrane_list(NULL, 1)));
    terrane_value loop = terrane_list(&loop, 1);
    assert_false(value_is_sound(loop));
}

/* A copy, to be freed. */
static terrane_value random_value(testing_random *random, int depth_left) {
    static const char *const texts[] = {"", "wood", "h\u00f6he", "a text that is too long for the shortest header"};
    const terrane_value_type type =
        (terrane_value_type)testing_between(random, 0, depth_left > 0 ? TERRANE_MAP : TERRANE_TEXT);
    const int64_t integer = testing_between(random, INT64_MIN, INT64_MAX);
    const int64_t scaled = integer / (INT64_C(1) << testing_between(random, 0, 62));
    if (type < TERRANE_LIST) {
        const terrane_value leaves[] = {terrane_nil(), terrane_flag(integer < 0), terrane_integer(scaled),
                                        terrane_number((double)scaled / 8), terrane_text(texts[integer & 3])};
        return terrane_value_copy(leaves[type]);
    }
    const uint32_t count = (uint32_t)testing_between(random, 0, 4);
    terrane_value items[8];
    for (size_t i = 0; i < 4; i++) {
        items[2 * i] = terrane_text(texts[i]);
        items[2 * i + 1] = random_value(random, depth_left - 1);
    }
    const terrane_value copy = terrane_value_copy((terrane_value){.type = type, .count = count, .as.items = items});
    for (size_t i = 0; i < 4; i++) {
        terrane_value_free(&items[2 * i + 1]);
    }
    return copy;
}

static void random_values_come_back_whole_and_damage_is_contained(void **state) {
    (void)state;
    testing_random random = {1};
    for (int round = 0; round < 3000; round++) {
        terrane_value value = random_value(&random, 4), back = {0};
        buffer out = {0};
        pack_value(&out, value);
        assert_int_equal(out.size, pack_value_size(value));
        assert_true(unpacks_as_value(buffer_slice(&out), &back));
        assert_true(terrane_value_equal(back, value));
        terrane_value_free(&back);

        const size_t place = (size_t)testing_between(&random, 0, (int64_t)out.size - 1);
        assert_false(unpacks((slice){out.data, place}));
        out.data[place] = (uint8_t)testing_next(&random);
        assert_true(!unpacks_as_value(buffer_slice(&out), &back) || value_is_sound(back));
        terrane_value_free(&back);
        terrane_value_free(&value);
        buffer_free(&out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_takes_its_shortest_form),
        cmocka_unit_test(a_huge_count_is_refused_before_anything_is_allocated),
        cmocka_unit_test(nesting_is_accepted_up_to_its_limit),
        cmocka_unit_test(the_bounds_check_accepts_just_what_the_library_does),
        cmocka_unit_test(readers_refuse_another_type_or_range),
        cmocka_unit_test(unsound_values_are_refused),
        cmocka_unit_test(random_values_come_back_whole_and_damage_is_contained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
