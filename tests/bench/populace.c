#include "populace.h"

#include "process.h"
#include "staging.h"

static void expect_no_failure(const populace *bots) {
    if (has_failed(&bots->why)) {
        fail_msg("%s", bots->why.text);
    }
}

void populace_gather(populace *bots, const server_process *server, const char *scenario_name, size_t count) {
    *bots = (populace){.admin_path = testing_join(&server->folder, "data/admin.sock"),
                       .key_path = testing_join(&server->folder, "token.key")};
    const target_def def = {
        .address = server->address, .admin_path = bots->admin_path.text, .key_file = bots->key_path.text};
    if (process_allow_sockets(count, &bots->why) && target_open(&bots->server, &def, &bots->why)) {
        herd_init(&bots->group, scenario_find(scenario_name), count, &bots->server, &bots->why);
        progress meter = progress_start();
        id_list npcs = {0};
        bots->group.is_walking = staging_set(&bots->group, &meter, &npcs);
        progress_erase(&meter);
        array_free(&npcs);
    }
    expect_no_failure(bots);
}

void populace_step(populace *bots) {
    herd_step(&bots->group);
    expect_no_failure(bots);
}

void populace_play(populace *bots, int64_t duration_ms) {
    for (const int64_t end_ms = process_now_ms() + duration_ms; process_now_ms() < end_ms;) {
        populace_step(bots);
    }
}

void populace_free(populace *bots) {
    herd_free(&bots->group);
    target_close(&bots->server, &bots->why);
}
