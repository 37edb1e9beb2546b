#include "game.h"

struct game {
    game_def def;
    world *w;
    net *sessions;
    admin *desk;
};

static void describe(void *context, json_t *status) {
    const game *server = context;
    if (server->def.describe) {
        server->def.describe(server->def.context, status);
    }
}

static bool reload(void *context, const script_list *scripts, problem_list *mistakes) {
    const game *server = context;
    return rules_reload(server->def.scripts, scripts, mistakes);
}

static void run_errand(void *context, admin_errand errand) {
    const game *server = context;
    server->def.run_errand(server->def.context, errand);
}

game *game_create(const game_def *def, problem *why) {
    const world_def of_world = {.base = def->base,
                                .storage = def->storage,
                                .rules = rules_interface(def->scripts),
                                .step_us = def->step_us,
                                .wall_us = def->wall_us};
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
                                             .all_movers = def->all_movers});
    server->desk = admin_create(w, def->storage,
                                (admin_host){.context = server,
                                             .describe = describe,
                                             .reload = reload,
                                             .run_errand = def->run_errand ? run_errand : NULL});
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

void game_tick(game *server) {
    net_receive(server->sessions);
    world_begin_tick(server->w);
    net_send_tick(server->sessions);
    world_end_tick(server->w);
}

void game_receive(game *server) {
    net_receive(server->sessions);
}

void game_poll(game *server) {
    world_poll(server->w);
}

void game_trim(game *server) {
    rules_trim(server->def.scripts);
}

void game_stop(game *server) {
    net_stop(server->sessions);
    world_stop(server->w);
}

bool game_is_stopped(const game *server) {
    return net_is_stopped(server->sessions) && world_is_stopped(server->w);
}

world *game_world(game *server) {
    return server->w;
}

admin *game_admin(game *server) {
    return server->desk;
}
