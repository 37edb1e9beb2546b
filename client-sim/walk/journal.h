/* All that a walk observed, as plain data. The observers write it and the judges read it. */
#ifndef JOURNAL_H
#define JOURNAL_H

#include "terrane/protocol.h"

#define WALK_CHANGES 500
#define WALK_CAMP_RESOURCES 500                /* What the camp is given before the walker leaves. */
#define JOURNAL_MAX_CHANGES (WALK_CHANGES + 1) /* One more is made just before the restart. */
#define JOURNAL_MAX_LANDMARKS 32768
#define JOURNAL_MAX_STOPS 64
#define FINE_STEPS 4

/* The way itself */

typedef struct {
    terrane_position home;
    int32_t near_radius_m;
    int64_t asked_units, trip_units, farthest_units, duration_us;
    int64_t walked_units; /* Since the trip began. */
    int64_t least_x_units, least_z_units;
    int64_t steps, stray_steps; /* A stray one ended somewhere else than its input said. */
    int64_t cells_entered, cells_unseen;
    int64_t teleports, corrections;
    bool came_home;
} trail_notes;

/* Changes */

typedef enum { CHANGE_OPENED, CHANGE_KILLED, CHANGE_MOVED, CHANGE_DESTROYED, CHANGE_BUILT, CHANGE_SORTS } change_sort;
typedef enum {
    LOOK_AWAY,
    LOOK_HOME,
    LOOK_RESTARTED,
    LOOKS
} look; /* Away is the server's word, the rest the client's. */

/* A moment that is known only to lie in this span, ends included. They are equal while time stands still. */
typedef struct {
    int64_t from_us, to_us;
} time_span;

typedef struct {
    bool taken, present;
    int64_t time_us;
    char kind[TERRANE_MAX_NAME_BYTES + 1];
    terrane_position position;
    terrane_rotation rotation;
    double value; /* Of the prop that matters for its kind. A flag is 0 or 1. */
} sighting;

typedef struct {
    change_sort sort;
    terrane_id id;
    char kind[TERRANE_MAX_NAME_BYTES + 1];
    terrane_position position; /* Where it should be from now on. */
    terrane_rotation rotation;
    time_span made;
    sighting seen[LOOKS];
} change;

typedef struct {
    int64_t diffs, diff_bytes;
} store_size;

typedef struct {
    store_size before_changes, after_changes;
    store_size before_trample, after_trample;
    store_size leg_start[2], leg_end[2];
    int64_t cells, cell_diff_bytes, cell_full_bytes; /* Of the cells that hold the changes. */
    int64_t cells_still_loaded, cells_still_in_view; /* Of those, with the walker at the far point. */
} storage_notes;

/* Time */

typedef enum {
    SUBJECT_CROP,
    SUBJECT_CAMP,
    SUBJECT_ENEMY, /* Killed first, so that it returns while the walker is away. */
    SUBJECT_CORPSE,
    SUBJECT_MERCHANT,
    SUBJECT_GRASS,
    SUBJECTS
} subject_role;

typedef struct {
    terrane_id id;
    time_span set;
    sighting at_start, seen[LOOKS];
} subject;

typedef struct {
    int64_t x_units, z_units, arrive_us, leave_us;
} route_stop_notes;

typedef struct {
    route_stop_notes stops[JOURNAL_MAX_STOPS];
    size_t stop_count;
    int64_t set_out_us, round_us;
} route_notes;

/* An enemy that was still dead when the walker came home, on both sides of the moment at which it should return. */
typedef struct {
    size_t change_index;
    sighting before, after;
} return_notes;

/* Space */

typedef struct {
    double server_m[3];
    terrane_position predicted, confirmed;
} standpoint;

typedef struct {
    int32_t x_mm, z_mm;
    standpoint from, to;
} fine_step;

typedef struct {
    terrane_id id;
    terrane_vector from_origin;
} landmark;

typedef struct {
    int64_t rebases, objects_compared;
    int64_t miscounts, objects_lost, objects_shifted, floats_wrong;
    landmark landmarks[JOURNAL_MAX_LANDMARKS]; /* The view just before a rebase. */
} rebase_notes;

typedef struct {
    int64_t tiles, triangles, seam_edges;
    int64_t cracks;        /* Edges inside the view that no neighbour shares. */
    int64_t flipped;       /* Triangles that face down or have no area. */
    int64_t cover_errors;  /* Places where a gap or an overlap begins or ends. */
    int64_t tiles_undrawn; /* Within the radii of a walker who has stopped. */
} coverage;

typedef struct {
    int64_t begun, finished;
    coverage total;
} survey_notes;

/* Memory: RssAnon */

typedef struct {
    int64_t first_view_bytes, peak_bytes, home_bytes;
} footprint;

typedef struct {
    bool own_server; /* Its time stands still, nobody else is on it, and it can be restarted. */
    trail_notes trail;
    change changes[JOURNAL_MAX_CHANGES];
    size_t change_count;
    storage_notes storage;
    subject subjects[SUBJECTS];
    route_notes route;
    return_notes late_return;
    int64_t before_restart_us, after_restart_us;
    fine_step fine_steps[FINE_STEPS];
    rebase_notes rebases;
    survey_notes surveys;
    footprint server_memory, client_memory;
} journal;

/* All zero, or NULL. It is a shared mapping: a surveyor process can write to it, and it is no part of the RssAnon that
 * the walk measures, at the start or later. */
journal *journal_create(void);
void journal_destroy(journal *notes);

#endif
