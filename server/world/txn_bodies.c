/* What a transaction can do to bodies: push them, give them goals, and attach one object to another. */
#include <assert.h>

#include "bodies.h"
#include "riders.h"
#include "txn_private.h"

static impetus *edit_drive(txn *tx, const object *thing) {
    if (thing->base.kind->body == NULL || object_is_traveller(thing)) {
        txn_refuse_about(tx, thing, "has no body: give its kind one");
    }
    object_undo *undo = txn_edit_existing(tx, thing, false);
    if (undo == NULL) {
        return NULL;
    }
    undo->thing->moving->drive.asleep = false;
    return &undo->thing->moving->drive;
}

bool txn_push(txn *tx, const object *thing, terrane_vector impulse_units) {
    impetus *drive = edit_drive(tx, thing);
    if (drive != NULL) {
        terrane_body body = bodies_get(thing);
        terrane_body_push(&body, impulse_units);
        drive->velocity = body.velocity;
        drive->footing = body.footing;
    }
    return drive != NULL;
}

bool txn_steer(txn *tx, const object *thing, goal aim) {
    if (thing->account != NULL) {
        return txn_refuse_about(tx, thing, "goes where its client says");
    }
    if (aim.distance_units < 0 || aim.distance_units > GOAL_MAX_DISTANCE_M * TERRANE_UNITS_PER_M) {
        return txn_refuse(tx, "a goal's distance must be from 0 to %d m", GOAL_MAX_DISTANCE_M);
    }
    impetus *drive = edit_drive(tx, thing);
    if (drive != NULL) {
        drive->aim = aim;
    }
    return drive != NULL;
}

static int depth_below(const cell_table *cells, const object *thing) {
    const object_array *children = cells_children_of(cells, thing);
    int deepest = 0;
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        const int depth = 1 + depth_below(cells, children->items[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static bool check_attachment(txn *tx, const object *child, const object *parent, terrane_vector offset) {
    assert(parent != NULL);
    const cell_table *cells = &tx->w->cells;
    int depth = depth_below(cells, child);
    const bool has_rider = child->state.online || riders_find_online(cells, child) != NULL;
    /* A player is stored apart from its parent, so a link of the chain may have to be fetched. */
    for (const object *above = parent; above != NULL; above = txn_find(tx, above->state.parent.id), depth++) {
        if (above == child) {
            return txn_refuse_about(tx, child, "cannot be attached to itself, or to what it carries");
        }
        if (has_rider && above->account != NULL && !above->state.online) {
            return txn_refuse_about(tx, above, "is offline, and cannot carry a player who is online");
        }
    }
    const object_array *siblings = cells_children_of(cells, parent);
    if (depth > ATTACH_MAX_DEPTH) {
        return txn_refuse(tx, "attachments can be at most %d deep", ATTACH_MAX_DEPTH);
    }
    if (siblings != NULL && siblings->count >= ATTACH_MAX_CHILDREN && child->state.parent.id != parent->base.id) {
        return txn_refuse(tx, "an object can carry at most %d others", ATTACH_MAX_CHILDREN);
    }
    if (child->base.kind->route != NULL) {
        return txn_refuse_about(tx, child, "follows its route, and cannot be attached");
    }
    return terrane_vector_within(offset, TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M) ||
           txn_refuse(tx, "an attachment can be at most %d m from its parent", TERRANE_MAX_REACH_M);
}

/* Only the last to be attached as the driver drives, and a driver who is attached again as a passenger stops. */
static bool seat_driver(txn *tx, const object *child, const object *parent, bool drives) {
    if (drives && (child->account == NULL || parent->account != NULL)) {
        return txn_refuse(tx, "only a player can drive, and not another player");
    }
    if (!drives && (parent->moving == NULL || parent->moving->drive.driver != child->base.id)) {
        return true;
    }
    impetus *drive = edit_drive(tx, parent);
    if (drive != NULL) {
        drive->driver = drives ? child->base.id : 0;
    }
    return drive != NULL;
}

bool txn_attach(txn *tx, const object *child, const object *parent, terrane_vector offset, uint16_t yaw, bool drives) {
    if (!check_attachment(tx, child, parent, offset) || !seat_driver(tx, child, parent, drives) ||
        txn_edit_existing(tx, parent, false) == NULL) {
        return false;
    }
    object_undo *undo = txn_edit_existing(tx, child, true);
    if (undo == NULL) {
        return false;
    }
    object_state *state = &undo->thing->state;
    state->parent = (attachment){parent->base.id, {(int32_t)offset.x, (int32_t)offset.y, (int32_t)offset.z}, yaw};
    state->rest = attached_pose(child, parent->live);
    return txn_put_at_rest(tx, undo->thing, child->account != NULL ? child->owner : parent->owner);
}

bool txn_detach(txn *tx, const object *child) {
    if (child->state.parent.id != 0 && child->account != NULL && !child->state.online) {
        return riders_set_ashore(tx, child);
    }
    pose at = child->live;
    at.position = world_clamp_to_bounds(tx->w, at.position); /* A seat can overhang the world's edge. */
    return child->state.parent.id == 0 || txn_move(tx, child, at);
}

static int compare_by_id(const void *a, const void *b) {
    return (*(const object *const *)a)->base.id < (*(const object *const *)b)->base.id ? -1 : 1;
}

bool txn_children(txn *tx, const object *parent, object_list *out) {
    const object_array *children = cells_children_of(&tx->w->cells, parent);
    const size_t first = out->count;
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        const object *child = children->items[i];
        if ((child->account == NULL || child->state.online) && txn_admit(tx, child)) {
            array_push(out, child);
        }
    }
    if (out->count > first) {
        qsort(out->items + first, out->count - first, sizeof(const object *), compare_by_id);
    }
    return txn_is_running(tx);
}
