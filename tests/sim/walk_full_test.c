/* The whole 100 km, on the default world and on real ground. The two walks run side by side. */
#include <unistd.h>

#include "sim_run.h"

#define SRTM_TILE (TESTING_SOURCE_DIR "/../shared/heightmaps/N44W072.hgt")

typedef struct {
    testing_path folder;
    bool has_tile;
    sim_run generated, real;
} walks;

static int start_walks(void **state) {
    static walks both;
    both = (walks){.folder = testing_make_folder(), .has_tile = access(SRTM_TILE, R_OK) == 0};
    both.generated = sim_start(WORDS(SIM_PROGRAM, "walk", "--km", "100", "--json"), NULL);
    if (both.has_tile) {
        const testing_path world = testing_join(&both.folder, "world");
        sim_run_to_success(WORDS(SERVER_PROGRAM, "import-terrain", SRTM_TILE, "--world", world.text));
        both.real = sim_start(WORDS(SIM_PROGRAM, "walk", "--km", "100", "--world", world.text, "--json"), NULL);
    }
    *state = &both;
    return 0;
}

static int end_walks(void **state) {
    walks *both = *state;
    sim_free(&both->generated);
    if (both->has_tile) {
        sim_free(&both->real);
    }
    testing_remove_folder(&both->folder);
    return 0;
}

static void assert_walked_100_km(sim_run *run) {
    sim_assert_passed(run);
    assert_in_range((uint64_t)json_real_value(json_object_get(run->result, "km")), 100, 110);
    if (!TERRANE_SANITIZED) {
        assert_int_equal(json_array_size(json_object_get(run->result, "skipped")), 0);
        assert_in_range((uint64_t)(json_real_value(json_object_get(run->result, "memory_ratio")) * 100), 100, 130);
    }
}

static void the_walk_passes_on_the_default_world(void **state) {
    assert_walked_100_km(&((walks *)*state)->generated);
}

static void the_walk_passes_on_an_srtm_tile(void **state) {
    walks *both = *state;
    if (!both->has_tile) {
        print_message("skipped: there is no %s\n", SRTM_TILE);
        skip();
    }
    assert_walked_100_km(&both->real);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_walk_passes_on_the_default_world),
        cmocka_unit_test(the_walk_passes_on_an_srtm_tile),
    };
    return cmocka_run_group_tests(tests, start_walks, end_walks);
}
