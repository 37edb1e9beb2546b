/* Other zones' objects. One that stands in its own zone lasts until that says otherwise. A visitor, which stands in
 * another or is on its way to a new owner, lasts only while it is named again now and then. */
#include "border_parts.h"
#include "likeness.h"

#define VISITOR_TICKS (3 * TERRANE_TICK_HZ)

typedef struct {
    terrane_id id;
    uint64_t until_tick;
} visitor;

static void set_visiting(border *b, terrane_id id, bool visiting) {
    free(id_map_remove(&b->visitors, id));
    if (visiting) {
        id_map_put(&b->visitors, id, memory_copy(&(visitor){id, b->w->clock.tick + VISITOR_TICKS}, sizeof(visitor)));
    }
}

/* Only the zone that last spoke for it can move or remove it. */
static object *reflection_from(const border *b, const neighbour *from, field_reader *in) {
    object *thing = id_map_get(&b->w->cells.objects, (terrane_id)fields_integer(in, 1, INT64_MAX));
    return thing != NULL && thing->reflected_from == from->zone ? thing : NULL;
}

/* It is kept by the cell in which it stands, and goes with that. */
void reflections_put(border *b, zone_number from, object *made, bool placed) {
    if (made == NULL) {
        return;
    }
    cell_table *cells = &b->w->cells;
    object *known = id_map_get(&cells->objects, made->base.id);
    /* Two zones' messages have no order. If the one that had it has not let go, this one may be out of date. */
    if (known != NULL && known->reflected_from != 0 && known->reflected_from != from &&
        id_map_get(&b->visitors, known->base.id) == NULL) {
        foreign_cells_renew_one(b, known->owner->key);
    }
    const kind *of = made->base.kind;
    const cell_key key = cell_key_for(of, of->route != NULL ? made->state.rest.position : made->live.position);
    cell *owner = cells_find(cells, key);
    if (known != NULL && (known->reflected_from == 0 || known->base.kind != of)) {
        object_destroy(made);
    } else if (owner == NULL || owner->status[CELL_OBJECTS] != PART_PRESENT) {
        object_destroy(made);
        if (known != NULL) {
            cells_remove_object(cells, known);
        }
    } else {
        object *thing = likeness_install(b->w, made, owner, from);
        set_visiting(b, thing->base.id, zones_at(b->zones, cell_key_corner(key)) != from);
        if (placed) {
            cells_note_change(cells, thing)->placed = true;
        }
    }
}

void reflections_pass(border *b, object *thing, zone_number to) {
    thing->reflected_from = to;
    cells_reschedule(&b->w->cells, thing);
    set_visiting(b, thing->base.id, true);
}

void reflections_take_object(border *b, neighbour *from, field_reader *in) {
    object *made = likeness_unpack(b->w, fields_next(in));
    reflections_put(b, from->zone, made, fields_flag(in));
}

void reflections_take_step(border *b, neighbour *from, field_reader *in) {
    object *thing = reflection_from(b, from, in);
    const terrane_position position = fields_position(in);
    const uint16_t yaw = fields_uint16(in);
    const terrane_footing footing = (terrane_footing)fields_integer(in, 0, TERRANE_IN_WATER);
    if (in->ok && thing != NULL && thing->moving != NULL &&
        cell_key_of_column(terrane_position_column(position)) == thing->owner->key) {
        thing->live.position = position;
        thing->live.rotation.yaw = yaw;
        thing->moving->drive.footing = footing;
        cells_note_change(&b->w->cells, thing)->stepped = true;
        cells_place(&b->w->cells, thing);
    }
}

void reflections_take_gone(border *b, neighbour *from, field_reader *in) {
    object *thing = reflection_from(b, from, in);
    if (thing != NULL) {
        cells_remove_object(&b->w->cells, thing);
    }
}

void reflections_take_passed(border *b, neighbour *from, field_reader *in) {
    object *thing = reflection_from(b, from, in);
    const zone_number to = (zone_number)fields_integer(in, 1, b->zones.count);
    if (in->ok && thing != NULL && to != b->def.zone) {
        reflections_pass(b, thing, to);
    }
}

void reflections_tick(border *b) {
    id_list expired = {0};
    size_t cursor = 0;
    for (const visitor *each; (each = id_map_next(&b->visitors, &cursor)) != NULL;) {
        if (each->until_tick <= b->w->clock.tick) {
            array_push(&expired, each->id);
        }
    }
    for (size_t i = 0; i < expired.count; i++) {
        set_visiting(b, expired.items[i], false);
        object *thing = id_map_get(&b->w->cells.objects, expired.items[i]);
        if (thing != NULL && thing->reflected_from != 0) {
            cells_remove_object(&b->w->cells, thing);
        }
    }
    array_free(&expired);
}
