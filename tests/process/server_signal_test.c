#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>

#include "guest.h"

static void sigterm_tells_the_clients_and_saves_where_they_stand(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    guest ada;
    guest_join(&ada, server, "ada");
    const terrane_position spawn = terrane_client_player(ada.client).confirmed.position;
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    terrane_player seen = terrane_client_player(ada.client);
    while (seen.pending_inputs > 0 || seen.confirmed.position.offset.x == spawn.offset.x) {
        if (seen.pending_inputs == 0) {
            assert_int_equal(terrane_client_move(ada.client, (terrane_input){.x_units = 100}), TERRANE_OK);
        }
        assert_true(process_now_ms() < deadline_ms);
        guest_update(&ada);
        seen = terrane_client_player(ada.client);
    }
    server_signal(server, SIGTERM);
    guest_wait_until(&ada, TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(ada.client), TERRANE_REASON_STOPPING);
    assert_int_equal(server_wait(server), 0);
    guest_leave(&ada);

    server_start(server, NULL);
    guest_join(&ada, server, "ada");
    assert_true(terrane_position_equal(terrane_client_player(ada.client).confirmed.position, seen.confirmed.position));
    server_stop(server); /* This client is not listening, and must not hold the server up. */
    guest_leave(&ada);
}

static void ctrl_c_stops_it_cleanly_in_the_middle_of_commands(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    for (int i = 0; i < 100; i++) {
        server_send(server, i % 2 == 0 ? "spawn crate %d000 ground 0" : "find any %d000 0 300", i);
    }
    const uint64_t first = reply_object_id(server_expect_ok(server));
    server_signal(server, SIGINT);
    server_signal(server, SIGTERM);
    assert_int_equal(server_wait(server), 0);
    testing_assert_contains(server_stderr(server), "everything is saved");

    server_start(server, NULL);
    server_ask(server, "object %" PRIu64, first);
    server_stop(server);
}

static void an_operator_who_hangs_up_before_the_reply_does_no_harm(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    for (int i = 0; i < 20; i++) {
        server_send(server, "status\ncell %d 0", i);
        server_connect(server);
    }
    server_ask(server, "cell 0 0");
    server_stop(server);
}

static void after_a_stall_only_a_few_ticks_are_made_up(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    const int64_t began_ms = process_now_ms();
    const double began_s = server_status(server, "world_time_s");
    server_signal(server, SIGSTOP);
    process_sleep_us(1500000);
    server_signal(server, SIGCONT);
    process_sleep_us(300000);
    const double passed_s = server_status(server, "world_time_s") - began_s;
    const double running_s = (double)(process_now_ms() - began_ms) / 1000 - 1.5;
    /* Up to 0.3 s may be owed when it stops, and as much again when it goes on. Without a cap it is 1.5 s. */
    assert_true(0 < passed_s && passed_s < running_s + 0.75);
    server_stop(server);
    testing_assert_contains(server_stderr(server), "skipped");
}

/* With a limit of two pages on a file's size, the data file cannot be written, and the short log still can. */
static void set_disk_full(const server_process *server, bool full) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = full ? 8192 : limit.rlim_cur;
    assert_int_equal(prlimit(server->pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

static void a_change_is_confirmed_only_when_a_full_disk_has_room_again(void **state) {
    server_process *server = *state;
    server_start(server, WORDS("--time-scale", "0"));
    const uint64_t chest = reply_object_id(server_ask(server, "spawn chest 0 ground 0"));
    set_disk_full(server, true);
    server_send(server, "set %" PRIu64 " opened=true", chest);
    assert_null(server_receive(server, 500));
    set_disk_full(server, false);
    server_expect_ok(server);
    server_kill(server);

    server_start(server, NULL);
    const json_t *object = json_object_get(server_ask(server, "object %" PRIu64, chest), "object");
    assert_true(json_is_true(json_object_get(json_object_get(object, "props"), "opened")));
    server_stop(server);
}

static void sigterm_on_a_disk_that_will_not_commit_exits_with_1(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    const uint64_t kept = reply_object_id(server_ask(server, "spawn crate 0 ground 0"));
    set_disk_full(server, true);
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    server_send(server, "spawn crate 5 ground 0");
    server_connect(server);
    while (!json_is_string(json_object_get(server_ask(server, "status"), "disk_failure"))) {
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(10000);
    }
    server_signal(server, SIGTERM);
    assert_int_equal(server_wait(server), 1);
    testing_assert_contains(server_stderr(server), "stopped before the last changes were saved (cannot write to");

    server_start(server, NULL);
    server_ask(server, "object %" PRIu64, kept);
    assert_int_equal(server_status(server, "diffs"), 1);
    server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(sigterm_tells_the_clients_and_saves_where_they_stand),
        SERVER_TEST(ctrl_c_stops_it_cleanly_in_the_middle_of_commands),
        SERVER_TEST(an_operator_who_hangs_up_before_the_reply_does_no_harm),
        SERVER_TEST(after_a_stall_only_a_few_ticks_are_made_up),
        SERVER_TEST(a_change_is_confirmed_only_when_a_full_disk_has_room_again),
        SERVER_TEST(sigterm_on_a_disk_that_will_not_commit_exits_with_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
