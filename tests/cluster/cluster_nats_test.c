/* A zone's life on a real NATS server: snapshots, rebuilding, outages, security, and splitting and gathering. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fleet.h"
#include "guest.h"
#include "ids.h"

#define ONE_ZONE "world({ zones = { all = {} } }) kind('crate', {})"

static const char *text_of(const json_t *reply, const char *key) {
    const char *text = json_string_value(json_object_get(reply, key));
    return text != NULL ? text : "";
}

static void await_owner(fleet *servers, int index) {
    FLEET_AWAIT(servers, fleet_has_role(servers, index, "owner"));
}

static void use_world(fleet *servers, const char *text) {
    testing_write_file(&servers->folder, "world.lua", text);
    servers->world = servers->folder.text;
}

static void expect_exit(fleet *servers, int index, const char *zone_name, const char *part) {
    server_process *server = fleet_launch(servers, index, zone_name);
    assert_int_equal(server_wait(server), 1);
    testing_assert_contains(server_stderr(server), part);
}

static void expect_filler(fleet *servers, int index, char letter) {
    const json_t *reply = fleet_try(servers, index, "call measure {\"count\":60,\"letter\":\"%c\"}", letter);
    assert_int_equal(json_integer_value(json_object_get(fleet_expect_ok(reply), "result")), 60);
}

/* Each filling is a commit of several messages, and a snapshot is several commits long. */
static void snapshots_keep_the_stream_short_and_rebuild_an_empty_disk(void **state) {
    fleet *servers = *state;
    servers->arguments = WORDS("--snapshot-kb", "100", "--journal-mb", "0");
    fleet_start_nats(servers, 1, NULL);
    fleet_launch(servers, 0, "se");
    await_owner(servers, 0);
    const terrane_id first = reply_object_id(fleet_ask(servers, 0, "spawn chest 100 0 100"));
    fleet_launch(servers, 1, "se");
    FLEET_AWAIT(servers, fleet_has_role(servers, 1, "standby"));
    testing_assert_contains(text_of(fleet_try(servers, 1, "spawn chest 1 0 1"), "error"), servers->servers[0].address);
    server_stop(&servers->servers[1]);

    const uint64_t before_fill = fleet_look_at_stream(servers, "terrane-zone-se").last;
    fleet_ask(servers, 0, "call fill {\"count\":60,\"letter\":\"a\"}");
    fleet_ask(servers, 0, "destroy %" PRIu64, first);
    terrane_id last = 0;
    FLEET_AWAIT(servers, (last = reply_object_id(fleet_ask(servers, 0, "spawn chest 100 0 100"))) != 0 &&
                             fleet_look_at_stream(servers, "terrane-zone-se").first > before_fill + 1);
    const json_int_t diffs = json_integer_value(json_object_get(fleet_ask(servers, 0, "status"), "diffs"));
    server_kill(&servers->servers[0]);

    for (int index = 2; index >= 1; index--) { /* One that is empty, and one that is too far behind. */
        fleet_launch(servers, index, "se");
        await_owner(servers, index);
        expect_filler(servers, index, 'a');
        fleet_ask(servers, index, "object %" PRIu64, last);
        assert_int_equal(json_integer_value(json_object_get(fleet_ask(servers, index, "status"), "diffs")), diffs);
        fleet_ask(servers, index, "verify");
        server_stop(&servers->servers[index]);
    }
}

static void without_nats_changes_are_refused_until_it_returns(void **state) {
    fleet *servers = *state;
    use_world(servers, ONE_ZONE);
    fleet_start_nats(servers, 1, NULL);
    fleet_kill_node(servers, 0);
    server_process *server = fleet_launch(servers, 0, "all");
    FLEET_AWAIT(servers, strstr(server_stderr(server), "cannot connect to NATS") != NULL);
    fleet_restart_node(servers, 0);
    await_owner(servers, 0);
    const terrane_id id = reply_object_id(fleet_ask(servers, 0, "spawn crate 1 0 1"));

    fleet_kill_node(servers, 0);
    FLEET_AWAIT(servers, strstr(text_of(fleet_try(servers, 0, "health"), "error"), "NATS does not answer") != NULL);
    testing_assert_contains(text_of(fleet_try(servers, 0, "spawn crate 2 0 2"), "error"), "NATS does not answer");
    fleet_ask(servers, 0, "object %" PRIu64, id);
    fleet_restart_node(servers, 0);
    FLEET_AWAIT(servers, fleet_is_ok(fleet_try(servers, 0, "spawn crate 3 0 3")));
    assert_int_equal(json_integer_value(json_object_get(fleet_ask(servers, 0, "status"), "diffs")), 2);
    fleet_stop(servers);
}

static void a_folder_that_does_not_belong_is_refused(void **state) {
    fleet *servers = *state;
    use_world(servers, "world({ zones = { west = { max_x = 0 }, east = { min_x = 0 } } })");
    fleet_start_nats(servers, 1, NULL);
    for (int i = 0; i < 2; i++) {
        fleet_launch(servers, i, i == 0 ? "west" : "east");
    }
    await_owner(servers, 0);
    await_owner(servers, 1);
    fleet_stop(servers);
    expect_exit(servers, 0, "wets", "did you mean 'west'");
    expect_exit(servers, 0, "east", "do not match");
    server_expect_failure(&servers->servers[0], WORDS("--world", servers->world), 1, "holds one zone of a cluster");
    server_expect_failure(&servers->servers[0], WORDS("--zone", "west"), 2, "add --cluster");

    server_start(&servers->servers[2], WORDS("--world", servers->world));
    server_stop(&servers->servers[2]);
    expect_exit(servers, 2, "west", "terrane-server split");
    use_world(servers, "world({ zones = { west = { max_x = 2048 }, east = { min_x = 2048 } } })");
    expect_exit(servers, 0, "west", "was made for other zones");
    use_world(servers, "world({ zones = { west = { max_x = 0 }, east = { min_x = 0 } } }) kind('crate', {})");
    expect_exit(servers, 0, "west", "another version of the world");
}

static void nats_can_ask_for_tls_a_certificate_and_a_password(void **state) {
    fleet *servers = *state;
    use_world(servers, ONE_ZONE);
    const testing_path key = testing_join(&servers->folder, "key.pem"),
                       certificate = testing_join(&servers->folder, "cert.pem");
    char text[2048];
    snprintf(text, sizeof text,
             "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
             "-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout '%s' -out '%s' 2>/dev/null",
             key.text, certificate.text);
    assert_int_equal(system(text), 0);
    snprintf(text, sizeof text,
             "tls { cert_file: \"%s\", key_file: \"%s\", ca_file: \"%s\", verify: true }\n"
             "authorization { user: terrane, password: sesame }",
             certificate.text, key.text, certificate.text);
    fleet_start_nats(servers, 1, text);

    snprintf(servers->urls, sizeof servers->urls, "tls://terrane:sesame@localhost:%d", servers->nodes[0].port);
    expect_exit(servers, 0, "all", "cannot connect to NATS");
    servers->arguments = WORDS("--nats-ca", certificate.text, "--nats-cert", certificate.text, "--nats-key", key.text);
    fleet_launch(servers, 0, "all");
    await_owner(servers, 0);
    fleet_ask(servers, 0, "spawn crate 1 0 1");
    fleet_stop(servers);
    assert_null(strstr(server_stderr(&servers->servers[0]), "sesame"));
    snprintf(servers->urls, sizeof servers->urls, "tls://terrane:guessed@localhost:%d", servers->nodes[0].port);
    expect_exit(servers, 0, "all", "uthorization");
    assert_null(strstr(server_stderr(&servers->servers[0]), "guessed"));
}

/* Without its first line, which has the time. The caller frees it. */
static char *export_of(server_process *server, const char *folder) {
    assert_int_equal(server_run(server, WORDS("verify", "--data", folder)), 0);
    assert_int_equal(server_run(server, WORDS("export", "--data", folder)), 0);
    return memory_copy_text(strchr(server_stdout(server), '\n'));
}

static terrane_id fill_single_server(fleet *servers, server_process *single) {
    server_require_tokens(single);
    server_start(single, WORDS("--world", servers->world, "--time-scale", "0"));
    guest ada;
    guest_join(&ada, single, "ada");
    server_ask(single, "call equip {\"account\":\"ada\",\"seconds\":1000}");
    guest_leave(&ada);
    server_ask(single, "teleport ada -100 0 -100");
    server_ask(single, "move crate -300 0 100");
    server_ask(single, "set nw owner=7");
    server_ask(single, "destroy ne");
    server_ask(single, "ban mallory");
    server_ask(single, "call set {\"key\":\"tide\",\"value\":5}");
    server_ask(single, "call raise {\"x\":-200,\"z\":-100}");
    const terrane_id wall = reply_object_id(server_ask(single, "spawn wall 300 0 -100"));
    server_stop(single);
    return wall;
}

static void check_world(fleet *servers, int entrance, int north_west, terrane_id wall) {
    fleet_ask(servers, entrance, "object %" PRIu64, wall);
    assert_true(json_number_value(json_object_get(fleet_ask(servers, entrance, "height -200 -100"), "height")) == 3);
    assert_int_equal(
        json_integer_value(json_object_get(fleet_ask(servers, north_west, "call owned {\"id\":7}"), "result")), 1);
    assert_int_equal(
        json_integer_value(json_object_get(fleet_ask(servers, entrance, "call get {\"key\":\"tide\"}"), "result")), 5);
    assert_int_equal(json_array_size(json_object_get(fleet_ask(servers, entrance, "bans"), "bans")), 1);
    guest ada;
    guest_join(&ada, &servers->servers[entrance], "ada");
    assert_int_equal(terrane_position_units(terrane_client_player(ada.client).confirmed.position).x,
                     -100 * TERRANE_UNITS_PER_M);
    assert_int_equal(json_array_size(json_object_get(fleet_ask(servers, entrance, "inventory ada"), "carried")), 1);
    guest_leave(&ada);
    fleet_ask(servers, entrance, "verify");
    fleet_ask(servers, north_west, "verify");
}

static const json_t *grant(fleet *servers, int index, int order) {
    return fleet_try(servers, index, "call grant {\"account\":\"ada\"} --key order-%d", order);
}

/* Ada is in nw. The spawn's zone, se, refuses the first order, and never hears of the second. */
static void place_orders(fleet *servers) {
    assert_true(json_is_true(json_object_get(grant(servers, 2, 1), "refused")));
    assert_true(json_is_true(json_object_get(grant(servers, 0, 1), "refused")));
    fleet_expect_ok(grant(servers, 1, 1));
    fleet_expect_ok(grant(servers, 1, 2));
}

static void check_orders(fleet *servers, int of_spawn, int of_ada) {
    for (int i = 0; i < 4; i++) {
        const json_t *reply = fleet_expect_ok(grant(servers, i < 2 ? of_spawn : of_ada, 1 + i % 2));
        assert_true(json_is_true(json_object_get(reply, "repeated")));
        assert_int_equal(json_integer_value(json_object_get(reply, "result")), 1001 + i % 2);
    }
    assert_int_equal(json_integer_value(json_object_get(grant(servers, of_ada, 3), "result")), 1003);
    const json_t *events = json_object_get(fleet_ask(servers, of_spawn, "events --after 0"), "events");
    assert_int_equal(json_array_size(events), 2);
    assert_string_equal(text_of(json_array_get(events, 1), "from_zone"), "nw");
    assert_int_equal(json_integer_value(json_object_get(json_array_get(events, 1), "from_number")), 2);
}

/* It also moves the chest 'se' across the border, and the home of the crate that was moved there. */
static testing_path redraw_world(const fleet *servers) {
    char *text = testing_read_file(CLUSTER_WORLD "/world.lua"),
         *rules_text = testing_read_file(CLUSTER_WORLD "/rules/deeds.lua");
    const char *zones = strstr(text, "zones = {");
    buffer edited = {0};
    buffer_print(&edited, "%.*s zones = { ne = { min_x = 0 }, west = { max_x = 0 } }%s", (int)(zones - text), text,
                 strstr(zones, "\n})"));
    buffer_append(&edited, "", 1);
    memcpy(strstr((char *)edited.data, " x = 5, z = 5"), " x =-9", 6);
    memcpy(strstr((char *)edited.data, " x = 2, z = 2"), " x =-2", 6);
    testing_write_file(&servers->folder, "redrawn/world.lua", (const char *)edited.data);
    testing_write_file(&servers->folder, "redrawn/rules/deeds.lua", rules_text);
    buffer_free(&edited);
    free(text);
    free(rules_text);
    return testing_join(&servers->folder, "redrawn");
}

static void a_folder_is_split_gathered_and_redrawn(void **state) {
    fleet *servers = *state;
    server_process *tool = &servers->servers[FLEET_MAX_SERVERS - 1];
    fleet_start_nats(servers, 1, NULL);
    const terrane_id wall = fill_single_server(servers, tool);
    const char *const *split = WORDS("split", "--world", servers->world, "--cluster", servers->urls, "--json");
    assert_int_equal(server_run(tool, split), 0);
    testing_assert_contains(server_stdout(tool), "\"zones\": 4");
    assert_int_equal(server_run(tool, split), 1);
    testing_assert_contains(server_stderr(tool), "add --replace");
    testing_assert_contains(server_stdout(tool), "\"ok\": false");
    assert_int_equal(
        server_run(tool, WORDS("gather", "--world", servers->world, "--cluster", servers->urls, "--data", "same")), 0);
    char *before = export_of(tool, "data"), *after = export_of(tool, "same");
    assert_string_equal(after, before);
    free(before);
    free(after);

    fleet_start_zones(servers);
    check_world(servers, 0, 1, wall);
    place_orders(servers);
    fleet_ask(servers, 0, "set se coins=9");
    const terrane_id built = reply_object_id(fleet_ask(servers, 0, "spawn crate -50 0 50"));
    const char *const *gather =
        WORDS("gather", "--world", servers->world, "--cluster", servers->urls, "--data", "whole", "--json");
    assert_int_equal(server_run(tool, gather), 1);
    testing_assert_contains(server_stderr(tool), "stop every server");
    fleet_stop(servers);
    assert_int_equal(server_run(tool, gather), 0);
    testing_assert_contains(server_stdout(tool), "\"zones\": 4");
    char folders[2200];
    const server_process *of = servers->servers;
    snprintf(folders, sizeof folders, "%.511s/data,%.511s/data,%.511s/data,%.511s/data", of[3].folder.text,
             of[0].folder.text, of[1].folder.text, of[2].folder.text);
    assert_int_equal(
        server_run(tool, WORDS("gather", "--world", servers->world, "--folders", folders, "--data", "rescued")), 0);
    before = export_of(tool, "whole"), after = export_of(tool, "rescued");
    assert_string_equal(after, before);
    free(after);
    assert_int_equal(server_run(tool, WORDS("export", "--data", "whole", "--output", "whole.jsonl")), 0);
    assert_int_equal(server_run(tool, WORDS("import", "whole.jsonl", "--data", "imported")), 0);
    after = export_of(tool, "imported");
    assert_string_equal(after, before);
    free(before);
    free(after);

    const testing_path redrawn = redraw_world(servers);
    servers->world = redrawn.text;
    assert_int_equal(server_run(tool, WORDS("split", "--world", servers->world, "--cluster", servers->urls, "--data",
                                            "whole", "--replace")),
                     0);
    fleet_launch(servers, 0, "ne"); /* On its old folder. */
    fleet_launch(servers, 4, "west");
    FLEET_AWAIT(servers, fleet_has_role(servers, 0, "owner") && fleet_sees_all_zones(servers, 0) &&
                             fleet_sees_all_zones(servers, 4));
    check_world(servers, 0, 4, wall);
    check_orders(servers, 0, 4);
    const json_t *chest = json_object_get(fleet_ask(servers, 0, "object se"), "object");
    assert_true(json_number_value(json_array_get(json_object_get(chest, "pos"), 0)) == -9);
    assert_int_equal(json_integer_value(json_object_get(json_object_get(chest, "props"), "coins")), 9);
    const json_t *crate = json_object_get(fleet_ask(servers, 0, "object crate"), "object");
    assert_true(json_number_value(json_array_get(json_object_get(crate, "pos"), 0)) == -300);
    fleet_ask(servers, 0, "object %" PRIu64, built);
    assert_true(id_counter(reply_object_id(fleet_ask(servers, 0, "spawn crate -50 0 50"))) > id_counter(built));
    fleet_stop(servers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(snapshots_keep_the_stream_short_and_rebuild_an_empty_disk),
        FLEET_TEST(without_nats_changes_are_refused_until_it_returns),
        FLEET_TEST(a_folder_that_does_not_belong_is_refused),
        FLEET_TEST(nats_can_ask_for_tls_a_certificate_and_a_password),
        FLEET_TEST(a_folder_is_split_gathered_and_redrawn),
    };
    return fleet_has_nats() ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
