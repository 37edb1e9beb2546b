/* The reference and the annotations agree with the server. */
#include "rules_rig.h"

#include <stdio.h>
#include <string.h>

static char *read_source(const char *path) {
    char full_path[1024], *text = NULL;
    size_t capacity = 0;
    snprintf(full_path, sizeof full_path, "%s/%s", TESTING_SOURCE_DIR, path);
    FILE *file = fopen(full_path, "r");
    assert_non_null(file);
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

static void the_first_example_fells_a_tree_for_an_hour(void **state) {
    rig *r = *state;
    char *page = read_source("docs/rules.md");
    char *example = strstr(page, "```lua\n") + strlen("```lua\n");
    *strstr(example, "```") = '\0';
    assert_string_equal(rig_run_after(r, example, "player:move(terrane.object('first-tree'))"), "nil");
    const world_action fell = {.name = "fell", .target = id_placed("first-tree")};
    assert_string_equal(rig_act(r, &r->ann, fell), "nil");
    assert_string_equal(rig_text(&r->events), "within 50 m: timber {by=\"ann\"}\n");
    rig_advance(r, 3599);
    assert_string_equal(rig_act(r, &r->ann, fell), "refused: there is no such object within reach");
    rig_advance(r, 1);
    assert_string_equal(rig_act(r, &r->ann, fell), "nil");
    free(page);
}

static void every_function_is_documented_annotated_and_known_to_luacheck(void **state) {
    char *page = read_source("docs/rules.md"), *annotations = read_source("worlds/annotations/rules.lua");
    char *settings = read_source(".luacheckrc");
    char *names =
        memory_copy_text(rig_run(*state, "local t = {} for k in pairs(terrane) do t[#t + 1] = k end return t"));
    char *rest = NULL, wanted[64];
    int count = 0;
    for (char *name = strtok_r(names, "[\",]", &rest); name; name = strtok_r(NULL, "[\",]", &rest), count++) {
        snprintf(wanted, sizeof wanted, "`%s(", name);
        testing_assert_contains(page, wanted);
        snprintf(wanted, sizeof wanted, "function terrane.%s(", name);
        testing_assert_contains(annotations, wanted);
        snprintf(wanted, sizeof wanted, "\"%s\"", name);
        testing_assert_contains(settings, wanted);
    }
    assert_true(count > 0);
    free(names);
    free(settings);
    free(annotations);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_example_fells_a_tree_for_an_hour),
        cmocka_unit_test(every_function_is_documented_annotated_and_known_to_luacheck),
    };
    return cmocka_run_group_tests(tests, rig_open_default_world, rig_close);
}
