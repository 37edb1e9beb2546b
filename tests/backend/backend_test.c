/* A backend over HTTP, with a real server: the routes, and the shop of examples/ through kill -9.
 * For a longer run, set SHOP_KILLS. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "market.h"
#include "sim_run.h"
#include "web.h"

#define KEY "0123456789abcdef0123456789abcdef"
#define OTHER_KEY "fedcba9876543210fedcba9876543210"
#define WITH(key) "Host: game\r\nAuthorization: Bearer " key "\r\n"
#define AS_ORDER(id) WITH(KEY) "Idempotency-Key: " id "\r\n"
#define GEMS(account, count) "{\"account\": \"" account "\",\n \"item\": \"gem\", \"count\": " #count "}"
#define ORDERS 1000     /* A page of events. */
#define DEFAULT_KILLS 8 /* A life grants few orders, and starting the server is most of the cost. */
#define ACCOUNTS 4

static const char *const accounts[ACCOUNTS] = {"ada", "bob", "cat", "dan"};

static void start_shop(server_process *server, const char *address) {
    server_start(server, WORDS("--world", "world", "--http", address, "--backend-key-file", "backend.key"));
}

/* Its customers have played once, and are offline. */
static void found_shop(server_process *server, const char *address) {
    static const char rules[] = TESTING_SOURCE_DIR "/examples/shop/rules/shop.lua";
    const testing_path world = testing_join(&server->folder, "world");
    sim_copy_default_world(&world);
    sim_run_to_success(WORDS("cp", rules, testing_join(&server->folder, "world/rules").text));
    testing_write_file(&server->folder, "backend.key", KEY "\r\n");
    start_shop(server, address);
    for (size_t i = 0; i < ACCOUNTS; i++) {
        guest customer;
        guest_join(&customer, server, accounts[i]);
        guest_leave(&customer);
    }
}

static void expect_post(uint16_t port, const char *path, const char *headers, const char *body, int status,
                        const char *part) {
    const web_reply reply = web_receive(web_send(port, "POST", path, headers, body));
    testing_assert_contains(reply.text, part);
    assert_int_equal(reply.status, status);
    free(reply.text);
}

static void expect_an_endless_body_to_be_cut_off(uint16_t port) {
    static const char piece[65536];
    const int fd = web_send(port, "POST", "/call/grant", WITH("") "Content-Length: 1000000000\r\n", NULL);
    for (int pieces = 0; send(fd, piece, sizeof piece, MSG_NOSIGNAL) > 0; pieces++) {
        assert_true(pieces < 2000); /* Far more than the kernel's buffers hold. */
    }
    close(fd);
}

static void nothing_is_offered_without_the_key(void **state) {
    server_process *server = *state;
    server_expect_failure(server, WORDS("--backend-key-file", "backend.key"), 2, "add --http");
    testing_write_file(&server->folder, "backend.key", "hunter2\n");
    server_expect_failure(server, WORDS("--http", "127.0.0.1:0", "--backend-key-file", "backend.key"), 1,
                          "key file backend.key: line 1: the key is too short");
    server_start(server, WORDS("--http", "127.0.0.1:0"));
    web_expect(web_port(server), "/events", WITH(KEY), 404, "without --backend-key-file");
    expect_post(web_port(server), "/call/grant", WITH(""), "{}", 404, "without --backend-key-file");
    server_stop(server);

    found_shop(server, "127.0.0.1:0");
    const uint16_t port = web_port(server);
    expect_post(port, "/call/grant", NULL, GEMS("ada", 1), 401, "WWW-Authenticate: Bearer");
    expect_post(port, "/call/grant", WITH(OTHER_KEY), GEMS("ada", 1), 401, "send a backend key");
    expect_an_endless_body_to_be_cut_off(port);
    web_expect(port, "/events", WITH(""), 401, "\"ok\":false");
    web_expect(port, "/events", WITH(KEY "0"), 401, "\"ok\":false");
    web_expect(port, "/map/ask?command=events", NULL, 403, "cannot give that command");
    testing_write_file(&server->folder, "backend.key", OTHER_KEY "\n" KEY " # the old one\n");
    web_expect(port, "/events", WITH(KEY), 200, "\"events\":[]");
    testing_write_file(&server->folder, "backend.key", OTHER_KEY);
    web_expect(port, "/events", WITH(KEY), 401, "\"ok\":false");
    web_expect(port, "/events", WITH(OTHER_KEY), 200, "\"events\":[]");
    testing_write_file(&server->folder, "backend.key", "");
    web_expect(port, "/events", WITH(""), 503, "cannot read its backend keys");
    assert_int_equal(market_count(server, "ada", "gem"), 0);
    server_stop(server);
}

static void the_status_of_a_call_says_whether_to_send_it_again(void **state) {
    server_process *server = *state;
    found_shop(server, "127.0.0.1:0");
    const uint16_t port = web_port(server);
    expect_post(port, "/call/grant", AS_ORDER("a \"b\" --c"), GEMS("ada", 2), 200, "\"result\":2,\"repeated\":false");
    expect_post(port, "/call/grant", AS_ORDER("a \"b\" --c"), GEMS("ada", 2), 200, "\"result\":2,\"repeated\":true");
    expect_post(port, "/call/grant", AS_ORDER("a \"b\" --c"), GEMS("ada", 3), 400, "already used");
    expect_post(port, "/call/grant", AS_ORDER("2"), GEMS("eve", 1), 422, "\"no such account\",\"refused\":true");
    expect_post(port, "/call/grant", AS_ORDER("3"), "7", 503, "\"refused\":false");
    expect_post(port, "/call/grunt", AS_ORDER("3"), "{}", 503, "did you mean 'grant'");
    expect_post(port, "/call/grant", AS_ORDER("3"), "{count}", 400, "JSON is malformed at byte");
    expect_post(port, "/call/grant", AS_ORDER("3"), "", 400, "JSON is malformed");
    expect_post(port, "/call/grant", AS_ORDER("3"), "\"\xff\"", 400, "UTF-8");
    expect_post(port, "/call/grant", AS_ORDER(""), GEMS("ada", 1), 400, "is empty");
    expect_post(port, "/call/grant", AS_ORDER(KEY KEY KEY KEY "5"), GEMS("ada", 1), 400, "1 to 128 bytes");
    expect_post(port, "/call/grant?key=3", WITH(KEY), GEMS("ada", 1), 400, "Idempotency-Key");
    expect_post(port, "/call/grant%0Aban%20ada", WITH(KEY), "{}", 503, "no on_call handler");
    char large[100000] = {0};
    expect_post(port, "/call/grant", WITH(KEY), memset(large, ' ', sizeof large - 1), 413, "32 KiB");
    web_expect(port, "/call/grant", WITH(KEY), 405, "Allow: POST");
    assert_int_equal(market_count(server, "ada", "gem"), 2);
    server_stop(server);
}

static void events_are_waited_for_and_a_lost_cursor_is_an_error(void **state) {
    server_process *server = *state;
    found_shop(server, "127.0.0.1:0");
    const uint16_t port = web_port(server);
    const int first = web_send(port, "GET", "/events?after=0&wait=300", WITH(KEY), NULL);
    web_expect(port, "/events?wait=1.2", WITH(KEY), 200, "\"events\":[],\"cursor\":\"0\"");
    expect_post(port, "/call/grant", WITH(KEY), GEMS("bob", 5), 200, "\"result\":5");
    const web_reply woken = web_receive(first);
    testing_assert_contains(woken.text, "\"name\":\"granted\",\"data\":{\"account\":\"bob\",\"count\":5");
    free(woken.text);
    web_expect(port, "/events?after=2", WITH(KEY), 410, "\"cursor_lost\":true");
    web_expect(port, "/events?after=x", WITH(KEY), 400, "is not a cursor");
    web_expect(port, "/events?after=", WITH(KEY), 400, "is empty");
    web_expect(port, "/events?cursor=1", WITH(KEY), 400, "the parameters are");
    web_expect(port, "/events?wait=301", WITH(KEY), 400, "from 0 to 300");
    web_expect(port, "/events?limit=0", WITH(KEY), 400, "from 1 to 1000");

    const int gone = web_send(port, "GET", "/events?after=1&wait=300", WITH(KEY), NULL);
    const int last = web_send(port, "GET", "/events?after=1&wait=300", WITH(KEY), NULL);
    web_expect(port, "/events?after=1&wait=0.2", WITH(KEY), 200, "\"events\":[]");
    assert_int_equal(shutdown(gone, SHUT_WR), 0);
    free(web_receive(gone).text);
    server_stop(server); /* Nor does a wait hold that up. */
    close(last);
}

/* The shop */

/* Bound and not listening, which keeps the port for the server while it is down. */
static int reserve_port(uint16_t *port_out) {
    struct sockaddr_in name = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&name, sizeof name), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&name, &(socklen_t){sizeof name}), 0);
    *port_out = ntohs(name.sin_port);
    return fd;
}

/* Order N is for N gems. */
static void write_orders(const server_process *server) {
    buffer text = {0};
    for (int order = 1; order <= ORDERS; order++) {
        buffer_print(&text, "{\"id\": \"order-%d\", \"account\": \"%s\", \"item\": \"gem\", \"count\": %d}\n", order,
                     accounts[order % ACCOUNTS], order);
    }
    buffer_append(&text, "", 1);
    testing_write_file(&server->folder, "orders.jsonl", (const char *)text.data);
    buffer_free(&text);
}

static sim_run start_backend(const server_process *server, const char *address) {
    static const char script[] = TESTING_SOURCE_DIR "/examples/shop/backend.py";
    return sim_start(WORDS("/usr/bin/python3", script, address, testing_join(&server->folder, "backend.key").text,
                           testing_join(&server->folder, "orders.jsonl").text),
                     NULL);
}

static bool is_running(const sim_run *run) {
    siginfo_t ended = {0};
    assert_int_equal(waitid(P_PID, (id_t)run->process, &ended, WEXITED | WNOHANG | WNOWAIT), 0);
    return ended.si_pid == 0;
}

static int count_in(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void assert_each_order_was_granted_once(server_process *server) {
    int64_t gems[ACCOUNTS] = {0};
    bool told[ORDERS + 1] = {0};
    const json_t *events = json_object_get(server_ask(server, "events --after 0"), "events");
    assert_int_equal(json_array_size(events), ORDERS);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_int_t order =
            json_integer_value(json_object_get(json_object_get(json_array_get(events, i), "data"), "count"));
        assert_in_range(order, 1, ORDERS);
        assert_false(told[order]);
        told[order] = true;
        gems[order % ACCOUNTS] += order;
    }
    assert_int_equal(json_array_size(json_object_get(server_ask(server, "events --after %d", ORDERS), "events")), 0);
    for (size_t i = 0; i < ACCOUNTS; i++) {
        assert_int_equal(market_count(server, accounts[i], "gem"), gems[i]);
    }
    const json_t *journal = server_ask(server, "history --actor backend --limit %d", ORDERS);
    assert_int_equal(json_array_size(json_object_get(journal, "changes")), ORDERS);
    assert_true(json_is_false(json_object_get(journal, "truncated")));
}

/* Each life of the server ends at a random moment after it has granted something. Once, the
 * backend is killed too, and starts again from the first order. */
static void orders_are_each_granted_once_through_kills(void **state) {
    server_process *server = *state;
    const char *wanted = getenv("SHOP_KILLS");
    const long most_kills = wanted != NULL ? strtol(wanted, NULL, 10) : DEFAULT_KILLS;
    testing_random random = {11};
    uint16_t port;
    const int reserved = reserve_port(&port);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    found_shop(server, address);
    write_orders(server);
    sim_run backend = start_backend(server, address);
    int kills = 0;
    bool has_started_over = false;
    for (double bytes = 0; !has_started_over || (kills < most_kills && is_running(&backend)); kills++) {
        const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
        while (server_status(server, "event_bytes") == bytes && is_running(&backend)) {
            assert_true(process_now_ms() < deadline_ms);
            process_sleep_us(5000);
        }
        process_sleep_us(testing_between(&random, 0, 60000));
        server_kill(server);
        start_shop(server, address);
        bytes = server_status(server, "event_bytes");
        if (!has_started_over && kills >= 3 && (bytes > 0 || !is_running(&backend))) {
            has_started_over = true;
            sim_free(&backend);
            backend = start_backend(server, address);
        }
    }
    sim_wait(&backend);
    assert_int_equal(backend.exit_status, 0);
    assert_int_equal(count_in(backend.out, "\"ok\":true"), ORDERS);
    const int repeated = count_in(backend.out, "\"repeated\":true");
    print_message("%d orders, %d kills, %d retries, %d answered from their key\n", ORDERS, kills,
                  count_in(backend.err, "trying again"), repeated);
    assert_true(repeated > 0);
    assert_each_order_was_granted_once(server);
    server_ask(server, "verify");
    server_stop(server);
    sim_free(&backend);
    close(reserved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVER_TEST(nothing_is_offered_without_the_key),
        SERVER_TEST(the_status_of_a_call_says_whether_to_send_it_again),
        SERVER_TEST(events_are_waited_for_and_a_lost_cursor_is_an_error),
        SERVER_TEST(orders_are_each_granted_once_through_kills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
