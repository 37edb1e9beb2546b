/* Tokens from each issuer, against the real server over UDP. */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "access/token.h"
#include "guest.h"

#define KEY PROCESS_KEY
#define NEW_KEY "mJ3v0y0m9c8S2o6J7lq1Zq1m2m0Xo0o5xk7c1G9b6+A="
#define WITH_KEY "--token-key-file", "token.key"

static void start_with_key(server_process *server) {
    testing_write_file(&server->folder, "token.key", "\xef\xbb\xbf# The first issues.\r\n" KEY "\r\n");
    server_start(server, WORDS(WITH_KEY));
}

static void expect_play(const server_process *server, const char *issued) {
    guest visitor;
    guest_connect_by_token(&visitor, server, issued);
    guest_wait_until(&visitor, TERRANE_PLAYING);
    guest_build_and_wait(&visitor);
    guest_leave(&visitor);
}

static void await_log(server_process *server, const char *words) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (strstr(server_stderr(server), words) == NULL) {
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(2000);
    }
}

static void a_token_from_the_command_works_once_and_it_and_a_ban_outlast_a_kill(void **state) {
    server_process *server = *state, *issuer = server + 1;
    start_with_key(server);
    testing_write_file(&issuer->folder, "token.key", KEY "\n");
    assert_int_equal(server_run(issuer, WORDS("token", "Zoë", WITH_KEY)), 0);
    expect_play(server, server_stdout(issuer));
    server_ask(server, "ban mallory");
    server_send(server, "ban \"mallory \""); /* Which would ban nobody. */
    assert_ptr_equal(json_object_get(server_receive(server, PROCESS_PATIENCE_MS), "ok"), json_false());
    server_kill(server);
    start_with_key(server);
    guest_expect_refusal(server, server_stdout(issuer), TERRANE_REASON_TOKEN, "used before");
    const token_text banned = token_issue(KEY, "mallory", 60);
    guest_expect_refusal(server, banned.text, TERRANE_REASON_BANNED, "banned");
    server_ask(server, "unban mallory");
    expect_play(server, banned.text);
    server_stop(server);
}

static void a_token_from_the_python_issuer_is_accepted(void **state) {
    server_process *server = *state;
    start_with_key(server);
    testing_path key_file = testing_join(&server->folder, "token.key");
    char script[] = TESTING_SOURCE_DIR "/protocol/examples/issue_token.py";
    char *words[] = {"/usr/bin/python3", script, key_file.text, "ada", NULL};
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t python;
    assert_int_equal(posix_spawn(&python, words[0], &actions, NULL, words, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    assert_int_equal(waitpid(python, &status, 0), python);
    assert_int_equal(status, 0);
    token_text issued = {0};
    assert_true(read(ends[0], issued.text, sizeof issued.text - 1) > 0);
    close(ends[0]);
    expect_play(server, issued.text);
    server_ask(server, "object ada");
    server_stop(server);
}

static void sighup_swaps_the_keys_and_a_bad_file_keeps_the_old_ones(void **state) {
    server_process *server = *state;
    start_with_key(server);
    const token_text first = token_issue(KEY, "ada", 60), second = token_issue(KEY, "bob", 60);
    testing_write_file(&server->folder, "token.key", "oops\n");
    server_signal(server, SIGHUP);
    await_log(server, "the old keys were kept: key file token.key: line 1");
    guest ada;
    guest_connect_by_token(&ada, server, first.text);
    guest_wait_until(&ada, TERRANE_PLAYING);

    testing_write_file(&server->folder, "token.key", NEW_KEY "\n");
    server_signal(server, SIGHUP);
    await_log(server, "token keys in use: 1");
    guest_expect_refusal(server, second.text, TERRANE_REASON_TOKEN, "not made with a key");
    const token_text third = token_issue(NEW_KEY, "bob", 60);
    expect_play(server, third.text);
    guest_build_and_wait(&ada);
    guest_leave(&ada);
    server_stop(server);
}

static void an_address_past_its_limit_is_told_so(void **state) {
    server_process *server = *state;
    server_start(server, WORDS("--max-per-address", "1"));
    guest ada, bob;
    guest_join(&ada, server, "ada");
    guest_connect(&bob, server, "bob");
    guest_wait_until(&bob, TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(bob.client), TERRANE_REASON_FULL);
    testing_assert_contains(terrane_client_reason_text(bob.client), "from this address");
    guest_leave(&bob);
    guest_build_and_wait(&ada);
    guest_leave(&ada);
    server_stop(server);
}

/* Over real sockets, whose buffer overflows meanwhile. The pause is the workload, and no check depends on speed. */
static void a_client_that_stands_still_for_15_s_stays_connected_and_catches_up(void **state) {
    server_process *server = *state;
    start_with_key(server);
    const token_text issued = token_issue(KEY, "ada", 60);
    guest ada;
    guest_connect_by_token(&ada, server, issued.text);
    guest_wait_until(&ada, TERRANE_PLAYING);
    terrane_id last = 0;
    for (int second = 0; second < 15; second++) {
        process_sleep_us(1000000);
        last = reply_object_id(server_ask(server, "spawn crate %d ground 20", second));
    }
    guest_build_and_wait(&ada);
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (terrane_client_object(ada.client, last) == NULL) {
        assert_true(process_now_ms() < deadline_ms);
        guest_update(&ada);
    }
    assert_int_equal(terrane_client_state(ada.client), TERRANE_PLAYING);
    guest_leave(&ada);
    server_stop(server);
}

static void a_missing_or_short_key_and_wrong_usage_each_get_one_line(void **state) {
    server_process *server = *state;
    server_expect_failure(server, WORDS(WITH_KEY), 1, "key file token.key: No such file");
    server_expect_failure(server, WORDS("token", "ada", "--token-key-file", "."), 1, "Is a directory");
    testing_write_file(&server->folder, "token.key", "hunter2\n");
    server_expect_failure(server, WORDS(WITH_KEY), 1, "too short");
    server_expect_failure(server, WORDS("token", "ada", WITH_KEY), 1, "too short");
    server_expect_failure(server, WORDS("token", "ada"), 2, "--token-key-file");
    server_expect_failure(server, WORDS("token", "\xe2", WITH_KEY), 2, "UTF-8");
    server_expect_failure(server, WORDS("token", "ada", WITH_KEY, "--lifetime", "0"), 2, "1 to 86400");
    server_expect_failure(server, WORDS(WITH_KEY, "--open"), 2, "no guests");
    server_expect_failure(server, WORDS("--timeout", "0"), 2, "1 to 3600");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_token_from_the_command_works_once_and_it_and_a_ban_outlast_a_kill),
        SERVER_TEST(a_token_from_the_python_issuer_is_accepted),
        SERVER_TEST(sighup_swaps_the_keys_and_a_bad_file_keeps_the_old_ones),
        SERVER_TEST(an_address_past_its_limit_is_told_so),
        SERVER_TEST(a_client_that_stands_still_for_15_s_stays_connected_and_catches_up),
        SERVER_TEST(a_missing_or_short_key_and_wrong_usage_each_get_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
