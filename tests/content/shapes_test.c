/* What a kind's body, colliders and think period come to, and what is said about faulty ones. */
#include "world_fixture.h"

#include <string.h>

static void a_body_is_read_in_metres_seconds_and_degrees(void **state) {
    (void)state;
    content *base = fixture_world("kind('bird', { think = 0.35, body = { speed = 10, swim_speed = 0, jump = 5,\n"
                                  "  gravity = 25, radius = 0.25, height = 2, step = 1, draft = 0.5, slope = 45,\n"
                                  "  flying = true, stored = true } }) kind('stone') kind('imp', { body = {} })");
    const kind *bird = content_find_kind(base, "bird", NULL);
    const terrane_move_def *move = &bird->body->move, person = terrane_move_def_default();
    assert_true(move->speed_units == METRES(0.5) && move->swim_speed_units == 0);
    assert_true(move->jump_speed_units == METRES(0.25) && move->gravity_units == METRES(0.0625));
    assert_true(move->radius_units == METRES(0.25) && move->height_units == METRES(2));
    assert_true(move->step_units == METRES(1) && move->draft_units == METRES(0.5) && move->slope_units == METRES(1));
    assert_true(move->flying && !move->ghost && bird->body->stores_steps && bird->think_ticks == 7);

    assert_null(content_find_kind(base, "stone", NULL)->body);
    assert_int_equal(content_find_kind(base, "imp", NULL)->body->move.height_units, person.height_units);
    assert_int_equal(content_player_kind(base)->body->move.jump_speed_units, person.jump_speed_units);
    content_destroy(base);
}

static void a_prop_sets_a_parameter_within_its_limits(void **state) {
    (void)state;
    content *base = fixture_world("kind('player', { body = { speed = 'pace', flying = 'winged' },\n"
                                  "  props = { pace = { type = 'number' }, winged = { type = 'flag' } } })");
    const body_def *body = content_player_kind(base)->body;
    assert_int_equal(body->binding_count, 2);
    assert_string_equal(body->bindings[0].source->name, "pace");
    terrane_move_def move = body->move;
    body_apply(&move, &body->bindings[0], terrane_integer(20));
    assert_int_equal(move.speed_units, METRES(1));
    body_apply(&move, &body->bindings[0], terrane_number(1e300));
    assert_int_equal(move.speed_units, METRES(10));
    body_apply(&move, &body->bindings[0], terrane_integer(INT64_MIN));
    assert_int_equal(move.speed_units, 0);
    body_apply(&move, &body->bindings[1], terrane_flag(true));
    assert_true(move.flying && !move.ghost);
    content_destroy(base);
}

static void shapes_keep_their_order_size_and_place(void **state) {
    (void)state;
    content *base = fixture_world("kind('mill', { colliders = { { shape = 'cylinder', radius = 2, height = 9 },\n"
                                  "  { shape = 'wedge', size = { x = 1, y = 2, z = 3 }, at = { z = -4 }, yaw = 90 },\n"
                                  "} }) kind('mist', { colliders = {} })");
    const kind *mill = content_find_kind(base, "mill", NULL);
    assert_true(mill->collider_count == 1 && mill->colliders->count == 2 && !mill->collider_prop);
    const terrane_shape *tower = &mill->colliders->shapes[0], *ramp = &mill->colliders->shapes[1];
    assert_true(tower->type == TERRANE_CYLINDER && tower->size.x == METRES(4) && tower->size.y == METRES(9));
    assert_true(ramp->type == TERRANE_WEDGE && ramp->size.z == METRES(3) && ramp->base.z == METRES(-4));
    assert_true(ramp->base.x == 0 && ramp->yaw == 16384);
    assert_int_equal(content_find_kind(base, "mist", NULL)->collider_count, 0);
    content_destroy(base);
}

static uint32_t shapes_when(const content *base, const char *name, terrane_value value) {
    const kind *of = content_find_kind(base, name, NULL);
    const terrane_shape_list *list = terrane_shapes_select(of->colliders, of->collider_count, value);
    return list ? list->count : 0;
}

static void a_flag_an_integer_or_a_text_chooses_among_lists(void **state) {
    (void)state;
    content *base = fixture_world(
        "local post = { shape = 'cylinder', radius = 1, height = 1 }\n"
        "local function by(type, lists) lists.by = 'p' kind(type, { props = { p = { type = type } }, colliders = lists "
        "}) end\n"
        "by('flag', { [false] = { post, post }, [true] = { post } })\n"
        "by('integer', { [-3] = { post }, [1] = { post, post } }) by('text', { shut = { post } })");
    assert_int_equal(shapes_when(base, "flag", terrane_flag(false)), 2);
    assert_int_equal(shapes_when(base, "flag", terrane_flag(true)), 1);
    assert_int_equal(shapes_when(base, "integer", terrane_integer(-3)), 1);
    assert_int_equal(shapes_when(base, "integer", terrane_integer(1)), 2);
    assert_int_equal(shapes_when(base, "integer", terrane_integer(0)), 0);
    assert_int_equal(shapes_when(base, "text", terrane_text("shut")), 1);
    assert_string_equal(content_find_kind(base, "text", NULL)->collider_prop->name, "p");
    content_destroy(base);
}

#define POST "kind('k', { colliders = { { shape = 'cylinder', radius = 5, height = 8 } } }) "

static void assert_reach_m(const char *world_lua, int64_t reach_m) {
    content *base = fixture_world(world_lua);
    assert_in_range(content_get_settings(base)->collider_reach_units, METRES(reach_m), METRES(reach_m) + METRES(0.01));
    content_destroy(base);
}

static void the_worlds_reach_counts_the_largest_scale(void **state) {
    (void)state;
    assert_reach_m("", 0);
    assert_reach_m(POST "place('a', { kind = 'k', x = 0, z = 0, scale = 0.5 })", 5); /* A spawned one has scale 1. */
    assert_reach_m(POST "place('a', { kind = 'k', x = 0, z = 0, scale = 3 })", 15);
    assert_reach_m(POST "scatter('s', { kind = 'k', slots = { 0, 1 }, scale = { 1, 4 } })", 20);
}

#define SHAPE(fields) "kind('k', { colliders = { { " fields " } } })"
#define CHOSEN(prop, lists) "kind('k', { props = { p = { " prop " } }, colliders = { " lists " } })"

static const struct {
    const char *world, *says;
} mistakes[] = {
    {"kind('k', { body = { sped = 1 } })", "body.sped: unknown field; did you mean 'speed'?"},
    {"kind('k', { body = { speed = 201 } })", "body.speed: must be from 0 to 200, not 201"},
    {"kind('k', { body = { radius = 0 } })", "must be from 0.05 to 8"},
    {"kind('k', { body = { flying = 1 } })", "must be true or false"},
    {"kind('k', { body = true })", "body: must be a table"},
    {"kind('k', { body = { speed = 'pace' } })", "kind 'k' has no prop 'pace'"},
    {"kind('k', { body = { speed = 'p' }, props = { p = { type = 'text' } } })", "name a number, integer or flag"},
    {"kind('k', { body = {}, route = { stops = { {}, { x = 1 } } } })", "is not for a traveller"},
    {"kind('k', { think = 0.26 })", "whole number of ticks of 0.05 s, such as 0.25"},
    {"kind('k', { think = 0 })", "must be from 0.05 to 3600"},
    {"kind('k', { colliders = { 1 } })", "colliders[1]: must be a shape"},
    {"kind('k', { colliders = { shape = 'box' } })", "must be a list of shapes"},
    {SHAPE("shape = 'cilinder'"), "did you mean 'cylinder'?"},
    {SHAPE("radius = 1"), "needs the field 'shape'"},
    {SHAPE("shape = 'box'"), "needs the field 'size'"},
    {SHAPE("shape = 'box', size = { x = 1, y = 1 }"), "colliders[1].size: needs the field 'z'"},
    {SHAPE("shape = 'cylinder', radius = 1, height = -1"), "height: must be from 0.01"},
    {SHAPE("shape = 'cylinder', radius = 5, height = 1, at = { x = 60 }"), "reaches 65.0 m"},
    {SHAPE("shape = 'cylinder', radius = 1, height = 70"), "reaches 70.0 m"},
    {POST "place('a', { kind = 'k', x = 0, z = 0, scale = 9 })", "scale: makes the colliders of 'k' reach 72.0 m"},
    {POST "scatter('s', { kind = 'k', slots = { 0, 1 }, scale = { 1, 9 } })", "reach 72.0 m"},
    {CHOSEN("type = 'flag'", "by = 'q', [true] = {}"), "has no prop 'q'"},
    {CHOSEN("type = 'flag'", "[true] = {}"), "or have 'by'"},
    {CHOSEN("type = 'flag'", "by = 'p'"), "1 to 16 lists"},
    {CHOSEN("type = 'flag'", "by = 'p', [2] = {}"), "colliders[2]: would never be chosen"},
    {CHOSEN("type = 'flag'", "by = 'p', [0.5] = {}"), "only flags, integers and text as keys"},
    {CHOSEN("type = 'number'", "by = 'p', [1] = {}"), "name a flag, integer or text prop"},
    {CHOSEN("type = 'flag', seen_by = 'server'", "by = 'p', [true] = {}"), "must be seen by all"},
    {CHOSEN("type = 'integer', rate = { step = 1, every = 1 }", "by = 'p', [1] = {}"), "has a rate"},
};

static void each_sort_of_mistake_gets_one_clear_line(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const mistake_lines lines = fixture_mistakes(mistakes[i].world);
        testing_assert_contains(lines.text, mistakes[i].says);
        assert_null(strchr(lines.text, '\n'));
    }
    const mistake_lines lines = fixture_mistakes(CHOSEN("type = 'flag'", "by = 'p',\n[true] = {\n{ shape = 1 } }"));
    testing_assert_contains(lines.text, "world.lua:3: kind 'k', colliders[true][1].shape: must be text");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_is_read_in_metres_seconds_and_degrees),
        cmocka_unit_test(a_prop_sets_a_parameter_within_its_limits),
        cmocka_unit_test(shapes_keep_their_order_size_and_place),
        cmocka_unit_test(a_flag_an_integer_or_a_text_chooses_among_lists),
        cmocka_unit_test(the_worlds_reach_counts_the_largest_scale),
        cmocka_unit_test(each_sort_of_mistake_gets_one_clear_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
