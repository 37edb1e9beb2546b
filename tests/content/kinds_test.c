/* Ids, routes, and what kinds and props come to. */
#include "world_fixture.h"

#include <float.h>

#define SECONDS(count) ((int64_t)(count)*1000000)

static void ids_keep_their_layout(void **state) {
    (void)state;
    assert_int_equal(id_generated((terrane_column){0, 0}, 5), (UINT64_C(1) << 61) + (UINT64_C(1) << 37) + 5);
    assert_int_equal(id_built(1, 2), UINT64_C(0x6001000000000002));
    assert_int_equal(id_built(8191, (UINT64_C(1) << 48) - 1), INT64_MAX);
    assert_int_equal(id_placed("a"), UINT64_C(0x424ec4f1a98c6e5b)); /* XXH64 of "a" is d24ec4f1a98c6e5b. */
    assert_int_equal(id_player("a"), UINT64_C(0x51c3903b3819fea4)); /* Its HMAC starts e1c3903b3819fea4. */
    assert_int_equal(id_source_of(id_placed("a")), ID_PLACED);
    assert_int_equal(id_source_of(id_player("a")), ID_PLAYER);
    assert_int_equal(id_source_of(id_built(0, 0)), ID_BUILT);
    assert_int_equal(id_source_of(INT64_MAX), ID_BUILT);
}

static void a_generated_id_gives_back_its_column_and_slot(void **state) {
    (void)state;
    static const int32_t cells[] = {-7812500, -1, 0, 1, 7812500};
    for (size_t i = 0; i < COUNT_OF(cells) * COUNT_OF(cells); i++) {
        const terrane_column column = {cells[i % COUNT_OF(cells)], cells[i / COUNT_OF(cells)]};
        const terrane_id id = id_generated(column, ID_SLOTS - 1);
        assert_int_equal(id_source_of(id), ID_GENERATED);
        assert_true(id_column(id).x == column.x && id_column(id).z == column.z && id > UINT64_C(1) << 53);
        assert_int_equal(id_slot(id), ID_SLOTS - 1);
    }
}

static void assert_at(const route *path, int64_t elapsed_us, double x_m, double z_m) {
    const route_point point = route_at(path, elapsed_us);
    assert_int_equal(point.x_units, METRES(x_m));
    assert_int_equal(point.z_units, METRES(z_m));
}

static void a_traveller_waits_walks_and_comes_round(void **state) {
    (void)state;
    content *base =
        fixture_world("kind('pedlar', { route = { speed = 2, stops = {"
                      "{ x = 0, z = 0, wait = 10 }, { x = -30, z = 0 }, { x = -30, z = 40, wait = 5 } } } })");
    const route *path = content_find_kind(base, "pedlar", NULL)->route;
    assert_int_equal(path->round_us, SECONDS(75)); /* 120 m at 2 m/s, and 15 s of waiting. */
    assert_int_equal(content_get_settings(base)->route_reach_units, METRES(40));
    assert_at(path, SECONDS(10), 0, 0);
    assert_at(path, SECONDS(11), -2, 0);
    assert_at(path, SECONDS(25), -30, 0);
    assert_at(path, SECONDS(47), -30, 40);
    assert_at(path, SECONDS(55), -24, 32);
    assert_at(path, SECONDS(75 * 4000000 + 11), -2, 0);
    assert_at(path, SECONDS(-5), -6, 8);
    assert_int_equal(route_at(path, SECONDS(11)).yaw, 16384);
    assert_at(path, INT64_MIN, -20.4483795166015625, 0); /* 20.224192 s into a round. */
    content_destroy(base);
}

static void the_longest_slowest_leg_does_not_overflow(void **state) {
    (void)state;
    content *base =
        fixture_world("kind('snail', { route = { speed = 0.0625, stops = { { x = -32768 }, { x = 32768 } } } })");
    assert_at(content_find_kind(base, "snail", NULL)->route, SECONDS(16 * 65535), 32767, 0);
    content_destroy(base);
}

static const char box_world[] = "kind('box', { area = 4, lifetime = 1.5, props = {\n"
                                "  level = { type = 'integer', min = 2, max = 9, indexed = true },\n"
                                "  heat = { type = 'number', max = 1, rate = { step = -1, every = 60 } },\n"
                                "  label = { type = 'text', max_count = 3, seen_by = 'owner' },\n"
                                "  owner = { type = 'id', seen_by = 'server' },\n"
                                "  stock = { type = 'map', max_count = 1, initial = { ore = 2 } },\n"
                                "  lit = { type = 'flag', ephemeral = true, reset_after = 2 } } })";

static void a_kind_holds_what_was_declared(void **state) {
    (void)state;
    content *base = fixture_world(box_world);
    const kind *box = content_find_kind(base, "box", NULL);
    assert_true(box->index == 0 && box->area_units == METRES(4) && box->lifetime_us == 1500000);
    assert_true(content_player_kind(base)->index == 1 &&
                content_player_kind(base)->body->move.speed_units == METRES(0.25));

    const prop *heat = &box->props[0], *label = &box->props[1], *level = &box->props[2], *lit = &box->props[3];
    assert_ptr_equal(kind_find_prop(box, "level", NULL), level);
    assert_true(level->index == 2 && level->indexed && terrane_value_equal(level->initial, terrane_integer(2)));
    assert_true(terrane_value_equal(heat->initial, terrane_number(0)) && heat->rate.period_us == SECONDS(60));
    assert_true(terrane_value_equal(heat->rate.step, terrane_number(-1)));
    assert_true(terrane_value_equal(heat->rate.min, terrane_number(-DBL_MAX)));
    assert_true(terrane_value_equal(heat->rate.max, terrane_number(1)));
    assert_true(label->seen_by == SEEN_BY_LISTED && label->listed_in == &box->props[4]);
    assert_true(label->listed_in->seen_by == SEEN_BY_SERVER && label->listed_in->initial.type == TERRANE_NIL);
    assert_true(lit->ephemeral && lit->reset_after_us == SECONDS(2));
    assert_int_equal(terrane_value_get(box->props[5].initial, "ore").as.integer, 2);

    problem why;
    assert_null(kind_find_prop(box, "levle", &why));
    assert_string_equal(why.text, "kind 'box' has no prop 'levle'; did you mean 'level'?");
    content_destroy(base);
}

static void assert_accepts(const kind *of, const char *name, terrane_value given, terrane_value expected) {
    terrane_value accepted;
    problem why;
    assert_true(prop_accept(kind_find_prop(of, name, NULL), given, &accepted, &why));
    assert_true(terrane_value_equal(accepted, expected));
}

static void assert_refuses(const kind *of, const char *name, terrane_value given, const char *reason) {
    terrane_value accepted;
    problem why;
    assert_false(prop_accept(kind_find_prop(of, name, NULL), given, &accepted, &why));
    testing_assert_contains(why.text, reason);
}

static void a_prop_takes_only_what_fits_it(void **state) {
    (void)state;
    content *base = fixture_world(box_world);
    const kind *box = content_find_kind(base, "box", NULL);
    assert_accepts(box, "level", terrane_number(9), terrane_integer(9));
    assert_accepts(box, "heat", terrane_integer(1), terrane_number(1));
    assert_accepts(box, "stock", terrane_list(NULL, 0), terrane_map(NULL, 0));
    assert_accepts(box, "owner", terrane_nil(), terrane_nil());
    assert_accepts(box, "label", terrane_text("abc"), terrane_text("abc"));
    assert_refuses(box, "level", terrane_integer(10), "prop 'level' must be at most 9, not 10");
    assert_refuses(box, "level", terrane_integer(1), "at least 2, not 1");
    assert_refuses(box, "level", terrane_number(2.5), "whole number");
    assert_refuses(box, "level", terrane_number(1e30), "whole number");
    assert_refuses(box, "heat", terrane_number(1.5), "at most 1, not 1.5");
    assert_refuses(box, "label", terrane_text("abcd"), "at most 3 bytes, not 4");
    assert_refuses(box, "owner", terrane_integer(-1), "an object's id");
    assert_refuses(box, "lit", terrane_nil(), "must be true or false, not nil");
    content_destroy(base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_keep_their_layout),
        cmocka_unit_test(a_generated_id_gives_back_its_column_and_slot),
        cmocka_unit_test(a_traveller_waits_walks_and_comes_round),
        cmocka_unit_test(the_longest_slowest_leg_does_not_overflow),
        cmocka_unit_test(a_kind_holds_what_was_declared),
        cmocka_unit_test(a_prop_takes_only_what_fits_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
