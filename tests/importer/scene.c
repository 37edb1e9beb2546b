#include "scene.h"

#include <dirent.h>

int set_up(void **state) {
    scene *s = *state = memory_zeroed(1, sizeof *s);
    s->folder = testing_make_folder();
    s->world = testing_join(&s->folder, "new/world");
    s->options = (import_options){.file = s->file.text, .world_folder = s->world.text};
    return 0;
}

int tear_down(void **state) {
    scene *s = *state;
    testing_remove_folder(&s->folder);
    free(s);
    return 0;
}

void space(scene *s, double x_m, double z_m) {
    s->options.spacing_m[0] = x_m;
    s->options.spacing_m[1] = z_m;
}

content *import_and_load(scene *s) {
    if (!import_terrain(&s->options, &s->result, &s->why)) {
        fail_msg("%s", s->why.text);
    }
    return fixture_load(s->world.text);
}

void assert_refused(scene *s, const char *reason) {
    assert_false(import_terrain(&s->options, &s->result, &s->why));
    testing_assert_contains(s->why.text, reason);
}

int count_entries(const testing_path *folder) {
    DIR *listing = opendir(folder->text);
    int count = -2;
    while (listing && readdir(listing)) {
        count++;
    }
    assert_true(listing && closedir(listing) == 0);
    return count;
}
