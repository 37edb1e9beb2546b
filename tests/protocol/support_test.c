#include <string.h>

#include "support/bytes.h"
#include "support/id_map.h"
#include "support/memory.h"
#include "testing.h"

static slice bytes_of(const char *text) {
    return (slice){(const uint8_t *)text, strlen(text)};
}

static void an_array_grows_and_fills_a_gap_from_its_end(void **state) {
    (void)state;
    ARRAY(int) numbers = {0};
    for (int i = 0; i < 1000; i++) {
        array_push(&numbers, i);
    }
    array_swap_remove(&numbers, 3);
    assert_int_equal(numbers.count, 999);
    assert_int_equal(numbers.items[3], 999);
    assert_int_equal(numbers.items[998], 998);
    array_free(&numbers);
    assert_int_equal(numbers.capacity, 0);
}

static void a_buffer_keeps_its_bytes_as_it_grows(void **state) {
    (void)state;
    buffer out = {0};
    buffer_append(&out, NULL, 0);
    bytes_write_big(buffer_extend(&out, 3), 0xff616263, 3);
    memset(buffer_extend(&out, 100000), 'd', 100000);
    assert_int_equal(out.size, 100003);
    assert_true(slice_starts_with(buffer_slice(&out), bytes_of("abcd")));
    assert_int_equal(bytes_read_big(out.data, 8), 0x6162636464646464);
    buffer_free(&out);
}

static void slices_order_by_bytes_and_then_by_size(void **state) {
    (void)state;
    const slice ordered[] = {{0}, bytes_of("a"), bytes_of("ab"), bytes_of("b"), bytes_of("\xff")};
    for (size_t i = 0; i < COUNT_OF(ordered); i++) {
        for (size_t j = 0; j < COUNT_OF(ordered); j++) {
            assert_int_equal(slice_compare(ordered[i], ordered[j]) < 0, i < j);
            assert_int_equal(slice_equal(ordered[i], ordered[j]), i == j);
        }
    }
    assert_false(slice_starts_with(bytes_of("a"), bytes_of("ab")));
}

static void only_well_formed_utf8_is_text(void **state) {
    (void)state;
    assert_true(slice_is_text((slice){0}));
    assert_true(slice_is_text(bytes_of("\x7f\xc2\x80\xe0\xa0\x80\xed\x9f\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf")));
    const char *const malformed[] = {
        "\x80",
        "\xc3",
        "\xe2\x82",
        "\xc3(", /* stray, cut short */
        "\xc1\xbf",
        "\xe0\x9f\xbf",
        "\xf0\x8f\xbf\xbf", /* longer than need be */
        "\xed\xa0\x80",
        "\xf4\x90\x80\x80",
        "\xf8\x90\x80\x80", /* a surrogate, past the last character */
    };
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_false(slice_is_text(bytes_of(malformed[i])));
    }
    assert_false(slice_is_text((slice){(const uint8_t *)"a\0b", 3}));
}

enum { KEY_COUNT = 600 };

/* 0, small numbers, and numbers that differ only in their high bits. */
static uint64_t key_of(size_t index) {
    return index % 2 == 0 ? index : (uint64_t)index << 54;
}

static void assert_map_holds(const id_map *map, void *const expected[KEY_COUNT]) {
    size_t count = 0, visited = 0, cursor = 0;
    for (size_t i = 0; i < KEY_COUNT; i++) {
        assert_ptr_equal(id_map_get(map, key_of(i)), expected[i]);
        count += expected[i] != NULL;
    }
    while (id_map_next(map, &cursor) != NULL) {
        visited++;
    }
    assert_int_equal(map->count, count);
    assert_int_equal(visited, count);
    assert_true(map->capacity <= 16 * count);
}

static void a_map_agrees_with_a_plain_array_as_it_fills_and_empties(void **state) {
    (void)state;
    testing_random random = {1};
    static char values[64];
    void *expected[KEY_COUNT] = {0};
    id_map map = {0};
    for (int round = 0; round < 60000; round++) {
        const size_t index = (size_t)testing_between(&random, 0, KEY_COUNT - 1);
        const bool filling = round / 6000 % 2 == 0;
        if (filling && testing_chance(&random, 70)) {
            expected[index] = &values[round % 64];
            id_map_put(&map, key_of(index), expected[index]);
        } else {
            assert_ptr_equal(id_map_remove(&map, key_of(index)), expected[index]);
            expected[index] = NULL;
        }
        if (round % 200 == 0) {
            assert_map_holds(&map, expected);
        }
    }
    id_map_free(&map);
}

static void a_huge_map_is_not_rebuilt_while_its_count_swings_and_shrinks_when_it_empties(void **state) {
    (void)state;
    enum { HIGH = 300000, LOW = HIGH / 2 };
    static char value;
    id_map map = {0};
    for (uint64_t key = 0; key < HIGH; key++) {
        id_map_put(&map, key, &value);
    }
    const size_t capacity = map.capacity;
    for (uint64_t key = HIGH; key-- > 1;) {
        assert_ptr_equal(id_map_remove(&map, key), &value);
        assert_true(key < LOW ? map.capacity <= 16 * map.count : map.capacity == capacity);
    }
    id_map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_grows_and_fills_a_gap_from_its_end),
        cmocka_unit_test(a_buffer_keeps_its_bytes_as_it_grows),
        cmocka_unit_test(slices_order_by_bytes_and_then_by_size),
        cmocka_unit_test(only_well_formed_utf8_is_text),
        cmocka_unit_test(a_map_agrees_with_a_plain_array_as_it_fills_and_empties),
        cmocka_unit_test(a_huge_map_is_not_rebuilt_while_its_count_swings_and_shrinks_when_it_empties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
