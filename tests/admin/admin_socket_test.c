#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rig.h"
#include "socket_file.h"

static int dial(const rig *r) {
    struct sockaddr_un address;
    problem why;
    assert_true(socket_file_address(r->socket_path.text, &address, &why));
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_int_equal(connect(fd, (const struct sockaddr *)&address, sizeof address), 0);
    return fd;
}

static void say(rig *r, int fd, const char *text) {
    for (int steps = 0; *text; steps++) {
        assert_true(steps < RIG_MAX_STEPS);
        const ssize_t sent = write(fd, text, strlen(text));
        text += sent > 0 ? sent : 0;
        rig_step(r);
    }
}

/* Reads one line into the rig's reply. False if the server hung up instead. */
static bool hear(rig *r, int fd) {
    static char line[1 << 17];
    size_t size = 0;
    for (int steps = 0; size == 0 || line[size - 1] != '\n'; steps++) {
        assert_true(steps < RIG_MAX_STEPS && size < sizeof line);
        const ssize_t got = read(fd, line + size, 1);
        if (got == 0) {
            return false;
        }
        if (got > 0) {
            size++;
        } else {
            assert_int_equal(errno, EAGAIN);
            usleep(100); /* A worker may be printing it. */
            rig_step(r);
        }
    }
    json_decref(r->reply);
    r->reply = json_loadb(line, size, 0, NULL);
    assert_non_null(r->reply);
    return true;
}

static void expect(rig *r, int fd, const char *path, const char *part) {
    assert_true(hear(r, fd));
    testing_assert_contains(rig_json(r, path), part);
}

static void a_pipeline_is_answered_in_order_after_a_half_close(void **state) {
    rig *r = *state;
    fake_disk_set_faults(r->storage, (fake_disk_faults){.read_delay_percent = 70, .commit_delay_percent = 70});
    const int fd = dial(r);
    say(r, fd, "set well cou");
    say(r, fd, "nt=5\r\n\r\n \t\nstatus\nbogus\nobject well");
    shutdown(fd, SHUT_WR);
    expect(r, fd, "object.props.count", "5");
    expect(r, fd, "diffs", "1");
    expect(r, fd, "error", "unknown command 'bogus'");
    expect(r, fd, "object.props.count", "5");
    assert_false(hear(r, fd));
    close(fd);
}

static void read_count_of_well(void *count_out, txn *tx) {
    const object *well = txn_find(tx, id_placed("well"));
    if (well) {
        *(int64_t *)count_out = txn_get(tx, well, kind_find_prop(object_kind(well), "count", NULL)).as.integer;
    }
}

static void ignore_outcome(void *context, const char *refusal) {
    (void)context, (void)refusal;
}

static void changes_sent_ahead_share_a_commit_and_keep_their_order(void **state) {
    rig *r = *state;
    rig_ok(r, "object well");
    fake_disk_set_faults(r->storage, (fake_disk_faults){.read_delay_percent = 50, .commit_delay_percent = 100});
    const int fd = dial(r);
    for (int i = 1; i <= 100; i++) {
        char line[64];
        snprintf(line, sizeof line, i % 2 ? "move well %d 0 0\n" : "set well count=%d\n", i % 2 ? 200 * i : i);
        say(r, fd, line);
    }
    say(r, fd, "set well count=101\nset\nreset well\nstatus\n");
    rig_steps(r, 3000);
    char byte;
    assert_int_equal(read(fd, &byte, 1), -1); /* Nothing is durable, so nothing is answered. */
    int64_t applied_count = 0;
    world_submit(r->w, (world_job){.context = &applied_count, .run = read_count_of_well, .done = ignore_outcome});
    rig_steps(r, 50);
    assert_int_equal(applied_count, 64);

    fake_disk_set_faults(r->storage, (fake_disk_faults){.read_delay_percent = 50, .commit_delay_percent = 50});
    for (int i = 1; i <= 100; i++) {
        assert_true(hear(r, fd));
        assert_int_equal(json_integer_value(rig_at(r, "object.props.count")), i - i % 2);
        assert_int_equal((int)json_real_value(rig_at(r, "object.pos.0")), 200 * (i - 1 + i % 2));
    }
    expect(r, fd, "error", "at most 100");
    expect(r, fd, "error", "ID is missing");
    expect(r, fd, "object.pos.0", "10.0");
    expect(r, fd, "diffs", "0");
    close(fd);
}

static void a_line_past_the_limit_gets_one_refusal(void **state) {
    rig *r = *state;
    const int fd = dial(r);
    const int sizes[] = {ADMIN_MAX_LINE_BYTES, ADMIN_MAX_LINE_BYTES + 1, ADMIN_MAX_LINE_BYTES + 2, 300000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *line = memory_zeroed((size_t)sizes[i] + 3, 1);
        snprintf(line, (size_t)sizes[i] + 3, "%*s\r\n", sizes[i], "players");
        say(r, fd, line);
        free(line);
        say(r, fd, "status\n");
        expect(r, fd, "", i == 0 ? "\"players\":[]" : "longer than 65536 bytes");
        expect(r, fd, "diffs", "0");
    }
    close(fd);
}

static void a_client_that_does_not_read_is_not_served_and_loses_nothing(void **state) {
    rig *r = *state;
    const int deaf = dial(r), other = dial(r), help_count = 700; /* Each reply is over 2,500 bytes. */
    for (int i = 0; i < help_count; i += 5) { /* Five at a time, since the kernel holds only so many unread writes. */
        say(r, deaf, "help\nhelp\nhelp\nhelp\nhelp\n");
    }
    say(r, deaf, "set well count=9\n");
    rig_steps(r, 2 * help_count);
    say(r, other, "object well\n");
    expect(r, other, "object.props.count", "0");

    shutdown(deaf, SHUT_WR);
    int lines = 0;
    char bytes[65536];
    for (ssize_t got; (got = read(deaf, bytes, sizeof bytes)) != 0; rig_step(r)) {
        for (ssize_t i = 0; i < got; i++) {
            lines += bytes[i] == '\n';
        }
    }
    assert_int_equal(lines, help_count + 1);
    say(r, other, "object well\n");
    expect(r, other, "object.props.count", "9");
    close(deaf);
    close(other);
}

static void spawn_300_pebbles(void *context, txn *tx) {
    (void)context;
    for (int i = 0; i < 300; i++) {
        txn_spawn(tx, content_find_kind(txn_content(tx), "pebble", NULL), (pose){0});
    }
}

static void a_long_reply_keeps_its_place_in_the_order(void **state) {
    rig *r = *state;
    rig_transact(r, spawn_300_pebbles, NULL);
    const int fd = dial(r);
    say(r, fd, "find pebble 0 0 1\nstatus\n");
    expect(r, fd, "objects.299.kind", "pebble");
    expect(r, fd, "diffs", "300");
    close(fd);
    for (int steps = 0; steps < 10; steps++) { /* Leaving at each stage of it. */
        const int leaver = dial(r);
        say(r, leaver, "cell 0 0\n");
        rig_steps(r, steps);
        close(leaver);
    }
}

static void one_connection_too_many_is_told_so(void **state) {
    rig *r = *state;
    int fds[ADMIN_MAX_CONNECTIONS + 1];
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        fds[i] = dial(r);
        rig_step(r);
    }
    expect(r, fds[ADMIN_MAX_CONNECTIONS], "error", "already has 64 connections");
    assert_false(hear(r, fds[ADMIN_MAX_CONNECTIONS]));
    close(fds[0]);
    rig_steps(r, 5);
    fds[0] = dial(r);
    say(r, fds[0], "status\n");
    expect(r, fds[0], "ok", "true");
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        close(fds[i]);
    }
}

static void clients_that_leave_mid_command_leave_nothing_running(void **state) {
    rig *r = *state;
    const char *lines[] = {"set well count=1\nstatus\n", "find any 0 0 20000\n", "regions\n", "reload\n", "obj"};
    for (size_t i = 0; i < 60; i++) {
        const int fd = dial(r);
        say(r, fd, lines[i % COUNT_OF(lines)]);
        rig_steps(r, (int)(i % 7));
        close(fd);
    }
    usleep(2 * ADMIN_PATROL_MS * 1000);
    rig_steps(r, 20);
    rig_ok(r, "status");
    assert_string_equal(rig_json(r, "cells_in_memory"), "0"); /* No search is still going. */
    const int fd = dial(r);
    say(r, fd, "object well\n");
    expect(r, fd, "object.props.count", "1");
    close(fd);
}

static void closing_during_a_command_hangs_up_and_removes_the_file(void **state) {
    rig *r = *state;
    rig_ok(r, "object well"); /* The world has started. */
    fake_disk_set_faults(r->storage, (fake_disk_faults){.commit_delay_percent = 100});
    const int fd = dial(r);
    say(r, fd, "set well count=1\n");
    rig_steps(r, 20);
    admin_socket_close(r->listener);
    r->listener = NULL;
    assert_false(hear(r, fd));
    assert_int_equal(access(r->socket_path.text, F_OK), -1);
    close(fd);
}

static void assert_not_opened(rig *r, const char *path, const char *part_of_error) {
    problem why;
    assert_null(admin_socket_open(&r->loop, path, r->desk, &why));
    testing_assert_contains(why.text, part_of_error);
}

static void a_live_socket_and_other_files_are_left_alone(void **state) {
    rig *r = *state;
    assert_not_opened(r, r->socket_path.text, "in use by a running server");
    const int fd = dial(r);
    say(r, fd, "status\n");
    expect(r, fd, "ok", "true");
    close(fd);

    const testing_path file = testing_join(&r->folder, "world.lua");
    assert_not_opened(r, file.text, "not a socket");
    assert_int_equal(access(file.text, F_OK), 0);
    assert_not_opened(r, testing_join(&r->folder, "absent/admin.sock").text, "No such file or directory");
    char long_name[109] = {0};
    memset(long_name, 'a', sizeof long_name - 1);
    assert_not_opened(r, testing_join(&r->folder, long_name).text, "at most 107");
}

static void a_stale_file_is_replaced_by_one_for_its_owner_only(void **state) {
    rig *r = *state;
    admin_socket_close(r->listener);
    problem why;
    socket_file stale;
    close(socket_file_listen(r->socket_path.text, &stale, &why));
    assert_int_equal(access(r->socket_path.text, F_OK), 0);

    const mode_t old_mask = umask(0);
    r->listener = admin_socket_open(&r->loop, r->socket_path.text, r->desk, &why);
    umask(old_mask);
    assert_non_null(r->listener);
    struct stat made;
    assert_int_equal(stat(r->socket_path.text, &made), 0);
    assert_int_equal(made.st_mode & 0777, 0600);
    close(dial(r));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_pipeline_is_answered_in_order_after_a_half_close),
        rig_test(changes_sent_ahead_share_a_commit_and_keep_their_order),
        rig_test(a_line_past_the_limit_gets_one_refusal),
        rig_test(a_client_that_does_not_read_is_not_served_and_loses_nothing),
        rig_test(a_long_reply_keeps_its_place_in_the_order),
        rig_test(one_connection_too_many_is_told_so),
        rig_test(clients_that_leave_mid_command_leave_nothing_running),
        rig_test(closing_during_a_command_hangs_up_and_removes_the_file),
        rig_test(a_live_socket_and_other_files_are_left_alone),
        rig_test(a_stale_file_is_replaced_by_one_for_its_owner_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
