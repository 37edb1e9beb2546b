#include <string.h>

#include "problem.h"
#include "support/memory.h"
#include "testing.h"

static void a_problem_can_wrap_its_own_text(void **state) {
    (void)state;
    problem why;
    assert_false(problem_set(&why, "no kind '%s'", "tr\xff"));
    problem_set(&why, "world.lua:%d: %s", 3, why.text);
    assert_string_equal(why.text, "world.lua:3: no kind 'tr?'");
}

static void long_text_is_cut_between_characters(void **state) {
    (void)state;
    problem why;
    for (int padding = 508; padding <= 511; padding++) {
        problem_set(&why, "%*s\u20ac\u20ac\u20ac", padding, "");
        assert_int_equal(strlen(why.text), padding == 508 ? 511 : padding);
    }
}

static const char *closest(const char *misspelt) {
    const char *const known[] = {"regions", "region", "set", "chest", "tree"};
    suggestion search = {.misspelt = misspelt};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        suggestion_consider(&search, known[i]);
    }
    return search.best;
}

static void only_a_close_name_is_suggested(void **state) {
    (void)state;
    assert_string_equal(closest("regoin"), "region");
    assert_string_equal(closest("ste"), "set");
    assert_string_equal(closest("CHEST"), "chest");
    assert_string_equal(closest("trees"), "tree");
    assert_null(closest("boat"));
    assert_null(closest(""));
    char long_name[200] = "";
    memset(long_name, 'e', sizeof long_name - 1);
    assert_null(closest(long_name));

    problem why = {"no kind 'tre'"};
    problem_suggest(&why, &(suggestion){.misspelt = "tre"});
    problem_suggest(&why, &(suggestion){.misspelt = "tre", .best = "tree"});
    assert_string_equal(why.text, "no kind 'tre'; did you mean 'tree'?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_can_wrap_its_own_text),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(only_a_close_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
