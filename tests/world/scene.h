/* A world on the fake disk, with rules written in C, and one-line ways to change and read it. */
#ifndef SCENE_H
#define SCENE_H

#include "fake_disk.h"
#include "player.h"
#include "testing.h"

#define SECOND_US INT64_C(1000000)

typedef struct scene {
    testing_path folder;
    content *base;
    fake_disk *storage;
    world *w;
    int64_t step_us;
    void (*act)(struct scene *s, txn *tx, const object *who, const world_action *action, terrane_value *result_out);
    void (*hook)(struct scene *s, txn *tx, const world_hook *hook);
    int counts[HOOK_EXIT + 1]; /* For hooks to keep. */
    problem refusal;           /* Of the last job. */
} scene;

scene *scene_create(const char *world_lua, uint64_t seed); /* Time stands still. */
void scene_destroy(scene *s);
void scene_crash(scene *s);                        /* Loses what is not durable, and starts again. */
void scene_patch(scene *s, const char *world_lua); /* The same, with other content. */
void scene_tick(scene *s, int count);
void scene_settle(scene *s); /* Ticks until all is durable and unneeded cells are gone. */

/* Ticks until the job is answered. False if it was refused. */
bool scene_run(scene *s, void (*run)(void *context, txn *tx), void *context);
void scene_advance(scene *s, int64_t by_us);

pose scene_at(double x, double z);
const kind *scene_kind(const scene *s, const char *name);

/* Each is one job. Those that return a flag say whether it was accepted. */
terrane_id scene_spawn(scene *s, const char *kind_name, pose at); /* 0 if refused. */
bool scene_set(scene *s, terrane_id id, const char *prop_name, terrane_value value);
bool scene_move(scene *s, terrane_id id, pose to);
bool scene_destroy_object(scene *s, terrane_id id);
bool scene_reset(scene *s, terrane_id id);
bool scene_set_timer(scene *s, terrane_id id, const char *name, int64_t due_us);
bool scene_find(scene *s, terrane_id id, pose *pose_out);                /* Whether it exists. */
terrane_value scene_get(scene *s, terrane_id id, const char *prop_name); /* A flag or a number. */
size_t scene_count_near(scene *s, pose centre, int radius_m, const char *kind_name);
size_t scene_count_indexed(scene *s, const char *prop_name, terrane_value value);

#endif
