/* The mirror's objects: their cells, movement and props, and the obstacles that they make. */
#include <string.h>

#include "client/held_object.h"
#include "private/rate.h"

static held_object *slot_holder(const held_tile *cell, uint16_t slot) {
    return cell != NULL && slot < cell->slots.count ? cell->slots.items[slot] : NULL;
}

static bool blocks(const held_object *held) {
    return held->shown.kind->blocks && mirror_parent(&held->shown).id == 0;
}

void mirror_drop_obstacles(held_tile *cell) {
    terrane_obstacles_destroy(cell->obstacles);
    cell->obstacles = NULL;
}

static void enter_cell(held_object *held, held_tile *cell) {
    if (blocks(held)) {
        mirror_drop_obstacles(cell);
    }
    held->cell = cell;
    held->index_in_cell = (uint32_t)cell->objects.count;
    array_push(&cell->objects, held);
    if (held->shown.moving) {
        while (cell->slots.count <= held->slot) {
            array_push(&cell->slots, NULL);
        }
        cell->slots.items[held->slot] = held;
    }
}

static void leave_cell(held_object *held) {
    held_tile *cell = held->cell;
    if (cell == NULL) {
        return;
    }
    if (blocks(held)) {
        mirror_drop_obstacles(cell);
    }
    if (slot_holder(cell, held->slot) == held) {
        cell->slots.items[held->slot] = NULL;
    }
    cell->objects.items[cell->objects.count - 1]->index_in_cell = held->index_in_cell;
    array_swap_remove(&cell->objects, held->index_in_cell);
    held->cell = NULL;
}

static void free_name_and_props(const held_object *held) {
    wire_object_free(&(wire_object){.name = held->shown.name, .props = held->props, .prop_count = held->prop_count});
}

/* Returns what takes the place of the object's motion. One that sets out was at its resting place a tick before. */
static motion *follow(const mirror *view, const held_object *held, bool is_new, const wire_object *state) {
    if (!state->moving && state->parent.id == 0) {
        free(held->moves);
        return NULL;
    }
    motion *moves = held->moves != NULL ? held->moves : memory_zeroed(1, sizeof *moves);
    moves->parent = state->parent;
    if (!state->moving || !held->shown.moving) {
        moves->steps = trail_start(view->snapshots);
    }
    if (state->moving && !held->shown.moving && !is_new && state->tick > 0) {
        trail_add(&moves->steps, state->tick - 1, (terrane_pose){held->shown.position, held->shown.rotation});
    }
    if (state->moving) {
        trail_add(&moves->steps, state->tick, (terrane_pose){state->position, state->rotation});
    }
    return moves;
}

static void store(mirror *view, wire_object *state, const terrane_kind *kind, held_tile *cell) {
    held_object *held = id_map_get(&view->objects, state->id);
    const bool is_new = held == NULL;
    if (is_new) {
        held = memory_zeroed(1, sizeof *held);
        id_map_put(&view->objects, state->id, held);
    }
    leave_cell(held);
    free_name_and_props(held);
    motion *moves = follow(view, held, is_new, state);
    *held = (held_object){
        .shown = {state->id, kind, state->name, state->position, state->rotation, state->scale, state->moving},
        .props = state->props,
        .prop_count = (uint8_t)state->prop_count,
        .slot = state->slot,
        .moves = moves,
    };
    *state = (wire_object){0};
    if (cell != NULL) {
        enter_cell(held, cell);
    }
    if (is_new) {
        CALL_BACK(view->callbacks, object_added, &held->shown);
    } else {
        CALL_BACK(view->callbacks, object_changed, &held->shown);
    }
}

void mirror_put_object(mirror *view, wire_object *state, const terrane_kind *kind) {
    held_tile *cell = mirror_find_tile(view, column_tile(terrane_position_column(state->position)));
    if (cell == NULL || cell->cell_state == CELL_ABSENT) {
        mirror_remove_object(view, state->id); /* No drop_cell would ever free it. */
        return;
    }
    /* A resent message can arrive after snapshots that are newer, and must not pull the mover back. */
    const held_object *holder = state->moving ? slot_holder(cell, state->slot) : NULL;
    if (holder != NULL && holder->shown.id == state->id && trail_last_tick(&holder->moves->steps) > state->tick) {
        state->position = holder->shown.position;
        state->rotation.yaw = holder->shown.rotation.yaw;
    }
    store(view, state, kind, cell);
}

void mirror_put_player(mirror *view, wire_object *state, const terrane_kind *kind, terrane_body body) {
    state->position = body.position;
    state->rotation.yaw = body.yaw;
    store(view, state, kind, NULL);
}

void mirror_remove_object(mirror *view, terrane_id id) {
    held_object *held = id_map_remove(&view->objects, id);
    if (held != NULL) {
        leave_cell(held);
        CALL_BACK(view->callbacks, object_removed, &held->shown);
        free_name_and_props(held);
        free(held->moves);
        free(held);
    }
}

static void move_to(const mirror *view, terrane_object *object, terrane_body body) {
    if (!terrane_position_equal(object->position, body.position) || object->rotation.yaw != body.yaw) {
        object->position = body.position;
        object->rotation.yaw = body.yaw;
        CALL_BACK(view->callbacks, object_changed, object);
    }
}

void mirror_move_player(mirror *view, terrane_id id, terrane_body body) {
    held_object *held = id_map_get(&view->objects, id);
    if (held != NULL) {
        move_to(view, &held->shown, body);
    }
}

void mirror_apply_mover(mirror *view, terrane_column column, snapshot_mover mover, uint64_t tick) {
    held_object *held = slot_holder(mirror_find_tile(view, column_tile(column)), mover.slot);
    if (held == NULL || tick <= trail_last_tick(&held->moves->steps)) {
        return; /* The record is ahead of its object, or is about the slot's earlier holder. */
    }
    const int64_t last_y_units = terrane_position_units(held->shown.position).y;
    const terrane_body body = snapshot_record_decode(mover.record, column, held->cell->ground, last_y_units);
    trail_note_snapshot(&held->moves->steps, tick, view->snapshots);
    trail_add(&held->moves->steps, tick, (terrane_pose){body.position, {.yaw = body.yaw}});
    move_to(view, &held->shown, body);
}

uint64_t mirror_mover_tick(const terrane_object *moving) {
    return trail_last_tick(&((const held_object *)moving)->moves->steps);
}

const terrane_object *mirror_object(const mirror *view, terrane_id id) {
    return id_map_get(&view->objects, id);
}

const terrane_object *mirror_next_object(const mirror *view, size_t *cursor) {
    return id_map_next(&view->objects, cursor);
}

static const terrane_prop *find_declared(const terrane_kind *kind, const char *name) {
    for (uint32_t i = 0; i < kind->prop_count; i++) {
        if (strcmp(kind->props[i].name, name) == 0) {
            return &kind->props[i];
        }
    }
    return NULL;
}

static terrane_value prop_value(const held_object *held, const terrane_prop *declared, int64_t now_us) {
    for (size_t i = 0; i < held->prop_count; i++) {
        const wire_prop *prop = &held->props[i];
        if (prop->number == declared->number) {
            return rate_apply(&declared->rate, prop->value, prop->since_us, now_us);
        }
    }
    return declared->restricted ? terrane_nil() : declared->initial;
}

terrane_value mirror_prop(const terrane_object *object, const char *name, int64_t now_us) {
    const terrane_prop *declared = find_declared(object->kind, name);
    return declared == NULL ? terrane_nil() : prop_value((const held_object *)object, declared, now_us);
}

terrane_attachment mirror_parent(const terrane_object *object) {
    const motion *moves = ((const held_object *)object)->moves;
    return moves != NULL ? moves->parent : (terrane_attachment){0};
}

const trail *mirror_trail(const terrane_object *object) {
    return object->moving ? &((const held_object *)object)->moves->steps : NULL;
}

/* Obstacles */

static const terrane_shape_list *shapes_of(const held_object *held) {
    const terrane_kind *kind = held->shown.kind;
    const terrane_value selector =
        kind->collider_prop != NULL ? prop_value(held, kind->collider_prop, 0) : terrane_nil();
    return terrane_shapes_select(kind->colliders, kind->collider_count, selector);
}

static terrane_obstacles *make_obstacles(const held_tile *cell, terrane_column column) {
    ARRAY(terrane_collider) colliders = {0};
    for (size_t i = 0; i < cell->objects.count; i++) {
        const held_object *held = cell->objects.items[i];
        const terrane_object *thing = &held->shown;
        const terrane_shape_list *shapes = blocks(held) ? shapes_of(held) : NULL;
        if (shapes != NULL) {
            array_push(&colliders,
                       (terrane_collider){thing->id, thing->position, thing->rotation.yaw, thing->scale, shapes});
        }
    }
    terrane_obstacles *obstacles = terrane_obstacles_create(column, colliders.items, colliders.count);
    array_free(&colliders);
    return obstacles;
}

const terrane_obstacles *mirror_obstacles(const mirror *view, terrane_column column) {
    held_tile *cell = mirror_find_tile(view, column_tile(column));
    if (cell == NULL || cell->cell_state != CELL_COMPLETE) {
        return NULL;
    }
    if (cell->obstacles == NULL) {
        cell->obstacles = make_obstacles(cell, column);
    }
    return cell->obstacles;
}
