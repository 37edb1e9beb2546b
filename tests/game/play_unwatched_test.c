/* Watched equals unwatched. One random history is played three times in the default world, around the corner of four
 * cells, by an operator and by a player who acts from afar. Only what is loaded, and how time passes, differ. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "play.h"

#define DEFAULT_SEEDS 3 /* UNWATCHED_SEEDS asks for more. */
#define EVENTS 60
#define EVENTS_PER_CHECK 15
#define SITE_CELL 32
#define SITE_M (SITE_CELL * TERRANE_CELL_M)
#define SITE_RADIUS_M 40
#define WELLS 3
#define SECOND_US INT64_C(1000000)

/* A handler's random draws depend on its object's id, and ids of what is built differ after a restart, so the wells
 * are placed. */
static const char world_lua[] =
    "kind('well', { props = { draws = { type = 'list', max_count = 8 }, total = { type = 'integer' },\n"
    "    water = { type = 'integer', min = 0, max = 500, rate = { step = 3, every = 70 } },\n"
    "    muddy = { type = 'flag', reset_after = 777 } } })\n"
    "for n = 1, 3 do place('well-' .. n, { kind = 'well', x = 4096 + 30 * (n - 2), z = 4090 + 4 * n }) end\n";

static const char rules_lua[] =
    "local items, land = require('lib.items'), require('lib.land')\n"
    "local function from_afar(name, handler)\n"
    "    terrane.on_action(name, {}, function(player, _, request)\n"
    "        local thing = terrane.object(request.arguments.id) or terrane.refuse('it is gone')\n"
    "        handler(thing, request.arguments.n, player)\n"
    "    end)\n"
    "end\n"
    "from_afar('crop', function(crop, n) crop.growth = crop.growth / n end)\n"
    "from_afar('camp', function(camp, n) camp.resources = camp.resources + 300 * n end)\n"
    "from_afar('enemy', function(enemy) enemy.alive = false terrane.spawn('corpse', enemy) end)\n"
    "from_afar('merchant', function(merchant) terrane.spawn('crate', merchant) end)\n"
    "from_afar('chest', function(chest, n) items.add(chest.items, { { kind = 'wood', count = n } }) end)\n"
    "from_afar('claim', function(claim, _, player) claim.owner = player.id land.stake(claim) end)\n"
    "from_afar('furnace', function(furnace, n)\n"
    "    items.add(furnace.items, { { kind = 'ore', count = n } })\n"
    "    furnace:set_timer('smelt', furnace:time_left('smelt') or 3600)\n"
    "end)\n"
    "from_afar('well', function(well, n) well:set_timer('draw', 100 * n, { left = 4 * n }) end)\n"
    "terrane.on_timer('well', 'draw', function(well, data)\n"
    "    local drawn = math.random(0, well.water)\n"
    "    well.water, well.total = well.water - drawn, well.total + drawn\n"
    "    well.muddy = well.muddy or drawn % 2 == 0\n"
    "    table.insert(well.draws, 1, { terrane.now(), drawn })\n"
    "    well.draws[8] = nil\n"
    "    if data.left > 0 then well:set_timer('draw', math.random() * 1500, { left = data.left - 1 }) end\n"
    "end)\n";

typedef enum { ALWAYS_LOADED, NEVER_LOADED, LOADED_AT_RANDOM } manner;

typedef struct {
    terrane_id id;
    const char *kind_name; /* Also the name of the action that stirs it. */
} actor;

typedef struct {
    harness *rig;
    harness_client *player;
    manner how;
    testing_random history, chance; /* The first is drawn from alike in every manner. */
    int64_t now_us;
    bool advancing, watched[4];
    ARRAY(actor) actors; /* In order of creation. */
    json_t *record;
} run;

static world *world_of(const run *r) {
    return game_world(harness_game(r->rig));
}

static terrane_column site_column(size_t corner) {
    return (terrane_column){.x = SITE_CELL - (int32_t)(corner % 2), .z = SITE_CELL - (int32_t)(corner / 2)};
}

static void toggle_watch(run *r, size_t corner) {
    r->watched[corner] = !r->watched[corner];
    (r->watched[corner] ? world_watch : world_unwatch)(world_of(r), site_column(corner));
}

static void watch_only(run *r, bool watched) {
    for (size_t corner = 0; corner < COUNT_OF(r->watched); corner++) {
        if (r->watched[corner] != watched) {
            toggle_watch(r, corner);
        }
    }
}

static void restart(run *r, int time_scale) {
    watch_only(r, false);
    if (r->player) {
        harness_drop(r->rig, r->player);
        r->player = NULL;
    }
    (testing_chance(&r->chance, 70) ? harness_crash : harness_stop)(r->rig);
    harness_set_time_scale(r->rig, time_scale);
    harness_start(r->rig);
    watch_only(r, testing_chance(&r->chance, 50));
}

static void note_advanced(void *context, const char *refusal) {
    (void)refusal; /* A crash refuses it. */
    ((run *)context)->advancing = false;
}

static void begin_advance(run *r, int64_t to_us) {
    assert_true(world_get_clock(world_of(r)).now_us <= to_us);
    r->advancing = true;
    world_advance_time(world_of(r), to_us - world_get_clock(world_of(r)).now_us, note_advanced, r);
}

static void advance(run *r, int64_t to_us) {
    begin_advance(r, to_us);
    HARNESS_AWAIT(r->rig, !r->advancing);
}

/* Does one thing that must make no difference, and may take time some of the way. */
static void disturb(run *r) {
    const int64_t from_us = world_get_clock(world_of(r)).now_us;
    const int64_t part_way_us = testing_between(&r->chance, from_us, r->now_us);
    switch (testing_between(&r->chance, 0, 7)) {
    case 0: /* Going down while timers are running. */
        begin_advance(r, part_way_us);
        for (int64_t steps = testing_between(&r->chance, 0, 15); steps > 0; steps--) {
            harness_step(r->rig);
        }
        restart(r, HARNESS_TIME_STANDS_STILL);
        break;
    case 1: /* Time that passes tick by tick. */
        if (part_way_us - from_us > 20 * SECOND_US) {
            restart(r, (int)((part_way_us - from_us) / SECOND_US / 2));
            harness_run(r->rig, TERRANE_TICK_HZ);
            restart(r, HARNESS_TIME_STANDS_STILL);
        }
        break;
    case 2:
    case 3:
        advance(r, part_way_us);
        break;
    default:
        toggle_watch(r, (size_t)testing_between(&r->chance, 0, COUNT_OF(r->watched) - 1));
    }
}

static void pass_time(run *r, int64_t by_us) {
    r->now_us += by_us;
    for (int64_t left = 3; r->how == ALWAYS_LOADED && left > 0; left--) {
        advance(r, r->now_us - by_us * left / 4);
    }
    for (int left = 3; r->how == LOADED_AT_RANDOM && left > 0; left--) {
        disturb(r);
    }
    advance(r, r->now_us);
    assert_int_equal(world_get_clock(world_of(r)).now_us, r->now_us);
}

static void stir(run *r, actor which) {
    char arguments[64];
    snprintf(arguments, sizeof arguments, "{'id':%" PRIu64 ",'n':%" PRId64 "}", which.id,
             testing_between(&r->history, 1, 9));
    r->player = r->player ? r->player : play_join(r->rig, "ann");
    const uint32_t request = play_send(r->player, (terrane_action){.name = which.kind_name}, arguments);
    const terrane_reply reply = play_await(r->rig, r->player, request);
    const char *outcome = reply.outcome == TERRANE_DONE ? "done" : reply.result.as.text;
    assert_null(strstr(outcome, "failed"));
    json_array_append_new(r->record, json_pack("[ss]", which.kind_name, outcome));
}

static int64_t site_coordinate_m(run *r) {
    return SITE_M + testing_between(&r->history, -SITE_RADIUS_M, SITE_RADIUS_M);
}

static void create(run *r, const char *kind_name, int64_t x_m, int64_t z_m) {
    const actor made = {harness_spawn(r->rig, kind_name, (double)x_m, (double)z_m), kind_name};
    array_push(&r->actors, made);
    stir(r, made);
}

static void play_event(run *r) {
    static const char *const kinds[] = {"crop", "camp", "enemy", "merchant", "furnace", "claim"};
    const actor old = r->actors.items[testing_between(&r->history, 0, (int64_t)r->actors.count - 1)];
    const char *kind_name = kinds[testing_between(&r->history, 0, COUNT_OF(kinds) - 1)];
    const int64_t x_m = site_coordinate_m(r), z_m = site_coordinate_m(r), die = testing_between(&r->history, 1, 20);
    if (die <= 8) {
        if (strcmp(kind_name, "claim") == 0) {
            create(r, "chest", x_m + (x_m < SITE_M ? 15 : -15), z_m); /* Often in the next cell. */
        }
        create(r, kind_name, x_m, z_m);
    } else if (die <= 17) {
        stir(r, old);
    } else if (die <= 19 && strcmp(old.kind_name, "claim") != 0) { /* Claims must not come to overlap. */
        harness_try_admin(r->rig, "move %" PRIu64 " %" PRId64 " ground %" PRId64, old.id, x_m, z_m);
    } else {
        harness_try_admin(r->rig, "destroy %" PRIu64, old.id);
    }
}

static void record_object(run *r, const json_t *thing) {
    json_t *copy = thing ? json_deep_copy(thing) : json_object();
    json_object_del(copy, "id");
    json_array_append_new(r->record, copy);
}

static void record_state(run *r) {
    for (size_t i = 0; i < r->actors.count; i++) {
        const json_t *reply = harness_try_admin(r->rig, "object %" PRIu64, r->actors.items[i].id);
        record_object(r, json_object_get(reply, "object"));
    }
    /* This has what rules spawned too. */
    const json_t *found = json_object_get(harness_admin(r->rig, "find any %d %d 60", SITE_M, SITE_M), "objects");
    for (size_t i = 0; i < json_array_size(found); i++) {
        record_object(r, json_array_get(found, i));
    }
    assert_int_equal(json_array_size(json_object_get(harness_admin(r->rig, "timers parked"), "timers")), 0);
    for (size_t corner = 0; r->how != LOADED_AT_RANDOM && corner < COUNT_OF(r->watched); corner++) {
        assert_int_equal(world_get_cell(world_of(r), site_column(corner), &(world_cell){0}), r->how == ALWAYS_LOADED);
    }
}

static json_t *play_history(uint64_t seed, manner how) {
    static const char *const wells[WELLS] = {"well-1", "well-2", "well-3"};
    run r = {.how = how, .history = {seed}, .chance = {~seed}, .record = json_array()};
    r.rig = harness_create((harness_def){.seed = seed,
                                         .world_lua = world_lua,
                                         .rules_lua = rules_lua,
                                         .extends_default = true,
                                         .time_scale = HARNESS_TIME_STANDS_STILL});
    if (how == LOADED_AT_RANDOM) {
        const fake_disk_faults slow = {.read_delay_percent = 40, .commit_delay_percent = 40};
        fake_disk_set_faults(harness_disk(r.rig), slow);
    }
    watch_only(&r, how == ALWAYS_LOADED);
    for (size_t i = 0; i < WELLS; i++) {
        array_push(&r.actors, (actor){id_placed(wells[i]), "well"});
        stir(&r, r.actors.items[i]);
    }
    for (int event = 1; event <= EVENTS; event++) {
        play_event(&r);
        const int64_t longest_s = testing_chance(&r.history, 20) ? 5 * HOUR_S : 400;
        pass_time(&r, testing_chance(&r.history, 20) ? 0 : testing_between(&r.history, 1, longest_s * SECOND_US));
        if (event % EVENTS_PER_CHECK == 0) {
            record_state(&r);
        }
    }
    watch_only(&r, false);
    harness_destroy(r.rig);
    array_free(&r.actors);
    return r.record;
}

static void assert_same_record(uint64_t seed, const json_t *expected, manner how) {
    json_t *record = play_history(seed, how);
    for (size_t i = 0; i < json_array_size(expected); i++) {
        if (!json_equal(json_array_get(expected, i), json_array_get(record, i))) {
            fail_msg("seed %" PRIu64 ", manner %d, entry %zu:\n%s\n%s", seed, how, i,
                     json_dumps(json_array_get(expected, i), 0), json_dumps(json_array_get(record, i), 0));
        }
    }
    assert_int_equal(json_array_size(record), json_array_size(expected));
    json_decref(record);
}

static void a_history_ends_alike_whatever_is_loaded_and_however_time_passes(void **state) {
    (void)state;
    const char *wanted = getenv("UNWATCHED_SEEDS");
    const uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : DEFAULT_SEEDS;
    json_t *all = json_array();
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        json_t *expected = play_history(seed, ALWAYS_LOADED);
        assert_same_record(seed, expected, NEVER_LOADED);
        assert_same_record(seed, expected, LOADED_AT_RANDOM);
        json_array_append_new(all, expected);
    }
    /* The histories were not idle. */
    static const char *const traces[] = {"\"ingot\"", "\"upkeep\"", "\"corpse\"", "\"draws\":[[", "it is gone"};
    char *text = json_dumps(all, JSON_COMPACT);
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        if (!strstr(text, traces[i])) {
            fail_msg("no history had %s", traces[i]);
        }
    }
    free(text);
    json_decref(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_history_ends_alike_whatever_is_loaded_and_however_time_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
