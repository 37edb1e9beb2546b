#include "program.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "admin_socket.h"
#include "command.h"
#include "enet_transport.h"
#include "errand.h"
#include "footprint.h"
#include "http.h"
#include "log.h"
#include "metrics.h"
#include "patching.h"

/* In the order in which they are opened. */
typedef struct {
    const program_settings *settings;
    loop events;
    content *base;
    rules *scripts;
    migrations *steps;
    store *storage;
    enet_transport *udp;
    member *cluster; /* NULL for a single server. */
    game *server;
    http *web; /* NULL unless it was asked for. */
    admin_socket *listener;
    audit_log audit;
    errand *under_way; /* A backup, verify or export, or NULL. */
    char listen[sizeof "255.255.255.255:65535"];
    int64_t started_s;
} program;

static json_t *describe_stall(stall_meter meter) {
    const uint64_t longest_us = meter.longest_ns / 1000;
    return json_real((double)longest_us / 1000);
}

static void describe(void *context, json_t *status, double window_s) {
    const program *p = context;
    const tick_summary ticks = tick_times_summarize(&p->events.times, window_s);
    const footprint memory = footprint_measure();
    json_object_set_new(status, "listen", json_string(p->listen));
    json_object_set_new(status, "http",
                        p->web ? json_sprintf("%s:%u", p->settings->http.host, http_port(p->web)) : json_null());
    json_object_set_new(status, "tick_ms",
                        json_pack("{s:f, s:f, s:f}", "p50", ticks.p50_ms, "p99", ticks.p99_ms, "max", ticks.max_ms));
    json_object_set_new(status, "late_ticks", json_integer((json_int_t)p->events.late_ticks));
    json_object_set_new(status, "longest_stall_ms", describe_stall(p->events.busy));
    json_object_set_new(status, "longest_stall_cpu_ms", describe_stall(p->events.cpu));
    json_object_set_new(status, "version", json_string(TERRANE_VERSION));
    json_object_set_new(status, "pid", json_integer(getpid()));
    json_object_set_new(status, "cpu_s", json_real(memory.cpu_s));
    json_object_set_new(status, "rss_anon_bytes", json_integer(memory.anon_bytes));
    json_object_set_new(status, "rss_mapped_bytes", json_integer(memory.mapped_bytes));
    member_describe(p->cluster, status);
}

static void run_errand(void *context, admin_errand asked) {
    program *p = context;
    errand_start(&p->under_way, &p->events.uv, p->settings->data_folder, asked);
}

static bool load_world(program *p) {
    problem_list mistakes = {0};
    p->base = content_load_indexed(p->settings->world_folder, p->settings->data_folder, &mistakes);
    p->scripts = p->base != NULL ? rules_create(p->base, &mistakes) : NULL;
    p->steps = p->base != NULL ? migrations_load(p->base, &mistakes) : NULL;
    for (size_t i = 0; i < mistakes.count; i++) {
        command_fail("%s", mistakes.items[i].text);
    }
    array_free(&mistakes);
    return p->scripts != NULL && p->steps != NULL;
}

static bool create_game(program *p, problem *why) {
    uv_timeval64_t wall;
    uv_gettimeofday(&wall);
    game_def def = {
        .base = p->base,
        .scripts = p->scripts,
        .storage = store_interface(p->storage),
        .packets = enet_transport_interface(p->udp),
        .step_us = p->settings->step_us,
        .wall_us = wall.tv_sec * 1000000 + wall.tv_usec,
        .max_players = p->settings->max_players,
        .journal = p->settings->journal,
        .events = p->settings->events,
        .all_movers = p->settings->all_movers,
        .key_file = p->settings->key_file,
        .clock_ns = uv_hrtime,
        .context = p,
        .describe = describe,
        .run_errand = run_errand,
    };
    if ((p->cluster != NULL && !member_plug(p->cluster, &def, why)) || (p->server = game_create(&def, why)) == NULL) {
        return false;
    }
    if (p->cluster != NULL) {
        member_start(p->cluster, p->server);
    }
    return true;
}

static void write_metrics(void *context, buffer *out) {
    const program *p = context;
    const metric_sources sources = {.events = &p->events,
                                    .server = p->server,
                                    .storage = p->storage,
                                    .scripts = p->scripts,
                                    .cluster = p->cluster,
                                    .max_players = p->settings->max_players,
                                    .started_s = p->started_s};
    metrics_write(&sources, out);
}

static void list_ticks_ns(void *context, duration_list *out) {
    const tick_times *times = &((const program *)context)->events.times;
    for (uint64_t i = times->added > TICK_TIMES_KEPT ? times->added - TICK_TIMES_KEPT : 0; i < times->added; i++) {
        array_push(out, times->ring_ns[i % TICK_TIMES_KEPT]);
    }
}

static uint64_t commit_wait_ns(void *context) {
    const program *p = context;
    return store_get_commit_stats(p->storage).pending_age_ns;
}

static admin *desk_of(const program *p) {
    return p->server != NULL ? game_admin(p->server) : member_standby_desk(p->cluster);
}

static bool open_http(program *p, problem *why) {
    const http_def def = {.loop = &p->events.uv,
                          .address = p->settings->http,
                          .password_file = p->settings->http_password_file,
                          .backend_key_file = p->settings->backend_key_file,
                          .w = p->server != NULL ? game_world(p->server) : NULL,
                          .storage = store_interface(p->storage),
                          .desk = desk_of(p),
                          .sights = p->server != NULL ? net_stream(game_net(p->server)) : NULL,
                          .host = {p, write_metrics, list_ticks_ns, commit_wait_ns}};
    return !p->settings->serves_http || (p->web = http_open(&def, why)) != NULL;
}

static bool open_admin_socket(program *p, problem *why) {
    return (p->listener = admin_socket_open(&p->events.uv, p->settings->admin_path, desk_of(p), why)) != NULL;
}

static void on_deposed(void *context) {
    ((program *)context)->events.is_interrupted = true;
}

static bool join_cluster(program *p, problem *why) {
    const program_settings *settings = p->settings;
    if (settings->cluster.nats.urls == NULL) {
        return member_check_single(p->storage, settings->data_folder, why);
    }
    const member_def def = {.settings = &settings->cluster,
                            .loop = &p->events.uv,
                            .base = p->base,
                            .storage = p->storage,
                            .data_folder = settings->data_folder,
                            .listen = p->listen,
                            .packets = enet_transport_interface(p->udp),
                            .max_players = settings->max_players,
                            .context = p,
                            .describe = describe,
                            .deposed = on_deposed};
    return (p->cluster = member_open(&def, why)) != NULL;
}

/* The data folder's lock comes first, so that a second server touches nothing of the first's. */
static bool open_parts(program *p, problem *why) {
    const program_settings *settings = p->settings;
    const enet_transport_def port = {.host = settings->listen.host,
                                     .port = settings->listen.port,
                                     .max_players = settings->max_players,
                                     .max_per_address = settings->max_per_address,
                                     .timeout_ms = settings->timeout_ms};
    if ((p->storage = store_open(&p->events.uv, settings->data_folder, why)) == NULL ||
        (p->udp = enet_transport_open(&port, why)) == NULL) {
        return false;
    }
    snprintf(p->listen, sizeof p->listen, "%s:%u", settings->listen.host, enet_transport_port(p->udp));
    return join_cluster(p, why);
}

/* Until it owns its zone or a signal comes. A standby has probes and an admin socket, but no game. */
static bool stand_by(program *p, problem *why) {
    bool ok = open_http(p, why);
    for (member_role role;
         ok && p->events.signal_number == 0 && (role = member_get_role(p->cluster, why)) != MEMBER_OWNING;) {
        if (role == MEMBER_STANDING_BY && p->listener == NULL && (ok = open_admin_socket(p, why))) {
            log_info("standing by for the zone '%s' on %s", p->settings->cluster.zone_name, p->listen);
        }
        ok = ok && role != MEMBER_FAILED;
        uv_run(&p->events.uv, UV_RUN_ONCE);
    }
    if (p->listener != NULL) {
        admin_socket_close(p->listener);
    }
    http_close(p->web);
    p->web = NULL;
    return ok;
}

/* The admin socket comes last, so that its answering means that the server is ready. */
static bool open_game(program *p, problem *why) {
    const program_settings *settings = p->settings;
    return patching_run(p->base, p->steps, p->storage, settings->data_folder, settings->accepts_other_world, why) &&
           create_game(p, why) && open_http(p, why) && open_admin_socket(p, why);
}

static void close_parts(program *p) {
    if (p->server != NULL) {
        member_stop_game(p->cluster);
    }
    member_stop(p->cluster);
    http_close(p->web);
    game_destroy(p->server);
    enet_transport_close(p->udp);
    store_close(p->storage);
    member_close(p->cluster);
    migrations_destroy(p->steps);
    rules_destroy(p->scripts);
    content_destroy(p->base);
}

static void announce(const program *p) {
    const program_settings *settings = p->settings;
    log_info("ready: world '%s' on %s:%u, data in %s, admin socket %s", content_get_settings(p->base)->name,
             settings->listen.host, enet_transport_port(p->udp), settings->data_folder, settings->admin_path);
    enet_transport_log_buffers(p->udp);
    if (p->web != NULL) {
        const bool has_map = settings->http.is_loopback || settings->http_password_file != NULL;
        log_info("%s at http://%s:%u/%s", has_map ? "the live map is" : "probes and metrics are", settings->http.host,
                 http_port(p->web), has_map ? "" : "; off loopback the map needs --http-password-file");
    }
    if (!settings->listen.is_loopback && settings->key_file == NULL) {
        log_warning("--open: anyone who reaches this port can log in under any name");
    }
}

/* A thread may be stuck in the disk, so nothing is waited for. To the data this is a crash, which it survives. */
static _Noreturn void abandon(const program *p) {
    const disk storage = store_interface(p->storage);
    disk_progress progress;
    storage.progress(storage.context, &progress);
    log_error("stopped before the last changes were saved (%s); none of them was confirmed",
              progress.failing ? progress.why.text : "the disk did not finish in time");
    _exit(EXIT_FAILURE);
}

static void serve(program *p) {
    audit_start(&p->audit, &p->events.uv, p->settings->data_folder);
    admin_socket_audit(p->listener, &p->audit);
    announce(p);
    const char *signal_name = loop_run_until_signal(&p->events, p->server, p->storage);
    if (signal_name != NULL) {
        log_info("stopping on %s", signal_name);
    } else {
        log_warning("another server has taken over the zone; what this one had not confirmed is dropped");
    }
    errand_cancel(p->under_way);
    admin_socket_close(p->listener);
    http_stop(p->web);
    game_stop(p->server);
    member_stop_game(p->cluster);
    log_report_dropped();
    if (!loop_run_until_stopped(&p->events)) {
        abandon(p);
    }
    if (!p->events.is_interrupted) {
        log_info("stopped: everything is saved");
    }
}

static int run(program *p) {
    problem why;
    if (!loop_open(&p->events, &why)) {
        return command_fail("%s", why.text);
    }
    int code = load_world(p) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (code == EXIT_SUCCESS && !(open_parts(p, &why) && (p->cluster == NULL || stand_by(p, &why)))) {
        code = command_fail("%s", why.text);
    }
    if (code == EXIT_SUCCESS && p->events.signal_number == 0) {
        if (open_game(p, &why)) {
            serve(p);
        } else {
            code = command_fail("%s", why.text);
        }
    }
    close_parts(p);
    loop_close(&p->events);
    return code;
}

/* An owner that loses its zone begins again, as a standby. */
int program_run(const program_settings *settings) {
    footprint_configure();
    const int64_t started_s = time(NULL);
    for (;;) {
        program p = {.settings = settings, .started_s = started_s};
        const int code = run(&p);
        if (code != EXIT_SUCCESS || p.events.signal_number != 0) {
            return code;
        }
    }
}
