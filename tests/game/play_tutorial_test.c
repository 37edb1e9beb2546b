/* The tutorial's own code, in a copy of the default world. */
#include <stdio.h>
#include <string.h>

#include "play.h"

#define LUA_FENCE "```lua\n"

/* The block of Lua that follows the file's name. Adds its lines to `lines`. */
static char *saved_as(const char *page, const char *path, int *lines) {
    const char *named = strstr(page, path);
    assert_non_null(named);
    char *code = memory_copy_text(strstr(named, LUA_FENCE) + strlen(LUA_FENCE));
    *strstr(code, "```") = '\0';
    for (const char *at = code; *at; at++) {
        *lines += *at == '\n';
    }
    return code;
}

static void the_beehive_fills_with_nobody_there_and_is_harvested(void **state) {
    (void)state;
    int lines = 0;
    char *page = testing_read_file(TESTING_SOURCE_DIR "/docs/tutorial.md");
    char *kind_lua = saved_as(page, "my-world/kinds/beehive.lua", &lines);
    char *rule_lua = saved_as(page, "my-world/rules/beehive.lua", &lines);
    assert_in_range(lines, 1, 29);
    harness *rig = harness_create((harness_def){.world_lua = kind_lua,
                                                .rules_lua = rule_lua,
                                                .extends_default = true,
                                                .time_scale = HARNESS_TIME_STANDS_STILL});
    const terrane_id hive = id_placed("first-beehive");
    harness_admin(rig, "time advance 3600");
    assert_int_equal(json_integer_value(json_object_get(play_props(rig, hive), "honey")), 6);
    assert_int_equal(world_get_stats(game_world(harness_game(rig))).cells_loaded, 0);

    harness_client *ann = play_join(rig, "ann");
    assert_int_equal(play_do(rig, ann, "harvest", hive, NULL).as.integer, 6);
    assert_string_equal(play_refused(rig, ann, "harvest", hive, NULL), "the hive is empty");
    harness_teleport(rig, ann, 9000, 0);
    harness_admin(rig, "time advance 86400");
    harness_teleport(rig, ann, 0, 0);
    assert_int_equal(play_do(rig, ann, "harvest", hive, NULL).as.integer, 10);
    assert_carries(ann, PLAY_KIT ", 16 honey");

    harness_destroy(rig);
    free(rule_lua);
    free(kind_lua);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_beehive_fills_with_nobody_there_and_is_harvested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
