/* Worlds made from a few lines of Lua, and ways to look at them. */
#ifndef WORLD_FIXTURE_H
#define WORLD_FIXTURE_H

#include "testing.h"

#include "far_content.h"

#define METRES(count) ((int64_t)((count)*TERRANE_UNITS_PER_M))

content *fixture_load(const char *folder); /* Fails the test on any mistake. */
content *fixture_world(const char *world_lua);

/* The mistakes of a folder that must not load, one a line, without the folder's path. */
typedef struct {
    char text[131072];
} mistake_lines;

mistake_lines fixture_mistakes_in(const testing_path *folder);
mistake_lines fixture_mistakes(const char *world_lua);

terrane_ground *fixture_ground(const content *base, terrane_tile tile);
int32_t fixture_height_steps(const content *base, int64_t x_m, int64_t z_m); /* At a point of the lattice. */
base_object_list fixture_column(const content *base, int32_t x, int32_t z);
size_t fixture_count(const content *base, int32_t x, int32_t z, const char *kind_name); /* NULL counts every kind. */
base_object fixture_object(const content *base, terrane_id id);
void fixture_assert_same(base_object a, base_object b);

/* That a far tile has exactly those objects of its columns that show at its level. Returns how many. */
size_t fixture_assert_far_agrees(const content *base, terrane_tile tile);

#endif
