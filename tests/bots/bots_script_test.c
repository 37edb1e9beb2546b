#include <stdio.h>

#include "bots_run.h"

static const char program[] = SIM_PROGRAM;

static void every_call_does_what_the_manual_says(void **state) {
    (void)state;
    static const char script[] = TESTING_SOURCE_DIR "/tests/bots/api.lua";
    sim_run run = sim_start(WORDS(program, "run", script, "--bots", "2"), NULL);
    bots_assert_passed(&run);
}

static void a_failure_is_one_line_with_its_place_and_bot(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\nbot.expect(bot.index == 1, 'first')", "/s.lua:2: bot-2: expectation failed: first\n"},
        {"pcall(bot.expect, false)", "/s.lua:1: bot-1: expectation failed\n"},
        {"\xEF\xBB\xBF-- caf\xE9\r\n\r\nerror('oh\\nno')\r\n\x1a", "/s.lua:3: bot-1: oh no\n"},
        {"", "/s.lua is empty\n"},
        {"\nif then", "/s.lua:2: unexpected symbol near 'then'\n"},
        {"while true do pcall(function() while true do end end) end", "/s.lua:1: bot-1: ran for 2 s without waiting"},
        {"local s = ('x'):rep(1 << 30)", "/s.lua:1: bot-1: the script needs more than 64 MiB\n"},
    };
    const testing_path folder = testing_make_folder(), script = testing_join(&folder, "s.lua");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        testing_write_file(&folder, "s.lua", cases[i][0]);
        sim_run run = sim_start(WORDS(program, "run", script.text, "--bots", "2"), NULL);
        bots_assert_failed(&run, cases[i][1]);
    }
    testing_write_file(&folder, "s.lua", "bot.wait(math.huge)");
    sim_run run = sim_start(WORDS(program, "run", script.text, "--timeout", "1"), NULL);
    bots_assert_failed(&run, "after 1 s; --timeout sets this limit");
    testing_remove_folder(&folder);
    run = sim_start(WORDS(program, "run", script.text), NULL);
    bots_assert_failed(&run, "/s.lua: No such file");
}

static void a_script_in_utf16_is_read(void **state) {
    (void)state;
    static const char text[] = "\xFF\xFE\r\0\n\0e\0r\0r\0o\0r\0'\0\xE9\0'\0";
    const testing_path folder = testing_make_folder(), script = testing_join(&folder, "s.lua");
    FILE *file = fopen(script.text, "wbe");
    assert_non_null(file);
    fwrite(text, 1, sizeof text - 1, file);
    fclose(file);
    sim_run run = sim_start(WORDS(program, "run", script.text, "--json"), NULL);
    sim_wait(&run);
    assert_int_equal(json_integer_value(json_object_get(run.result, "line")), 2);
    bots_assert_failed(&run, "/s.lua:2: bot-1: \xC3\xA9\n");
    testing_remove_folder(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_does_what_the_manual_says),
        cmocka_unit_test(a_failure_is_one_line_with_its_place_and_bot),
        cmocka_unit_test(a_script_in_utf16_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
