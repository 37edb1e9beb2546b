#include "server_process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/memory.h"

#define SERVER_COUNT 2
#define MAX_ARGUMENTS 16
#define POLL_PERIOD_US 2000
#define EXIT_CANNOT_RUN 127

double server_cpu_ms(const server_process *server) {
    clockid_t clock;
    struct timespec used;
    assert_int_equal(clock_getcpuclockid(server->pid, &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

double server_rss_anon_mb(const server_process *server) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", (int)server->pid);
    char *text = testing_read_file(path);
    const char *field = strstr(text, "RssAnon:");
    assert_non_null(field);
    const double size_kib = field != NULL ? strtod(field + strlen("RssAnon:"), NULL) : 0;
    free(text);
    return size_kib * 1024 / 1e6;
}

int64_t process_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void process_sleep_us(int64_t duration_us) {
    nanosleep(&(struct timespec){duration_us / 1000000, duration_us % 1000000 * 1000}, NULL);
}

static void disconnect(server_process *server) {
    if (server->admin >= 0) {
        close(server->admin);
    }
    server->admin = -1;
    server->received.size = 0;
}

int server_set_up(void **state) {
    server_process *servers = *state = memory_zeroed(SERVER_COUNT, sizeof(server_process));
    for (int i = 0; i < SERVER_COUNT; i++) {
        servers[i] = (server_process){.folder = testing_make_folder(), .admin = -1};
    }
    return 0;
}

void server_free(server_process *server) {
    if (server->pid != 0) { /* The test failed. */
        kill(server->pid, SIGKILL);
        server_wait(server);
        fprintf(stderr, "The server's log:\n%s", server_stderr(server));
    }
    disconnect(server);
    json_decref(server->reply);
    buffer_free(&server->received);
    buffer_free(&server->text);
    testing_remove_folder(&server->folder);
}

int server_tear_down(void **state) {
    server_process *servers = *state;
    for (server_process *server = servers; server < servers + SERVER_COUNT; server++) {
        server_free(server);
    }
    free(servers);
    return 0;
}

/* The process */

/* The settings of whoever runs the tests must not lead to a real server's data or port. */
static void set_variables(const char *const *variables) {
    for (size_t i = 0; environ[i] != NULL;) {
        char name[128];
        if (sscanf(environ[i], "%127[^=]", name) == 1 && strncmp(name, "TERRANE_", strlen("TERRANE_")) == 0) {
            unsetenv(name);
        } else {
            i++;
        }
    }
    setenv("TERRANE_LISTEN", "127.0.0.1:0", 1);
    for (; variables != NULL && *variables != NULL; variables++) {
        putenv((char *)*variables);
    }
}

static _Noreturn void become_server(const server_process *server, char **argv, int out, int err) {
    /* Opened first, since an unprivileged user may not be able to reach the build folder. */
    const int program = open(argv[0], O_RDONLY | O_CLOEXEC);
    set_variables(server->variables);
    if (server->has_key) {
        setenv("TERRANE_TOKEN_KEY_FILE", "token.key", 1);
    }
    const bool drop = server->unprivileged && geteuid() == 0;
    if (chdir(server->folder.text) == 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
        (!drop || (setgid(UNPRIVILEGED_UID) == 0 && setuid(UNPRIVILEGED_UID) == 0)) &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0) {
        fexecve(program, argv, environ);
    }
    perror(argv[0]);
    _exit(EXIT_CANNOT_RUN);
}

static int create_output(const server_process *server, const char *name) {
    const int file = open(testing_join(&server->folder, name).text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(file >= 0);
    return file;
}

void server_require_tokens(server_process *server) {
    testing_write_file(&server->folder, "token.key", PROCESS_KEY "\n");
    server->has_key = true;
}

void server_launch(server_process *server, const char *const *arguments) {
    assert_int_equal(server->pid, 0);
    char *argv[MAX_ARGUMENTS + 2] = {TESTING_BIN_DIR "/terrane-server"};
    for (size_t i = 0; arguments != NULL && i < MAX_ARGUMENTS && arguments[i] != NULL; i++) {
        argv[i + 1] = (char *)arguments[i];
    }
    const int out = create_output(server, "stdout"), err = create_output(server, "stderr");
    const pid_t pid = fork();
    if (pid == 0) {
        become_server(server, argv, out, err);
    }
    assert_true(pid > 0);
    server->pid = pid;
    server->variables = NULL;
    close(out);
    close(err);
}

static bool has_exited(server_process *server, int *code_out) {
    int status;
    if (waitpid(server->pid, &status, WNOHANG) != server->pid) {
        return false;
    }
    server->pid = 0;
    *code_out = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return true;
}

int server_wait(server_process *server) {
    assert_true(server->pid > 0);
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    int code;
    while (!has_exited(server, &code)) {
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(POLL_PERIOD_US);
    }
    return code;
}

int server_run(server_process *server, const char *const *arguments) {
    server_launch(server, arguments);
    return server_wait(server);
}

void server_signal(const server_process *server, int number) {
    assert_true(server->pid > 0);
    assert_int_equal(kill(server->pid, number), 0);
}

static void expect_exit(server_process *server, int expected) {
    const int code = server_wait(server);
    if (code != expected) {
        fprintf(stderr, "%s", server_stderr(server));
        fail_msg("the server exited with %d, not %d", code, expected);
    }
}

void server_stop(server_process *server) {
    server_signal(server, SIGTERM);
    expect_exit(server, 0);
}

void server_kill(server_process *server) {
    server_signal(server, SIGKILL);
    expect_exit(server, 128 + SIGKILL);
}

static bool read_more(int source, buffer *out) {
    uint8_t chunk[4096];
    const ssize_t size = read(source, chunk, sizeof(chunk));
    buffer_append(out, chunk, size > 0 ? (size_t)size : 0);
    return size > 0;
}

static const char *read_output(server_process *server, const char *name) {
    const int file = open(testing_join(&server->folder, name).text, O_RDONLY | O_CLOEXEC);
    assert_true(file >= 0);
    server->text.size = 0;
    while (read_more(file, &server->text)) {
    }
    close(file);
    buffer_append(&server->text, "", 1);
    return (const char *)server->text.data;
}

const char *server_stdout(server_process *server) {
    return read_output(server, "stdout");
}

const char *server_stderr(server_process *server) {
    return read_output(server, "stderr");
}

void server_expect_failure(server_process *server, const char *const *arguments, int code, const char *part) {
    server_launch(server, arguments);
    expect_exit(server, code);
    assert_string_equal(server_stdout(server), "");
    const char *text = server_stderr(server);
    testing_assert_contains(text, part);
    assert_string_equal(text + strcspn(text, "\n"), "\n");
}

/* The admin socket */

bool server_try_connect(server_process *server) {
    disconnect(server);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const testing_path path = testing_join(&server->folder, "data/admin.sock");
    assert_true(strlen(path.text) < sizeof(address.sun_path));
    memcpy(address.sun_path, path.text, strlen(path.text));
    server->admin = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return connect(server->admin, (const struct sockaddr *)&address, sizeof(address)) == 0;
}

void server_connect(server_process *server) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    while (!server_try_connect(server)) {
        int code;
        if (has_exited(server, &code)) {
            fail_msg("the server exited with %d: %s", code, server_stderr(server));
        }
        assert_true(process_now_ms() < deadline_ms);
        process_sleep_us(POLL_PERIOD_US);
    }
}

void server_start(server_process *server, const char *const *arguments) {
    server_launch(server, arguments);
    server_connect(server);
    const char *address = json_string_value(json_object_get(server_ask(server, "status"), "listen"));
    testing_assert_contains(address, "127.0.0.1:");
    snprintf(server->address, sizeof(server->address), "%s", address);
}

void server_send(server_process *server, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    assert_in_range(size, 1, sizeof(line) - 1);
    line[size] = '\n';
    assert_int_equal(send(server->admin, line, (size_t)size + 1, MSG_NOSIGNAL), size + 1);
}

const json_t *server_receive(server_process *server, int timeout_ms) {
    buffer *received = &server->received;
    const uint8_t *end;
    while (received->size == 0 || (end = memchr(received->data, '\n', received->size)) == NULL) {
        if (poll(&(struct pollfd){.fd = server->admin, .events = POLLIN}, 1, timeout_ms) != 1 ||
            !read_more(server->admin, received)) {
            return NULL;
        }
    }
    const size_t size = (size_t)(end + 1 - received->data);
    json_decref(server->reply);
    server->reply = json_loadb((const char *)received->data, size, 0, NULL);
    assert_non_null(server->reply);
    received->size -= size;
    memmove(received->data, end + 1, received->size);
    return server->reply;
}

const json_t *server_expect_ok(server_process *server) {
    const json_t *reply = server_receive(server, PROCESS_PATIENCE_MS);
    assert_non_null(reply);
    if (!json_is_true(json_object_get(reply, "ok"))) {
        fail_msg("refused: %s", json_string_value(json_object_get(reply, "error")));
    }
    return reply;
}

double server_status(server_process *server, const char *key) {
    const json_t *number = json_object_get(server_ask(server, "status"), key);
    assert_true(json_is_number(number));
    return json_number_value(number);
}

uint64_t reply_object_id(const json_t *reply) {
    const char *id = json_string_value(json_object_get(json_object_get(reply, "object"), "id"));
    assert_non_null(id);
    return id != NULL ? strtoull(id, NULL, 10) : 0;
}
