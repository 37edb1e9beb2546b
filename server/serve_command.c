/* terrane-server with no command: turns its flags into settings, and serves. */
#include <arpa/inet.h>
#include <limits.h>
#include <math.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "cluster_flags.h"
#include "commands.h"
#include "log.h"
#include "net.h"
#include "patch.h"
#include "program.h"

#define MIN_TIME_SCALE 0.001
#define MAX_TIME_SCALE 100000.0
#define MAX_KEPT_DAYS 36500
#define MAX_KEPT_MB 10000000
#define MAX_TIMEOUT_S 3600
#define MAX_SNAPSHOT_KB 100000000
#define ADMIN_SOCKET_NAME "admin.sock"

enum {
    FLAG_WORLD,
    FLAG_DATA,
    FLAG_LISTEN,
    FLAG_ADMIN,
    FLAG_HTTP,
    FLAG_HTTP_PASSWORD_FILE,
    FLAG_BACKEND_KEY_FILE,
    FLAG_KEY_FILE,
    FLAG_OPEN,
    FLAG_MAX_PLAYERS,
    FLAG_MAX_PER_ADDRESS,
    FLAG_TIMEOUT,
    FLAG_TIME_SCALE,
    FLAG_JOURNAL_DAYS,
    FLAG_JOURNAL_MB,
    FLAG_EVENTS_DAYS,
    FLAG_EVENTS_MB,
    FLAG_ALL_MOVERS,
    FLAG_ACCEPT_OTHER_WORLD,
    FLAG_LOG_FORMAT,
    FLAG_NATS,
    FLAG_ZONE = FLAG_NATS + NATS_FLAG_COUNT,
    FLAG_ADVERTISE,
    FLAG_SNAPSHOT_KB,
};

static const command_flag flags[] = {
    [FLAG_WORLD] = {"world", "DIR", "TERRANE_WORLD", .help = "The world folder. Default: the built-in world"},
    [FLAG_DATA] = {"data", "DIR", "TERRANE_DATA", "./data", .help = "Where changes are stored; created if need be."},
    [FLAG_LISTEN] = {"listen", "HOST:PORT", "TERRANE_LISTEN", "127.0.0.1:7777",
                     .help = "The UDP address; port 0 picks a free one."},
    [FLAG_ADMIN] = {"admin", "SOCKET", "TERRANE_ADMIN",
                    .help = "The admin socket. Default: " ADMIN_SOCKET_NAME " in the data folder"},
    [FLAG_HTTP] = {"http", "HOST:PORT", "TERRANE_HTTP", .help = "Serve the live map, probes and metrics. Default: off"},
    [FLAG_HTTP_PASSWORD_FILE] = {"http-password-file", "FILE", "TERRANE_HTTP_PASSWORD_FILE",
                                 .help = "The map's password, without which it is only served on loopback."},
    [FLAG_BACKEND_KEY_FILE] = {"backend-key-file", "FILE", "TERRANE_BACKEND_KEY_FILE",
                               .help = "Offer call and events over HTTP, to whoever has one of its keys."},
    [FLAG_KEY_FILE] = {"token-key-file", "FILE", "TERRANE_TOKEN_KEY_FILE",
                       .help = "Let in only those with a token made with one of its keys."},
    [FLAG_OPEN] = {"open", NULL, "TERRANE_OPEN", .help = "Listen beyond loopback, where anyone can log in as anyone."},
    [FLAG_MAX_PLAYERS] = {"max-players", "N", "TERRANE_MAX_PLAYERS", "4000", .help = "How many can play at once."},
    [FLAG_MAX_PER_ADDRESS] = {"max-per-address", "N", "TERRANE_MAX_PER_ADDRESS",
                              .help = "Connections from one address. Default: 64, or any from loopback"},
    [FLAG_TIMEOUT] = {"timeout", "SECONDS", "TERRANE_TIMEOUT", "30",
                      .help = "How long a silent client stays connected."},
    [FLAG_TIME_SCALE] = {"time-scale", "X", "TERRANE_TIME_SCALE", "1",
                         .help = "World seconds per second; 0 holds time still."},
    [FLAG_JOURNAL_DAYS] = {"journal-days", "N", "TERRANE_JOURNAL_DAYS", "14",
                           .help = "How long the history of changes is kept."},
    [FLAG_JOURNAL_MB] = {"journal-mb", "N", "TERRANE_JOURNAL_MB", "1000",
                         .help = "The most that it may take; 0 keeps none."},
    [FLAG_EVENTS_DAYS] = {"events-days", "N", "TERRANE_EVENTS_DAYS", "14",
                          .help = "How long events for the backend are kept."},
    [FLAG_EVENTS_MB] = {"events-mb", "N", "TERRANE_EVENTS_MB", "250", .help = "The most that they may take."},
    [FLAG_ALL_MOVERS] = {"all-movers", NULL, "TERRANE_ALL_MOVERS",
                         .help = "Send every mover in view on every tick, however far away."},
    [FLAG_ACCEPT_OTHER_WORLD] = {PATCH_ACCEPT_FLAG, NULL, "TERRANE_ACCEPT_OTHER_WORLD",
                                 .help = "Use the data although it has another world's name or seed."},
    [FLAG_LOG_FORMAT] = {"log-format", "text|json", "TERRANE_LOG_FORMAT", "text", .help = "Of the log on stderr."},
    NATS_FLAGS(FLAG_NATS, false, "Serve one zone of a cluster, on these NATS servers."),
    [FLAG_ZONE] = {"zone", "NAME", "TERRANE_ZONE", .help = "Which one. A second server for it is a standby."},
    [FLAG_ADVERTISE] = {"advertise", "HOST:PORT", "TERRANE_ADVERTISE",
                        .help = "Where players reach this server. Default: where it listens"},
    [FLAG_SNAPSHOT_KB] = {"snapshot-kb", "N", "TERRANE_SNAPSHOT_KB", "16000",
                          .help = "The least that a zone's stream grows between snapshots."},
};

/* Each of these returns an exit code, and has said why unless it is EXIT_SUCCESS. */

static int read_address(const command_value *value, listen_address *address_out) {
    const char *colon = strrchr(value->text, ':');
    unsigned long port;
    if (colon == NULL || colon == value->text || !command_parse_count(colon + 1, 0, UINT16_MAX, &port)) {
        return command_refuse(value, "expected HOST:PORT with a port from 0 to 65535, such as 127.0.0.1:7777");
    }
    if (strchr(value->text, ':') != colon) {
        return command_refuse(value, "expected an IPv4 address or a name, such as 127.0.0.1:7777");
    }
    char name[NI_MAXHOST];
    snprintf(name, sizeof(name), "%.*s", (int)(colon - value->text), value->text);
    struct addrinfo *found;
    const int error = getaddrinfo(name, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
    if (error != 0) {
        return command_refuse(value, "no IPv4 address for '%s': %s", name, gai_strerror(error));
    }
    const struct in_addr address = ((const struct sockaddr_in *)found->ai_addr)->sin_addr;
    freeaddrinfo(found);
    address_out->is_loopback = ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    inet_ntop(AF_INET, &address, address_out->host, sizeof(address_out->host));
    address_out->port = (uint16_t)port;
    return EXIT_SUCCESS;
}

static int read_listen(const command_value *value, bool open, program_settings *settings) {
    const int code = read_address(value, &settings->listen);
    if (code == EXIT_SUCCESS && !settings->listen.is_loopback && !open && settings->key_file == NULL) {
        return command_refuse(value, "this is not a loopback address, and anyone who reaches it could log in under "
                                     "any name; add --token-key-file to ask for tokens, or --open to allow that");
    }
    return code;
}

static int read_http(const command_value *address, const command_value *password_file, program_settings *settings) {
    settings->serves_http = address->text != NULL;
    settings->http_password_file = password_file->text;
    if (settings->serves_http) {
        return read_address(address, &settings->http);
    }
    return password_file->text == NULL ? EXIT_SUCCESS : command_refuse(password_file, "there is no map; add --http");
}

/* Leaves `count_out` alone if the flag is absent. */
static int read_count(const command_value *value, unsigned long max, uint32_t *count_out) {
    unsigned long count = *count_out;
    if (value->text != NULL && !command_parse_count(value->text, 1, max, &count)) {
        return command_refuse(value, "expected a whole number from 1 to %lu", max);
    }
    *count_out = (uint32_t)count;
    return EXIT_SUCCESS;
}

static int read_retention(const command_value *days, const command_value *mb, unsigned long min_mb, retention *out) {
    uint32_t day_count = 0;
    unsigned long size_mb;
    if (!command_parse_count(mb->text, min_mb, MAX_KEPT_MB, &size_mb)) {
        return command_refuse(mb, "expected a whole number from %lu to %d", min_mb, MAX_KEPT_MB);
    }
    const int code = read_count(days, MAX_KEPT_DAYS, &day_count);
    *out = (retention){day_count * DAY_MS, (int64_t)size_mb * 1000000};
    return code;
}

static int read_time_scale(const command_value *value, program_settings *settings) {
    char *end;
    const double scale = strtod(value->text, &end);
    if (*end != '\0' || !(scale == 0 || (MIN_TIME_SCALE <= scale && scale <= MAX_TIME_SCALE))) {
        return command_refuse(value, "expected 0, or a number from %g to %g", MIN_TIME_SCALE, MAX_TIME_SCALE);
    }
    const int64_t tick_us = TERRANE_TICK_US;
    settings->step_us = llround(scale * (double)tick_us);
    return EXIT_SUCCESS;
}

static int read_log_format(const command_value *value) {
    const bool is_json = strcmp(value->text, "json") == 0;
    if (!is_json && strcmp(value->text, "text") != 0) {
        return command_refuse(value, "expected text or json");
    }
    log_set_format(is_json ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT);
    return EXIT_SUCCESS;
}

static int read_advertise(const command_value *value, const command_value *listen, const program_settings *settings) {
    if (value->text == NULL) {
        return strcmp(settings->listen.host, "0.0.0.0") != 0
                   ? EXIT_SUCCESS
                   : command_refuse(listen, "players cannot be sent to this address; add --advertise HOST:PORT");
    }
    const size_t host_size = strspn(value->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.-_");
    unsigned long port;
    if (host_size == 0 || value->text[host_size] != ':' || strlen(value->text) > WIRE_MAX_ADDRESS_BYTES ||
        !command_parse_count(value->text + host_size + 1, 1, UINT16_MAX, &port)) {
        return command_refuse(value, "expected HOST:PORT in at most %d bytes, such as west.example.com:7777",
                              WIRE_MAX_ADDRESS_BYTES);
    }
    return EXIT_SUCCESS;
}

static int read_cluster(const command_value *values, program_settings *settings) {
    cluster_settings *cluster = &settings->cluster;
    uint32_t snapshot_kb = 0;
    if (cluster_flags_read(&values[FLAG_NATS], &cluster->nats) != EXIT_SUCCESS ||
        read_count(&values[FLAG_SNAPSHOT_KB], MAX_SNAPSHOT_KB, &snapshot_kb) != EXIT_SUCCESS) {
        return EXIT_USAGE;
    }
    cluster->zone_name = values[FLAG_ZONE].text;
    cluster->advertise = values[FLAG_ADVERTISE].text;
    cluster->snapshot_after_bytes = snapshot_kb * UINT64_C(1000);
    if (cluster->nats.urls == NULL) {
        const command_value *stray = &values[cluster->zone_name != NULL ? FLAG_ZONE : FLAG_ADVERTISE];
        return stray->text == NULL ? EXIT_SUCCESS
                                   : command_refuse(stray, "that is for a cluster; add --cluster NATS_URL");
    }
    if (cluster->zone_name == NULL) {
        command_fail("--cluster needs --zone NAME, one of the zones in world.lua");
        return EXIT_USAGE;
    }
    return read_advertise(&values[FLAG_ADVERTISE], &values[FLAG_LISTEN], settings);
}

static int serve(const command_line *line) {
    const command_value *values = line->values;
    program_settings settings = {
        .world_folder = values[FLAG_WORLD].text,
        .data_folder = values[FLAG_DATA].text,
        .admin_path = values[FLAG_ADMIN].text,
        .key_file = values[FLAG_KEY_FILE].text,
        .backend_key_file = values[FLAG_BACKEND_KEY_FILE].text,
        .accepts_other_world = values[FLAG_ACCEPT_OTHER_WORLD].text != NULL,
        .all_movers = values[FLAG_ALL_MOVERS].text != NULL,
    };
    if (settings.key_file != NULL && values[FLAG_OPEN].text != NULL) {
        return command_refuse(&values[FLAG_KEY_FILE], "a server with a key takes no guests, so leave out --open");
    }
    if (settings.backend_key_file != NULL && values[FLAG_HTTP].text == NULL) {
        return command_refuse(&values[FLAG_BACKEND_KEY_FILE], "a backend has no way in; add --http");
    }
    uint32_t timeout_s = 0;
    if (read_count(&values[FLAG_MAX_PLAYERS], NET_MAX_PLAYERS, &settings.max_players) != EXIT_SUCCESS ||
        read_count(&values[FLAG_MAX_PER_ADDRESS], TRANSPORT_MAX_PEERS, &settings.max_per_address) != EXIT_SUCCESS ||
        read_count(&values[FLAG_TIMEOUT], MAX_TIMEOUT_S, &timeout_s) != EXIT_SUCCESS ||
        read_log_format(&values[FLAG_LOG_FORMAT]) != EXIT_SUCCESS ||
        read_http(&values[FLAG_HTTP], &values[FLAG_HTTP_PASSWORD_FILE], &settings) != EXIT_SUCCESS ||
        read_retention(&values[FLAG_JOURNAL_DAYS], &values[FLAG_JOURNAL_MB], 0, &settings.journal) != EXIT_SUCCESS ||
        read_retention(&values[FLAG_EVENTS_DAYS], &values[FLAG_EVENTS_MB], 1, &settings.events) != EXIT_SUCCESS ||
        read_time_scale(&values[FLAG_TIME_SCALE], &settings) != EXIT_SUCCESS ||
        read_listen(&values[FLAG_LISTEN], values[FLAG_OPEN].text != NULL, &settings) != EXIT_SUCCESS ||
        read_cluster(values, &settings) != EXIT_SUCCESS) {
        return EXIT_USAGE;
    }
    settings.timeout_ms = timeout_s * 1000;
    char beside_data[PATH_MAX + sizeof("/" ADMIN_SOCKET_NAME)];
    if (settings.admin_path == NULL) {
        snprintf(beside_data, sizeof(beside_data), "%s/" ADMIN_SOCKET_NAME, settings.data_folder);
        settings.admin_path = beside_data;
    }
    return program_run(&settings);
}

const command serve_command = {
    .summary = "Run a persistent multiplayer world. SIGTERM or Ctrl-C saves it and stops.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .examples = "  terrane-server                                   the built-in world, stored in ./data\n"
                "  terrane-server --world my-world --data my-data   a world of your own\n"
                "  terrane-server --http 127.0.0.1:8080             with a live map, probes and metrics\n"
                "  terrane-server --listen 0.0.0.0:7777 --open      for guests on a network that you trust\n"
                "  terrane-server --listen 0.0.0.0:7777 --token-key-file token.key\n"
                "  terrane-server --world my-world --cluster nats://127.0.0.1:4222 --zone west\n"
                "  terrane-admin --admin data/admin.sock status     how it is doing\n",
    .run = serve,
};
