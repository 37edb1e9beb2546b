/* A real terrane-server, run in a scratch folder and on a free loopback port, and its admin socket. */
#ifndef SERVER_PROCESS_H
#define SERVER_PROCESS_H

#include <jansson.h>
#include <sys/types.h>

#include "support/bytes.h"
#include "testing.h"

#define PROCESS_PATIENCE_MS 60000 /* For anything to happen. Only a hang takes this long. */
#define UNPRIVILEGED_UID 65534
#define PROCESS_KEY "5f1d3c0a9b8e7d6c5b4a39281706f5e45f1d3c0a9b8e7d6c5b4a39281706f5e4"

/* A list of arguments or variables that ends in NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    testing_path folder;          /* Its working directory, so that its data is in data/ below it. */
    const char *const *variables; /* "NAME=value", for the next launch. */
    bool unprivileged;            /* Run as UNPRIVILEGED_UID if the test is root. */
    bool has_key;                 /* See server_require_tokens. */

    pid_t pid;        /* 0 unless it is running. */
    char address[32]; /* From its status. */
    int admin;        /* The connection, or -1. */
    buffer received, text;
    json_t *reply;
} server_process;

void server_free(server_process *server); /* With its folder. One that is running is killed, and its log shown. */

/* For cmocka. The state is an array of two server_process, neither running, each with a folder of its own. */
int server_set_up(void **state);
int server_tear_down(void **state);
#define SERVER_TEST(test) cmocka_unit_test_setup_teardown(test, server_set_up, server_tear_down)

/* From its next start on it has PROCESS_KEY, and a guest that is given an account logs in by a token for it. */
void server_require_tokens(server_process *server);

/* `arguments` may be NULL. */
void server_launch(server_process *server, const char *const *arguments);
void server_start(server_process *server, const char *const *arguments); /* And waits until it is ready. */
int server_run(server_process *server, const char *const *arguments);    /* And waits for its exit code. */
void server_connect(server_process *server);                             /* Anew, to data/admin.sock. */

bool server_try_connect(server_process *server); /* Only if it answers now. */
int server_wait(server_process *server);         /* The exit code, or 128 and the signal. */
void server_signal(const server_process *server, int number);
void server_stop(server_process *server); /* With SIGTERM, and expects exit code 0. */
void server_kill(server_process *server); /* With SIGKILL. Replies that it had sent can still be received. */

/* What the last launch has printed so far. Valid until the next call of either. */
const char *server_stdout(server_process *server);
const char *server_stderr(server_process *server);

/* Runs it, and expects `code` with exactly one line on stderr, which holds `part`, and nothing on stdout. */
void server_expect_failure(server_process *server, const char *const *arguments, int code, const char *part);

/* Replies are valid until the next. */
__attribute__((format(printf, 2, 3))) void server_send(server_process *server, const char *format, ...);
const json_t *server_receive(server_process *server, int timeout_ms); /* NULL if none came. */
const json_t *server_expect_ok(server_process *server);
#define server_ask(server, ...) (server_send(server, __VA_ARGS__), server_expect_ok(server))

double server_status(server_process *server, const char *key); /* One number of a fresh status. */
double server_cpu_ms(const server_process *server);            /* Of all its threads. */
double server_rss_anon_mb(const server_process *server);
uint64_t reply_object_id(const json_t *reply);

int64_t process_now_ms(void);
void process_sleep_us(int64_t duration_us);

#endif
