/* Hand-over between levels, checked after every update of a client that roams while the world is changed. */
#include <inttypes.h>
#include <stdio.h>

#include "far_land.h"
#include "private/tile.h"

#define SITES 160
#define PLACED_SITES 40 /* The first are part of the base world. */
#define SITE_GRID_M 64  /* Half of them lie on the border of a cell, along each axis. */
#define SITES_PER_SIDE 25
#define NEWS_STEPS (4 * TERRANE_TICK_HZ * HARNESS_STEPS_PER_TICK) /* For a drop to reach a client, at the worst. */

/* A place at which one thing is built and destroyed, once. */
typedef struct {
    int64_t x_m, z_m;
    int32_t level;
    terrane_id id;
    bool ordered, doomed;

    /* As the client has drawn it, since the place last came into range. */
    enum { UNSEEN, STANDING, GONE } seen;
    int32_t drawn_level;
    int64_t far_at_step[TERRANE_LEVELS]; /* When the server last had the player out of that level's radius. */
} site;

typedef struct {
    harness *rig;
    harness_client *who;
    testing_random random;
    int64_t centre_x_m, centre_z_m, step;
    site sites[SITES];
    size_t news, handovers;
} trial;

static const char *kind_of(const site *place) {
    return place->level == 2 ? "tower" : "hut";
}

static void note_range(trial *run, terrane_position from) {
    const terrane_world *known = terrane_client_world(run->who->client);
    for (site *place = run->sites; known && place < run->sites + SITES; place++) {
        const terrane_position at = terrane_position_from_units(
            (terrane_vector){place->x_m * TERRANE_UNITS_PER_M, 0, place->z_m * TERRANE_UNITS_PER_M});
        for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
            if (!tile_wanted(terrane_tile_at(level, at), from, known->radius_m[level], true)) {
                place->far_at_step[level] = run->step;
            }
        }
    }
}

static void watch_server(void *context, wire_channel channel, slice packet) {
    unpacker reader = {0};
    wire_server_message message;
    if (channel == WIRE_MOVEMENT && wire_decode_server(&reader, packet, &message)) {
        note_range(context, message.as.snapshot.state.body.position);
    }
    unpacker_free(&reader);
}

static void check_site(trial *run, site *place, const picture *drawn) {
    const size_t count = picture_count(drawn, kind_of(place), place->x_m, place->z_m, 2);
    const int32_t level = drawn_level_at(run->who->client, place->x_m, place->z_m);
    const char *fault = NULL;
    if (count > 1) {
        fault = "is drawn twice";
    } else if (level > place->drawn_level && run->step - place->far_at_step[level - 1] > NEWS_STEPS) {
        fault = "lost its tile while in range";
    } else if (level <= place->level && count == 0 && place->seen == STANDING && !place->doomed) {
        fault = "blinked out";
    } else if (level <= place->level && count == 0 && place < run->sites + PLACED_SITES && !place->doomed) {
        fault = "is missing";
    } else if (count == 1 && place->seen == GONE) {
        fault = "came back";
    }
    if (fault) {
        fail_msg("the %s at %" PRId64 ", %" PRId64 " %s, from level %d to %d", kind_of(place), place->x_m, place->z_m,
                 fault, place->drawn_level, level);
    }
    run->handovers += count == 1 && place->seen == STANDING && level != place->drawn_level;
    place->drawn_level = level;
    if (level > place->level) {
        place->seen = UNSEEN;
    } else if (count == 1) {
        place->seen = STANDING;
    } else if (place->seen == STANDING) {
        place->seen = GONE;
    }
}

static void check(void *context) {
    trial *run = context;
    const harness_client *who = run->who;
    const size_t news =
        who->tiles_added + who->tiles_changed + who->tiles_removed + who->objects_added + who->objects_removed;
    run->step++;
    if (news == run->news) {
        return;
    }
    run->news = news;
    assert_ground_is_one_surface(who->client);
    picture drawn = picture_take(who->client);
    for (size_t i = 0; i < SITES; i++) {
        check_site(run, &run->sites[i], &drawn);
    }
    array_free(&drawn);
}

static void lay_out(trial *run, uint64_t seed) {
    buffer text = {0};
    const int64_t first = testing_between(&run->random, 0, 1000);
    for (int64_t i = 0; i < SITES; i++) {
        const int64_t spot = (first + i * 277) % ((int64_t)SITES_PER_SIDE * SITES_PER_SIDE); /* No two alike. */
        site *place = &run->sites[i];
        *place = (site){.x_m = run->centre_x_m + (spot % SITES_PER_SIDE - SITES_PER_SIDE / 2) * SITE_GRID_M,
                        .z_m = run->centre_z_m + (spot / SITES_PER_SIDE - SITES_PER_SIDE / 2) * SITE_GRID_M,
                        .level = 1 + (int32_t)(i % 2),
                        .ordered = i < PLACED_SITES,
                        .drawn_level = TERRANE_LEVELS};
        char line[128];
        const int size =
            snprintf(line, sizeof line, "place('s%d', { kind = '%s', x = %" PRId64 ", z = %" PRId64 " })\n", (int)i,
                     kind_of(place), place->x_m, place->z_m);
        buffer_append(&text, line, place->ordered ? (size_t)size : 0);
    }
    buffer_append(&text, "", 1);
    run->rig = far_land_create(seed, (const char *)text.data);
    buffer_free(&text);
}

static void change_site(trial *run, site *place) {
    if (!place->ordered) {
        far_land_order(run->rig, &place->id, "spawn %s %" PRId64 " 20 %" PRId64, kind_of(place), place->x_m,
                       place->z_m);
        place->ordered = true;
    } else if (!place->doomed && place < run->sites + PLACED_SITES) {
        far_land_order(run->rig, NULL, "destroy s%d", (int)(place - run->sites));
        place->doomed = true;
    } else if (!place->doomed && place->id != 0) {
        far_land_order(run->rig, NULL, "destroy %" PRIu64, place->id);
        place->doomed = true;
    }
}

static void teleport_near(trial *run, const site *place) {
    static const int64_t distances_m[] = {0, 0, 384, 1024, 1536, 4096};
    const int64_t distance_m = distances_m[testing_between(&run->random, 0, COUNT_OF(distances_m) - 1)];
    far_land_order(run->rig, NULL, "teleport ann %" PRId64 " 20 %" PRId64,
                   place->x_m + distance_m * testing_between(&run->random, -1, 1),
                   place->z_m + distance_m * testing_between(&run->random, -1, 1));
}

static void roam_for_a_tick(trial *run) {
    testing_random *random = &run->random;
    site *place = &run->sites[testing_between(random, 0, SITES - 1)];
    if (testing_chance(random, 60)) {
        change_site(run, place);
    }
    if (testing_chance(random, 8)) {
        far_land_raise(run->rig, (double)(place->x_m + testing_between(random, -20, 20)), (double)place->z_m,
                       (double)testing_between(random, 1, 40), (double)testing_between(random, -3, 3));
    }
    if (testing_chance(random, 6)) {
        teleport_near(run, place);
    }
    if (testing_chance(random, 5)) {
        run->who->input.x_units = (int32_t)testing_between(random, METRES(-9), METRES(9));
        run->who->input.z_units = (int32_t)testing_between(random, METRES(-9), METRES(9));
    }
    harness_run(run->rig, 1);
}

static void connect_ann(trial *run) {
    terrane_client_def def = terrane_client_def_default();
    def.account = "ann";
    def.radius_m[0] = (int32_t)testing_between(&run->random, 100, 200);
    def.radius_m[1] = (int32_t)testing_between(&run->random, 150, 700);
    def.radius_m[2] = (int32_t)testing_between(&run->random, 500, 2000);
    def.cache_bytes = (size_t)testing_between(&run->random, 0, 2) * 20000;
    run->who = harness_connect_as(run->rig, def);
    run->who->updated = check;
    run->who->updated_context = run;
    fake_line_set_tap(run->who->line, watch_server, run);
    HARNESS_AWAIT(run->rig, terrane_client_state(run->who->client) == TERRANE_PLAYING);
    harness_admin(run->rig, "speed ann 200 ghost");
}

static size_t run_trial(uint64_t seed, int64_t centre_x_m, int64_t centre_z_m) {
    trial run = {.random = {seed}, .centre_x_m = centre_x_m, .centre_z_m = centre_z_m};
    lay_out(&run, seed);
    if (seed % 2 == 0) { /* Another viewer keeps tiles alive, so that stale ones are handed out. */
        harness_teleport(run.rig, harness_join(run.rig, "bob"), (double)centre_x_m, (double)centre_z_m);
    }
    connect_ann(&run);
    teleport_near(&run, &run.sites[0]);
    fake_line_set_faults(run.who->line, (fake_line_faults){.delay_us = testing_between(&run.random, 0, 60000),
                                                           .jitter_us = testing_between(&run.random, 0, 120000),
                                                           .loss_percent = 10});
    fake_disk_set_faults(harness_disk(run.rig),
                         (fake_disk_faults){.read_delay_percent = (int)testing_between(&run.random, 0, 60),
                                            .commit_delay_percent = (int)testing_between(&run.random, 0, 90)});
    for (int tick = 0; tick < 300; tick++) {
        roam_for_a_tick(&run);
    }
    run.who->input = (terrane_input){0};
    harness_run(run.rig, 60);
    harness_await_view(run.rig, run.who);
    assert_horizon_is_true(run.rig, run.who);
    harness_destroy(run.rig);
    return run.handovers;
}

static void nothing_is_doubled_blinks_or_comes_back_at_any_moment(void **state) {
    (void)state;
    static const int64_t centres_m[][2] = {{0, 0}, {-4096, -6144}, {899999744, -899999744}, {-899998720, 1536}};
    const char *asked = getenv("TERRANE_TEST_SEEDS");
    const uint64_t seeds = asked ? strtoull(asked, NULL, 10) : 8;
    size_t handovers = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const int64_t *centre_m = centres_m[seed / 2 % COUNT_OF(centres_m)];
        handovers += run_trial(seed, centre_m[0], centre_m[1]);
    }
    assert_true(handovers > 20 * seeds);
}

typedef struct {
    const harness_client *who;
    unsigned levels_seen;
} barn_watch;

static void check_barn(void *context) {
    barn_watch *watch = context;
    const terrane_client *client = watch->who->client;
    const terrane_world *known = terrane_client_world(client);
    const terrane_object *near = terrane_client_nearest(client, "hut", (terrane_position){0});
    uint32_t triangles = near && terrane_client_draws(client, near) ? 12 : 0;
    size_t cursor = 0;
    for (terrane_drawn_tile drawn; terrane_client_next_drawn(client, &cursor, &drawn);) {
        terrane_far_list objects = terrane_client_far_objects(client, drawn.tile);
        terrane_mesh mesh = terrane_mesh_objects(terrane_client_ground(client, drawn.tile), drawn.layout, &objects,
                                                 known->kinds, known->kind_count);
        triangles += mesh.index_count / 3;
        terrane_mesh_free(&mesh);
        terrane_far_list_free(&objects);
    }
    const int32_t level = drawn_level_at(client, 0, 0);
    assert_int_equal(triangles, level < 2 ? 12 : 0);
    watch->levels_seen |= 1U << level;
}

static void a_building_on_the_corner_of_four_regions_is_whole_or_absent(void **state) {
    (void)state;
    harness *rig = far_land_create(1, "place('barn', { kind = 'hut', x = 0, z = 0 })");
    harness_client *ann = harness_join(rig, "ann");
    harness_admin(rig, "speed ann 400 ghost");
    fake_line_set_faults(ann->line, (fake_line_faults){.jitter_us = 100000, .loss_percent = 20});
    barn_watch watch = {.who = ann};
    ann->updated = check_barn;
    ann->updated_context = &watch;
    for (int way = -1; way <= 1; way += 2) { /* Its own cell goes first, and comes last. */
        ann->input = (terrane_input){.x_units = way * METRES(14), .z_units = way * METRES(14)};
        harness_run(rig, 70);
    }
    assert_int_equal(watch.levels_seen, 7);
    harness_destroy(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_doubled_blinks_or_comes_back_at_any_moment),
        cmocka_unit_test(a_building_on_the_corner_of_four_regions_is_whole_or_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
