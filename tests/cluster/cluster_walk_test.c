/* terrane-sim walk through four zones of the default world. CLUSTER_WALK_KM gives its length. */
#include <stdio.h>

#include "fleet.h"

#define REGION_M 2048

/* The way out passes north of the point where the zones meet, and the way home south of it. */
static void the_walk_passes_across_four_zones(void **state) {
    fleet *servers = *state;
    const char *wanted = getenv("CLUSTER_WALK_KM");
    if (wanted == NULL) {
        print_message("skipped: ./dev cluster-test walk runs it\n");
        skip();
        return;
    }
    const int km = (int)strtol(wanted, NULL, 10);
    const testing_path world = fleet_divide_default_world(servers, km < 40 ? REGION_M : km * 170 / REGION_M * REGION_M,
                                                          km < 40 ? REGION_M : km * 150 / REGION_M * REGION_M);
    servers->world = world.text;
    servers->arguments = WORDS("--time-scale", "0");
    fleet_start_nats(servers, 1, NULL);
    fleet_start_zones(servers);

    const server_process *home = &servers->servers[1];
    char command[2048];
    snprintf(command, sizeof command,
             "'" TESTING_BIN_DIR "/terrane-sim' walk --km %d --server %.31s --admin '%.511s/data/admin.sock'", km,
             servers->servers[2].address, home->folder.text);
    assert_int_equal(system(command), 0);
    for (int i = 0; i < 4; i++) {
        assert_true(json_integer_value(json_object_get(fleet_ask(servers, i, "status"), "players_received")) > 0);
    }
    fleet_stop(servers);
}

int main(void) {
    const struct CMUnitTest tests[] = {FLEET_TEST(the_walk_passes_across_four_zones)};
    return fleet_has_nats() ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
