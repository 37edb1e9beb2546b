/* A run: a storm, then a calm in which everything is checked. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "ids.h"
#include "log.h"
#include "run.h"

#define STORM_STEPS 300
#define LONG_STORM_STEPS 4000 /* One run in a hundred. */
#define MAX_SETTLING_TICKS 200

void run_trace(const run *r, const char *format, ...) {
    if (r->host->traced) {
        game *server = harness_game(r->rig);
        va_list arguments;
        va_start(arguments, format);
        print_message("tick %3" PRIu64 ": ", server != NULL ? world_get_clock(game_world(server)).tick : 0);
        vprint_message(format, arguments);
        print_message("\n");
        va_end(arguments);
    }
}

static void take_log(void *context, log_level level, const char *line) {
    const run *r = context;
    if (r->host->traced) {
        print_message("  server: %s\n", line);
    }
    const bool is_traceback = line[0] == ' ';
    if (level != LOG_LEVEL_INFO && !is_traceback && strstr(line, "fumble") == NULL &&
        strstr(line, "no space left") == NULL) {
        fail_msg("the server complained: %s", line);
    }
}

int run_roll(run *r, int sides) {
    return (int)testing_between(&r->random, 0, sides - 1);
}

const char *run_account(int account) {
    static const char *const names[RUN_ACCOUNTS] = {"ada", "bob", "cyd"};
    return names[account];
}

/* Mostly about the region border, and often exactly on a border or one unit short of it. */
static terrane_position random_place(run *r) {
    static const int64_t centres_m[] = {0, 0, 0, -128, 256, 768};
    terrane_vector units = {.x = centres_m[run_roll(r, COUNT_OF(centres_m))] * TERRANE_UNITS_PER_M};
    units.x += run_roll(r, 4) == 0 ? -run_roll(r, 2) : (run_roll(r, 4000) - 2000) * TERRANE_UNITS_PER_M / 100;
    units.z = -(40 + run_roll(r, 48)) * TERRANE_UNITS_PER_M;
    return terrane_position_from_units(units);
}

static terrane_id random_chest(run *r) {
    return r->chests.items[run_roll(r, (int)r->chests.count)];
}

deed run_make_deed(run *r, deed_type type) {
    const terrane_id cart = id_placed("cart"), someone = id_player(run_account(run_roll(r, RUN_ACCOUNTS)));
    const terrane_id parents[] = {cart, someone, random_chest(r)};
    deed made = {.type = type, .target = random_chest(r)};
    made.parent = parents[run_roll(r, COUNT_OF(parents))];
    made.amount = 1 + run_roll(r, 4);
    made.spot = run_roll(r, MODEL_SPOTS);
    made.position = type == DEED_RAISE || type == DEED_SMOOTH ? model_spot(made.spot) : random_place(r);
    if (type == DEED_TRADE) {
        made.target = someone;
    } else if (type == DEED_RIDE || ((type == DEED_PLACE || type == DEED_RESET) && run_roll(r, 3) == 0)) {
        made.target = cart;
    }
    return made;
}

size_t run_add_deed(run *r, deed added) {
    double at[3];
    terrane_position_metres(added.position, at);
    run_trace(r, "deed %zu by login %u: %s, target %" PRIu64 ", parent %" PRIu64 ", amount %" PRId64 ", at %.5f %.0f",
              r->deeds.count, added.login, deed_name(added.type), added.target, added.parent, added.amount, at[0],
              at[2]);
    array_push(&r->deeds, added);
    return r->deeds.count - 1;
}

static world *the_world(const run *r) {
    return game_world(harness_game(r->rig));
}

static void step(run *r) {
    const int64_t before_us = world_get_clock(the_world(r)).now_us;
    harness_step(r->rig);
    players_take_replies(r);
    const int64_t now_us = world_get_clock(the_world(r)).now_us;
    if (now_us < before_us || now_us < r->time_confirmed_us) {
        fail_msg("world time ran back to %" PRId64 " us", now_us);
    }
}

#define AWAIT(r, condition)                                                                                            \
    for (int steps = 0; !(condition); step(r)) {                                                                       \
        if (++steps > MAX_SETTLING_TICKS * HARNESS_STEPS_PER_TICK) {                                                   \
            fail_msg("it never came true that %s", #condition);                                                        \
        }                                                                                                              \
    }

static void crash(run *r) {
    run_trace(r, "crash");
    r->crashing = true;
    harness_crash(r->rig);
    r->crashing = false;
    assert_int_equal(r->unanswered, 0);
    harness_start(r->rig);
    r->host->totals.crashes++;
}

static void stop(run *r) {
    run_trace(r, "stop");
    fake_disk_set_faults(harness_disk(r->rig),
                         (fake_disk_faults){.read_delay_percent = 50, .commit_delay_percent = 50});
    harness_stop(r->rig);
    assert_int_equal(r->unanswered, 0);
    harness_start(r->rig);
    r->host->totals.stops++;
}

static void change_disk(run *r) {
    fake_disk_faults faults = {0};
    faults.read_delay_percent = run_roll(r, 2) * run_roll(r, 90);
    faults.commit_delay_percent = run_roll(r, 2) * run_roll(r, 95);
    faults.failing = run_roll(r, 6) == 0;
    run_trace(r, "disk: reads %d %% late, commits %d %% late%s", faults.read_delay_percent, faults.commit_delay_percent,
              faults.failing ? ", failing" : "");
    fake_disk_set_faults(harness_disk(r->rig), faults);
}

/* Each run has its own mix, since a fault may need one thing often and another never. */
static void storm(run *r) {
    const int steps = run_roll(r, 100) == 0 ? LONG_STORM_STEPS : STORM_STEPS;
    const int players_percent = 30 + run_roll(r, 70), operator_percent = run_roll(r, 12);
    const int disk_permille = run_roll(r, 40), crash_permille = run_roll(r, 7), stop_permille = run_roll(r, 3);
    for (int i = 0; i < steps; i++) {
        if (run_roll(r, 100) < players_percent) {
            players_do_something(r);
        }
        if (run_roll(r, 100) < operator_percent) {
            operator_do_something(r);
        }
        if (run_roll(r, 1000) < disk_permille) {
            change_disk(r);
        }
        if (run_roll(r, 1000) < crash_permille) {
            crash(r);
        } else if (run_roll(r, 1000) < stop_permille) {
            stop(r);
        }
        step(r);
    }
}

static bool is_anything_moving(const run *r) {
    for (const seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        size_t cursor = 0;
        for (const terrane_object *seen;
             place->who && (seen = terrane_client_next_object(place->who->client, &cursor));) {
            if (seen->moving) {
                return true;
            }
        }
    }
    return false;
}

static bool is_quiet(const run *r) {
    return players_are_answered(r) && r->unanswered == 0 && !is_anything_moving(r);
}

/* Those who are logged in stay so: it is their mirrors, with all that they have been through, that must be true. */
static void calm(run *r) {
    run_trace(r, "calm");
    fake_disk_set_faults(harness_disk(r->rig), (fake_disk_faults){0});
    for (seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        if (place->who != NULL) {
            fake_line_set_faults(place->who->line, (fake_line_faults){0});
            place->who->input = (terrane_input){0};
            place->who->paused = false;
        }
    }
    /* Longer than any packet takes, and than the server waits for a silent player's inputs. */
    const int quiet_steps = 15 * HARNESS_STEPS_PER_TICK;
    int streak = 0;
    AWAIT(r, (streak = is_quiet(r) ? streak + 1 : 0) > quiet_steps);
}

static void check_views(run *r) {
    for (seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        if (place->who != NULL) {
            harness_assert_view_is_true(r->rig, place->who);
        }
    }
}

static void check_that_memory_returns(run *r) {
    for (seat *place = r->seats; place < r->seats + RUN_SEATS; place++) {
        if (place->who != NULL) {
            players_log_out(r, place);
        }
    }
    AWAIT(r, world_get_stats(the_world(r)).players == 0 && world_get_stats(the_world(r)).cells_in_memory == 0);
    assert_int_equal(world_get_stats(the_world(r)).objects_in_memory, 0);
}

static void assert_no_diffs(const run *r) {
    static const disk_table tables[] = {DISK_DIFFS,  DISK_GROUND,  DISK_LOCATIONS,
                                        DISK_TIMERS, DISK_REGIONS, DISK_ORPHANS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (fake_disk_count(harness_disk(r->rig), tables[i]) > 0) {
            fail_msg("the world is as the base has it, but the table %s is not empty", disk_table_name(tables[i]));
        }
    }
    const diff_counts counts = world_get_stats(the_world(r)).stored;
    assert_true(counts.diffs == 0 && counts.diff_bytes == 0 && counts.orphans == 0);
}

static void undo_everything(void *context, txn *tx) {
    const run *r = context;
    for (size_t i = 0; i < r->expected.things.count; i++) {
        const model_thing *thing = &r->expected.things.items[i];
        const object *found = thing->type == THING_PLAYER ? NULL : txn_find_destroyed_too(tx, thing->id);
        if (found != NULL) {
            (thing->built ? txn_destroy : txn_reset)(tx, found);
        }
    }
    for (int spot = 0; spot < MODEL_SPOTS; spot++) {
        txn_edit_ground(
            tx, &(ground_edit){.type = GROUND_RESET, .centre = model_spot(spot), .radius_units = TERRANE_UNITS_PER_M});
    }
}

static void end_undoing(void *context, const char *refusal) {
    if (refusal != NULL) {
        fail_msg("the world cannot be put back: %s", refusal);
    }
    ((run *)context)->unanswered--;
}

static void check_that_nothing_is_left(run *r) {
    if (!r->only_looks) {
        r->unanswered++;
        world_submit(the_world(r), (world_job){.context = r, .run = undo_everything, .done = end_undoing});
        AWAIT(r, r->unanswered == 0);
    }
    assert_no_diffs(r);
}

static bool digest_record(void *context, const disk_record *record) {
    uint64_t *digest = context;
    *digest = XXH64(record->value.data, record->value.size, XXH64(record->key.data, record->key.size, *digest));
    return true;
}

static void add_to_totals(const run *r) {
    simulation_totals *totals = &r->host->totals;
    const disk_view view = fake_disk_view(harness_disk(r->rig));
    totals->digest += fake_network_digest(harness_network(r->rig));
    for (disk_table table = 0; table < DISK_TABLE_COUNT; table++) {
        view.scan(view.context, table, (slice){0}, digest_record, &totals->digest);
    }
    for (size_t i = 0; i < r->deeds.count; i++) {
        totals->confirmed += r->deeds.items[i].fate == FATE_CONFIRMED;
        totals->refused += r->deeds.items[i].fate == FATE_REFUSED;
        totals->unknown += r->deeds.items[i].fate == FATE_UNKNOWN;
    }
}

void simulator_run(simulator *host, uint64_t seed) {
    run r = {.host = host, .random.state = XXH64(&seed, sizeof(seed), 0)};
    harness_def def = {.seed = seed, .base = host->base};
    def.all_movers = run_roll(&r, 4) == 0;
    def.tokens = run_roll(&r, 2) == 0;
    r.only_looks = run_roll(&r, 20) == 0;
    r.rig = harness_create(def);
    log_redirect(take_log, &r);
    audit_base(&r);
    array_push(&r.chests, id_placed("west"));
    array_push(&r.chests, id_placed("east"));
    array_push(&r.chests, id_generated((terrane_column){0, -1}, 0));

    storm(&r);
    calm(&r);
    check_views(&r);
    audit_world(&r);
    check_that_memory_returns(&r);
    crash(&r);
    audit_world(&r);
    add_to_totals(&r);
    check_that_nothing_is_left(&r);

    harness_destroy(r.rig);
    log_redirect(NULL, NULL);
    array_free(&r.deeds);
    array_free(&r.chests);
    array_free(&r.journal);
    array_free(&r.expected.things);
}

simulator simulator_make(void) {
    problem_list mistakes = {0};
    content *base = content_load(TESTING_SOURCE_DIR "/tests/simulation/world", &mistakes);
    if (mistakes.count > 0) {
        fail_msg("%s", mistakes.items[0].text);
    }
    return (simulator){.base = base};
}

void simulator_free(simulator *host) {
    content_destroy(host->base);
}
