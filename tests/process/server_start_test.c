#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server_process.h"

static void status_describes_the_process(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    assert_string_not_equal(server->address, "127.0.0.1:0");
    const json_t *status = server_ask(server, "status");
    assert_true(json_is_null(json_object_get(status, "http")));
    assert_string_equal(json_string_value(json_object_get(status, "version")), TERRANE_VERSION);
    assert_int_equal(json_integer_value(json_object_get(status, "pid")), server->pid);
    assert_true(json_integer_value(json_object_get(status, "rss_anon_bytes")) > 100000);
    assert_true(json_integer_value(json_object_get(status, "rss_mapped_bytes")) > 100000);
    double p50, p99, max;
    assert_int_equal(
        json_unpack(json_object_get(status, "tick_ms"), "{sF sF sF}", "p50", &p50, "p99", &p99, "max", &max), 0);
    assert_true(0 <= p50 && p50 <= p99 && p99 <= max);
    server_stop(server);
    testing_assert_contains(server_stderr(server), server->address);
    assert_string_equal(server_stdout(server), "");
}

/* These tests start every server from a descriptor. With the caches, memory does not come back after a walk. */
static void a_server_started_from_a_descriptor_drops_the_thread_caches(void **state) {
    server_process *server = *state;
    server_start(server, NULL);
    char path[64], *variable = NULL;
    snprintf(path, sizeof path, "/proc/%d/environ", server->pid);
    FILE *variables = fopen(path, "re");
    assert_non_null(variables);
    bool is_tuned = false;
    for (size_t room = 0; getdelim(&variable, &room, '\0', variables) > 0;) {
        is_tuned |= strstr(variable, "GLIBC_TUNABLES=") == variable || strstr(variable, "LD_PRELOAD=") == variable;
    }
    free(variable);
    fclose(variables);
    assert_true(is_tuned);
    server_stop(server);
}

static void a_port_in_use_gets_one_line(void **state) {
    server_process *first = *state, *second = first + 1;
    server_start(first, NULL);
    server_expect_failure(second, WORDS("--listen", first->address), 1, first->address);
    testing_assert_contains(server_stderr(second), "in use");
    server_stop(first);
}

static void a_second_server_leaves_the_first_and_its_socket_alone(void **state) {
    server_process *first = *state, *second = first + 1;
    server_start(first, NULL);
    const testing_path data = testing_join(&first->folder, "data"), socket = testing_join(&data, "admin.sock");
    server_expect_failure(second, WORDS("--data", data.text), 1, "is locked: another terrane-server is using it");
    server_expect_failure(second, WORDS("--admin", socket.text), 1, "in use by a running server");
    server_connect(first);
    assert_int_equal(server_status(first, "pid"), first->pid);
    server_ask(first, "spawn crate 0 ground 0");
    server_stop(first);
}

static void the_socket_that_a_crash_left_is_replaced(void **state) {
    server_process *server = *state;
    const testing_path socket = testing_join(&server->folder, "data/admin.sock");
    server_start(server, NULL);
    server_kill(server);
    assert_int_equal(access(socket.text, F_OK), 0);
    server_start(server, NULL);
    server_stop(server);
    assert_int_not_equal(access(socket.text, F_OK), 0);
}

static void a_folder_that_is_not_writable_names_its_owner(void **state) {
    server_process *server = *state;
    const testing_path data = testing_join(&server->folder, "data");
    assert_int_equal(chmod(server->folder.text, 0755), 0);
    assert_int_equal(mkdir(data.text, 0), 0);
    assert_int_equal(chmod(data.text, 0555), 0);
    char reason[128];
    snprintf(reason, sizeof(reason),
             "is not writable: it belongs to uid %u with mode 555, and the server runs as uid %u", geteuid(),
             geteuid() == 0 ? UNPRIVILEGED_UID : geteuid());
    server->unprivileged = true;
    server_expect_failure(server, NULL, 1, reason);
    server_expect_failure(server, WORDS("--data", "data/new/world"), 1, reason);

    assert_int_equal(chmod(data.text, 0777), 0);
    testing_write_file(&data, "data.mdb", "somebody else's");
    assert_int_equal(chmod(testing_join(&data, "data.mdb").text, 0555), 0);
    server_expect_failure(server, NULL, 1, reason);
    testing_assert_contains(server_stderr(server), "data.mdb");
}

static void it_runs_under_any_uid(void **state) {
    server_process *server = *state;
    assert_int_equal(chmod(server->folder.text, 0777), 0);
    server->unprivileged = true;
    server_start(server, NULL);
    server_ask(server, "spawn crate 0 ground 0");
    server_stop(server);
}

static void a_truncated_data_file_gets_one_line(void **state) {
    server_process *server = *state;
    const testing_path file = testing_join(&server->folder, "data/data.mdb");
    server_start(server, NULL);
    server_stop(server);
    assert_int_equal(truncate(file.text, 3 * 4096), 0);
    server_expect_failure(server, NULL, 1, "truncated");
    assert_int_equal(truncate(file.text, 0), 0);
    server_expect_failure(server, NULL, 1, "is empty");
}

static void a_socket_that_cannot_be_made_gets_one_line(void **state) {
    server_process *server = *state;
    char long_path[200] = "";
    memset(long_path, 'a', sizeof(long_path) - 1);
    server_expect_failure(server, WORDS("--admin", long_path), 1, "too long");
    server_expect_failure(server, WORDS("--admin", "absent/admin.sock"), 1, "absent/admin.sock");
    server_start(server, NULL);
    server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(status_describes_the_process),
        SERVER_TEST(a_server_started_from_a_descriptor_drops_the_thread_caches),
        SERVER_TEST(a_port_in_use_gets_one_line),
        SERVER_TEST(a_second_server_leaves_the_first_and_its_socket_alone),
        SERVER_TEST(the_socket_that_a_crash_left_is_replaced),
        SERVER_TEST(a_folder_that_is_not_writable_names_its_owner),
        SERVER_TEST(it_runs_under_any_uid),
        SERVER_TEST(a_truncated_data_file_gets_one_line),
        SERVER_TEST(a_socket_that_cannot_be_made_gets_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
