/* Rays and overlaps. What stands still is met through the same obstacles as the mover's; what moves is met one by one,
 * where it is or where the acting player saw it. */
#include "bodies.h"
#include "support/integer.h"
#include "txn_private.h"

/* How far from its present place a body can have been within the longest rewind. */
#define REWIND_REACH_UNITS (TERRANE_MAX_BODY_SPEED_M_PER_S * TERRANE_UNITS_PER_M * MAX_REWIND_TICKS / TERRANE_TICK_HZ)
#define WORK_PER_CELL 2
#define OBJECTS_PER_WORK 16

static const terrane_ground *fetch_ground(void *context, terrane_column column) {
    const cell *found = txn_need(context, cell_key_of_column(column), CELL_GROUND);
    return found != NULL ? found->ground : NULL;
}

static const terrane_obstacles *fetch_obstacles(void *context, terrane_column column) {
    cell *found = txn_need(context, cell_key_of_column(column), CELL_OBJECTS);
    return found != NULL ? obstacles_of(found) : NULL;
}

terrane_scene txn_scene(txn *tx) {
    terrane_scene scene = obstacles_empty_scene(tx->w);
    scene.context = tx;
    scene.ground = fetch_ground;
    scene.obstacles = fetch_obstacles;
    return scene;
}

/* What a query meets of an object: its colliders, or else its body's cylinder. */
typedef struct {
    terrane_collider collider;
    terrane_shape_list list;
    terrane_shape cylinder;
} outline;

static bool outline_of(const txn *tx, const object *thing, bool rewind, outline *out) {
    const kind *of = thing->base.kind;
    const pose at = rewind && tx->view_time != 0 ? bodies_pose_at(tx->w, thing, tx->view_time) : thing->live;
    if (of->collider_count > 0 || of->body == NULL) {
        return object_collider(thing, at, &out->collider);
    }
    const terrane_move_def move = bodies_move_def(tx->w, thing);
    out->cylinder = (terrane_shape){.type = TERRANE_CYLINDER,
                                    .size = {2 * move.radius_units, move.height_units, 2 * move.radius_units}};
    out->list = (terrane_shape_list){.shapes = &out->cylinder, .count = 1};
    out->collider = (terrane_collider){thing->base.id, at.position, 0, TERRANE_SCALE_ONE, &out->list};
    return true;
}

/* The objects with a shape that stand in the columns within `margin_units` of the rectangle between two places. Without
 * `fetch`, only in those that are in memory. */
static void gather(txn *tx, terrane_position a, terrane_position b, int64_t margin_units, bool fetch,
                   object_list *out) {
    const terrane_vector from = terrane_position_units(a), to = terrane_position_units(b);
    const terrane_vector least = {integer_min(from.x, to.x) - margin_units, 0,
                                  integer_min(from.z, to.z) - margin_units};
    const terrane_vector most = {integer_max(from.x, to.x) + margin_units, 0, integer_max(from.z, to.z) + margin_units};
    const terrane_position low = world_clamp_to_bounds(tx->w, terrane_position_from_units(least));
    const terrane_position high = world_clamp_to_bounds(tx->w, terrane_position_from_units(most));
    for (int32_t z = low.cell.z; z <= high.cell.z; z++) {
        for (int32_t x = low.cell.x; x <= high.cell.x; x++) {
            const cell_key key = cell_key_of_column((terrane_column){x, z});
            const cell *column = fetch ? txn_need(tx, key, CELL_OBJECTS) : cells_find(&tx->w->cells, key);
            for (size_t i = 0; column != NULL && i < column->standing.count; i++) {
                const object *thing = column->standing.items[i];
                if (thing->base.kind->collider_count > 0 || thing->base.kind->body != NULL) {
                    array_push(out, thing);
                }
            }
            txn_charge(tx, WORK_PER_CELL + (column != NULL ? (uint32_t)column->standing.count / OBJECTS_PER_WORK : 0));
        }
    }
}

static int64_t shape_reach_units(const txn *tx) {
    return integer_max(tx->w->settings->collider_reach_units, TERRANE_MAX_BODY_RADIUS_M * TERRANE_UNITS_PER_M);
}

static world_hit resolve(txn *tx, terrane_hit hit) {
    return (world_hit){.found = hit.found,
                       .thing = hit.found && hit.id != 0 ? txn_find(tx, hit.id) : NULL,
                       .position = hit.position,
                       .normal = hit.normal};
}

static bool is_nearer(terrane_hit hit, terrane_hit best, terrane_position from) {
    if (!hit.found || !best.found) {
        return hit.found;
    }
    const int64_t length = terrane_vector_length(terrane_position_subtract(hit.position, from));
    const int64_t best_length = terrane_vector_length(terrane_position_subtract(best.position, from));
    return length != best_length ? length < best_length : hit.id < best.id;
}

bool txn_ray(txn *tx, terrane_position from, terrane_position to, hit_options options, world_hit *hit_out) {
    if (!terrane_position_in_world(from) ||
        !terrane_vector_within(terrane_position_subtract(to, from), TERRANE_MAX_RAY_M * TERRANE_UNITS_PER_M)) {
        return txn_refuse(tx, "a ray must start inside the world, and be at most %d m long", TERRANE_MAX_RAY_M);
    }
    const terrane_scene scene = txn_scene(tx);
    terrane_hit best = {0};
    if (terrane_scene_ray(&scene, from, to, options.ignore != NULL ? options.ignore->base.id : 0, &best) !=
        TERRANE_OK) {
        return txn_refuse(tx, "the ray leaves the world"); /* Unless it is only waiting for a column. */
    }
    object_list near = {0};
    gather(tx, from, to, shape_reach_units(tx) + (options.rewind ? REWIND_REACH_UNITS : 0), false, &near);
    for (size_t i = 0; i < near.count; i++) {
        outline shape;
        if (near.items[i] != options.ignore && !object_blocks(near.items[i]) &&
            outline_of(tx, near.items[i], options.rewind, &shape)) {
            const terrane_hit hit = terrane_collider_ray(&shape.collider, from, to);
            best = is_nearer(hit, best, from) ? hit : best;
        }
    }
    array_free(&near);
    *hit_out = resolve(tx, best);
    return txn_is_running(tx);
}

static int compare_hits(const void *a, const void *b) {
    return ((const world_hit *)a)->thing->base.id < ((const world_hit *)b)->thing->base.id ? -1 : 1;
}

bool txn_overlap(txn *tx, terrane_volume volume, hit_options options, hit_list *out) {
    const int64_t limit = TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M;
    if (!terrane_position_in_world(volume.base) || volume.radius_units < 0 || volume.radius_units > limit ||
        volume.height_units < 0 || volume.height_units > limit) {
        return txn_refuse(tx, "an overlap must be inside the world, with a radius and height of 0 to %d m",
                          TERRANE_MAX_REACH_M);
    }
    object_list near = {0};
    const size_t first = out->count;
    const int64_t margin = volume.radius_units + shape_reach_units(tx) + (options.rewind ? REWIND_REACH_UNITS : 0);
    gather(tx, volume.base, volume.base, margin, true, &near);
    for (size_t i = 0; i < near.count; i++) {
        outline shape;
        const object *thing = near.items[i];
        const terrane_hit hit = thing != options.ignore && outline_of(tx, thing, options.rewind, &shape)
                                    ? terrane_collider_overlap(&shape.collider, volume)
                                    : (terrane_hit){0};
        if (hit.found && txn_admit(tx, thing)) {
            array_push(out, (world_hit){true, thing, hit.position, hit.normal});
        }
    }
    array_free(&near);
    if (out->count > first) {
        qsort(out->items + first, out->count - first, sizeof(world_hit), compare_hits);
    }
    const terrane_scene scene = txn_scene(tx);
    terrane_hit ground = {0};
    if (terrane_ground_overlap(&scene, volume, &ground) == TERRANE_OK && ground.found) {
        array_push(out, resolve(tx, ground));
    }
    return txn_is_running(tx);
}

static bool check_clear(txn *tx, const object *obstacle) {
    terrane_collider collider;
    object_list near = {0};
    if (object_collider(obstacle, obstacle->live, &collider)) {
        gather(tx, collider.position, collider.position, 2 * shape_reach_units(tx), false, &near);
    }
    for (size_t i = 0; i < near.count; i++) {
        const object *thing = near.items[i];
        if (thing->base.kind->body == NULL || thing->moving->ghost || thing->state.parent.id != 0) {
            continue;
        }
        const terrane_move_def move = bodies_move_def(tx->w, thing);
        const terrane_volume volume = {thing->live.position, move.radius_units, move.height_units};
        if (terrane_collider_overlap(&collider, volume).found) {
            txn_refuse(tx, "a %s is in the way of the %s", thing->base.kind->name, obstacle->base.kind->name);
        }
    }
    array_free(&near);
    return txn_is_running(tx);
}

bool txn_check_nobody_is_trapped(txn *tx) {
    for (size_t i = 0; i < tx->objects.count && txn_is_running(tx); i++) {
        const object_undo *undo = &tx->objects.items[i];
        const prop *selector = undo->thing->base.kind->collider_prop;
        const bool reshaped = undo->placed || (selector != NULL && (undo->props_set >> selector->index & 1));
        if (reshaped && undo->thing->place != NULL && object_blocks(undo->thing)) {
            check_clear(tx, undo->thing);
        }
    }
    return txn_is_running(tx);
}
