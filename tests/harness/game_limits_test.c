/* A player who is as large as an object may be. */
#include "harness.h"

#define OBJECT_LIMIT_BYTES 16384

static const char world_lua[] = "world({ name = 'flat', radii = { 192, 256, 512 } })\n"
                                "kind('player', { props = { diary = { type = 'text', max_count = 16384 } } })\n";

static bool write_diary(harness *rig, int bytes) {
    return json_is_true(json_object_get(harness_try_admin(rig, "set ann diary=%0*d", bytes, 0), "ok"));
}

static bool is_online(harness *rig) {
    return json_is_true(json_object_get(json_object_get(harness_admin(rig, "object ann"), "object"), "online"));
}

static void a_full_player_who_walks_can_still_leave_and_return(void **state) {
    (void)state;
    harness *rig = harness_create((harness_def){.seed = 1, .world_lua = world_lua});
    harness_client *ann = harness_join(rig, "ann");
    int bytes = OBJECT_LIMIT_BYTES;
    while (!write_diary(rig, bytes)) {
        assert_true(--bytes > OBJECT_LIMIT_BYTES - 64);
    }
    assert_true(bytes < OBJECT_LIMIT_BYTES);

    /* Any position takes more bytes than the origin. */
    ann->input.x_units = TERRANE_UNITS_PER_M / 8;
    harness_run(rig, 20);
    harness_drop(rig, ann);
    harness_run(rig, 20);
    assert_false(is_online(rig));

    ann = harness_join(rig, "ann");
    assert_true(is_online(rig));
    assert_int_equal(harness_prop(ann, harness_player_id(ann), "diary").count, bytes);
    assert_false(write_diary(rig, bytes + 1));
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_full_player_who_walks_can_still_leave_and_return)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
