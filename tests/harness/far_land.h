/* A small hilly world whose objects show from afar, and what a client draws of it. */
#ifndef FAR_LAND_H
#define FAR_LAND_H

#include "plain.h"

/* Radii of 200, 700 and 2,000 m. A `tree` or `hut` shows at level 1, a `tower` at level 2 too, and a `stone` at
 * neither. A `walker` walks, and the action `ping` only replies. `more_lua` is added to the world file. */
harness *far_land_create(uint64_t seed, const char *more_lua);

#define FAR_LAND_FOREST "scatter('trees', { kind = 'tree', slots = { 0, 63 }, density = 48, min_height = -100 })\n"

/* Neither waits. */
void far_land_raise(harness *rig, double x, double z, double radius_m, double by_m);
__attribute__((format(printf, 3, 4))) void far_land_order(harness *rig, terrane_id *id_out, const char *format, ...);

typedef struct {
    const char *kind;
    int64_t x_m, z_m; /* To the nearest. */
    int32_t level;
} drawn_object;

typedef ARRAY(drawn_object) picture;

picture picture_take(const terrane_client *client); /* Free it with array_free. */
size_t picture_count(const picture *drawn, const char *kind_name, int64_t x_m, int64_t z_m, int64_t within_m);
size_t count_drawn(const harness_client *who, const char *kind_name, int64_t x_m, int64_t z_m, int64_t within_m);

/* TERRANE_LEVELS where nothing is drawn. */
int32_t drawn_level_at(const terrane_client *client, int64_t x_m, int64_t z_m);

/* Each piece of ground is drawn by one tile, and drawn tiles agree on every sample that they share. */
void assert_ground_is_one_surface(const terrane_client *client);

/* Every drawn tile is as the disk now gives it. */
void assert_horizon_is_true(const harness *rig, const harness_client *who);

#endif
