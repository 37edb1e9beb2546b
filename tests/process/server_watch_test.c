/* What an operator sees of a real server: probes, metrics, the map's routes, and the logs. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"
#include "web.h"

#define RIGHT_PASSWORD                                                                                                 \
    "Host: example.test\r\nAuthorization: Basic b3A6Y29ycmVjdCBob3JzZQ==\r\n" /* op:correct horse                      \
                                                                               */
#define WRONG_PASSWORD "Host: localhost\r\nAuthorization: Basic b3A6Y29ycmVjdCBob3Jz\r\n"

static uint16_t start(server_process *server) {
    server_start(server, WORDS("--http", "127.0.0.1:0"));
    return web_port(server);
}

/* Reading the keys from a pipe with no writer holds the loop, and nothing else. */
static void the_probes_fail_while_the_tick_is_stuck(void **state) {
    server_process *server = *state;
    server_require_tokens(server);
    const uint16_t port = start(server);
    web_await(port, "/readyz", 200, "ok\n");
    const testing_path keys = testing_join(&server->folder, "token.key");
    assert_true(unlink(keys.text) == 0 && mkfifo(keys.text, 0600) == 0);
    server_signal(server, SIGHUP);
    web_await(port, "/healthz", 503, "no tick has ended for");
    web_expect(port, "/readyz", NULL, 503, "no tick has ended for");
    close(open(keys.text, O_WRONLY));
    web_await(port, "/healthz", 200, "ok\n");
    server_stop(server);
}

static void the_metrics_and_the_inventory_follow_what_players_do(void **state) {
    server_process *server = *state;
    const uint16_t port = start(server);
    guest ada;
    guest_join(&ada, server, "ada");
    server_ask(server, "set ada inventory=[]");
    guest_build(&ada);
    while (ada.answered == 0) {
        guest_update(&ada);
    }
    server_ask(server, "set ada inventory=[{\"kind\":\"wood\",\"count\":100}]");
    guest_build_and_wait(&ada);
    static const char *const lines[] = {"\nterrane_players 1\n", "\nterrane_logins_total 1\n", "\nterrane_diffs 1\n",
                                        "{result=\"ok\"} 1\n", "{result=\"refused\"} 1\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        web_expect(port, "/metrics", NULL, 200, lines[i]);
    }
    server_ask(server, "kick ada");
    web_expect(port, "/metrics", NULL, 200, "\nterrane_refusals_total{reason=\"kicked\"} 1\n");
    const json_t *stack = json_array_get(json_object_get(server_ask(server, "inventory ada"), "inventory"), 0);
    assert_int_equal(json_integer_value(json_object_get(stack, "count")), 99);
    assert_true(json_is_false(json_object_get(server->reply, "online")));

    const web_reply reply = web_request(port, "GET", "/metrics", NULL);
    static const char *const moved[] = {"_bytes_total 0\n", "_seconds_count 0\n", "{phase=\"send\"} 0\n"};
    for (size_t i = 0; i < COUNT_OF(moved); i++) {
        assert_null(strstr(reply.text, moved[i]));
    }
    char *manual = testing_read_file(TESTING_SOURCE_DIR "/docs/monitoring.md"), name[64];
    for (const char *at = reply.text; (at = strstr(at + 1, "# TYPE ")) && sscanf(at, "# TYPE %63s", name) == 1;) {
        testing_assert_contains(manual, name);
    }
    free(manual);
    free(reply.text);
    guest_leave(&ada);
    server_stop(server);
}

static void on_loopback_the_map_is_for_this_machine_and_changes_nothing(void **state) {
    server_process *server = *state;
    const uint16_t port = start(server);
    web_expect(port, "/", "Host: 127.0.0.1:8080\r\n", 200, "<title>Terrane");
    web_expect(port, "/leaflet.min.js", NULL, 200, "text/javascript");
    web_expect(port, "/../CMakeLists.txt", NULL, 404, "nothing here");
    web_expect(port, "/map/world", "Host: localhost.example.test\r\n", 403, "as localhost");
    web_expect(port, "/map/world", "Host: localhost\r\nSec-Fetch-Site: cross-site\r\n", 403, "own page");
    web_expect(port, "/map/ask?command=diff+first-chest", NULL, 200, "\"kind\":\"chest\"");
    web_expect(port, "/map/ask?command=destroy+first-chest", NULL, 403, "use terrane-admin");
    web_expect(port, "/map/ask?command=region+reset+0+0+--apply", NULL, 403, "use terrane-admin");
    web_expect(port, "/map/ask", NULL, 400, "no command");
    web_expect(port, "/map/heights?level=22&x=0&z=0", NULL, 400, "'level' must be a whole number from 0 to 21");
    web_expect(port, "/map/heights?level=21&x=2&z=0", NULL, 400, "'x' must be a whole number from -2 to 1");
    web_expect(port, "/map/heights?level=21&x=1&z=-2", NULL, 200, "octet-stream");
    web_expect(port, "/map/far?level=2&x=-488282&z=488281", NULL, 200, "\"cover\":\"");
    const web_reply posted = web_request(port, "POST", "/metrics", NULL);
    assert_int_equal(posted.status, 405);
    free(posted.text);
    assert_int_equal(server_status(server, "diffs") + server_status(server, "cells_loaded"), 0);
    server_stop(server);
}

static void the_maps_heights_are_the_worlds(void **state) {
    server_process *server = *state;
    const uint16_t port = start(server);
    for (int level = 0; level <= 12; level += 6) {
        char path[64];
        snprintf(path, sizeof path, "/map/heights?level=%d&x=-1&z=2", level);
        const web_reply tile = web_request(port, "GET", path, NULL);
        assert_int_equal(tile.body.size, 4 * 131 * 131);
        const int column = 100, row = 70, spacing_m = 2 << level;
        const int32_t steps = (int32_t)bytes_read_big(tile.body.data + 4 * ((row + 1) * 131 + column + 1), 4);
        server_ask(server, "height %d %d", (column - 128) * spacing_m, (row + 256) * spacing_m);
        assert_true(json_real_value(json_object_get(server->reply, "height")) == steps / 128.0);
        free(tile.text);
    }
    server_stop(server);
}

static void off_loopback_the_map_needs_a_password_and_the_probes_do_not(void **state) {
    server_process *server = *state;
    server_start(server, WORDS("--http", "0.0.0.0:0"));
    web_expect(web_port(server), "/", NULL, 403, "--http-password-file");
    web_await(web_port(server), "/readyz", 200, "ok");
    server_stop(server);

    testing_write_file(&server->folder, "password",
                       "\xef\xbb\xbf"
                       "correct horse\r\n");
    server_start(server, WORDS("--http", "0.0.0.0:0", "--http-password-file", "password"));
    const uint16_t port = web_port(server);
    web_expect(port, "/map/live?west=0&north=0&east=0&south=0", NULL, 401, "WWW-Authenticate: Basic");
    web_expect(port, "/", WRONG_PASSWORD, 401, "needs its password");
    web_expect(port, "/map/live?west=0&north=0&east=0&south=0", RIGHT_PASSWORD, 200, "\"players\":[]");
    web_await(port, "/healthz", 200, "ok");
    web_expect(port, "/metrics", NULL, 200, "terrane_players 0");

    char taken[32];
    snprintf(taken, sizeof taken, "127.0.0.1:%u", port);
    server_expect_failure(&server[1], WORDS("--http", taken), 1, "Address already in use");
    server_stop(server);
    testing_write_file(&server->folder, "password", "short\n");
    server_expect_failure(server, WORDS("--http", taken, "--http-password-file", "password"), 1,
                          "12 to 256 characters");
    server_expect_failure(server, WORDS("--http-password-file", "password"), 2, "add --http");
    server_expect_failure(server, WORDS("--http", "8080"), 2, "expected HOST:PORT");
}

static json_t *parse_lines(const char *text) {
    json_t *entries = json_array();
    for (const char *end; (end = strchr(text, '\n')) != NULL; text = end + 1) {
        assert_int_equal(json_array_append_new(entries, json_loadb(text, (size_t)(end - text), 0, NULL)), 0);
    }
    return entries;
}

static void changes_are_audited_and_the_log_can_be_json(void **state) {
    server_process *server = *state;
    server->unprivileged = true;
    assert_int_equal(chmod(server->folder.text, 0777), 0);
    server_start(server, WORDS("--log-format", "json"));
    server_ask(server, "spawn crate 1 ground 2");
    server_ask(server, "object first-chest");
    server_send(server, "destroy nothing");
    server_receive(server, PROCESS_PATIENCE_MS);
    server_ask(server, "ban \"a\\\\\\\"b\"");
    server_kill(server);

    char *text = testing_read_file(testing_join(&server->folder, "data/audit.log").text);
    json_t *entries = parse_lines(text), *log = parse_lines(server_stderr(server));
    assert_int_equal(json_array_size(entries), 3);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(entries, 0), "uid")), getuid());
    assert_int_equal(json_integer_value(json_object_get(json_array_get(entries, 0), "pid")), getpid());
    testing_assert_contains(text, "\"command\":\"spawn crate 1 ground 2\",\"ok\":true,\"id\":\"");
    testing_assert_contains(text, "\"command\":\"destroy nothing\",\"ok\":false,\"error\":\"no object");
    assert_string_equal(json_string_value(json_object_get(json_array_get(log, json_array_size(log) - 1), "message")),
                        "a\\\"b was banned");
    json_decref(entries);
    json_decref(log);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(the_probes_fail_while_the_tick_is_stuck),
        SERVER_TEST(the_metrics_and_the_inventory_follow_what_players_do),
        SERVER_TEST(on_loopback_the_map_is_for_this_machine_and_changes_nothing),
        SERVER_TEST(the_maps_heights_are_the_worlds),
        SERVER_TEST(off_loopback_the_map_needs_a_password_and_the_probes_do_not),
        SERVER_TEST(changes_are_audited_and_the_log_can_be_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
