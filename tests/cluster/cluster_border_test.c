/* What players and operators see of borders, with four zones in one process. */
#include <inttypes.h>

#include "harness.h"
#include "private/tile.h"
#include "realm.h"

#define METRE TERRANE_UNITS_PER_M

typedef struct {
    terrane_client *client;
    terrane_id id;
    terrane_input input;
    int tiles_removed, objects_removed, teleports, state_changes, events;
    uint32_t answered;
    terrane_reply reply;
    uint64_t snapshots;
    int64_t snapshot_us, longest_gap_us;
} actor;

typedef struct {
    content *base;
    testing_path folder, key_file;
    realm *land;
    actor cast[3];
    size_t count;
} stage;

static void on_tile_removed(void *context, terrane_tile tile) {
    actor *self = context;
    self->tiles_removed +=
        tile_distance_units(tile, terrane_client_player(self->client).confirmed.position) < 150 * METRE;
}

static void on_object_removed(void *context, const terrane_object *thing) {
    (void)thing;
    ((actor *)context)->objects_removed++;
}

static void on_teleported(void *context) {
    ((actor *)context)->teleports++;
}

static void on_state_changed(void *context, terrane_state now) {
    (void)now;
    ((actor *)context)->state_changes++;
}

static void on_event(void *context, const char *name, terrane_value data) {
    (void)name, (void)data;
    ((actor *)context)->events++;
}

static void on_reply(void *context, const terrane_reply *reply) {
    actor *self = context;
    terrane_value_free(&self->reply.result);
    self->reply = (terrane_reply){
        .request = reply->request, .outcome = reply->outcome, .result = terrane_value_copy(reply->result)};
}

static void after_step(void *context) {
    stage *scene = context;
    for (actor *each = scene->cast; each < scene->cast + scene->count; each++) {
        if ((each->input.x_units | each->input.z_units) != 0 && terrane_client_inputs_due(each->client) > 0) {
            terrane_client_move(each->client, each->input);
        }
        const int64_t now_us = realm_now_us(scene->land);
        if (terrane_client_stats(each->client).snapshots > each->snapshots) {
            each->snapshots = terrane_client_stats(each->client).snapshots;
            each->longest_gap_us =
                now_us - each->snapshot_us > each->longest_gap_us ? now_us - each->snapshot_us : each->longest_gap_us;
            each->snapshot_us = now_us;
        }
    }
}

static int set_up(void **state) {
    stage *scene = *state =
        memory_copy(&(stage){.base = realm_load_world(), .folder = testing_make_folder()}, sizeof *scene);
    testing_write_file(&scene->folder, "token.key", HARNESS_KEY);
    scene->key_file = testing_join(&scene->folder, "token.key");
    scene->land = realm_create(scene->base, 1, scene->key_file.text);
    scene->land->context = scene;
    scene->land->stepped = after_step;
    return 0;
}

static int tear_down(void **state) {
    stage *scene = *state;
    realm_destroy(scene->land);
    for (size_t i = 0; i < scene->count; i++) {
        terrane_value_free(&scene->cast[i].reply.result);
    }
    content_destroy(scene->base);
    testing_remove_folder(&scene->folder);
    free(scene);
    return 0;
}

static actor *connect_to(stage *scene, zone_number first, const char *account) {
    actor *self = &scene->cast[scene->count++];
    self->id = id_player(account);
    self->client = realm_connect(scene->land, first, account,
                                 (terrane_client_callbacks){.context = self,
                                                            .tile_removed = on_tile_removed,
                                                            .object_removed = on_object_removed,
                                                            .teleported = on_teleported,
                                                            .state_changed = on_state_changed,
                                                            .event = on_event,
                                                            .replied = on_reply});
    return self;
}

static void reset_counts(actor *self) {
    self->tiles_removed = self->objects_removed = self->teleports = self->state_changes = 0;
    self->longest_gap_us = 0;
}

static actor *join_at(stage *scene, const char *account, int x, int z) {
    actor *self = connect_to(scene, NW, account);
    REALM_AWAIT(scene->land, terrane_client_state(self->client) == TERRANE_PLAYING);
    realm_ask(scene->land, NE, "teleport %s %d 0 %d", account, x, z);
    realm_run(scene->land, 2 * TERRANE_TICK_HZ);
    assert_int_equal(terrane_client_missing_tiles(self->client), 0);
    reset_counts(self);
    return self;
}

static int64_t x_of(const actor *self) {
    return terrane_position_units(terrane_client_player(self->client).confirmed.position).x;
}

/* A metre a tick. */
static void walk(stage *scene, actor *self, int metres) {
    self->input.x_units = metres > 0 ? METRE : -METRE;
    realm_run(scene->land, abs(metres));
    self->input.x_units = 0;
    realm_run(scene->land, 2 * TERRANE_TICK_HZ);
}

static terrane_reply act(stage *scene, actor *self, terrane_action action) {
    uint32_t request;
    assert_int_equal(terrane_client_act(self->client, &action, &request), TERRANE_OK);
    REALM_AWAIT(scene->land, self->reply.request == request);
    return self->reply;
}

static void act_well(stage *scene, actor *self, const char *name, terrane_id target) {
    const terrane_reply reply = act(scene, self, (terrane_action){.name = name, .target = target});
    if (reply.outcome != TERRANE_DONE) {
        fail_msg("%s: %s", name, reply.result.as.text);
    }
}

static int64_t prop_of(stage *scene, const char *name, const char *prop_name) {
    const json_t *thing = json_object_get(realm_ask(scene->land, NE, "object %s", name), "object");
    return json_integer_value(json_object_get(json_object_get(thing, "props"), prop_name));
}

static const char *error_of(const json_t *reply) {
    return json_string_value(json_object_get(reply, "error"));
}

static void a_crossing_is_not_noticed(void **state) {
    stage *scene = *state;
    scene->land->line_faults.delay_us = 30000;
    actor *ada = join_at(scene, "ada", 20, 40), *east = join_at(scene, "east", 30, 50),
          *north = join_at(scene, "north", -30, -50);
    const terrane_id lantern = strtoull(
        json_string_value(json_object_get(realm_ask(scene->land, SE, "call equip {\"account\":\"ada\"}"), "result")),
        NULL, 10);
    realm_run(scene->land, 5);
    for (size_t i = 0; i < scene->count; i++) {
        reset_counts(&scene->cast[i]);
    }
    walk(scene, ada, -80);
    assert_int_equal(realm_keeper(scene->land, ada->id), SW);
    assert_int_equal(realm_keeper(scene->land, lantern), SW);
    assert_int_equal(x_of(ada), -60 * METRE);
    assert_int_equal(terrane_client_stats(ada->client).handovers, 1);
    assert_int_equal(terrane_client_stats(ada->client).corrections, 0);
    assert_in_range(ada->longest_gap_us, 1, 3 * TERRANE_TICK_US);
    assert_int_equal(ada->tiles_removed + ada->objects_removed + ada->teleports + ada->state_changes, 0);
    assert_int_equal(east->objects_removed + north->objects_removed, 0);
    assert_int_equal(terrane_position_units(terrane_client_object(east->client, lantern)->position).x, -60 * METRE);
    assert_int_equal(terrane_position_units(terrane_client_object(north->client, ada->id)->position).x, -60 * METRE);
    assert_int_equal(prop_of(scene, "ada", "joins"), 1);
    assert_int_equal(prop_of(scene, "ada", "leaves"), 0);
}

static void pacing_at_a_border_hands_nobody_over(void **state) {
    stage *scene = *state;
    actor *ada = join_at(scene, "ada", 15, 40), *west = join_at(scene, "west", -40, 40);
    walk(scene, ada, -30);
    realm_run(scene->land, 5 * TERRANE_TICK_HZ);
    assert_int_equal(terrane_position_units(terrane_client_object(west->client, ada->id)->position).x, -15 * METRE);
    walk(scene, ada, 30);
    assert_int_equal(terrane_client_stats(ada->client).handovers, 0);
    assert_int_equal(west->objects_removed, 0);
}

static void what_stands_across_the_border_blocks_and_shows_from_afar(void **state) {
    stage *scene = *state;
    actor *ada = join_at(scene, "ada", 10, 40), *far = join_at(scene, "far", 400, 40);
    const terrane_id wall =
        harness_object_id(json_object_get(realm_ask(scene->land, SE, "spawn wall -6 ground 40"), "object"));
    assert_int_equal(realm_keeper(scene->land, wall), SW);
    realm_ask(scene->land, SW, "call raise {\"x\":-64,\"z\":128}");
    realm_run(scene->land, TERRANE_TICK_HZ);
    walk(scene, ada, -40);
    assert_in_range(-x_of(ada), 4 * METRE, 5 * METRE);
    assert_int_equal(terrane_client_stats(ada->client).corrections, 0);
    assert_int_equal(terrane_ground_sample(terrane_client_ground(ada->client, (terrane_tile){0, -1, 1}), 32, 0),
                     3 * 128);

    const actor *late = join_at(scene, "late", 400, -40);
    for (const actor *onlooker = far; onlooker <= late; onlooker++) {
        for (int level = 1; level < TERRANE_LEVELS; level++) {
            const terrane_tile tile = {level, -1, 0};
            terrane_far_list list = terrane_client_far_objects(onlooker->client, tile);
            assert_int_equal(list.count, 1);
            terrane_far_list_free(&list);
            const int32_t spacing_m = terrane_tile_spacing_m(level);
            assert_int_equal(terrane_ground_sample(terrane_client_ground(onlooker->client, tile), 32 - 64 / spacing_m,
                                                   128 / spacing_m),
                             3 * 128);
        }
    }
    testing_assert_contains(error_of(realm_try(scene->land, SW, "call raise {\"x\":-10,\"z\":128}")), "zone 'se'");
}

static void acting_across_a_border_hands_the_player_over_first(void **state) {
    stage *scene = *state;
    actor *ada = join_at(scene, "ada", 4, 4), *bob = join_at(scene, "bob", -30, 30);
    act_well(scene, ada, "deposit", id_placed("nw"));
    assert_int_equal(realm_keeper(scene->land, ada->id), NW);
    act_well(scene, ada, "pay", bob->id);
    assert_int_equal(realm_keeper(scene->land, ada->id), SW);
    assert_int_equal(prop_of(scene, "ada", "coins"), 998);
    assert_int_equal(prop_of(scene, "bob", "coins"), 1001);
    assert_int_equal(prop_of(scene, "nw", "coins"), 1);

    const terrane_reply reply = act(scene, ada, (terrane_action){.name = "straddle"});
    assert_int_equal(reply.outcome, TERRANE_REFUSED);
    testing_assert_contains(reply.result.as.text, "across the border");
    assert_int_equal(prop_of(scene, "ada", "coins"), 998);
}

static void a_vehicle_crosses_with_all_aboard(void **state) {
    stage *scene = *state;
    actor *ada = join_at(scene, "ada", 12, 12), *bob = join_at(scene, "bob", 12, 14);
    act_well(scene, ada, "board", id_placed("cart"));
    act_well(scene, bob, "board", id_placed("cart"));
    realm_run(scene->land, 5);
    walk(scene, ada, -70);
    assert_int_equal(realm_keeper(scene->land, id_placed("cart")), SW);
    assert_int_equal(realm_keeper(scene->land, bob->id), SW);
    assert_int_equal(x_of(bob), -60 * METRE);
    assert_int_equal(terrane_client_player(ada->client).steered, id_placed("cart"));
    assert_int_equal(ada->objects_removed + bob->objects_removed, 0);

    act_well(scene, ada, "alight", 0);
    act_well(scene, bob, "alight", 0);
    realm_ask(scene->land, NW, "reset cart");
    realm_run(scene->land, 10);
    assert_int_equal(realm_keeper(scene->land, id_placed("cart")), SE);
    assert_int_equal(json_integer_value(json_object_get(realm_ask(scene->land, SE, "status"), "diff_bytes")), 0);
}

static void what_another_zone_destroys_frees_its_builders_quota(void **state) {
    stage *scene = *state;
    actor *ada = join_at(scene, "ada", 30, 30);
    const terrane_action build = {
        .name = "build", .has_pose = true, .position = terrane_client_player(ada->client).confirmed.position};
    int64_t built = 0;
    for (int i = 0; i < 3; i++) {
        built = act(scene, ada, build).result.as.items[1].as.integer;
    }
    assert_int_equal(act(scene, ada, build).outcome, TERRANE_REFUSED);
    walk(scene, ada, -55);
    realm_ask(scene->land, NE, "destroy %" PRId64, built);
    realm_run(scene->land, 10);
    assert_int_equal(act(scene, ada, build).outcome, TERRANE_DONE);
}

static void an_account_has_one_session_and_a_ban_holds_everywhere(void **state) {
    stage *scene = *state;
    const actor *first = join_at(scene, "ada", -100, -100), *second = connect_to(scene, NE, "ada");
    REALM_AWAIT(scene->land, terrane_client_state(second->client) == TERRANE_PLAYING);
    assert_int_equal(terrane_client_reason(first->client), TERRANE_REASON_REPLACED);
    assert_int_equal(x_of(second), -100 * METRE);

    realm_crash(scene->land, NW);
    realm_ask(scene->land, SW, "ban ada");
    realm_start(scene->land, NW);
    REALM_AWAIT(scene->land, terrane_client_state(second->client) == TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(second->client), TERRANE_REASON_BANNED);
    realm_ask(scene->land, NE, "unban ada");
    realm_run(scene->land, 10);
    assert_int_equal(json_array_size(json_object_get(realm_ask(scene->land, SW, "bans"), "bans")), 0);
}

static void time_values_and_announcements_reach_every_zone(void **state) {
    stage *scene = *state;
    realm *land = scene->land;
    const actor *ada = join_at(scene, "ada", -100, -100);
    realm_crash(land, SW);
    realm_ask(land, NE, "time advance 3600");
    assert_true(json_number_value(json_object_get(realm_ask(land, NW, "status"), "world_time_s")) > 3600);
    for (int i = 0; i < 10; i++) {
        realm_ask(land, i % 2 == 0 ? NE : SE, "call set {\"key\":\"tide\",\"value\":%d}", i);
    }
    realm_ask(land, SE, "announce Hello");
    realm_run(land, 10);
    assert_int_equal(ada->events, 1);
    assert_int_equal(border_get_stats(land->zones[SE].edge).letters_waiting, 1);

    realm_start(land, SW);
    realm_run(land, 60 * TERRANE_TICK_HZ);
    for (zone_number number = 1; number <= REALM_ZONES; number++) {
        assert_int_equal(
            json_integer_value(json_object_get(realm_ask(land, number, "call get {\"key\":\"tide\"}"), "result")), 9);
        const int64_t ahead_us = world_get_clock(game_world(land->zones[number].server)).now_us - realm_now_us(land);
        assert_in_range(ahead_us / TERRANE_TICK_US, 3600 * TERRANE_TICK_HZ - 4, 3600 * TERRANE_TICK_HZ + 1);
    }
}

static void a_zone_that_is_down_is_a_wall_until_it_returns(void **state) {
    stage *scene = *state;
    realm_ask(scene->land, SE, "destroy sw");
    realm_ask(scene->land, SE, "spawn wall -400 0 0");
    realm_ask(scene->land, SW, "call raise {\"x\":-448,\"z\":128}");
    realm_crash(scene->land, SW);
    actor *ada = join_at(scene, "ada", 400, 140);
    walk(scene, ada, -500);
    assert_in_range(x_of(ada), 0, METRE);
    testing_assert_contains(error_of(realm_try(scene->land, SE, "cell -1 0")), "the zone 'sw' does not answer");
    assert_string_equal(
        json_string_value(json_object_get(
            json_array_get(json_object_get(realm_ask(scene->land, SE, "zones"), "zones"), SW - 1), "state")),
        "down");

    realm_start(scene->land, SW);
    realm_run(scene->land, 3 * TERRANE_TICK_HZ);
    const terrane_tile far = {1, -1, 0};
    terrane_far_list list = terrane_client_far_objects(ada->client, far);
    assert_int_equal(list.count, 1);
    terrane_far_list_free(&list);
    assert_int_equal(terrane_ground_sample(terrane_client_ground(ada->client, far), 4, 8), 3 * 128);
    walk(scene, ada, -40);
    assert_int_equal(realm_keeper(scene->land, ada->id), SW);
    assert_null(terrane_client_object(ada->client, id_placed("sw")));
    assert_non_null(terrane_client_object(ada->client, id_placed("se")));
}

static void an_operator_reaches_every_zone_from_any(void **state) {
    stage *scene = *state;
    join_at(scene, "bob", -100, -100);
    join_at(scene, "ada", -100, 100);
    const json_t *rows = json_object_get(realm_ask(scene->land, NE, "players"), "players");
    assert_int_equal(json_array_size(rows), 2);
    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 0), "zone")), "sw");
    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 1), "account")), "bob");
    assert_int_equal(json_array_size(json_object_get(realm_ask(scene->land, NE, "find chest -1 -1 20"), "objects")), 4);
    testing_assert_contains(error_of(realm_try(scene->land, NE, "object nobody")), "no object has");
    realm_ask(scene->land, NE, "kick bob");
    REALM_AWAIT(scene->land, terrane_client_reason(scene->cast[0].client) == TERRANE_REASON_KICKED);
}

#define GRANT "call grant {\"account\":\"ada\"} --key order-1"

static void a_zone_that_passes_a_call_on_never_runs_it_later(void **state) {
    stage *scene = *state;
    join_at(scene, "bob", 30, 30);
    actor *ada = join_at(scene, "ada", -30, 30);
    const json_t *reply = realm_try(scene->land, SE, GRANT);
    testing_assert_contains(error_of(reply), "into the zone 'sw'");
    assert_true(json_is_true(json_object_get(reply, "refused")));
    realm_ask(scene->land, SW, GRANT);
    walk(scene, ada, 60);
    assert_int_equal(realm_keeper(scene->land, ada->id), SE);
    assert_true(json_is_true(json_object_get(realm_try(scene->land, SE, GRANT), "refused")));
    assert_true(json_is_true(json_object_get(realm_ask(scene->land, SW, GRANT), "repeated")));
    assert_int_equal(prop_of(scene, "ada", "coins"), 1001);
}

/* The reason for its first conflict, or "none". */
static const char *revert_in(stage *scene, zone_number at, const char *options, int reverted) {
    const json_t *reply = realm_ask(scene->land, at, "revert %s --apply", options);
    assert_int_equal(json_integer_value(json_object_get(reply, "reverted")), reverted);
    realm_run(scene->land, 10);
    const json_t *first = json_array_get(json_object_get(reply, "conflicts"), 0);
    return first != NULL ? json_string_value(json_object_get(first, "reason")) : "none";
}

static void a_revert_leaves_alone_what_has_crossed(void **state) {
    stage *scene = *state;
    realm *land = scene->land;
    const terrane_id wall = harness_object_id(json_object_get(realm_ask(land, SE, "spawn wall 400 0 100"), "object"));
    realm_ask(land, SE, "move %" PRIu64 " -400 0 100", wall);
    realm_run(land, 60 * TERRANE_TICK_HZ);
    assert_string_equal(revert_in(scene, SE, "--cause spawn", 0), "it is no longer in this zone");

    realm_ask(land, SE, "destroy %" PRIu64, wall);
    assert_string_equal(revert_in(scene, SW, "--cause destroy", 1), "none");
    realm_ask(land, SE, "object %" PRIu64, wall);

    realm_ask(land, SE, "move crate -400 0 100");
    realm_run(land, 10);
    realm_ask(land, SE, "destroy crate");
    realm_run(land, 10);
    const char *conflict = revert_in(scene, SW, "--object crate", 0);
    assert_string_equal(conflict, "it is no longer in this zone");
    realm_ask(land, SW, "reset crate");
    realm_run(land, 10);
    realm_ask(land, SW, "object crate");
}

static void expect_mistake(const char *zones, const char *part) {
    const testing_path folder = testing_make_folder();
    char text[512];
    snprintf(text, sizeof text, "world({ zones = %s })", zones);
    testing_write_file(&folder, "world.lua", text);
    problem_list mistakes = {0};
    assert_null(content_load(folder.text, &mistakes));
    assert_int_equal(mistakes.count, 1);
    testing_assert_contains(mistakes.items[0].text, part);
    array_free(&mistakes);
    testing_remove_folder(&folder);
}

static void zones_must_divide_the_regions_exactly(void **state) {
    (void)state;
    expect_mistake("{ a = { max_x = 1000 }, b = { min_x = 0 } }", "such as 0 or 2048");
    expect_mistake("{ a = { max_x = 2048 }, b = { min_x = 0 } }", "'a' and 'b' overlap");
    expect_mistake("{ a = { max_x = 0 }, b = { min_x = 0, max_z = 4096 } }", "no zone holds x = 0, z = 4096");
    expect_mistake("{ ['West End'] = {} }", "a-z, 0-9 and -");
}

#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_crossing_is_not_noticed),
        STAGE_TEST(pacing_at_a_border_hands_nobody_over),
        STAGE_TEST(what_stands_across_the_border_blocks_and_shows_from_afar),
        STAGE_TEST(acting_across_a_border_hands_the_player_over_first),
        STAGE_TEST(a_vehicle_crosses_with_all_aboard),
        STAGE_TEST(what_another_zone_destroys_frees_its_builders_quota),
        STAGE_TEST(an_account_has_one_session_and_a_ban_holds_everywhere),
        STAGE_TEST(time_values_and_announcements_reach_every_zone),
        STAGE_TEST(a_zone_that_is_down_is_a_wall_until_it_returns),
        STAGE_TEST(an_operator_reaches_every_zone_from_any),
        STAGE_TEST(a_zone_that_passes_a_call_on_never_runs_it_later),
        STAGE_TEST(a_revert_leaves_alone_what_has_crossed),
        cmocka_unit_test(zones_must_divide_the_regions_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
