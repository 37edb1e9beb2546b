#include "likeness.h"

#include "renaming.h"

#define ANYWHERE cell_key_of_account(0) /* Whose records count positions from the world's origin. */

void likeness_pack(world *w, object *thing, bool with_replies, buffer *out) {
    const reply_log replies = thing->account != NULL ? thing->account->replies : (reply_log){0};
    if (thing->account != NULL && !with_replies) {
        thing->account->replies = (reply_log){0};
    }
    w->scratch.size = 0;
    record_pack(&w->names, thing, ANYWHERE, RECORD_LIVE, &w->scratch);
    if (thing->account != NULL) {
        thing->account->replies = replies;
    }
    buffer spelt = {0};
    if (w->scratch.size > 0) {
        renaming_spell_out(&w->names, buffer_slice(&w->scratch), &spelt);
    }
    pack_array(out, 9);
    pack_integer(out, (int64_t)thing->base.id);
    pack_binary(out, buffer_slice(&spelt));
    pack_position(out, thing->live.position);
    pack_integer(out, thing->live.rotation.yaw);
    pack_integer(out, thing->live.rotation.pitch);
    pack_integer(out, thing->live.rotation.roll);
    pack_integer(out, thing->moving != NULL ? thing->moving->drive.footing : 0);
    buffer_free(&spelt);
}

/* The content is asked on the loop's thread, but only for a base object that has strayed into view. */
object *likeness_of_base(world *w, terrane_id id) {
    const object *known = id_map_get(&w->cells.objects, id);
    base_object base = known != NULL ? known->base : (base_object){0};
    problem ignored;
    if (known == NULL && !content_object(w->base, id, &base, &ignored)) {
        return NULL;
    }
    return base.kind != NULL ? object_create(&base) : NULL;
}

static object *make_from_record(world *w, terrane_id id, const record_parts *record) {
    const kind *of = content_find_kind(w->base, record->kind_name, NULL);
    object *made = NULL;
    if (id_source_of(id) == ID_GENERATED || id_source_of(id) == ID_PLACED) {
        made = likeness_of_base(w, id);
    } else if (of != NULL) {
        made = object_create(&(base_object){.id = id, .kind = of, .scale = SCALE_ONE});
    }
    if (made != NULL && (made->base.kind != of || !record_apply(&w->names, record, ANYWHERE, made))) {
        object_destroy(made);
        return NULL;
    }
    return made;
}

static object *make(world *w, terrane_id id, slice spelt) {
    if (spelt.size == 0) {
        return likeness_of_base(w, id);
    }
    unpacker reader = {0};
    record_parts record;
    w->scratch.size = 0;
    const bool sound = renaming_number(&w->names, spelt, &w->scratch) &&
                       record_split(&w->names, &reader, buffer_slice(&w->scratch), &record);
    object *made = sound ? make_from_record(w, id, &record) : NULL;
    unpacker_free(&reader);
    return made;
}

object *likeness_unpack(world *w, const msgpack_object *likeness) {
    field_reader in = fields_of(likeness);
    const terrane_id id = (terrane_id)fields_integer(&in, 1, INT64_MAX);
    const slice spelt = fields_binary(&in);
    pose live = {.position = fields_position(&in)};
    live.rotation.yaw = fields_uint16(&in);
    live.rotation.pitch = fields_uint16(&in);
    live.rotation.roll = fields_uint16(&in);
    const terrane_footing footing = (terrane_footing)fields_integer(&in, 0, TERRANE_IN_WATER);
    object *made = in.ok ? make(w, id, spelt) : NULL;
    if (made != NULL) {
        made->live = live;
    }
    if (made != NULL && made->moving != NULL) {
        made->moving->drive.footing = footing;
    }
    return made;
}

static uint32_t differing_props(const object *a, const object *b) {
    uint32_t differing = 0;
    for (uint32_t i = 0; i < a->base.kind->prop_count; i++) {
        int64_t a_since_us = 0, b_since_us = 0;
        const prop *declared = &a->base.kind->props[i];
        const bool same = terrane_value_equal(object_prop_as_set(a, declared, &a_since_us),
                                              object_prop_as_set(b, declared, &b_since_us));
        differing |= (uint32_t)(!same || a_since_us != b_since_us) << i;
    }
    return differing;
}

static void take_on(cell_table *cells, object *thing, object *made) {
    const uint32_t props_set = differing_props(thing, made);
    const bool has_moved = !object_is_traveller(thing) && !pose_equal(thing->live, made->live);
    const bool steps = thing->moving != NULL || thing->state.parent.id != 0;
    const bool is_placed = thing->state.parent.id != made->state.parent.id || (has_moved && !steps);
    if (props_set != 0 || has_moved || is_placed) {
        world_change *change = cells_note_change(cells, thing);
        change->props_set |= props_set;
        change->stepped |= has_moved;
        change->placed |= is_placed;
        cells_forget_obstacles(thing);
    }
    const object_state before = thing->state;
    thing->state = made->state;
    made->state = before;
    account_data *account = thing->account;
    thing->account = made->account;
    made->account = account;
    thing->live = made->live;
    if (thing->moving != NULL) {
        thing->moving->drive = made->moving->drive;
    }
    object_destroy(made);
}

object *likeness_install(world *w, object *made, cell *owner, zone_number reflected_from) {
    object *thing = id_map_get(&w->cells.objects, made->base.id);
    if (thing == NULL) {
        thing = made;
        thing->reflected_from = reflected_from;
        cells_add_object(&w->cells, owner, thing);
    } else {
        take_on(&w->cells, thing, made);
        thing->reflected_from = reflected_from;
        cells_set_owner(thing, owner);
        cells_relist_child(&w->cells, thing);
        cells_reschedule(&w->cells, thing);
    }
    if (object_is_traveller(thing)) {
        travellers_follow(w, thing);
    } else {
        cells_place(&w->cells, thing);
    }
    return thing;
}
