#include "bots_run.h"

#include <string.h>

static const char program[] = SIM_PROGRAM, conservation[] = TESTING_SOURCE_DIR "/tests/bots/conservation.lua";

void bots_assert_passed(sim_run *run) {
    sim_wait(run);
    print_message("%s%s", run->err, run->out);
    assert_int_equal(run->exit_status, 0);
    sim_free(run);
}

void bots_assert_failed(sim_run *run, const char *part) {
    sim_wait(run);
    testing_assert_contains(run->err, part);
    assert_string_equal(strchr(run->err, '\n'), "\n");
    assert_int_equal(run->exit_status, 1);
    sim_free(run);
}

void bots_check_shipped_scripts(const char *bots) {
    static const char *const scripts[] = {TESTING_SOURCE_DIR "/client-sim/bots/gatherer.lua",
                                          TESTING_SOURCE_DIR "/client-sim/bots/builder.lua",
                                          TESTING_SOURCE_DIR "/client-sim/bots/trader.lua"};
    sim_run runs[3];
    for (size_t i = 0; i < 3; i++) {
        runs[i] = sim_start(WORDS(program, "run", scripts[i], "--bots", bots, "--json"), NULL);
    }
    for (size_t i = 0; i < 3; i++) {
        sim_wait(&runs[i]);
        const json_int_t actions = json_integer_value(json_object_get(runs[i].result, "actions"));
        const json_int_t refusals = json_integer_value(json_object_get(runs[i].result, "refusals"));
        bots_assert_passed(&runs[i]);
        assert_true(actions > refusals);
    }
}

void bots_check_body_scripts(const char *bots) {
    static const char *const scripts[] = {
        TESTING_SOURCE_DIR "/client-sim/bots/house.lua", TESTING_SOURCE_DIR "/client-sim/bots/wolf.lua",
        TESTING_SOURCE_DIR "/client-sim/bots/boat.lua", TESTING_SOURCE_DIR "/client-sim/bots/bow.lua"};
    sim_run runs[4];
    for (size_t i = 0; i < 4; i++) {
        runs[i] = sim_start(WORDS(program, "run", scripts[i], "--bots", bots), NULL);
    }
    for (size_t i = 0; i < 4; i++) {
        bots_assert_passed(&runs[i]);
    }
}

void bots_check_conservation(const char *bots, const char *duration) {
    sim_run run = sim_start(WORDS(program, "run", conservation, "--bots", bots), duration);
    bots_assert_passed(&run);
}

testing_path bots_default_world_with(const char *rule) {
    const testing_path world = testing_make_folder();
    sim_copy_default_world(&world);
    testing_write_file(&world, "rules/extra.lua", rule);
    return world;
}

void bots_check_duplication_is_caught(const char *bots, const char *duration) {
    const testing_path world =
        bots_default_world_with("local items = require('lib.items')\n"
                                "terrane.on_destroy('pile', function(pile)\n"
                                "    items.add(terrane.object('first-chest').items, { { kind = 'wood', count = 1 } })\n"
                                "end)\n");
    sim_run run = sim_start(WORDS(program, "run", conservation, "--bots", bots, "--world", world.text), duration);
    bots_assert_failed(&run, "expectation failed: wood was ");
    testing_remove_folder(&world);
}
