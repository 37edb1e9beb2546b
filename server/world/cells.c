#include "cells.h"

#include <assert.h>

cell *cells_find(const cell_table *cells, cell_key key) {
    return id_map_get(&cells->by_key, key);
}

cell *cells_hold(cell_table *cells, cell_key key) {
    cell *held = cells_find(cells, key);
    if (held == NULL) {
        held = memory_zeroed(1, sizeof *held);
        held->key = key;
        held->is_abroad = cells->own_area != NULL && cell_key_layer(key) != CELL_ACCOUNT &&
                          !column_range_holds(*cells->own_area, cell_key_corner(key));
        id_map_put(&cells->by_key, key, held);
        if (cell_key_layer(key) == CELL_DISTRICT) {
            array_push(&cells->districts, held);
        }
    }
    held->holders++;
    return held;
}

void cells_release(cell_table *cells, cell *held) {
    assert(held->holders > 0);
    if (--held->holders == 0 && !held->idle) {
        held->idle = true;
        array_push(&cells->idle, held);
    }
}

bool cell_is_loaded(const cell *column) {
    return column != NULL && column->watchers > 0 && column->status[CELL_OBJECTS] == PART_PRESENT &&
           column->status[CELL_GROUND] == PART_PRESENT;
}

bool object_is_traveller(const object *thing) {
    return thing->owner != NULL && cell_key_layer(thing->owner->key) == CELL_DISTRICT && thing->state.parent.id == 0;
}

void cells_set_owner(object *thing, cell *owner) {
    cell *old = thing->owner;
    if (old == owner) {
        return;
    }
    const cell_key home = object_home(thing);
    if (old != NULL) {
        old->owned.items[old->owned.count - 1]->owner_index = thing->owner_index;
        array_swap_remove(&old->owned, thing->owner_index);
        old->strangers -= old->key != home;
        old->weight_bytes -= thing->weight_bytes;
    }
    thing->owner = owner;
    if (owner != NULL) {
        thing->owner_index = (uint32_t)owner->owned.count;
        array_push(&owner->owned, thing);
        owner->strangers += owner->key != home;
        owner->weight_bytes += thing->weight_bytes;
    }
}

void cells_set_weight(object *thing, uint32_t weight_bytes) {
    thing->owner->weight_bytes = thing->owner->weight_bytes - thing->weight_bytes + weight_bytes;
    thing->weight_bytes = weight_bytes;
}

void cells_reschedule(cell_table *cells, object *thing) {
    const bool sleeps = thing->timer_running || thing->reflected_from != 0;
    schedule_set(&cells->due, thing, sleeps ? TIME_NEVER : state_due_us(&thing->state));
}

void cells_forget_obstacles(const object *thing) {
    const kind *of = thing->base.kind;
    if (thing->place != NULL && of->collider_count > 0 && of->body == NULL && of->route == NULL) {
        terrane_obstacles_destroy(thing->place->obstacles);
        thing->place->obstacles = NULL;
    }
}

static void stand(object *thing, cell *place) {
    cell *old = thing->place;
    cells_forget_obstacles(thing);
    if (old != NULL) {
        old->standing.items[old->standing.count - 1]->place_index = thing->place_index;
        array_swap_remove(&old->standing, thing->place_index);
        for (size_t i = 0; thing->base.kind->area_units > 0 && i < old->areas.count; i++) {
            if (old->areas.items[i] == thing) {
                array_swap_remove(&old->areas, i);
                break;
            }
        }
    }
    thing->place = place;
    cells_forget_obstacles(thing);
    if (place != NULL) {
        thing->place_index = (uint32_t)place->standing.count;
        array_push(&place->standing, thing);
        if (thing->base.kind->area_units > 0) {
            array_push(&place->areas, thing);
        }
    }
}

bool cells_has_change(const cell_table *cells, const object *thing) {
    return thing->change_index < cells->changes.count && cells->changes.items[thing->change_index].thing == thing;
}

world_change *cells_note_change(cell_table *cells, object *thing) {
    if (!cells_has_change(cells, thing)) {
        thing->change_index = (uint32_t)cells->changes.count;
        const bool standing = thing->place != NULL;
        const terrane_column column = standing ? cell_key_corner(thing->place->key) : (terrane_column){0};
        array_push(&cells->changes,
                   (world_change){
                       .thing = thing, .was_in_cell = standing, .is_in_cell = standing, .from = column, .to = column});
    }
    return &cells->changes.items[thing->change_index];
}

static void move_to(cell_table *cells, object *thing, cell *place) {
    if (place == thing->place) {
        return;
    }
    world_change *change = cells_note_change(cells, thing);
    change->is_in_cell = place != NULL;
    if (place != NULL) {
        change->to = cell_key_corner(place->key);
    }
    cells->disorder += thing->moving != NULL;
    stand(thing, place);
}

object *cells_parent_of(const cell_table *cells, const object *thing) {
    return thing->state.parent.id != 0 ? id_map_get(&cells->objects, thing->state.parent.id) : NULL;
}

const object_array *cells_children_of(const cell_table *cells, const object *thing) {
    return id_map_get(&cells->children, thing->base.id);
}

static void list_child(cell_table *cells, object *thing, terrane_id parent_id) {
    object_array *siblings = thing->listed_under != 0 ? id_map_get(&cells->children, thing->listed_under) : NULL;
    for (size_t i = 0; siblings != NULL && i < siblings->count; i++) {
        if (siblings->items[i] == thing) {
            array_swap_remove(siblings, i);
        }
    }
    if (siblings != NULL && siblings->count == 0) {
        array_free(siblings);
        free(id_map_remove(&cells->children, thing->listed_under));
    }
    thing->listed_under = parent_id;
    if (parent_id != 0) {
        siblings = id_map_get(&cells->children, parent_id);
        if (siblings == NULL) {
            siblings = memory_zeroed(1, sizeof *siblings);
            id_map_put(&cells->children, parent_id, siblings);
        }
        array_push(siblings, thing);
    }
}

void cells_relist_child(cell_table *cells, object *thing) {
    if (thing->listed_under != thing->state.parent.id) {
        list_child(cells, thing, thing->state.parent.id);
    }
}

static cell *column_for(const cell_table *cells, const object *thing) {
    const object *parent = thing->account == NULL ? cells_parent_of(cells, thing) : NULL;
    if (thing->state.destroyed || (thing->account != NULL && !thing->state.online) ||
        (parent != NULL && parent->place == NULL)) {
        return NULL;
    }
    const cell_key key = cell_key_of_column(terrane_position_column(thing->live.position));
    cell *place = thing->place != NULL && thing->place->key == key ? thing->place : cells_find(cells, key);
    /* A traveller takes its height from the ground, so it stands only in a column that has it. */
    const bool fit = object_is_traveller(thing) ? cell_is_loaded(place)
                                                : place != NULL && place->status[CELL_OBJECTS] == PART_PRESENT;
    return fit ? place : NULL;
}

void cells_place(cell_table *cells, object *thing) {
    move_to(cells, thing, column_for(cells, thing));
    const object_array *children = cells_children_of(cells, thing);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        object *child = children->items[i];
        const pose carried = attached_pose(child, thing->live);
        if (!pose_equal(carried, child->live)) {
            child->live = carried;
            cells_note_change(cells, child)->stepped = true;
        }
        cells_place(cells, child);
    }
}

void cells_place_all_children(cell_table *cells) {
    cells->has_arrivals = false;
    size_t cursor = 0;
    for (const object_array *children; (children = id_map_next(&cells->children, &cursor)) != NULL;) {
        object *parent = cells_parent_of(cells, children->items[0]);
        if (parent != NULL && parent->state.parent.id == 0) {
            cells_place(cells, parent);
        }
    }
}

void cells_place_loaded(object *thing) {
    if (cell_key_layer(thing->owner->key) == CELL_COLUMN && !thing->state.destroyed) {
        stand(thing, thing->owner);
    }
}

void cells_add_object(cell_table *cells, cell *owner, object *thing) {
    assert(id_map_get(&cells->objects, thing->base.id) == NULL);
    id_map_put(&cells->objects, thing->base.id, thing);
    cells_set_owner(thing, owner);
    cells_reschedule(cells, thing);
    cells_relist_child(cells, thing);
    if (thing->moving != NULL) {
        thing->moving->lively_slot = (uint32_t)cells->lively.count;
        array_push(&cells->lively, thing);
        cells->disorder++;
    }
}

static void unlink_object(cell_table *cells, object *thing) {
    id_map_remove(&cells->objects, thing->base.id);
    schedule_set(&cells->due, thing, TIME_NEVER);
    cells_set_owner(thing, NULL);
    list_child(cells, thing, 0);
    if (thing->moving != NULL) {
        cells->lively.items[cells->lively.count - 1]->moving->lively_slot = thing->moving->lively_slot;
        array_swap_remove(&cells->lively, thing->moving->lively_slot);
        cells->disorder++;
    }
}

void cells_remove_object(cell_table *cells, object *thing) {
    move_to(cells, thing, NULL);
    unlink_object(cells, thing);
    array_push(&cells->removed, thing);
}

static void drop_change(cell_table *cells, object *thing) {
    if (cells_has_change(cells, thing)) {
        ((object *)cells->changes.items[cells->changes.count - 1].thing)->change_index = thing->change_index;
        array_swap_remove(&cells->changes, thing->change_index);
    }
}

void cells_forget_changes(cell_table *cells) {
    cells->changes.count = 0;
    for (size_t i = 0; i < cells->removed.count; i++) {
        object_destroy(cells->removed.items[i]);
    }
    cells->removed.count = 0;
}

void cells_prefetch_objects(const cell_table *cells, const object_array *things) {
    for (size_t i = 0; i < things->count; i++) {
        memory_prefetch(things->items[i], sizeof(object));
    }
    for (size_t i = 0; i < things->count; i++) {
        id_map_prefetch(&cells->objects, things->items[i]->base.id);
    }
}

void cells_evict(cell_table *cells, cell *unused) {
    while (unused->owned.count > 0) {
        object *thing = unused->owned.items[unused->owned.count - 1];
        stand(thing, NULL);
        drop_change(cells, thing);
        unlink_object(cells, thing);
        object_destroy(thing);
    }
    while (unused->standing.count > 0) {
        move_to(cells, unused->standing.items[0], NULL);
    }
    for (size_t i = 0; cell_key_layer(unused->key) == CELL_DISTRICT && i < cells->districts.count; i++) {
        if (cells->districts.items[i] == unused) {
            array_swap_remove(&cells->districts, i);
        }
    }
    id_map_remove(&cells->by_key, unused->key);
    for (size_t part = 0; part < CELL_PARTS; part++) {
        array_free(&unused->waiting[part]);
    }
    array_free(&unused->owned);
    array_free(&unused->standing);
    array_free(&unused->areas);
    terrane_ground_destroy(unused->ground);
    free(unused->works);
    terrane_obstacles_destroy(unused->obstacles);
    free(unused->damage);
    free(unused);
}

void cells_free(cell_table *cells) {
    cell_array all = {0};
    size_t cursor = 0;
    for (cell *each; (each = id_map_next(&cells->by_key, &cursor)) != NULL;) {
        array_push(&all, each);
    }
    for (size_t i = 0; i < all.count; i++) {
        cells_evict(cells, all.items[i]);
    }
    array_free(&all);
    cells_forget_changes(cells);
    id_map_free(&cells->by_key);
    id_map_free(&cells->objects);
    id_map_free(&cells->children);
    array_free(&cells->lively);
    array_free(&cells->idle);
    array_free(&cells->districts);
    array_free(&cells->due);
    array_free(&cells->changes);
    array_free(&cells->removed);
}
