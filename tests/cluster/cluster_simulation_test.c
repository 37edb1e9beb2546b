/* Traders cross borders while zones crash, stop, fill their disks and lose each other. A seed decides everything.
 * SIMULATION_SEEDS runs that many, from SIMULATION_FIRST_SEED. CLUSTER_TRACE shows the servers' logs. */
#include <inttypes.h>

#include "archive.h"
#include "harness.h"
#include "realm.h"
#include "record.h"
#include "traders.h"

#define DEFAULT_SEEDS 6
#define STORM_TICKS 500

typedef struct {
    content *base;
    testing_path folder;
    uint64_t seed, digest, confirmed, handovers, faults;

    realm *land;
    trader_guild guild;
    id_list tracked;
} storm;

static void after_step(void *context) {
    storm *run = context;
    traders_play(&run->guild);
    for (size_t i = 0; i < run->tracked.count; i++) {
        realm_keeper(run->land, run->tracked.items[i]);
    }
}

static const json_t *ask_spawn_zone(void *context, const char *line) {
    return realm_ask(context, SE, "%s", line);
}

static void heal(realm *land, realm_zone *zone_hit) {
    fake_disk_set_faults(zone_hit->storage, (fake_disk_faults){.read_delay_percent = 30, .commit_delay_percent = 50});
    zone_hit->is_cut_off = false;
    if (zone_hit->server == NULL) {
        realm_start(land, zone_hit->zone);
    }
}

static void strike(storm *run) {
    realm *land = run->land;
    realm_zone *zone_hit = &land->zones[testing_between(&land->random, 1, REALM_ZONES)];
    const int64_t roll = testing_between(&land->random, 0, 9);
    const bool was_up = zone_hit->server != NULL;
    heal(land, zone_hit);
    if (!was_up || roll > 6) {
        return;
    }
    run->faults++;
    if (roll < 4) {
        realm_crash(land, zone_hit->zone);
    } else if (roll == 4) {
        realm_stop(land, zone_hit->zone);
    }
    zone_hit->is_cut_off = roll == 5;
    fake_disk_set_faults(zone_hit->storage, (fake_disk_faults){.failing = roll == 6});
    if (roll < 3) {
        heal(land, zone_hit);
    }
}

typedef struct {
    disk_table table;
    id_map found;
} census;

static bool count_record(void *context, const disk_record *record) {
    census *counting = context;
    cell_key owner;
    terrane_id id;
    unpacker reader = {0};
    msgpack_object root;
    assert_true(record_key_read(counting->table, record->key, &owner, &id));
    assert_true(unpack(&reader, record->value, &root));
    if (root.via.map.ptr[root.via.map.size - 1].key.via.u64 != PART_AWAY) {
        assert_null(id_map_get(&counting->found, id));
        id_map_put(&counting->found, id, counting);
    }
    unpacker_free(&reader);
    return true;
}

static void check_disks(storm *run) {
    census counting = {0};
    for (zone_number number = 1; number <= REALM_ZONES; number++) {
        assert_int_equal(border_get_stats(run->land->zones[number].edge).letters_waiting, 0);
        const disk_view view = fake_disk_view(run->land->zones[number].storage);
        for (counting.table = DISK_DIFFS; counting.table <= DISK_PLAYERS; counting.table++) {
            view.scan(view.context, counting.table, (slice){0}, count_record, &counting);
        }
        json_t *result = json_object();
        problem why;
        if (!archive_verify(&view, result, &why)) {
            fail_msg("%s", json_dumps(result, 0));
        }
        json_decref(result);
    }
    id_map_free(&counting.found);
}

/* Whatever was lost on the way, in the end everybody sees everybody where they are. */
static void check_views(const storm *run) {
    for (const trader *onlooker = run->guild.members; onlooker < run->guild.members + TRADERS; onlooker++) {
        assert_int_equal(terrane_client_missing_tiles(onlooker->client), 0);
        assert_int_equal(terrane_client_object_count(onlooker->client), 2 * TRADERS + 6);
        for (const trader *other = run->guild.members; other < run->guild.members + TRADERS; other++) {
            const terrane_player truth = terrane_client_player(other->client);
            const terrane_object *seen = terrane_client_object(onlooker->client, truth.id);
            assert_true(seen != NULL && terrane_position_equal(seen->position, truth.confirmed.position));
            assert_int_equal(
                terrane_client_prop(onlooker->client, seen, "coins").as.integer,
                terrane_client_prop(other->client, terrane_client_object(other->client, truth.id), "coins").as.integer);
        }
    }
}

static void set_out(storm *run) {
    realm *land = run->land;
    traders_found(&run->guild, run->seed);
    for (trader *each = run->guild.members; each < run->guild.members + TRADERS; each++) {
        each->client = realm_connect(land, (zone_number)testing_between(&land->random, 1, REALM_ZONES), each->account,
                                     trader_callbacks(each));
    }
    REALM_AWAIT(land, traders_are_playing(&run->guild));
    traders_equip(&run->guild, ask_spawn_zone, land);
    array_push(&run->tracked, id_placed("cart"));
    array_push(&run->tracked, id_placed("crate"));
    for (const trader *each = run->guild.members; each < run->guild.members + TRADERS; each++) {
        array_push(&run->tracked, id_player(each->account));
        array_push(&run->tracked, each->lantern);
    }
    land->context = run;
    land->stepped = after_step;
}

static void run_seed(storm *run) {
    const testing_path key_file = testing_join(&run->folder, "token.key");
    realm *land = run->land = realm_create(run->base, run->seed, run->seed % 2 == 0 ? key_file.text : NULL);
    land->line_faults = (fake_line_faults){.delay_us = 10000, .jitter_us = 20000, .loss_percent = 5};
    set_out(run);
    land->bus_loss_percent = (int)(run->seed % 3) * 2;
    land->bus_delay_steps = (int)(run->seed % 5);
    for (int step = 0; step < STORM_TICKS * REALM_STEPS_PER_TICK; step++) {
        realm_step(land);
        if (testing_chance(&land->random, 1)) {
            strike(run);
        }
    }
    land->bus_loss_percent = 0;
    for (zone_number number = 1; number <= REALM_ZONES; number++) {
        heal(land, &land->zones[number]);
    }
    run->guild.rests = true;
    realm_run(land, 3 * TERRANE_TICK_HZ);
    REALM_AWAIT(land, traders_are_answered(&run->guild));
    realm_run(land, 12 * TERRANE_TICK_HZ);
    traders_audit(&run->guild, ask_spawn_zone, land);
    check_disks(run);
    check_views(run);
    run->digest ^= land->digest;
    run->confirmed += run->guild.confirmed;
    run->handovers += traders_handovers(&run->guild);
    realm_destroy(land);
    traders_free(&run->guild);
    array_free(&run->tracked);
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

static void nothing_is_lost_or_doubled(void **state) {
    storm *run = *state;
    const uint64_t count = setting("SIMULATION_SEEDS", DEFAULT_SEEDS), first = setting("SIMULATION_FIRST_SEED", 1);
    for (run->seed = first; run->seed < first + count; run->seed++) {
        run_seed(run);
    }
    run->seed = 0;
    print_message("%" PRIu64 " seeds from %" PRIu64 ": %" PRIu64 " deeds confirmed, %" PRIu64 " hand-overs, %" PRIu64
                  " faults\n",
                  count, first, run->confirmed, run->handovers, run->faults);
    if (count >= DEFAULT_SEEDS) { /* A storm that lets nothing through would show nothing. */
        assert_true(run->confirmed > 10 * count && run->handovers > 10 * count);
    }
}

static void a_seed_replays_every_message(void **state) {
    storm *run = *state;
    run->seed = 2;
    run_seed(run);
    assert_int_not_equal(run->digest, 0);
    run_seed(run);
    assert_int_equal(run->digest, 0);
    run->seed = 0;
}

static int set_up(void **state) {
    storm *run = *state =
        memory_copy(&(storm){.base = realm_load_world(), .folder = testing_make_folder()}, sizeof *run);
    testing_write_file(&run->folder, "token.key", HARNESS_KEY);
    return 0;
}

static int tear_down(void **state) {
    storm *run = *state;
    if (run->seed != 0) {
        print_error("seed %" PRIu64 " failed. Replay it with: ./dev cluster-test simulate 1 %" PRIu64 "\n", run->seed,
                    run->seed);
    }
    testing_remove_folder(&run->folder);
    content_destroy(run->base);
    free(run);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nothing_is_lost_or_doubled, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_seed_replays_every_message, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
