/* Mistakes in rule files, require, and reloading. */
#include "rules_rig.h"

#define LONG_FOLDER "/srv/games/a-studio-with-a-long-name/rules/of-the-house/worlds/island/rules/"

static void each_mistake_has_its_line_and_a_suggestion(void **state) {
    static const char *const cases[][2] = {
        {"\n\nif then", "rules/main.lua:3: unexpected symbol near 'then'"},
        {"local\u00a0x", "near '<\\194>'; only plain ASCII can stand outside text and comments"},
        {"terane.log()", "rules/main.lua:1: unknown name 'terane'; did you mean 'terrane'?"},
        {"\nterrane.on_acton()", "rules/main.lua:2: unknown name 'terrane.on_acton'; did you mean 'on_action'?"},
        {"terrane.on_action('a', { target = { 'tree', 'chets' } }, print)", "did you mean 'chest'?"},
        {"terrane.on_action('a', { raech = 1 }, print)", "did you mean 'reach'?"},
        {"terrane.on_action('a', { reach = -1 }, print)", "rules/main.lua:1: reach must be a number from 0 to"},
        {"terrane.on_action('a', { reach = 0 / 0 }, print)", "reach must be a number from 0 to"},
        {"terrane.on_action('a', { target = {} }, print)", "the list of kinds is empty"},
        {"terrane.on_action('a', { position = 1 }, print)", "must be true or false"},
        {"terrane.on_action('a', {})", "rules/main.lua:1: bad argument #3 to 'on_action' (function expected"},
        {"terrane.on_action(('a'):rep(33), {}, print)", "an action's name must be text of 1 to 32 bytes"},
        {"terrane.on_action('a', {}, print)\nterrane.on_action('a', { target = 'tree' }, print)",
         "rules/main.lua:2: action 'a' is already registered at rules/main.lua:1"},
        {"terrane.on_timer({ 'tree', 'tree' }, 't', print)", "timer 't' of kind 'tree' is already registered"},
        {"terrane.on_enter('tree', print)", "kind 'tree' has no area"},
        {"terrane.spawn('tree', { x = 0, z = 0 })", "rules/main.lua:1: the world can be reached only from inside"},
        {"\nwhile true do end", "rules/main.lua:2: passed the limit of 20000000 instructions"},
        {"error('stop', 0)", "rules/main.lua:1: stop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        testing_assert_contains(rig_try_rules(*state, cases[i][0]), cases[i][1]);
    }
}

static void every_file_is_checked_and_a_long_path_stays_whole(void **state) {
    const char *const files[] = {LONG_FOLDER "a.lua", "require('c')",      LONG_FOLDER "b.lua",
                                 "\nx = = 1",         LONG_FOLDER "c.lua", "local _ = 1 .. {}",
                                 LONG_FOLDER "d.lua", "require('c')",      NULL};
    assert_string_equal(rig_try_files(*state, files), LONG_FOLDER "c.lua:1: attempt to concatenate a table value\n" //
                        LONG_FOLDER "b.lua:2: unexpected symbol near '='");
}

static void files_share_code_that_runs_once(void **state) {
    const char *const files[] = {"rules/a.lua",
                                 "local a, b = require('lib.sums'), require('lib/sums') "
                                 "terrane.on_action('sum', {}, function() return { a.add(2, 3), a == b, runs } end)",
                                 "rules/lib/sums.lua",
                                 "runs = (pcall(function() return runs end) and runs or 0) + 1 "
                                 "return { add = function(a, b) return a + b end }",
                                 NULL};
    assert_string_equal(rig_try_files(*state, files), "");
    assert_string_equal(rig_do(*state, "sum"), "[5,true,1]");
}

static void require_explains_what_it_cannot_do(void **state) {
    const char *const circle[] = {"rules/a.lua", "require('b')", "rules/b.lua", "require('a')", NULL};
    assert_string_equal(rig_try_files(*state, circle),
                        "rules/b.lua:1: 'a' is still loading: the files require each other");
    assert_string_equal(rig_try_rules(*state, "require('mian')"),
                        "rules/main.lua:1: no file under rules/ is named 'mian'; did you mean 'main'?");
    testing_assert_contains(rig_try_rules(*state, "require('../world')"), "no file under rules/");
    rig_assert_fails(*state, "", "require('main')", "only while the rules load");
    rig_assert_fails(*state, "", "terrane.on_join(print)", "only while the rules load");
}

static void a_reload_swaps_everything_or_nothing(void **state) {
    rig *r = *state;
    rig_load(r, "terrane.on_action('old', {}, function() return 1 end)");
    testing_assert_contains(rig_try_rules(r, "terrane.on_action('new', {}, print) error('late')"), "late");
    assert_string_equal(rig_do(r, "old"), "1");
    testing_assert_contains(rig_do(r, "new"), "refused: unknown action 'new'");
    rig_load(r, "terrane.on_action('new', {}, function() return 2 end)");
    assert_string_equal(rig_do(r, "new"), "2");
    testing_assert_contains(rig_do(r, "old"), "refused: unknown action 'old'");
}

static void a_folder_with_a_mistake_gives_no_rules(void **state) {
    rig *r = *state;
    testing_write_file(&r->folder, "rules/lib/bad.lua", "\n\nterrane.on_destroy('tre', print)");
    problem_list mistakes = {0};
    assert_null(rules_create(r->base, &mistakes));
    assert_int_equal(mistakes.count, 1);
    testing_assert_contains(mistakes.items[0].text, "rules/lib/bad.lua:3: ");
    testing_assert_contains(mistakes.items[0].text, "did you mean 'tree'?");
    array_free(&mistakes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_has_its_line_and_a_suggestion),
        cmocka_unit_test(every_file_is_checked_and_a_long_path_stays_whole),
        cmocka_unit_test(files_share_code_that_runs_once),
        cmocka_unit_test(require_explains_what_it_cannot_do),
        cmocka_unit_test(a_reload_swaps_everything_or_nothing),
        cmocka_unit_test(a_folder_with_a_mistake_gives_no_rules),
    };
    return cmocka_run_group_tests(tests, rig_open_small_world, rig_close);
}
