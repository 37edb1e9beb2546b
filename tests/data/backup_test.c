/* Backups of a real server: under load, held up half way, and cut off. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "data_rig.h"

#define BOTS 8
#define BACKUPS 3

static int64_t count_wood(const json_t *holder, const char *prop_name) {
    const json_t *stacks = json_object_get(json_object_get(holder, "props"), prop_name);
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        if (strcmp(json_string_value(json_object_get(stack, "kind")), "wood") == 0) {
            total += json_integer_value(json_object_get(stack, "count"));
        }
    }
    return total;
}

static int64_t wood_in_the_world(server_process *server, const json_t *players) {
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(players); i++) {
        const char *id = json_string_value(json_object_get(json_array_get(players, i), "id"));
        total += count_wood(json_object_get(server_ask(server, "object %s", id), "object"), "inventory");
    }
    const json_t *found = json_object_get(server_ask(server, "find any 10 4 30"), "objects");
    for (size_t i = 0; i < json_array_size(found); i++) {
        total += count_wood(json_array_get(found, i), "items");
    }
    return total;
}

static void a_backup_under_trading_bots_restores_with_items_that_add_up(void **state) {
    static const char trading[] = TESTING_SOURCE_DIR "/tests/bots/conservation.lua";
    static const char *const names[BACKUPS] = {"first", "second", "third"};
    server_process *server = *state;
    server_start(server, NULL);
    const testing_path socket = testing_join(&server->folder, "data/admin.sock");
    sim_run bots = sim_start(
        WORDS(SIM_PROGRAM, "run", trading, "--bots", "8", "--server", server->address, "--admin", socket.text),
        "CONSERVATION_S=60");
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    json_t *players = NULL;
    while (json_array_size(players) < BOTS || server_status(server, "diffs") < 2) {
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(20000);
        json_decref(players);
        players = json_incref(json_object_get(server_ask(server, "players"), "players"));
    }
    terrane_id last_confirmed[BACKUPS];
    for (int i = 0; i < BACKUPS; i++) {
        process_sleep_us(400000);
        last_confirmed[i] = reply_object_id(server_ask(server, "spawn crate 0 ground 9000"));
        server_ask(server, "backup %s", names[i]);
    }
    server_ask(server, "verify");
    sim_free(&bots);
    server_stop(server);
    const testing_path data = testing_join(&server->folder, "data");
    for (int i = 0; i < BACKUPS; i++) {
        testing_remove_folder(&data);
        rig_rename(server, names[i], "data");
        rig_run_ok(server, WORDS("verify"));
        server_start(server, NULL);
        assert_int_equal(wood_in_the_world(server, players), 8 * BOTS + 12); /* Each starts with 8, and the chest 12. */
        server_ask(server, "object %ju", (uintmax_t)last_confirmed[i]);
        assert_true(reply_object_id(server_ask(server, "spawn crate 0 ground 9000")) > last_confirmed[BACKUPS - 1]);
        server_stop(server);
    }
    json_decref(players);
}

/* Leaves a backup to `copy` hanging in the middle of its read. */
static sim_run start_stuck_backup(server_process *server) {
    rig_set(server, "copies-hang", true);
    rig_set(server, "copy-is-awaited", true);
    const sim_run run = sim_start(WORDS("sh", "-c", "cd \"$0\" && exec \"$1\" --admin data/admin.sock backup copy",
                                        server->folder.text, ADMIN_PROGRAM),
                                  NULL);
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (rig_exists(server, "copy-is-awaited")) {
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(2000);
    }
    return run;
}

static off_t data_file_bytes(const server_process *server) {
    struct stat status;
    assert_int_equal(stat(testing_join(&server->folder, "data/data.mdb").text, &status), 0);
    return status.st_size;
}

static void the_map_grows_and_cells_load_while_a_backup_is_stuck(void **state) {
    server_process *server = *state;
    rig_start_on_bad_disk(server);
    server_ask(server, "spawn crate 0 ground 0");
    sim_run backup = start_stuck_backup(server);
    server_send(server, "verify");
    testing_assert_contains(rig_refusal(server), "'backup' is under way");
    int spawned = 1;
    for (const off_t before = data_file_bytes(server); data_file_bytes(server) < 4 * before; spawned++) {
        assert_true(spawned < 5000);
        server_ask(server, "spawn crate %d ground 0", spawned * 128);
    }
    rig_set(server, "copies-hang", false);
    sim_wait(&backup);
    assert_int_equal(backup.exit_status, 0);
    testing_assert_contains(backup.out, testing_join(&server->folder, "copy").text);
    sim_free(&backup);
    server_kill(server);
    server_start(server, NULL);
    assert_int_equal(server_status(server, "diffs"), spawned);
    server_ask(server, "verify");
    server_stop(server);
    rig_run_ok(server, WORDS("export", "--data", "copy", "--json", "--output", "copy.jsonl"));
    testing_assert_contains(server_stdout(server), "\"lines\":4,"); /* The first crate, and its line in the journal. */
}

static void half_a_backup_is_never_taken_for_a_whole_one(void **state) {
    server_process *server = *state;
    rig_start_on_bad_disk(server);
    server_send(server, "backup data");
    testing_assert_contains(rig_refusal(server), "'data' is not empty");
    rig_set(server, "copies-fail", true);
    server_send(server, "backup copy");
    testing_assert_contains(rig_refusal(server), "No space left on device");
    assert_false(rig_exists(server, "copy"));
    rig_set(server, "copies-fail", false);

    sim_run backup = start_stuck_backup(server);
    server_stop(server);
    sim_wait(&backup);
    assert_int_equal(backup.exit_status, 1);
    sim_free(&backup);
    server_expect_failure(server, WORDS("verify", "--data", "copy"), 1, "did not finish");
    server_expect_failure(server, WORDS("--data", "copy"), 1, "did not finish");
    rig_run_ok(server, WORDS("backup", "copy"));
    rig_run_ok(server, WORDS("verify", "--data", "copy"));
    assert_false(rig_exists(server, "copy/unfinished") || rig_exists(server, "copy/lock.mdb"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_backup_under_trading_bots_restores_with_items_that_add_up),
        SERVER_TEST(the_map_grows_and_cells_load_while_a_backup_is_stuck),
        SERVER_TEST(half_a_backup_is_never_taken_for_a_whole_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
