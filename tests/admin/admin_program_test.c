/* Runs terrane-admin itself, against the rig's socket. */
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"
#include "socket_file.h"

typedef struct {
    int status;
    char out[8192], err[2048];
} outcome;

static void read_file(const testing_path *path, char *text, size_t capacity) {
    FILE *file = fopen(path->text, "r");
    assert_non_null(file);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
}

/* It runs in the rig's folder, with `variable` as its whole environment. */
static outcome run_with(rig *r, char *variable, char **argv) {
    const testing_path out = testing_join(&r->folder, "out"), err = testing_join(&r->folder, "err");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, r->folder.text);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "err", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    assert_int_equal(posix_spawn(&child, ADMIN_PROGRAM, &actions, NULL, argv, (char *[]){variable, NULL}), 0);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) {
        rig_step(r);
        usleep(500);
    }
    assert_true(WIFEXITED(status));
    outcome result = {.status = WEXITSTATUS(status)};
    read_file(&out, result.out, sizeof result.out);
    read_file(&err, result.err, sizeof result.err);
    return result;
}

#define ARGV(...) ((char *[]){"terrane-admin", __VA_ARGS__, NULL})
#define RUN(r, ...) run_with(r, "TERRANE_ADMIN=admin.sock", ARGV(__VA_ARGS__))

static void assert_fails(outcome result, int status, const char *part_of_error) {
    assert_int_equal(result.status, status);
    testing_assert_contains(result.err, part_of_error);
    assert_ptr_equal(strchr(result.err, '\n'), result.err + strlen(result.err) - 1);
    assert_string_equal(result.out, "");
}

static void take_as_reply(rig *r, outcome result, int status) {
    assert_int_equal(result.status, status);
    json_decref(r->reply);
    r->reply = json_loads(result.out, 0, NULL);
    assert_true(json_is_object(r->reply));
}

static void the_socket_comes_from_the_flag_or_the_environment(void **state) {
    rig *r = *state;
    assert_int_equal(run_with(r, "TERRANE_ADMIN=absent", ARGV("--admin", "admin.sock", "status")).status, 0);
    assert_int_equal(run_with(r, NULL, ARGV("status", "--admin=admin.sock")).status, 0);
    assert_int_equal(run_with(r, "TERRANE_DATA=.", ARGV("status")).status, 0);
    assert_fails(run_with(r, NULL, ARGV("status")), 1, "cannot reach a server at data/admin.sock");
}

static void a_server_that_never_answers_is_given_up_on(void **state) {
    rig *r = *state;
    struct sockaddr_un address;
    problem why;
    assert_true(socket_file_address(testing_join(&r->folder, "frozen.sock").text, &address, &why));
    const int frozen = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(frozen, (const struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(frozen, 0), 0); /* The first connection fills its backlog. */
    assert_fails(RUN(r, "--admin", "frozen.sock", "--timeout", "0.05", "destroy", "1"), 1, "outcome is unknown");
    assert_fails(RUN(r, "--admin", "frozen.sock", "--timeout=0.05", "destroy", "1"), 1, "was not sent");
    close(frozen);

    assert_int_equal(RUN(r, "--timeout", "0", "status").status, 0);
    assert_fails(RUN(r, "status", "--timeout"), 2, "--timeout needs");
    assert_fails(RUN(r, "--timeout", "-1", "status"), 2, "--timeout needs");
    assert_fails(RUN(r, "--timeout=nan", "status"), 2, "--timeout needs");
}

static void wrong_usage_exits_2_and_a_refusal_exits_1(void **state) {
    rig *r = *state;
    assert_fails(RUN(r, NULL), 2, "no command");
    assert_fails(RUN(r, "stauts"), 2, "did you mean 'status'?");
    assert_fails(RUN(r, "--jsno", "status"), 2, "did you mean '--json'?");
    assert_fails(RUN(r, "status", "--admin"), 2, "--admin needs");
    assert_fails(RUN(r, "height", "nan", "0"), 2, "X must be");
    assert_fails(RUN(r, "object", "\xff"), 2, "not UTF-8");
    assert_fails(RUN(r, "help", "fnid"), 2, "did you mean 'find'?");
    assert_fails(RUN(r, "object", "--", "--json"), 1, "no object has the id, name or account '--json'");
}

static void with_json_stdout_is_one_object_whatever_happens(void **state) {
    rig *r = *state;
    take_as_reply(r, RUN(r, "spawn", "box", "-1.5", "-2", "-.25", "label=say \"hi\"\n", "tags=[1, \"a\"]", "--json"),
                  0);
    assert_string_equal(rig_json(r, "object.pos"), "[-1.5,-2.0,-0.25]");
    assert_string_equal(json_string_value(rig_at(r, "object.props.label")), "say \"hi\"\n");
    assert_string_equal(rig_json(r, "object.props.tags"), "[1,\"a\"]");
    take_as_reply(r, RUN(r, "--json", "object", "nobody"), 1);
    take_as_reply(r, RUN(r, "--json", "--admin", "absent", "status"), 1);
    take_as_reply(r, RUN(r, "--bogus", "--json"), 2);
    assert_string_equal(rig_json(r, "ok"), "false");
    take_as_reply(r, RUN(r, "--json", "help", "cell"), 0);
    assert_string_equal(rig_json(r, "commands.0.usage"), "\"cell CX CZ [AFTER_ID]\"");
}

static void help_and_version_need_no_server(void **state) {
    rig *r = *state;
    outcome result = run_with(r, NULL, ARGV("--help"));
    assert_int_equal(result.status, 0);
    testing_assert_contains(result.out, "time advance SECONDS");
    testing_assert_contains(result.out, "Examples:");
    result = run_with(r, NULL, ARGV("find", "--help"));
    testing_assert_contains(result.out, "terrane-admin find chest -40 12.5 300");
    result = run_with(r, NULL, ARGV("--version"));
    assert_string_equal(result.out, "terrane-admin " TERRANE_VERSION "\n");
}

static void tables_are_aligned_with_numbers_as_they_were_typed(void **state) {
    rig *r = *state;
    const terrane_id near = (rig_ok(r, "spawn pebble -12.3 1 0"), rig_id(r, "object.id"));
    const terrane_id far = (rig_ok(r, "spawn pebble -100.001 -0.00002 0"), rig_id(r, "object.id"));
    rig_ok(r, "move %llu -12.3 1 0 30", (unsigned long long)near);
    char expected[512];
    snprintf(expected, sizeof expected,
             "id                   kind    pos                  rot     scale  distance\n"
             "%llu  pebble  -12.3 1 0            30 0 0  1.00   12.30\n"
             "%llu  pebble  -100.001 -0.00002 0  0 0 0   1.00   100.00\n",
             (unsigned long long)near, (unsigned long long)far);
    outcome result = RUN(r, "find", "pebble", "0", "0", "200");
    assert_string_equal(result.out, expected);
    result = RUN(r, "players");
    assert_string_equal(result.out, "players  none\n");
}

static void text_cannot_steer_the_terminal(void **state) {
    rig *r = *state;
    rig_ok(r, "set well label=\"\\u001b[2J\\n\\u007f\\u009b\\u202e\\u00e9\"");
    const outcome result = RUN(r, "object", "well");
    testing_assert_contains(result.out, "label=\"\\u001B[2J\\n\\u007f\\u009b\\u202eé\"");
}

static void fill_a_cell(void *context, txn *tx) {
    (void)context;
    for (int i = 0; i < 2500; i++) {
        txn_spawn(tx, content_find_kind(txn_content(tx), "pebble", NULL), (pose){0});
    }
}

static void the_pages_of_a_listing_are_joined(void **state) {
    rig *r = *state;
    rig_transact(r, fill_a_cell, NULL);
    assert_int_equal(RUN(r, "--json", "diffs", "0", "0").status, 0);
    json_t *whole = json_load_file(testing_join(&r->folder, "out").text, 0, NULL);
    assert_int_equal(json_array_size(json_object_get(whole, "diffs")), 2500);
    assert_null(json_object_get(whole, "next"));
    json_decref(whole);
    testing_assert_contains(RUN(r, "--json", "region", "reset", "0", "0", "--apply").out, "\"applied\":true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(the_socket_comes_from_the_flag_or_the_environment),
        rig_test(the_pages_of_a_listing_are_joined),
        rig_test(a_server_that_never_answers_is_given_up_on),
        rig_test(wrong_usage_exits_2_and_a_refusal_exits_1),
        rig_test(with_json_stdout_is_one_object_whatever_happens),
        rig_test(help_and_version_need_no_server),
        rig_test(tables_are_aligned_with_numbers_as_they_were_typed),
        rig_test(text_cannot_steer_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
