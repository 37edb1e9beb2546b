/* A real server on a disk that is full, failing or slow. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "data_rig.h"
#include "web.h"

static void expect_admin_health(const server_process *server, int code, const char *part) {
    sim_run run = sim_start(
        WORDS(ADMIN_PROGRAM, "--admin", testing_join(&server->folder, "data/admin.sock").text, "health"), NULL);
    sim_wait(&run);
    assert_int_equal(run.exit_status, code);
    testing_assert_contains(run.err, part);
    sim_free(&run);
}

/* The guest builds until the disk fails. Its last build then waits for the disk, or is refused. */
static void build_until_it_fails(server_process *server, guest *ada, const char *reason) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (json_is_null(json_object_get(server_ask(server, "status"), "disk_failure"))) {
        assert_true(process_now_ms() < deadline_ms);
        if (ada->asked - ada->answered < 16) {
            guest_build(ada);
        }
        guest_update(ada);
    }
    testing_assert_contains(json_string_value(json_object_get(server->reply, "disk_failure")), reason);
    expect_admin_health(server, 1, reason);
    server_send(server, "spawn crate 0 ground 9000");
    testing_assert_contains(rig_refusal(server), reason);
    server_ask(server, "cell 100 100");
}

static void expect_recovery(server_process *server, guest *ada) {
    rig_await_health(server, true);
    expect_admin_health(server, 0, "");
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (ada->answered < ada->asked) {
        assert_true(process_now_ms() < deadline_ms);
        guest_update(ada);
    }
    guest_build_and_wait(ada);
    server_kill(server);
    server_start(server, NULL);
    assert_int_equal(server_status(server, "diffs"), ada->built.count);
    for (size_t i = 0; i < ada->built.count; i++) {
        server_ask(server, "object %" PRIu64, ada->built.items[i]);
    }
    server_ask(server, "verify");
    server_stop(server);
    guest_leave(ada);
}

static void join_with_wood(server_process *server, guest *ada) {
    guest_join(ada, server, "ada");
    server_ask(server, "set ada inventory=[{\"kind\":\"wood\",\"count\":1000000}]");
}

static void a_disk_that_really_fills_refuses_changes_until_it_is_freed(void **state) {
    server_process *server = *state;
    const testing_path data = testing_join(&server->folder, "data"), ballast = testing_join(&data, "ballast");
    rig_set(server, "data", true);
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", data.text, "tmpfs", 0, "size=2m") != 0) {
        print_message("skipped: a small tmpfs cannot be mounted here: %s\n", strerror(errno));
        skip();
    }
    server_start(server, NULL);
    guest ada;
    join_with_wood(server, &ada);
    const int file = open(ballast.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    static const char block[4096];
    while (write(file, block, sizeof block) > 0) {
    }
    assert_int_equal(errno, ENOSPC);
    close(file);
    build_until_it_fails(server, &ada, "cannot write to the data file");
    server_ask(server, "backup rescue"); /* It needs no room on the disk that is full. */
    assert_int_equal(unlink(ballast.text), 0);
    expect_recovery(server, &ada);
    assert_int_equal(umount(data.text), 0);
    rig_run_ok(server, WORDS("verify", "--data", "rescue"));
}

static void a_sync_that_fails_confirms_nothing_until_one_works(void **state) {
    server_process *server = *state;
    rig_start_on_bad_disk(server);
    guest ada;
    join_with_wood(server, &ada);
    rig_set(server, "syncs-fail", true);
    build_until_it_fails(server, &ada, "Input/output error");
    guest_update(&ada);
    assert_int_equal(ada.built.count, 0);
    web_await(web_port(server), "/readyz", 503, "Input/output error");
    web_await(web_port(server), "/healthz", 200, "ok");
    web_expect(web_port(server), "/metrics", NULL, 200, "\nterrane_disk_failing 1\n");
    rig_set(server, "syncs-fail", false);
    web_await(web_port(server), "/readyz", 200, "ok");
    expect_recovery(server, &ada);
}

static void a_slow_disk_delays_replies_and_not_movement(void **state) {
    server_process *server = *state;
    rig_start_on_bad_disk(server);
    guest ada;
    join_with_wood(server, &ada);
    rig_set(server, "syncs-hang", true);
    guest_build(&ada);
    const terrane_position start = terrane_client_player(ada.client).confirmed.position;
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (terrane_vector_within(terrane_position_subtract(terrane_client_player(ada.client).confirmed.position, start),
                                 2 * TERRANE_UNITS_PER_M)) {
        if (terrane_client_inputs_due(ada.client) > 0) {
            terrane_client_move(ada.client, (terrane_input){.z_units = TERRANE_UNITS_PER_M});
        }
        assert_true(process_now_ms() < deadline_ms);
        guest_update(&ada);
    }
    assert_int_equal(ada.answered, 0);
    server_ask(server, "health");
    web_await(web_port(server), "/readyz", 503, "a commit has waited");
    rig_set(server, "syncs-hang", false);
    expect_recovery(server, &ada);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_sync_that_fails_confirms_nothing_until_one_works),
        SERVER_TEST(a_slow_disk_delays_replies_and_not_movement),
        SERVER_TEST(a_disk_that_really_fills_refuses_changes_until_it_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
