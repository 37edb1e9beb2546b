#include "fleet.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <nats/nats.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "default_world.h"
#include "support/memory.h"

#define PAUSE_MS 20
#define FIRST_PORT 20000 /* Below those that the kernel hands out, so that a node finds its own free again. */
#define LAST_PORT 32000

bool fleet_has_nats(void) {
    const bool has_it = access(CLUSTER_NATS_SERVER, X_OK) == 0;
    if (!has_it) {
        print_message("skipped: there is no %s; ./dev test fetches it\n", CLUSTER_NATS_SERVER);
    }
    return has_it;
}

fleet *fleet_create(void) {
    fleet *self = memory_copy(&(fleet){.folder = testing_make_folder(), .world = CLUSTER_WORLD}, sizeof *self);
    for (int i = 0; i < FLEET_MAX_SERVERS; i++) {
        self->servers[i] = (server_process){.folder = testing_make_folder(), .admin = -1};
    }
    return self;
}

void fleet_destroy(fleet *self) {
    for (int i = 0; i < FLEET_MAX_SERVERS; i++) {
        server_free(&self->servers[i]);
    }
    for (int i = 0; i < self->node_count; i++) {
        fleet_kill_node(self, i);
    }
    testing_remove_folder(&self->folder);
    free(self);
}

int fleet_set_up(void **state) {
    *state = fleet_create();
    return 0;
}

int fleet_tear_down(void **state) {
    fleet_destroy(*state);
    return 0;
}

void fleet_wait(fleet *self, int64_t since_ms, const char *condition) {
    if (process_now_ms() > since_ms + PROCESS_PATIENCE_MS) {
        fail_msg("waited a minute for: %s", condition);
    }
    for (const int64_t until_ms = process_now_ms() + PAUSE_MS; process_now_ms() < until_ms;) {
        if (self->waiting != NULL) {
            self->waiting(self->context);
        }
        process_sleep_us(self->waiting != NULL ? 5000 : PAUSE_MS * 1000);
    }
}

/* NATS */

static bool try_port(int port, int (*call)(int, const struct sockaddr *, socklen_t)) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int trial = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool worked = call(trial, (const struct sockaddr *)&address, sizeof address) == 0;
    close(trial);
    return worked;
}

static int bind_to(int trial, const struct sockaddr *address, socklen_t size) {
    return bind(trial, address, size);
}

static int connect_to(int trial, const struct sockaddr *address, socklen_t size) {
    return connect(trial, address, size);
}

static int find_port(testing_random *random) {
    int port;
    do {
        port = (int)testing_between(random, FIRST_PORT, LAST_PORT);
    } while (!try_port(port, bind_to));
    return port;
}

static testing_path node_file(const fleet *self, int index, const char *ending) {
    char name[32];
    snprintf(name, sizeof name, "node-%d.%s", index, ending);
    return testing_join(&self->folder, name);
}

static pid_t run_nats(const fleet *self, int index, const char *flag, const char *value) {
    const pid_t pid = fork();
    if (pid == 0) {
        const int log = open(node_file(self, index, "log").text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        if (dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0) {
            execl(CLUSTER_NATS_SERVER, "nats-server", flag, value, (char *)NULL);
        }
        _exit(EXIT_FAILURE);
    }
    assert_true(pid > 0);
    return pid;
}

/* Before 2.10 there is no such setting. Only a power cut, which no test makes, would show the difference. */
static bool can_sync_always(const fleet *self) {
    waitpid(run_nats(self, 0, "--version", NULL), NULL, 0);
    char *version = testing_read_file(node_file(self, 0, "log").text);
    const bool can = strstr(version, "v2.9.") == NULL;
    free(version);
    return can;
}

static void write_config(const fleet *self, int index, bool syncs, const char *more) {
    const nats_node *nodes = self->nodes;
    FILE *out = fopen(node_file(self, index, "conf").text, "we");
    assert_non_null(out);
    fprintf(out, "server_name: n%d\nlisten: 127.0.0.1:%d\njetstream { store_dir: \"%s\"%s }\n%s\n", index,
            nodes[index].port, node_file(self, index, "data").text, syncs ? ", sync_interval: always" : "",
            more != NULL ? more : "");
    if (self->node_count > 1) {
        fprintf(out, "cluster { name: test, listen: 127.0.0.1:%d, routes: [\n", nodes[index].route_port);
        for (int i = 0; i < self->node_count; i++) {
            fprintf(out, "nats://127.0.0.1:%d\n", nodes[i].route_port);
        }
        fprintf(out, "] }\n");
    }
    fclose(out);
}

void fleet_restart_node(fleet *self, int index) {
    self->nodes[index].pid = run_nats(self, index, "--config", node_file(self, index, "conf").text);
    FLEET_AWAIT(self, try_port(self->nodes[index].port, connect_to));
}

void fleet_kill_node(fleet *self, int index) {
    if (self->nodes[index].pid != 0) {
        kill(self->nodes[index].pid, SIGKILL);
        waitpid(self->nodes[index].pid, NULL, 0);
    }
    self->nodes[index].pid = 0;
}

void fleet_start_nats(fleet *self, int node_count, const char *more_config) {
    testing_random random = {.state = (uint64_t)process_now_ms() << 24 ^ (uint64_t)getpid()};
    self->node_count = node_count;
    for (int i = 0, size = 0; i < node_count; i++) {
        self->nodes[i].port = find_port(&random);
        self->nodes[i].route_port = find_port(&random);
        size += snprintf(self->urls + size, sizeof self->urls - (size_t)size, "%snats://127.0.0.1:%d", i > 0 ? "," : "",
                         self->nodes[i].port);
    }
    const bool syncs = can_sync_always(self);
    for (int i = 0; i < node_count; i++) {
        write_config(self, i, syncs, more_config);
        fleet_restart_node(self, i);
    }
}

static stream_view describe_stream(const jsStreamInfo *info) {
    const jsClusterInfo *cluster = info->Cluster;
    stream_view view = {.leader = cluster != NULL && cluster->Leader != NULL ? cluster->Leader[1] - '0' : -1,
                        .first = info->State.FirstSeq,
                        .last = info->State.LastSeq};
    view.is_current = view.leader >= 0;
    for (int i = 0; cluster != NULL && i < cluster->ReplicasLen; i++) {
        view.is_current &= cluster->Replicas[i]->Current && !cluster->Replicas[i]->Offline;
    }
    return view;
}

stream_view fleet_look_at_stream(const fleet *self, const char *name) {
    natsConnection *connection = NULL;
    jsCtx *jetstream = NULL;
    jsStreamInfo *info = NULL;
    const bool answered = natsConnection_ConnectTo(&connection, self->urls) == NATS_OK &&
                          natsConnection_JetStream(&jetstream, connection, &(jsOptions){.Wait = 500}) == NATS_OK &&
                          js_GetStreamInfo(&info, jetstream, name, NULL, NULL) == NATS_OK;
    const stream_view view = answered ? describe_stream(info) : (stream_view){.leader = -1};
    jsStreamInfo_Destroy(info);
    jsCtx_Destroy(jetstream);
    natsConnection_Destroy(connection);
    return view;
}

/* Servers */

server_process *fleet_launch(fleet *self, int index, const char *zone_name) {
    const char *words[17] = {"--world", self->world, "--cluster", self->urls, "--zone", zone_name};
    for (size_t i = 0; self->arguments != NULL && self->arguments[i] != NULL; i++) {
        words[6 + i] = self->arguments[i];
    }
    self->zones[index] = zone_name;
    server_launch(&self->servers[index], words);
    return &self->servers[index];
}

void fleet_stop(fleet *self) {
    for (int i = FLEET_MAX_SERVERS; i-- > 0;) {
        if (self->servers[i].pid != 0) {
            server_stop(&self->servers[i]);
        }
    }
}

const json_t *fleet_try(fleet *self, int index, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    line[size] = '\n';
    server_process *server = &self->servers[index];
    if (!server_try_connect(server) || send(server->admin, line, (size_t)size + 1, MSG_NOSIGNAL) != size + 1) {
        return NULL;
    }
    const json_t *reply;
    for (const int64_t since_ms = process_now_ms(); (reply = server_receive(server, 2)) == NULL;) {
        if (recv(server->admin, line, 1, MSG_PEEK | MSG_DONTWAIT) == 0 ||
            process_now_ms() > since_ms + PROCESS_PATIENCE_MS) {
            return NULL;
        }
        if (self->waiting != NULL) {
            self->waiting(self->context);
        }
    }
    return reply;
}

bool fleet_is_ok(const json_t *reply) {
    return json_is_true(json_object_get(reply, "ok"));
}

const json_t *fleet_expect_ok(const json_t *reply) {
    if (!fleet_is_ok(reply)) {
        fail_msg("%s",
                 reply != NULL ? json_string_value(json_object_get(reply, "error")) : "the server did not answer");
    }
    return reply;
}

static bool text_is(const json_t *holder, const char *key, const char *expected) {
    const char *text = json_string_value(json_object_get(holder, key));
    return text != NULL && strcmp(text, expected) == 0;
}

bool fleet_has_role(fleet *self, int index, const char *role) {
    const json_t *status = fleet_try(self, index, "status");
    if (!text_is(status, "role", role)) {
        return false;
    }
    server_process *server = &self->servers[index];
    snprintf(server->address, sizeof server->address, "%s", json_string_value(json_object_get(status, "listen")));
    return true;
}

bool fleet_sees_all_zones(fleet *self, int index) {
    const json_t *rows = json_object_get(fleet_try(self, index, "zones"), "zones");
    bool are_up = rows != NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        are_up &= text_is(json_array_get(rows, i), "state", "up");
    }
    return are_up;
}

void fleet_start_zones(fleet *self) {
    static const char *const names[] = {"ne", "nw", "se", "sw"};
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        fleet_launch(self, i, names[i]);
    }
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        FLEET_AWAIT(self, fleet_has_role(self, i, "owner") && fleet_sees_all_zones(self, i));
    }
}

testing_path fleet_divide_default_world(const fleet *self, int x_m, int z_m) {
    const testing_path folder = testing_join(&self->folder, "world");
    for (const embedded_file *file = default_world_files; file < default_world_files + default_world_file_count;
         file++) {
        char *text = memory_zeroed(file->bytes.size + 1, 1);
        memcpy(text, file->bytes.data, file->bytes.size);
        const char *call = strcmp(file->name, "world.lua") == 0 ? strstr(text, "\nworld({") : NULL;
        const int head_size = call != NULL ? (int)(call - text) + (int)strlen("\nworld({") : (int)file->bytes.size;
        buffer edited = {0};
        buffer_print(&edited, "%.*s", head_size, text);
        if (call != NULL) {
            buffer_print(&edited,
                         "zones = { ne = { min_x = %d, max_z = %d }, nw = { max_x = %d, max_z = %d }, "
                         "se = { min_x = %d, min_z = %d }, sw = { max_x = %d, min_z = %d } },",
                         x_m, z_m, x_m, z_m, x_m, z_m, x_m, z_m);
        }
        buffer_append(&edited, text + head_size, strlen(text + head_size) + 1);
        char name[128];
        snprintf(name, sizeof name, "world/%s", file->name);
        testing_write_file(&self->folder, name, (const char *)edited.data);
        buffer_free(&edited);
        free(text);
    }
    return folder;
}
