/* `find`: a search that goes outward in square rings of cells, a few cells to a job, so that it never holds up a tick
 * or keeps much in memory. Once it has more results than a reply holds, its radius shrinks to the farthest of them. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "describe.h"
#include "request.h"
#include "support/id_map.h"

#define FIND_MAX_RADIUS_M 20000 /* Unless the kind travels, and so needs no cells. */
#define FIND_MAX_CELLS 78000    /* That a circle of that radius touches. */
#define FIND_MAX_RESULTS 10000
#define FIND_MAX_JOB_SIZE 64  /* Cells, or travellers. */
#define FIND_HITS_PER_JOB 500 /* Describing them is the costly part, so jobs get smaller where matches are dense. */

typedef struct {
    terrane_id id;
    int64_t distance_units;
    json_t *described;
} match;

typedef ARRAY(match) match_list;

typedef struct {
    admin_request *request;
    const kind *of; /* NULL for any. */
    terrane_position centre;
    int64_t radius_units;

    ARRAY(terrane_id) travellers; /* Those still to be described. */
    int32_t ring, place_in_ring;  /* The next cell to consider. */

    size_t cells_visited;

    size_t job_size;
    column_list job_columns;
    size_t job_travellers; /* Taken from the end of `travellers`. */
    match_list job_matches;

    match_list matches;
    id_map seen; /* By id, since an object that moves between two jobs may be met twice. */
    bool truncated;
} search;

static void drop_hits_after(match_list *matches, size_t kept) {
    while (matches->count > kept) {
        json_decref(matches->items[--matches->count].described);
    }
}

static void finish(search *s, const char *refusal) {
    admin_finish(s->request, refusal);
    drop_hits_after(&s->job_matches, 0);
    drop_hits_after(&s->matches, 0);
    array_free(&s->job_matches);
    array_free(&s->matches);
    array_free(&s->job_columns);
    array_free(&s->travellers);
    id_map_free(&s->seen);
    free(s);
}

static int compare_matches(const void *a, const void *b) {
    const match *first = a, *second = b;
    if (first->distance_units != second->distance_units) {
        return first->distance_units < second->distance_units ? -1 : 1;
    }
    return (first->id > second->id) - (first->id < second->id);
}

static void keep_nearest(search *s) {
    if (s->matches.count > 0) {
        qsort(s->matches.items, s->matches.count, sizeof(match), compare_matches);
    }
    if (s->matches.count > FIND_MAX_RESULTS) {
        drop_hits_after(&s->matches, FIND_MAX_RESULTS);
        s->truncated = true;
        const int64_t farthest_units =
            s->matches.items[FIND_MAX_RESULTS - 1].distance_units + 1; /* It was rounded down. */
        s->radius_units = farthest_units < s->radius_units ? farthest_units : s->radius_units;
    }
}

static void reply_with_matches(search *s) {
    keep_nearest(s);
    json_t *rows = json_array();
    for (size_t i = 0; i < s->matches.count; i++) {
        json_array_append(rows, s->matches.items[i].described);
    }
    admin_reply(s->request, "objects", rows);
    admin_reply(s->request, "cells_visited", json_integer((json_int_t)s->cells_visited));
    admin_reply(s->request, "truncated", json_boolean(s->truncated));
    finish(s, NULL);
}

static bool is_wanted(const search *s, const object *thing) {
    return !s->of || object_kind(thing) == s->of;
}

static void consider(search *s, txn *tx, const object *thing) {
    pose at;
    if (!is_wanted(s, thing) || !txn_pose(tx, thing, &at) || !txn_is_running(tx)) {
        return;
    }
    terrane_vector apart = terrane_position_subtract(at.position, s->centre);
    apart.y = 0;
    if (terrane_vector_within(apart, s->radius_units)) {
        const match found = {object_id(thing), terrane_vector_length(apart), describe_object(tx, thing, at)};
        json_object_set_new(found.described, "distance", json_real((double)found.distance_units / TERRANE_UNITS_PER_M));
        array_push(&s->job_matches, found);
    }
}

static void run_job(void *context, txn *tx) {
    search *s = context;
    drop_hits_after(&s->job_matches, 0);
    object_list candidates = {0};
    for (size_t i = 0; i < s->job_columns.count; i++) {
        txn_cell(tx, s->job_columns.items[i], &candidates);
    }
    for (size_t i = s->travellers.count - s->job_travellers; i < s->travellers.count; i++) {
        const object *traveller = txn_find(tx, s->travellers.items[i]);
        if (traveller) {
            array_push(&candidates, traveller);
        }
    }
    for (size_t i = 0; i < candidates.count; i++) {
        consider(s, tx, candidates.items[i]);
    }
    array_free(&candidates);
}

/* Ring r > 0 has four sides of 2r cells. */
static terrane_column take_next_column(search *s) {
    const int32_t r = s->ring, side = r > 0 ? s->place_in_ring / (2 * r) : 0, along = s->place_in_ring - side * 2 * r;
    const terrane_column offsets[] = {{along - r, -r}, {r, along - r}, {r - along, r}, {-r, r - along}};
    if (++s->place_in_ring >= 8 * r) {
        s->ring++;
        s->place_in_ring = 0;
    }
    return (terrane_column){s->centre.cell.x + offsets[side].x, s->centre.cell.z + offsets[side].z};
}

static int64_t nearest_in_cell(int32_t cell, int64_t to_units) {
    const int64_t first = cell * TERRANE_CELL_UNITS, last = first + TERRANE_CELL_UNITS - 1;
    return to_units < first ? first : to_units > last ? last : to_units;
}

static bool may_hold_matches(const search *s, terrane_column column) {
    const terrane_bounds bounds = content_get_settings(world_content(s->request->w))->bounds;
    const terrane_vector centre = terrane_position_units(s->centre);
    const int64_t x = nearest_in_cell(column.x, centre.x), z = nearest_in_cell(column.z, centre.z);
    return x >= bounds.min_x && x <= bounds.max_x && z >= bounds.min_z && z <= bounds.max_z &&
           terrane_vector_within((terrane_vector){x - centre.x, 0, z - centre.z}, s->radius_units);
}

static bool has_cells_left(const search *s) {
    return !(s->of && s->of->route) && (s->ring - 1) * TERRANE_CELL_UNITS <= s->radius_units;
}

/* False if nothing is left to do. */
static bool plan_job(search *s) {
    s->job_travellers = s->travellers.count < FIND_MAX_JOB_SIZE ? s->travellers.count : FIND_MAX_JOB_SIZE;
    s->job_columns.count = 0;
    while (s->job_travellers == 0 && s->job_columns.count < s->job_size && has_cells_left(s)) {
        const terrane_column column = take_next_column(s);
        if (may_hold_matches(s, column)) {
            array_push(&s->job_columns, column);
        }
    }
    s->cells_visited += s->job_columns.count;
    assert(s->cells_visited <= FIND_MAX_CELLS);
    return s->job_travellers + s->job_columns.count > 0;
}

static void collect_job(search *s) {
    if (s->job_matches.count > FIND_HITS_PER_JOB && s->job_size > 1) {
        s->job_size /= 2;
    } else if (s->job_matches.count < FIND_HITS_PER_JOB / 2 && s->job_size < FIND_MAX_JOB_SIZE) {
        s->job_size *= 2;
    }
    for (size_t i = 0; i < s->job_matches.count; i++) {
        const match found = s->job_matches.items[i];
        if (id_map_get(&s->seen, found.id)) {
            json_decref(found.described);
        } else {
            id_map_put(&s->seen, found.id, s);
            array_push(&s->matches, found);
        }
    }
    s->job_matches.count = 0;
    s->travellers.count -= s->job_travellers;
    if (s->matches.count > FIND_MAX_RESULTS) {
        keep_nearest(s);
    }
}

static void on_job_done(void *context, const char *refusal) {
    search *s = context;
    if (refusal || s->request->abandoned) {
        finish(s, refusal ? refusal : "the search was abandoned");
        return;
    }
    collect_job(s);
    if (plan_job(s)) {
        world_submit(s->request->w, (world_job){.context = s, .run = run_job, .done = on_job_done});
    } else {
        reply_with_matches(s);
    }
}

/* Only their ids: each one's height needs the ground of another cell, which is too much for one job. */
static void list_travellers(void *context, txn *tx) {
    search *s = context;
    s->travellers.count = 0;
    object_list found = {0};
    if ((!s->of || s->of->route) && txn_travellers(tx, s->centre, s->radius_units, &found)) {
        for (size_t i = 0; i < found.count; i++) {
            if (is_wanted(s, found.items[i])) {
                array_push(&s->travellers, object_id(found.items[i]));
            }
        }
    }
    array_free(&found);
}

static bool read_kind(const admin_request *request, const kind **of_out, problem *why) {
    const char *name = request->arguments[0].word;
    const bool any = strcmp(name, "any") == 0;
    *of_out = any ? NULL : content_find_kind(world_content(request->w), words_excerpt(name).text, why);
    return any || *of_out;
}

static bool check_radius(const kind *of, double radius_m, problem *why) {
    return radius_m <= FIND_MAX_RADIUS_M || (of && of->route) ||
           problem_set(why,
                       "RADIUS may be at most %d m, or %d m for a kind that travels: a search visits at most %d cells",
                       FIND_MAX_RADIUS_M, ADMIN_MAX_RADIUS_M, FIND_MAX_CELLS);
}

void admin_find(admin_request *request) {
    const double radius_m = request->arguments[3].number;
    const kind *of;
    problem why;
    if (!read_kind(request, &of, &why) || !check_radius(of, radius_m, &why)) {
        admin_finish(request, why.text);
        return;
    }
    search *s = memory_zeroed(1, sizeof *s);
    *s = (search){.request = request,
                  .of = of,
                  .centre = admin_point(&request->arguments[1], &request->arguments[2]),
                  .radius_units = llround(radius_m * TERRANE_UNITS_PER_M),
                  .job_size = 2};
    world_submit(request->w, (world_job){.context = s, .run = list_travellers, .done = on_job_done});
}
