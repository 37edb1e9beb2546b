/* What a transaction can change. */
#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "private/rate.h"
#include "riders.h"
#include "txn_private.h"

bool txn_refuse_about(txn *tx, const object *thing, const char *what) {
    return txn_refuse(tx, "%s %" PRIu64 " %s", thing->base.kind->name, thing->base.id, what);
}

object_undo *txn_edit_existing(txn *tx, const object *thing, bool stored) {
    if (thing->state.destroyed) {
        txn_refuse_about(tx, thing, "is destroyed");
        return NULL;
    }
    return txn_edit(tx, thing, stored);
}

static bool check_value(txn *tx, terrane_value value, size_t max_bytes, const char *what) {
    if (!value_is_sound(value)) {
        return txn_refuse(tx, "%s must be finite numbers and UTF-8 text, nested at most %d deep", what,
                          TERRANE_MAX_VALUE_DEPTH);
    }
    return pack_value_size(value) <= max_bytes || txn_refuse(tx, "%s may take at most %zu bytes", what, max_bytes);
}

static bool check_name(txn *tx, const char *name, size_t max_bytes, const char *what) {
    const slice text = slice_of_text(name);
    return (text.size > 0 && text.size <= max_bytes && slice_is_text(text)) ||
           txn_refuse(tx, "%s must be 1 to %zu bytes of UTF-8", what, max_bytes);
}

/* Props */

static void note_prop_set(object_undo *undo, const prop *declared) {
    const kind *of = undo->thing->base.kind;
    if (declared == of->collider_prop) {
        cells_forget_obstacles(undo->thing);
    }
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (&of->props[i] == declared || of->props[i].listed_in == declared) {
            undo->props_set |= 1U << i;
        }
    }
}

/* Whether the prop would be the same from now on with no field at all. */
static bool equals_base(const object *thing, const prop *declared, terrane_value value, int64_t since_us) {
    const terrane_value base = object_base_value(thing, declared);
    if (declared->rate.period_us == 0 || since_us == 0) {
        return terrane_value_equal(value, base);
    }
    return terrane_value_equal(value, rate_apply(&declared->rate, base, 0, since_us)) &&
           terrane_value_equal(value, rate_apply(&declared->rate, base, 0, TIME_NEVER));
}

void txn_clear_prop(txn *tx, const object *thing, const prop *declared) {
    object_undo *undo = txn_edit(tx, thing, !declared->ephemeral);
    if (undo != NULL) {
        if (state_find_field(&thing->state, declared) != NULL) {
            note_prop_set(undo, declared);
        }
        state_remove_field(&undo->thing->state, names_of_prop(&tx->w->names, thing->base.kind, declared));
    }
}

bool txn_set_as_of(txn *tx, const object *thing, const prop *declared, terrane_value value, int64_t since_us) {
    assert(declared == &thing->base.kind->props[declared->index]);
    problem why;
    if (!check_value(tx, value, OBJECT_MAX_BYTES, declared->name) ||
        !(prop_accept(declared, value, &value, &why) || txn_refuse(tx, "%s", why.text))) {
        return false;
    }
    object_undo *undo = txn_edit_existing(tx, thing, !declared->ephemeral);
    if (undo == NULL) {
        return false;
    }
    if (equals_base(thing, declared, value, since_us)) {
        txn_clear_prop(tx, thing, declared);
        return true;
    }
    if (declared->rate.period_us > 0 || !terrane_value_equal(value, object_prop_as_set(thing, declared, NULL))) {
        note_prop_set(undo, declared);
    }
    state_put_field(&undo->thing->state,
                    (field){.declared = declared,
                            .name_number = names_of_prop(&tx->w->names, thing->base.kind, declared),
                            .value = terrane_value_copy(value),
                            .since_us = since_us});
    return true;
}

bool txn_set(txn *tx, const object *thing, const prop *declared, terrane_value value) {
    return txn_set_as_of(tx, thing, declared, value, tx->now_us);
}

/* Places */

static bool check_position(txn *tx, terrane_position position) {
    if (world_bounds_hold(tx->w, position)) {
        return true;
    }
    double metres[3];
    terrane_position_metres(position, metres);
    return txn_refuse(tx, "the position %.10g %.10g %.10g is outside the world's bounds", metres[0], metres[1],
                      metres[2]);
}

/* Where an object must rest to be at `at` now. For a traveller, that is a home from which its route leads there. */
static pose rest_for(const txn *tx, const kind *of, int64_t set_out_us, pose at) {
    if (of->route != NULL) {
        const route_point point = route_at(of->route, tx->now_us - set_out_us);
        at.position = terrane_position_add(at.position, (terrane_vector){-point.x_units, 0, -point.z_units});
    }
    return at;
}

cell *txn_need_room(txn *tx, const object *thing, const kind *of, pose rest) {
    cell *owner =
        check_position(tx, rest.position) ? txn_need(tx, cell_key_for(of, rest.position), CELL_OBJECTS) : NULL;
    const bool has_a_place =
        owner != NULL && thing != NULL && (owner == thing->owner || owner->key == object_home(thing));
    if (owner != NULL && !has_a_place && owner->strangers >= CELL_MAX_RECORDS) {
        char place[64];
        cell_key_describe(owner->key, place, sizeof place);
        txn_refuse(tx, "%s is full: it holds %d objects that were built in it or brought there", place,
                   CELL_MAX_RECORDS);
    }
    return txn_is_running(tx) ? owner : NULL;
}

static bool change_owner(txn *tx, object *thing, cell *owner) {
    if (owner->is_abroad && riders_find_online(&tx->w->cells, thing) != NULL) {
        txn_may_change_cell(tx, owner); /* It crosses when its riders do. */
    }
    const object_array *children = thing->owner != owner ? cells_children_of(&tx->w->cells, thing) : NULL;
    cells_set_owner(thing, owner);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        object *child = children->items[i];
        if (child->account == NULL && txn_edit(tx, child, true) != NULL) {
            child->state.rest.position = thing->state.rest.position;
            change_owner(tx, child, owner);
        }
    }
    return txn_is_running(tx);
}

bool txn_put_at_rest(txn *tx, object *thing, cell *owner) {
    cell_table *cells = &tx->w->cells;
    tx->objects.items[thing->undo_slot - 1].placed = true;

    if (thing->moving != NULL) {
        const impetus before = thing->moving->drive;
        thing->moving->drive = (impetus){.aim = before.aim, .driver = before.driver, .placed_tick = tx->w->clock.tick};
    }
    cells_forget_obstacles(thing);
    cells_relist_child(cells, thing);
    change_owner(tx, thing, owner);
    if (object_is_traveller(thing)) {
        travellers_follow(tx->w, thing);
    } else {
        thing->live = thing->state.rest;
        cells_place(cells, thing);
    }
    return txn_is_running(tx);
}

bool txn_store_steps(txn *tx, const object *thing) {
    cell *owner = txn_need_room(tx, thing, thing->base.kind, thing->live);
    object_undo *undo = txn_edit(tx, thing, true);
    if (undo == NULL) {
        return false;
    }

    undo->thing->state.rest = thing->live;
    return change_owner(tx, undo->thing, owner);
}

object *txn_create(txn *tx, cell *owner, terrane_id id, const kind *of, pose at) {
    if (!txn_may_change(tx)) {
        return NULL;
    }
    object *thing = object_create(&(base_object){.id = id, .kind = of, .scale = SCALE_ONE});
    cells_add_object(&tx->w->cells, owner, thing);
    object_undo *undo = txn_edit(tx, thing, true);
    assert(undo != NULL);
    undo->owner = NULL;
    thing->state.rest = at;
    thing->state.set_out_us = of->route != NULL ? tx->now_us : 0;
    thing->state.ends_us = of->lifetime_us > 0 ? time_add(tx->now_us, of->lifetime_us) : TIME_NEVER;
    txn_put_at_rest(tx, thing, owner);
    for (uint32_t i = 0; i < of->prop_count; i++) {
        if (of->props[i].rate.period_us > 0) {
            txn_set(tx, thing, &of->props[i], of->props[i].initial); /* Its rate applies from now. */
        }
    }
    return thing;
}

const object *txn_spawn(txn *tx, const kind *of, pose at) {
    if (of == content_player_kind(tx->w->base)) {
        txn_refuse(tx, "a player cannot be spawned: players come by logging in");
        return NULL;
    }
    const pose rest = rest_for(tx, of, tx->now_us, at);
    cell *owner = txn_need_room(tx, NULL, of, rest);
    object *thing = owner != NULL ? txn_create(tx, owner, header_take_id(tx->w), of, rest) : NULL;
    return thing != NULL && quota_take(tx, thing) ? thing : NULL;
}

bool txn_move(txn *tx, const object *thing, pose to) {
    const kind *of = thing->base.kind;
    const pose rest = rest_for(tx, of, thing->state.set_out_us, to);
    if (!check_position(tx, to.position)) {
        return false;
    }
    cell *owner = thing->account != NULL ? thing->owner : txn_need_room(tx, thing, of, rest);
    object_undo *undo = txn_edit_existing(tx, thing, true);
    if (undo == NULL) {
        return false;
    }
    undo->thing->state.rest = rest;
    undo->thing->state.parent = (attachment){0};
    undo->thing->state.unplaced = false;
    return txn_put_at_rest(tx, undo->thing, owner);
}

/* Drops all that differs from the base. A base object goes home, where its record is kept even while it is destroyed.
 */
static bool wipe(txn *tx, const object *thing, bool destroyed) {
    for (const object_array *children; (children = cells_children_of(&tx->w->cells, thing)) != NULL;) {
        if (!txn_detach(tx, children->items[0])) {
            return false;
        }
    }
    cell *owner = object_has_base(thing) ? txn_need(tx, object_home(thing), CELL_OBJECTS) : thing->owner;
    object_undo *undo = txn_edit(tx, thing, true);
    if (undo == NULL) {
        return false;
    }
    object_state *state = &undo->thing->state;
    const pose last_seen = thing->live;
    for (size_t i = 0; i < state->field_count; i++) {
        if (state->fields[i].declared != NULL) {
            note_prop_set(undo, state->fields[i].declared);
        }
    }
    state_free(state);
    *state = state_of_base(&thing->base);
    state->destroyed = destroyed;
    if (!object_has_base(thing)) {
        state->rest = last_seen;
    }
    if (thing->moving != NULL) {
        undo->thing->moving->drive = (impetus){0};
    }
    return txn_put_at_rest(tx, undo->thing, owner);
}

bool txn_erase(txn *tx, const object *thing) {
    return quota_return(tx, thing) && wipe(tx, thing, true);
}

bool txn_destroy(txn *tx, const object *thing) {
    if (thing->account != NULL) {
        return txn_refuse_about(tx, thing, "cannot be destroyed");
    }
    object_undo *undo = txn_edit_existing(tx, thing, true);
    if (undo == NULL || undo->removing) {
        return undo != NULL;
    }
    undo->removing = true;
    tx->w->rules.hook(tx->w->rules.context, tx, &(world_hook){.type = HOOK_REMOVE, .subject = thing});
    tx->objects.items[thing->undo_slot - 1].removing = false;
    return txn_erase(tx, thing);
}

bool txn_reset(txn *tx, const object *thing) {
    return object_has_base(thing)
               ? wipe(tx, thing, false)
               : txn_refuse_about(tx, thing, "is not part of the base world, so it has nothing to return to");
}

/* Timers, values and events */

bool txn_set_timer(txn *tx, const object *thing, const char *name, int64_t due_us, terrane_value data) {
    if (!check_name(tx, name, NAME_MAX_BYTES, "a timer's name") ||
        !check_value(tx, data, OBJECT_MAX_BYTES, "a timer's data")) {
        return false;
    }
    object_undo *undo = object_has_base(thing) ? txn_edit(tx, thing, true) : txn_edit_existing(tx, thing, true);
    if (undo == NULL) {
        return false;
    }
    object_state *state = &undo->thing->state;
    const int64_t earliest_us = tx->now_us + (tx->running->def.timer_of != 0 ? TERRANE_TICK_US : 0);
    object_timer timer = {.due_us = due_us > earliest_us ? due_us : earliest_us};
    memcpy(timer.name, name, strlen(name) + 1);
    if (due_us == TIME_NEVER) {
        state_remove_timer(state, timer.name);
        return true;
    }
    timer.data = terrane_value_copy(data);
    state_put_timer(state, timer);
    return state->timer_count <= OBJECT_MAX_TIMERS ||
           txn_refuse(tx, "an object can have at most %d timers", OBJECT_MAX_TIMERS);
}

bool txn_set_value(txn *tx, const char *key, terrane_value value) {
    if (!check_name(tx, key, WORLD_VALUE_MAX_KEY_BYTES, "a world-wide value's key") ||
        !check_value(tx, value, WORLD_VALUE_MAX_BYTES, "a world-wide value") || !txn_may_change(tx)) {
        return false;
    }
    shared_value old = {.key = memory_copy_text(key)};
    old.value = shared_values_swap(&tx->w->values, old.key, terrane_value_copy(value));
    array_push(&tx->values, old);
    return tx->w->values.count <= WORLD_MAX_VALUES ||
           txn_refuse(tx, "a world can have at most %d world-wide values", WORLD_MAX_VALUES);
}

bool txn_emit(txn *tx, const world_event *event) {
    if (!check_name(tx, event->name, NAME_MAX_BYTES, "an event's name") ||
        !check_value(tx, event->data, EVENT_MAX_BYTES, "an event's data") || !txn_is_running(tx) ||
        (event->to == EVENT_TO_BACKEND && !txn_may_change(tx))) {
        return false;
    }
    if (tx->w->events.count - tx->first_event == TXN_MAX_EVENTS) {
        return txn_refuse(tx, "one transaction can send at most %d events", TXN_MAX_EVENTS);
    }
    world_event copy = *event;
    copy.data = terrane_value_copy(event->data);
    array_push(&tx->w->events, copy);
    return true;
}
