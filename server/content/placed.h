/* The objects that a world's author put down by name. */
#ifndef PLACED_H
#define PLACED_H

#include "content.h"
#include "terrain.h"

typedef struct {
    base_object object;
    bool on_ground; /* Its height is found when it is asked for. */
} placed_object;

/* An indexed prop that a placed object starts with, in place of the initial value. */
typedef struct {
    const char *name;
    terrane_value value;
    terrane_id id;
} placed_prop;

/* All zero is empty. Push to `objects`, then index it once. */
typedef struct {
    ARRAY(placed_object) objects; /* By column or district, then by id. */
    const placed_object **by_id;
    ARRAY(placed_prop) by_prop; /* By name, then value. */
} placed_set;

void placed_index(placed_set *set);
void placed_free(placed_set *set);

bool placed_in_column(const placed_set *set, const terrain *land, terrane_column column, base_object_list *out,
                      problem *why); /* Without travellers. */
bool placed_in_district(const placed_set *set, const terrain *land, int32_t x, int32_t z, base_object_list *out,
                        problem *why); /* Only travellers. */

/* Leaves `object_out` alone if there is none. */
bool placed_find(const placed_set *set, const terrain *land, terrane_id id, base_object *object_out, problem *why);

void placed_with_prop(const placed_set *set, const char *name, terrane_value value, id_list *out);

/* Whether one that is no traveller stands within a horizontal distance. */
bool placed_near(const placed_set *set, int64_t x_units, int64_t z_units, int64_t radius_units);

#endif
