/* A scratch folder with a heightmap in it, and the world folder that it is imported into. */
#ifndef SCENE_H
#define SCENE_H

#include "world_fixture.h"

#include "import.h"
#include "map_files.h"

typedef struct {
    testing_path folder, world, file;
    import_options options;
    import_result result;
    problem why;
} scene;

int set_up(void **state);
int tear_down(void **state);
#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

void space(scene *s, double x_m, double z_m);
content *import_and_load(scene *s);
void assert_refused(scene *s, const char *reason);
int count_entries(const testing_path *folder);

#endif
