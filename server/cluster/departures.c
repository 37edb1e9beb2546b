/* Handing objects over. In one commit they leave this zone's records and enter its outbox, and from then on what is
 * left of them here is a reflection. A player goes with all that it carries or rides, and whoever else rides there. */
#include "access.h"
#include "batch.h"
#include "border_parts.h"
#include "likeness.h"
#include "txn_private.h"

#define SETTLING_TICKS 2                  /* After a join, by when its client has been sent the welcome. */
#define VISIT_TICKS (2 * TERRANE_TICK_HZ) /* For which a player stays that came for the sake of an action. */
#define MAX_OUTBOX_BYTES (16 << 20)       /* Past it, players stay where they are. */

static player *login_of(const object *thing) {
    return thing->account != NULL ? thing->moving->login : NULL;
}

static object *top_of(const world *w, object *thing) {
    while (cells_parent_of(&w->cells, thing) != NULL) {
        thing = cells_parent_of(&w->cells, thing);
    }
    return thing;
}

/* Parents first. Whoever is offline stays behind. */
static void gather_party(const world *w, object *thing, object_array *party) {
    if (thing->reflected_from != 0 || (thing->account != NULL && !thing->state.online)) {
        return;
    }
    array_push(party, thing);
    const object_array *children = cells_children_of(&w->cells, thing);
    for (size_t i = 0; children != NULL && i < children->count; i++) {
        gather_party(w, children->items[i], party);
    }
}

/* Packing */

static void pack_drive(const object *thing, buffer *out) {
    const impetus drive = thing->moving != NULL ? thing->moving->drive : (impetus){0};
    pack_array(out, 11);
    pack_int3(out, drive.velocity);
    pack_integer(out, (int64_t)drive.driver);
    pack_integer(out, drive.aim.type);
    pack_integer(out, (int64_t)drive.aim.target);
    pack_position(out, drive.aim.position);
    pack_integer(out, drive.aim.distance_units);
    pack_integer(out, drive.aim.speed_units);
}

static void pack_login(border *b, const player *who, const access_record *record, buffer *out) {
    buffer batch = {0};
    access_put_logins(&batch, slice_of_text(who->name), record, &b->scratch);
    pack_array(out, 8);
    pack_text(out, who->name);
    pack_binary(out, buffer_slice(&b->scratch));
    pack_flag(out, who->has_own_speed);
    pack_flag(out, who->ghost);
    pack_integer(out, who->speed_units);
    pack_integer(out, who->steps_allowed);
    pack_integer(out, who->diverted_request);
    pack_array(out, who->area_count);
    for (uint32_t i = 0; i < who->area_count; i++) {
        pack_integer(out, (int64_t)who->areas[i]);
    }
    buffer_free(&batch);
}

/* The login or nil follows. */
static void pack_object(border *b, object *thing, cell_key new_owner, buffer *out) {
    pack_array(out, 4);
    pack_integer(out, (int64_t)new_owner);
    likeness_pack(b->w, thing, true, out);
    pack_drive(thing, out);
}

static letter begin_letter(size_t object_count) {
    letter begun = {0};
    pack_message(&begun.body, LETTER_OBJECTS, 1);
    pack_array(&begun.body, object_count);
    return begun;
}

/* Parties */

static bool has_taker(const border *b, zone_number to) {
    const notice *owner = directory_owner(b->def.known, to);
    return owner != NULL && owner->has_room && !owner->is_failing && !b->stopping &&
           border_neighbour(b, to)->outbox_bytes < MAX_OUTBOX_BYTES && ledger_failure(&b->w->book) == NULL;
}

static bool is_ready(world *w, const object *thing, const player *actor) {
    const player *who = login_of(thing);
    if (who == NULL) {
        return thing->account == NULL;
    }
    const uint64_t stay_ticks = who->diverted_request != 0 && actor == NULL ? VISIT_TICKS : SETTLING_TICKS;
    return !who->awaits_client && (who == actor || w->clock.tick > who->joined_tick + stay_ticks) &&
           access_find(w, who->name) != NULL;
}

/* A vehicle that goes along for an action may still stand on this side, and is then stored just across. */
static terrane_position nearest_within(column_range area, terrane_position position) {
    terrane_vector units = terrane_position_units(position);
    units.x = integer_clamp(units.x, area.first.x * TERRANE_CELL_UNITS, (area.last.x + 1) * TERRANE_CELL_UNITS - 1);
    units.z = integer_clamp(units.z, area.first.z * TERRANE_CELL_UNITS, (area.last.z + 1) * TERRANE_CELL_UNITS - 1);
    return terrane_position_from_units(units);
}

static void send_member(border *b, object *thing, terrane_position rest, zone_number to, letter *parcel) {
    player *who = login_of(thing);
    const bool is_with_account = cell_key_layer(thing->owner->key) == CELL_ACCOUNT;
    filing_object_left(b->w, thing, thing->owner, &thing->state);
    thing->state.rest = (pose){rest, thing->live.rotation};
    pack_object(b, thing, is_with_account ? thing->owner->key : cell_key_for(thing->base.kind, rest), &parcel->body);
    if (who == NULL) {
        pack_nil(&parcel->body);
        return;
    }
    access_entry *entry = access_find(b->w, who->name);
    access_record record = *access_get(entry);
    record.zone = to;
    access_set_logins(entry, &record);
    pack_login(b, who, &record, &parcel->body);
    array_push(&parcel->players, thing->base.id);
    accounts_hand_over(who);
    b->counted.departures++;
}

static void send_party(border *b, const object_array *party, zone_number to) {
    const terrane_position rest = nearest_within(zones_get(b->zones, to)->area, party->items[0]->live.position);
    letter parcel = begin_letter(party->count);
    for (size_t i = 0; i < party->count; i++) {
        send_member(b, party->items[i], rest, to, &parcel);
    }
    mail_post(b, border_neighbour(b, to), parcel);
    for (size_t i = party->count; i-- > 0;) {
        object *thing = party->items[i];
        news_of_passing(b, thing, to);
        cells_set_weight(thing, 0);
        if (thing->place != NULL) {
            cells_set_owner(thing, thing->place);
            reflections_pass(b, thing, to);
        } else {
            cells_remove_object(&b->w->cells, thing);
        }
    }
}

/* `actor` is the one whose request asks for it, or NULL. */
static bool depart(border *b, object *top, zone_number to, player *actor, uint32_t request) {
    object_array party = {0};
    gather_party(b->w, top, &party);
    bool ready = party.count > 0 && top->base.kind->body != NULL && !object_is_traveller(top) && has_taker(b, to);
    for (size_t i = 0; ready && i < party.count; i++) {
        ready = is_ready(b->w, party.items[i], actor);
    }
    for (size_t i = 0; ready && i < party.count; i++) {
        player *who = login_of(party.items[i]);
        if (who != NULL) {
            who->diverted_request = who == actor ? request : 0;
        }
    }
    if (ready) {
        send_party(b, &party, to);
    }
    array_free(&party);
    return ready;
}

static bool is_well_outside(column_range own, terrane_position position) {
    if (column_range_holds(own, terrane_position_column(position))) {
        return false;
    }
    const terrane_vector beyond = terrane_position_subtract(position, nearest_within(own, position));
    return !terrane_vector_within(beyond, BORDER_HYSTERESIS_M * TERRANE_UNITS_PER_M);
}

/* Only what has changed lately can be outside, but a player who could not go at once must be tried again. */
void departures_tick(border *b) {
    world *w = b->w;
    const bool tries_all = w->clock.tick % (TERRANE_TICK_HZ / 4) == 0;
    const column_range own = *w->cells.own_area;
    object_array leaving = {0};
    for (size_t i = 0; i < (tries_all ? w->cells.lively.count : w->cells.changes.count); i++) {
        const world_change *change = tries_all ? NULL : &w->cells.changes.items[i];
        if (change != NULL && change->is_in_cell && column_range_holds(own, change->to)) {
            continue;
        }
        object *thing = change != NULL ? (object *)change->thing : w->cells.lively.items[i];
        if (is_well_outside(own, thing->live.position) && login_of(thing) != NULL) {
            array_push(&leaving, thing);
        }
    }
    for (size_t i = 0; i < leaving.count; i++) {
        object *top = login_of(leaving.items[i]) != NULL ? top_of(w, leaving.items[i]) : NULL;
        if (top != NULL && is_well_outside(own, top->live.position)) {
            depart(b, top, border_zone_at(b, top->live.position), NULL, 0);
        }
    }
    array_free(&leaving);
}

/* Actions */

/* Beyond reach the rules decide here, and the player goes only if they change something there. */
zone_number departures_zone_of_action(void *context, const player *who, const world_action *action) {
    const border *b = context;
    const object *target = action->target != 0 ? id_map_get(&b->w->cells.objects, action->target) : NULL;
    if (target == NULL && (action->target != 0 || !action->has_pose)) {
        return 0;
    }
    const terrane_position place = target != NULL ? target->live.position : action->at.position;
    const zone_number number = target != NULL ? target->reflected_from : border_zone_at(b, place);
    const terrane_vector apart = terrane_position_subtract(place, who->thing->live.position);
    return number != b->def.zone && terrane_vector_within(apart, TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M) ? number
                                                                                                            : 0;
}

/* Once for each request: one that changes things on both sides would go back and forth for ever. */
bool departures_divert(void *context, player *who, uint32_t request, zone_number to) {
    border *b = context;
    return who->of != NULL && who->diverted_request != request && depart(b, top_of(b->w, who->thing), to, who, request);
}

/* What a transaction has put into another zone's cell */

static zone_number destination_of(const border *b, const object *thing) {
    const bool is_gone = thing->state.destroyed && !object_has_base(thing);
    return thing->owner->is_abroad && thing->reflected_from == 0 && !is_gone
               ? zones_at(b->zones, cell_key_corner(thing->owner->key))
               : 0;
}

void departures_send_emigrants(border *b, const txn *tx) {
    for (size_t first = 0; first < tx->objects.count; first++) {
        const zone_number to = destination_of(b, tx->objects.items[first].thing);
        if (to == 0) {
            continue;
        }
        object_array going = {0};
        for (size_t i = first; i < tx->objects.count; i++) {
            if (destination_of(b, tx->objects.items[i].thing) == to) {
                array_push(&going, tx->objects.items[i].thing);
            }
        }
        letter parcel = begin_letter(going.count);
        for (size_t i = 0; i < going.count; i++) {
            pack_object(b, going.items[i], going.items[i]->owner->key, &parcel.body);
            pack_nil(&parcel.body);
            news_of_passing(b, going.items[i], to);
            reflections_pass(b, going.items[i], to);
        }
        mail_post(b, border_neighbour(b, to), parcel);
        array_free(&going);
    }
}
