#include "game.h"

#include "log.h"

struct game {
    game_def def;
    world *w;
    net *sessions;
    admin *desk;
    game_times times;
};

static void describe(void *context, json_t *status, double window_s) {
    const game *server = context;
    if (server->def.describe) {
        server->def.describe(server->def.context, status, window_s);
    }
}

static bool reload(void *context, const script_list *scripts, problem_list *mistakes) {
    const game *server = context;
    return rules_reload(server->def.scripts, scripts, mistakes);
}

bool game_reload_keys(game *server, problem *why) {
    key_ring keys;
    key_fault fault;
    if (!server->def.key_file) {
        return true;
    }
    if (!key_file_read(server->def.key_file, &keys, &fault)) {
        return problem_set(why, "the old keys were kept: %s", fault.text);
    }
    net_set_keys(server->sessions, &keys);
    log_info("token keys in use: %zu, from %s", keys.count, server->def.key_file);
    return true;
}

static bool reload_keys(void *context, problem *why) {
    return game_reload_keys(context, why);
}

static void run_errand(void *context, admin_errand errand) {
    const game *server = context;
    server->def.run_errand(server->def.context, errand);
}

game *game_create(const game_def *def, problem *why) {
    key_ring keys;
    key_fault fault;
    if (def->key_file && !key_file_read(def->key_file, &keys, &fault)) {
        problem_set(why, "%s", fault.text);
        return NULL;
    }
    const world_def of_world = {.base = def->base,
                                .storage = def->storage,
                                .rules = rules_interface(def->scripts),
                                .step_us = def->step_us,
                                .wall_us = def->wall_us,
                                .journal = def->journal,
                                .events = def->events,
                                .border = def->border};
    world *w = world_create(&of_world, why);
    if (!w) {
        return NULL;
    }
    game *server = memory_zeroed(1, sizeof(*server));
    server->def = *def;
    server->w = w;
    server->sessions = net_create(&(net_def){.w = w,
                                             .storage = def->storage,
                                             .packets = def->packets,
                                             .max_players = def->max_players,
                                             .all_movers = def->all_movers,
                                             .keys = def->key_file ? &keys : NULL,
                                             .system = def->system,
                                             .routes = def->routes});
    server->desk = admin_create(w, def->storage,
                                (admin_host){.context = server,
                                             .describe = describe,
                                             .reload = reload,
                                             .reload_keys = reload_keys,
                                             .run_errand = def->run_errand ? run_errand : NULL,
                                             .relay = def->relay});
    return server;
}

void game_destroy(game *server) {
    if (!server) {
        return;
    }
    net_destroy(server->sessions);
    world_destroy(server->w);
    admin_destroy(server->desk);
    free(server);
}

static uint64_t now_ns(const game *server) {
    return server->def.clock_ns ? server->def.clock_ns() : 0;
}

/* Returns when the next one starts. */
static uint64_t end_phase(game *server, game_phase phase, uint64_t started_ns) {
    const uint64_t ended_ns = now_ns(server);
    server->times.phase_ns[phase] += ended_ns - started_ns;
    return ended_ns;
}

void game_tick(game *server) {
    const uint64_t started_ns = now_ns(server);
    net_receive(server->sessions);
    uint64_t mark_ns = end_phase(server, PHASE_RECEIVE, started_ns);
    world_begin_tick(server->w);
    mark_ns = end_phase(server, PHASE_SIMULATE, mark_ns);
    net_send_tick(server->sessions);
    mark_ns = end_phase(server, PHASE_SEND, mark_ns);
    world_end_tick(server->w);
    histogram_add(&server->times.ticks, end_phase(server, PHASE_UNLOAD, mark_ns) - started_ns);
}

void game_receive(game *server) {
    const uint64_t started_ns = now_ns(server);
    net_receive(server->sessions);
    end_phase(server, PHASE_RECEIVE, started_ns);
}

void game_poll(game *server) {
    const uint64_t started_ns = now_ns(server);
    world_poll(server->w);
    end_phase(server, PHASE_JOBS, started_ns);
}

void game_trim(game *server) {
    rules_trim(server->def.scripts);
    if (server->def.packets.trim != NULL) {
        server->def.packets.trim(server->def.packets.context);
    }
}

void game_stop(game *server) {
    net_stop(server->sessions);
    world_stop(server->w);
}

bool game_is_stopped(const game *server) {
    return net_is_stopped(server->sessions) && world_is_stopped(server->w);
}

game_times game_get_times(const game *server) {
    return server->times;
}

net *game_net(const game *server) {
    return server->sessions;
}

world *game_world(game *server) {
    return server->w;
}

admin *game_admin(game *server) {
    return server->desk;
}
