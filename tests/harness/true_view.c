/* Compares a client's mirror with the world itself, leaving out all of the stream that lies between them. */
#include "harness.h"

#include "private/rate.h"

static void assert_props_are_true(const harness_client *who, const terrane_object *seen, const object *thing) {
    const kind *of = object_kind(thing);
    const uint32_t allowed = object_props_seen_by(thing, harness_player_id(who));
    for (uint32_t i = 0; i < of->prop_count; i++) {
        const prop *declared = &of->props[i];
        int64_t since_us = 0;
        terrane_value expected = allowed >> i & 1 ? object_prop_as_set(thing, declared, &since_us) : terrane_nil();
        if (expected.type != TERRANE_NIL && declared->rate.period_us != 0) {
            expected = rate_apply(&declared->rate, expected, since_us, terrane_client_world_time_us(who->client));
        }
        if (!terrane_value_equal(terrane_client_prop(who->client, seen, declared->name), expected)) {
            fail_msg("the client has the wrong %s.%s", of->name, declared->name);
        }
    }
}

static void assert_object_is_true(const harness_client *who, const object *thing) {
    const terrane_object *seen = terrane_client_object(who->client, object_id(thing));
    if (!seen) {
        fail_msg("the client lacks a %s", object_kind(thing)->name);
        return;
    }
    const pose at = object_pose(thing);
    assert_string_equal(seen->kind->name, object_kind(thing)->name);
    assert_false(seen->moving);
    assert_true(terrane_position_equal(seen->position, at.position));
    assert_memory_equal(&seen->rotation, &at.rotation, sizeof(at.rotation));
    assert_int_equal(seen->scale, object_scale(thing));
    assert_props_are_true(who, seen, thing);
}

void harness_assert_view_is_true(const harness *rig, const harness_client *who) {
    assert_int_equal(terrane_client_missing_tiles(who->client), 0);
    size_t cursor = 0, object_count = 0;
    for (const terrane_ground *ground; (ground = terrane_client_next_ground(who->client, &cursor));) {
        if (ground->tile.level > 0) {
            continue;
        }
        world_cell cell;
        const terrane_column column = {ground->tile.x, ground->tile.z};
        assert_true(world_get_cell(game_world(harness_game(rig)), column, &cell));
        const size_t side = (size_t)terrane_tile_quads(0) + 3;
        assert_memory_equal(ground->heights, cell.ground->heights, side * side * sizeof(int32_t));
        for (size_t i = 0; i < cell.object_count; i++) {
            assert_object_is_true(who, cell.objects[i]);
        }
        object_count += cell.object_count;
    }
    assert_int_equal(terrane_client_object_count(who->client), object_count);
}
