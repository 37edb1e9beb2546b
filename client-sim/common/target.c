#include "target.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "access/hmac.h"
#include "process.h"

#define SERVER_PROGRAM "terrane-server"
#define PATIENCE_S 30 /* For a start, and for a stop. */
#define POLL_PERIOD_US 5000

typedef struct {
    char text[PATH_MAX];
} path;

const char *target_def_mistake(const target_def *def) {
    if (def->address && !def->admin_path && !def->admin_is_optional) {
        return "--server needs --admin, the path of that server's admin socket";
    }
    if (def->admin_path && !def->address) {
        return "--admin needs --server, the address of that server";
    }
    if (def->address && def->world) {
        return "--world is for a server that terrane-sim starts, so it cannot go with --server";
    }
    return NULL;
}

bool target_is_own(const target *server) {
    return server->def.address == NULL;
}

void target_address_client(const target *server, const char *account, token_text *storage, terrane_client_def *def) {
    def->address = server->address;
    if (server->def.key_file) {
        *storage = token_issue(server->keys.keys[0], account, TOKEN_DEFAULT_LIFETIME_S);
        def->token = storage->text;
    } else {
        def->account = account;
    }
}

static path in_folder(const target *server, const char *name) {
    path result;
    snprintf(result.text, sizeof result.text, "%s/%s", server->folder.path, name);
    return result;
}

/* The server beside this program is of the same build. Failing that, PATH is searched. */
static path find_program(void) {
    path program = {0};
    if (readlink("/proc/self/exe", program.text, sizeof program.text - sizeof SERVER_PROGRAM) > 0) {
        memcpy(strrchr(program.text, '/') + 1, SERVER_PROGRAM, sizeof SERVER_PROGRAM);
    }
    return access(program.text, X_OK) == 0 ? program : (path){SERVER_PROGRAM};
}

/* Every server flag is also a variable, and those that the user has set are meant for another server. */
static void drop_server_variables(void) {
    static const char prefix[] = "TERRANE_";
    char **kept = environ;
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, prefix, strlen(prefix)) != 0) {
            *kept++ = *variable;
        }
    }
    *kept = NULL;
}

static _Noreturn void become_server(const target *server, pid_t parent) {
    const path program = find_program(), data = in_folder(server, "data"), admin = in_folder(server, "admin.sock");
    const int log = open(in_folder(server, "server.log").text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || log < 0) {
        _exit(EXIT_FAILURE);
    }
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    fcntl(server->folder.lifeline, F_SETFD, 0); /* The folder must outlast the server too. */
    drop_server_variables();
    if (server->def.key_file) {
        setenv("TERRANE_TOKEN_KEY_FILE", server->def.key_file, 1);
    }

    if (server->def.all_movers) {
        setenv("TERRANE_ALL_MOVERS", "1", 1);
    }

    /* Without a world, the list ends at the NULL in place of its flag. */
    execlp(program.text, program.text, "--data", data.text, "--admin", admin.text, "--listen", "127.0.0.1:0",
           "--time-scale", server->def.time_stands_still ? "0" : "1", server->def.world ? "--world" : NULL,
           server->def.world, (char *)NULL);
    dprintf(STDERR_FILENO, "cannot run %s, beside terrane-sim or from PATH: %s\n", SERVER_PROGRAM, strerror(errno));
    _exit(EXIT_FAILURE);
}

static void show_log(const target *server) {
    FILE *log = fopen(in_folder(server, "server.log").text, "re");
    if (!log) {
        return;
    }
    for (char line[1024]; fgets(line, sizeof line, log);) {
        fputs(line, stderr);
    }
    fclose(log);
}

static bool reap(target *server, int flags, int *status_out) {
    if (waitpid(server->process, status_out, flags) == 0) {
        return false;
    }
    server->process = 0;
    return true;
}

static bool await_admin_socket(target *server, failure *why) {
    const int64_t deadline_us = process_now_us() + PATIENCE_S * US_PER_S;
    for (;;) {
        failure attempt = {0};
        if (admin_link_open(&server->admin, in_folder(server, "admin.sock").text, &attempt)) {
            return true;
        }
        if (reap(server, WNOHANG, NULL)) {
            show_log(server);
            return fail_with(why, "the server did not start");
        }
        if (process_now_us() > deadline_us) {
            return fail_with(why, "after %d s, %s", PATIENCE_S, attempt.text);
        }
        process_pause_us(POLL_PERIOD_US);
    }
}

static bool start_server(target *server, failure *why) {
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become_server(server, parent);
    }
    if (child < 0) {
        return fail_with(why, "cannot start a process: %s", strerror(errno));
    }
    server->process = child;
    if (!await_admin_socket(server, why)) {
        return false;
    }
    json_t *status = admin_link_ask(&server->admin, why, "status");
    const char *address = json_string_value(json_object_get(status, "listen"));
    const bool known = address != NULL;
    snprintf(server->address, sizeof server->address, "%s", known ? address : "");
    json_decref(status);
    return known || fail_with(why, "the server does not say where it listens");
}

static bool make_key(target *server, failure *why) {
    uint8_t key[KEY_MIN_CHARACTERS];
    crypto_random(key, sizeof key);
    snprintf(server->made_key_file, sizeof server->made_key_file, "%s/token.key", server->folder.path);
    server->def.key_file = server->made_key_file;
    FILE *file = fopen(server->made_key_file, "we");
    for (size_t i = 0; file && i < sizeof key; i++) {
        fprintf(file, "%02x", key[i]);
    }
    return (file && fclose(file) == 0) || fail_with(why, "cannot write %s: %s", server->made_key_file, strerror(errno));
}

bool target_open(target *server, const target_def *def, failure *why) {
    *server = (target){.def = *def, .admin.socket = -1};
    if (target_is_own(server) &&
        !(scratch_create(&server->folder, why) && (def->key_file || !def->makes_key || make_key(server, why)))) {
        return false;
    }
    key_fault fault;
    if (server->def.key_file && !key_file_read(server->def.key_file, &server->keys, &fault)) {
        return fail_with(why, "%s", fault.text);
    }
    if (target_is_own(server)) {
        return start_server(server, why);
    }
    snprintf(server->address, sizeof server->address, "%s", def->address);
    return !def->admin_path || admin_link_open(&server->admin, def->admin_path, why);
}

bool target_crash_and_restart(target *server, failure *why) {
    assert(server->process > 0);
    kill(server->process, SIGKILL);
    reap(server, 0, NULL);
    admin_link_close(&server->admin);
    return start_server(server, why);
}

/* Returns its wait status. */
static int stop_server(target *server) {
    int status = 0;
    const int64_t deadline_us = process_now_us() + PATIENCE_S * US_PER_S;
    kill(server->process, SIGTERM);
    while (!reap(server, WNOHANG, &status)) {
        if (process_now_us() > deadline_us) {
            kill(server->process, SIGKILL);
        }
        process_pause_us(POLL_PERIOD_US);
    }
    return status;
}

bool target_close(target *server, failure *why) {
    admin_link_close(&server->admin);
    const int status = server->process > 0 ? stop_server(server) : 0;
    if (status != 0) {
        show_log(server);
        WIFSIGNALED(status) ? fail_with(why, "the server was ended by signal %d", WTERMSIG(status))
                            : fail_with(why, "the server exited with status %d", WEXITSTATUS(status));
    }
    scratch_remove(&server->folder);
    return status == 0;
}
