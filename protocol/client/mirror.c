#include "client/mirror.h"

#include <assert.h>
#include <string.h>

#include "client/held_tile.h"
#include "private/rate.h"
#include "private/tile.h"

/* What few objects have. */
typedef struct {
    terrane_attachment parent;
    trail steps; /* Empty unless it is moving. */
} motion;

typedef struct held_object {
    terrane_object shown; /* First, so that the game's pointer leads back here. */
    held_tile *cell;      /* NULL for the player. */
    const wire_prop *props;
    motion *moves; /* NULL for one that is at rest and has no parent. */
    uint32_t index_in_cell;
    uint16_t slot;
    uint8_t prop_count;
    bool is_old; /* The new server has not named it yet. */
} held_object;

/* Tiles */

static terrane_tile tile_of(terrane_column column) {
    return (terrane_tile){0, column.x, column.z};
}

held_tile *mirror_find_tile(const mirror *view, terrane_tile tile) {
    return id_map_get(&view->tiles, terrane_tile_key(tile));
}

held_tile *mirror_find_or_add_tile(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_tile(view, tile);
    if (held == NULL) {
        held = memory_zeroed(1, sizeof *held);
        held->tile = tile;
        id_map_put(&view->tiles, terrane_tile_key(tile), held);
    }
    return held;
}

static void show_if_whole(const mirror *view, held_tile *held) {
    const bool has_ground = view->without_terrain || (held->ground != NULL && held->drops_ahead == 0);
    if (has_ground && held->cell_state == CELL_COMPLETE && view->shows_tiles && !held->shown) {
        held->shown = true;
        held->shown_ground = held->ground;
        CALL_BACK(view->callbacks, tile_added, held->tile);
    }
}

void mirror_announce_tile(const mirror *view, held_tile *held) {
    if (held->shown) {
        CALL_BACK(view->callbacks, tile_changed, held->tile);
    } else {
        show_if_whole(view, held);
    }
}

static void hide(const mirror *view, held_tile *held) {
    if (held->shown_ground != held->ground) {
        terrane_ground_destroy(held->shown_ground);
    }
    held->shown_ground = NULL;
    if (held->shown) {
        held->shown = false;
        CALL_BACK(view->callbacks, tile_removed, held->tile);
    }
}

static void forget_if_empty(mirror *view, held_tile *held) {
    if (held->ground == NULL && held->cell_state == CELL_ABSENT && held->drops_ahead == 0) {
        free(id_map_remove(&view->tiles, terrane_tile_key(held->tile)));
    }
}

/* Ground that is shown stays so until the tile is hidden. */
static void let_ground_go(held_tile *held) {
    if (held->ground != held->shown_ground) {
        terrane_ground_destroy(held->ground);
    }
    held->ground = NULL;
    held->has_old_ground = false;
}

void mirror_show_tiles(mirror *view) {
    view->shows_tiles = true;
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        show_if_whole(view, held);
    }
}

void mirror_put_ground(mirror *view, terrane_ground *ground) {
    held_tile *held = mirror_find_or_add_tile(view, ground->tile);
    const bool is_in_place = held->shown && held->shown_ground == held->ground;
    terrane_ground_destroy(held->ground);
    held->ground = ground;
    held->has_old_ground = false;
    held->ground_revision = ++view->revision;
    if (is_in_place) {
        held->shown_ground = ground;
        mirror_announce_tile(view, held);
    } else {
        show_if_whole(view, held);
    }
}

void mirror_drop_ground(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_or_add_tile(view, tile);
    let_ground_go(held);
    held->drops_ahead++;
    forget_if_empty(view, held);
}

void mirror_open_cell(mirror *view, terrane_column column) {
    held_tile *cell = mirror_find_or_add_tile(view, tile_of(column));
    if (cell->cell_state == CELL_ABSENT) {
        cell->cell_state = CELL_ARRIVING;
    }
}

void mirror_complete_cell(mirror *view, terrane_column column) {
    held_tile *cell = mirror_find_or_add_tile(view, tile_of(column));
    cell->cell_state = CELL_COMPLETE;
    for (size_t i = cell->objects.count; cell->has_old_objects && i-- > 0;) {
        if (cell->objects.items[i]->is_old) {
            mirror_remove_object(view, cell->objects.items[i]->shown.id);
        }
    }
    cell->has_old_objects = false;
    show_if_whole(view, cell);
}

static void drop_obstacles(held_tile *cell) {
    terrane_obstacles_destroy(cell->obstacles);
    cell->obstacles = NULL;
}

static void empty_cell(mirror *view, held_tile *cell) {
    hide(view, cell);
    while (cell->objects.count > 0) {
        mirror_remove_object(view, cell->objects.items[cell->objects.count - 1]->shown.id);
    }
    drop_obstacles(cell);
    array_free(&cell->objects);
    array_free(&cell->slots);
    buffer_free(&cell->far_objects);
    free(cell->cover);
    cell->cover = NULL;
    cell->cell_state = CELL_ABSENT;
    cell->has_old_objects = false;
}

void mirror_drop_objects(mirror *view, terrane_tile tile) {
    held_tile *held = mirror_find_or_add_tile(view, tile);
    empty_cell(view, held);
    held->drops_ahead -= !view->without_terrain;
    forget_if_empty(view, held);
}

void mirror_clear(mirror *view) {
    view->shows_tiles = false;
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        empty_cell(view, held);
        let_ground_go(held);
    }
    id_map_free_with_values(&view->tiles);
    cursor = 0;
    const terrane_object *player = mirror_next_object(view, &cursor);
    if (player != NULL) {
        mirror_remove_object(view, player->id);
    }
    assert(view->objects.count == 0);
    id_map_free(&view->objects);
}

typedef ARRAY(held_tile *) held_tile_list;

static void drop_whole(mirror *view, held_tile_list *tiles) {
    for (size_t i = 0; i < tiles->count; i++) {
        empty_cell(view, tiles->items[i]);
        let_ground_go(tiles->items[i]);
        tiles->items[i]->drops_ahead = 0;
        forget_if_empty(view, tiles->items[i]);
    }
    array_free(tiles);
}

/* Slots and ticks are each server's own, so what moved stands still until it is named again. */
void mirror_keep_as_old(mirror *view) {
    held_tile_list partial = {0};
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (!held->shown || held->ground != held->shown_ground || held->drops_ahead != 0) {
            array_push(&partial, held);
        }
        held->has_old_ground = !view->without_terrain;
        held->has_old_objects = true;
        array_free(&held->slots);
        for (size_t i = 0; i < held->objects.count; i++) {
            held->objects.items[i]->is_old = true;
            held->objects.items[i]->shown.moving = false;
        }
    }
    drop_whole(view, &partial);
    view->has_old_tiles = true;
}

void mirror_drop_old_tiles(mirror *view, terrane_position viewer, const int32_t radius_m[TERRANE_LEVELS]) {
    if (!view->has_old_tiles) {
        return;
    }
    view->has_old_tiles = false;
    held_tile_list unwanted = {0};
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (!held->has_old_objects || held->has_old_ground == view->without_terrain) {
            continue;
        }
        if (tile_wanted(held->tile, viewer, radius_m[held->tile.level], false)) {
            view->has_old_tiles = true;
        } else {
            array_push(&unwanted, held);
        }
    }
    drop_whole(view, &unwanted);
}

bool mirror_has_tile(const mirror *view, terrane_tile tile) {
    const held_tile *held = mirror_find_tile(view, tile);
    return held != NULL && held->shown;
}

const terrane_ground *mirror_ground(const mirror *view, terrane_tile tile) {
    const held_tile *held = mirror_find_tile(view, tile);
    return held != NULL ? held->shown_ground : NULL;
}

const terrane_ground *mirror_next_ground(const mirror *view, size_t *cursor) {
    for (const held_tile *held; (held = id_map_next(&view->tiles, cursor)) != NULL;) {
        if (held->shown_ground != NULL) {
            return held->shown_ground;
        }
    }
    return NULL;
}

const terrane_ground *mirror_ground_to_walk_on(const mirror *view, terrane_column column) {
    const held_tile *held = mirror_find_tile(view, tile_of(column));
    return held == NULL ? NULL : held->ground;
}

/* Objects */

static held_object *slot_holder(const held_tile *cell, uint16_t slot) {
    return cell != NULL && slot < cell->slots.count ? cell->slots.items[slot] : NULL;
}

static bool blocks(const held_object *held) {
    return held->shown.kind->blocks && mirror_parent(&held->shown).id == 0;
}

static void enter_cell(held_object *held, held_tile *cell) {
    if (blocks(held)) {
        drop_obstacles(cell);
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
        drop_obstacles(cell);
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
    held_tile *cell = mirror_find_tile(view, tile_of(terrane_position_column(state->position)));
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
    held_object *held = slot_holder(mirror_find_tile(view, tile_of(column)), mover.slot);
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
    held_tile *cell = mirror_find_tile(view, tile_of(column));
    if (cell == NULL || cell->cell_state != CELL_COMPLETE) {
        return NULL;
    }
    if (cell->obstacles == NULL) {
        cell->obstacles = make_obstacles(cell, column);
    }
    return cell->obstacles;
}
