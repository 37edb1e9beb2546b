/* The base world: a pure function of a world folder. Once loaded it never changes, and any thread may read it. */
#ifndef CONTENT_H
#define CONTENT_H

#include "ids.h"
#include "kind.h"
#include "noise.h"
#include "support/bytes.h"
#include "support/id_map.h"
#include "support/memory.h"
#include "terrane/move.h"
#include "zones.h"

#define SCALE_ONE 256 /* An object's scale is in 256ths. */

typedef struct content content;

typedef struct {
    const char *name;
    uint64_t seed;
    uint64_t version; /* A hash of all that shapes the base and the kinds. */
    int32_t radius_m[TERRANE_LEVELS];
    uint32_t far_budget; /* The most objects that a far tile carries. */
    terrane_bounds bounds;
    int64_t spawn_x_units, spawn_z_units;
    int64_t sea_level_units;
    int64_t route_reach_units;    /* How far along either axis any route strays from its home. */
    int64_t collider_reach_units; /* The furthest that any collider reaches from its object, at the largest scale. */
    uint32_t objects_per_account;
    bool time_runs_while_down;
    zone_map zones;
} content_settings;

/* Each mistake is one line, "FILE:LINE: what is wrong; a suggestion". Free it with array_free. */
typedef ARRAY(problem) problem_list;

/* `folder` is NULL for the built-in default world. Returns NULL after adding every mistake that it found. */
content *content_load(const char *folder, problem_list *mistakes);

/* The same, without reading the rows of placed objects if `data_folder` holds their index. It only reads there. */
content *content_load_indexed(const char *folder, const char *data_folder, problem_list *mistakes);
bool content_save_index(content *base, const char *data_folder, problem *why); /* Unless it came from there. */

void content_destroy(content *base); /* Accepts NULL. */

const content_settings *content_get_settings(const content *base);
const kind *content_kinds(const content *base, uint32_t *count_out);
const kind *content_player_kind(const content *base); /* "player": a world that declares none gets a plain one. */

/* NULL if there is none, with a suggestion in `why` unless that is NULL. */
const kind *content_find_kind(const content *base, const char *name, problem *why);

/* An object as the content has it. What it points to lasts as long as the content. */
typedef struct {
    terrane_id id;
    const kind *kind;
    const char *name;          /* Of a placed object, or NULL. */
    terrane_position position; /* A traveller's home. */
    terrane_rotation rotation;
    uint16_t scale;
    int64_t set_out_us;         /* When a traveller began its route: 0 or earlier. */
    const terrane_value *props; /* One for each of the kind's props, or NULL where they all have their initial value. */
    const uint8_t *packed_props; /* Of a placed object that has any. Its `props` are NULL until they are unpacked. */
} base_object;

void base_object_unpack_props(base_object *thing);
void base_object_free_props(base_object *thing);

typedef ARRAY(base_object) base_object_list;

/* These may read terrain and placed objects from disk, so the loop thread does not call them. They fail only on damaged
 * terrain. Objects are appended to `out`. A column's objects leave out travellers, who are listed by their home's
 * district. */
bool content_ground(const content *base, terrane_ground *ground, problem *why); /* Fills in the heights of its tile. */
bool content_heights(const content *base, sample_grid grid, int32_t *heights_out, problem *why);
bool content_column_objects(const content *base, terrane_column column, base_object_list *out, problem *why);
bool content_district_travellers(const content *base, int32_t x, int32_t z, base_object_list *out, problem *why);
bool content_object(const content *base, terrane_id id, base_object *object_out, problem *why); /* Kind NULL if none. */

/* Appends the placed objects that start with that value of an indexed prop, unless it is the prop's initial one. */
void content_placed_with(const content *base, const char *prop_name, terrane_value value, id_list *out);

/* A kind whose objects start with that value of an indexed prop wholesale: as its initial value, or from a scatter
 * rule. NULL if there is none. */
const kind *content_kind_starting_with(const content *base, const char *prop_name, terrane_value value);

/* The Lua files under rules/ in a world folder, sorted by path, as they are on disk now: with any byte-order mark
 * removed and each followed by a NUL that its size leaves out. */
typedef struct {
    char *path; /* As messages show it. */
    buffer text;
} script;

typedef ARRAY(script) script_list;

bool content_read_rules(const content *base, script_list *out, problem *why);
void script_list_free(script_list *scripts);

#endif
