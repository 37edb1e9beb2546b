#include <unistd.h>

#include "guest.h"

static void expect_usage_error(server_process *server, const char *const *arguments, const char *line) {
    server_expect_failure(server, arguments, 2, line);
    assert_int_not_equal(access(testing_join(&server->folder, "data").text, F_OK), 0);
}

static void a_wrong_flag_gets_one_line_and_the_nearest_right_one(void **state) {
    expect_usage_error(*state, WORDS("--lisen", "x"), "unknown flag '--lisen'; did you mean '--listen'?");
    expect_usage_error(*state, WORDS("--time_scale=2"), "unknown flag '--time_scale'; did you mean '--time-scale'?");
    expect_usage_error(*state, WORDS("-data", "x"), "unknown flag '-data'; did you mean '--data'?");
    expect_usage_error(*state, WORDS("--max", "3"), "unknown flag '--max'; did you mean '--max-players'?");
    expect_usage_error(*state, WORDS("--frobnicate"), "unknown flag '--frobnicate'; --help lists the flags");
    expect_usage_error(*state, WORDS("--two\nlines"), "unknown flag '--two?lines'");
    expect_usage_error(*state, WORDS("check", "--listen", "x"), "unknown flag '--listen'");
}

static void a_wrong_command_gets_one_line(void **state) {
    expect_usage_error(*state, WORDS("chekc"), "unknown command 'chekc'; did you mean 'check'?");
    expect_usage_error(*state, WORDS("--", "my-world"), "unknown command 'my-world'; --help lists the commands");
    expect_usage_error(*state, WORDS("--world", "w", "check"), "the command 'check' must come before any flag");
    expect_usage_error(*state, WORDS("check", "my-world"), "unexpected argument 'my-world'");
    expect_usage_error(*state, WORDS("check"), "check needs --world DIR");
}

static void a_missing_or_unwanted_value_gets_one_line(void **state) {
    expect_usage_error(*state, WORDS("--data"), "--data needs a value: --data DIR");
    expect_usage_error(*state, WORDS("--data="), "--data needs a value");
    expect_usage_error(*state, WORDS("--data", "--open"), "--data needs a value");
    expect_usage_error(*state, WORDS("--open=no"), "--open takes no value");
}

static void a_value_out_of_range_gets_one_line(void **state) {
    for (const char *const *count = WORDS("0", "4001", "-1", "2.5", "many", "18446744073709551617"); *count; count++) {
        expect_usage_error(*state, WORDS("--max-players", *count), "expected a whole number from 1 to 4000");
    }
    for (const char *const *scale = WORDS("-1", "nan", "inf", "1e9", "0.00001", "2x"); *scale; scale++) {
        expect_usage_error(*state, WORDS("--time-scale", *scale), "expected 0, or a number from 0.001 to 100000");
    }
    for (const char *const *address = WORDS("7777", ":0", "127.0.0.1:", "127.0.0.1:65536"); *address; address++) {
        expect_usage_error(*state, WORDS("--listen", *address), "expected HOST:PORT");
    }
    expect_usage_error(*state, WORDS("--listen", "[::1]:0"), "expected an IPv4 address");
}

static void listening_beyond_loopback_needs_open(void **state) {
    server_process *server = *state;
    expect_usage_error(server, WORDS("--listen", "0.0.0.0:0"), "or --open to allow that");
    server->variables = WORDS("TERRANE_LISTEN=0.0.0.0:0", "TERRANE_OPEN=false");
    expect_usage_error(server, NULL, "or --open to allow that");
}

static void a_wrong_variable_is_named(void **state) {
    server_process *server = *state;
    server->variables = WORDS("TERRANE_MAX_PLAYERS=lots");
    expect_usage_error(server, NULL, "TERRANE_MAX_PLAYERS='lots': expected a whole number");
    server->variables = WORDS("TERRANE_OPEN=maybe");
    expect_usage_error(server, NULL, "TERRANE_OPEN='maybe': expected 1 or 0");
}

static void variables_set_what_flags_leave_open(void **state) {
    server_process *server = *state;
    server->variables = WORDS("TERRANE_MAX_PLAYERS=1", "TERRANE_TIME_SCALE=50", "TERRANE_WORLD=");
    server_start(server, WORDS("--time-scale", "0"));
    guest first, second;
    guest_join(&first, server, "ada");
    guest_connect(&second, server, "bob");
    guest_wait_until(&second, TERRANE_CLOSED);
    assert_int_equal(terrane_client_reason(second.client), TERRANE_REASON_FULL);
    guest_build_and_wait(&first); /* So at least one tick has passed. */
    assert_true(server_status(server, "world_time_s") == 0);
    guest_leave(&first);
    guest_leave(&second);
    server_stop(server);
}

static void help_and_version_go_to_stdout(void **state) {
    server_process *server = *state;
    assert_int_equal(server_run(server, WORDS("--help")), 0);
    for (const char *const *part = WORDS("--listen HOST:PORT", "127.0.0.1:7777", "TERRANE_DATA", "check", "Examples:");
         *part; part++) {
        testing_assert_contains(server_stdout(server), *part);
    }
    assert_string_equal(server_stderr(server), "");
    assert_int_equal(server_run(server, WORDS("check", "-h")), 0);
    testing_assert_contains(server_stdout(server), "Usage: terrane-server check --world DIR");
    assert_int_equal(server_run(server, WORDS("--version")), 0);
    assert_string_equal(server_stdout(server), "terrane-server " TERRANE_VERSION "\n");
}

static void check_passes_the_default_world(void **state) {
    server_process *server = *state;
    const char *world = TESTING_SOURCE_DIR "/worlds/default";
    assert_int_equal(server_run(server, WORDS("check", "--world", world)), 0);
    testing_assert_contains(server_stdout(server), "no mistakes");
    assert_int_equal(server_run(server, WORDS("check", "--json", "--world", world)), 0);
    assert_string_equal(server_stdout(server), "{\"ok\": true, \"mistakes\": []}\n");
}

static void a_world_with_a_mistake_fails_the_check_and_does_not_start(void **state) {
    server_process *server = *state;
    testing_write_file(&server->folder, "broken/world.lua", "\n\nthis is not Lua");
    server_expect_failure(server, WORDS("check", "--world", "broken"), 1, "world.lua:3:");
    server_expect_failure(server, WORDS("--world", "broken"), 1, "world.lua:3:");
    server_expect_failure(server, WORDS("--world", "absent"), 1, "absent");
    assert_int_not_equal(access(testing_join(&server->folder, "data").text, F_OK), 0);

    assert_int_equal(server_run(server, WORDS("check", "--world", "broken", "--json")), 1);
    json_t *result = json_loads(server_stdout(server), 0, NULL);
    assert_true(json_is_false(json_object_get(result, "ok")));
    testing_assert_contains(json_string_value(json_array_get(json_object_get(result, "mistakes"), 0)), "world.lua:3:");
    json_decref(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_wrong_flag_gets_one_line_and_the_nearest_right_one),
        SERVER_TEST(a_wrong_command_gets_one_line),
        SERVER_TEST(a_missing_or_unwanted_value_gets_one_line),
        SERVER_TEST(a_value_out_of_range_gets_one_line),
        SERVER_TEST(listening_beyond_loopback_needs_open),
        SERVER_TEST(a_wrong_variable_is_named),
        SERVER_TEST(variables_set_what_flags_leave_open),
        SERVER_TEST(help_and_version_go_to_stdout),
        SERVER_TEST(check_passes_the_default_world),
        SERVER_TEST(a_world_with_a_mistake_fails_the_check_and_does_not_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
