/* Taking in what another zone has handed over: all of a letter's objects in one commit, once their cells are in memory.
 * No limit refuses them, since they have nowhere else to be. */
#include "access.h"
#include "border_parts.h"
#include "likeness.h"
#include "log.h"
#include "record.h"

#define TRANSIT_TICKS 2 /* Steps that a player is owed, at least, for the time between the zones. */

enum { ENTRY_CELL, ENTRY_LIKENESS, ENTRY_DRIVE, ENTRY_LOGIN };

static cell_key key_of(const msgpack_object *entry) {
    int64_t key = CELL_NONE;
    unpack_integer(unpack_at(entry, ENTRY_CELL), INT64_MIN, INT64_MAX, &key);
    return (cell_key)key;
}

/* NULL until it is in memory. */
static access_entry *access_of(world *w, const msgpack_object *login) {
    char name[ACCOUNT_MAX_BYTES + 1];
    return unpack_text(unpack_at(login, 0), name, sizeof name) ? access_find(w, name) : NULL;
}

static bool is_at_hand(world *w, const msgpack_object *entry) {
    const msgpack_object *login = unpack_at(entry, ENTRY_LOGIN);
    const cell *owner = cells_find(&w->cells, key_of(entry));
    const bool has_access = login != NULL && (login->type == MSGPACK_OBJECT_NIL || access_of(w, login) != NULL);
    return has_access && owner != NULL && !owner->is_abroad && owner->status[CELL_OBJECTS] == PART_PRESENT;
}

static void release_cells(border *b, cell_array *held) {
    for (size_t i = 0; i < held->count; i++) {
        cells_release(&b->w->cells, held->items[i]);
    }
    array_free(held);
}

static void take_drive(object *thing, const msgpack_object *packed) {
    field_reader in = fields_of(packed);
    impetus drive = {.footing = thing->moving->drive.footing, .velocity = fields_int3(&in, INT32_MIN, INT32_MAX)};
    drive.driver = (terrane_id)fields_integer(&in, 0, INT64_MAX);
    drive.aim.type = (goal_type)fields_integer(&in, GOAL_NONE, GOAL_WANDER);
    drive.aim.target = (terrane_id)fields_integer(&in, 0, INT64_MAX);
    drive.aim.position = fields_position(&in);
    drive.aim.distance_units = fields_integer(&in, 0, GOAL_MAX_DISTANCE_M * TERRANE_UNITS_PER_M);
    drive.aim.speed_units = (int32_t)fields_integer(&in, 0, INT32_MAX);
    thing->moving->drive = drive;
}

static void take_login(border *b, object *thing, const msgpack_object *login) {
    access_entry *entry = access_of(b->w, login);
    field_reader in = fields_of(login);
    fields_next(&in);
    unpacker reader = {0};
    msgpack_object root;
    access_record record = {0};
    if (!unpack(&reader, fields_binary(&in), &root) || !access_unpack_logins(&root, &record)) {
        record = (access_record){0};
    }
    unpacker_free(&reader);
    record.zone = b->def.zone;
    access_set_logins(entry, &record);

    player *who = accounts_take_over(b->w, thing);
    who->has_own_speed = fields_flag(&in);
    who->ghost = fields_flag(&in);
    who->speed_units = (int32_t)fields_integer(&in, 0, INT32_MAX);
    who->steps_allowed = (uint32_t)fields_integer(&in, 0, PLAYER_MAX_INPUTS) + TRANSIT_TICKS;
    who->diverted_request = (uint32_t)fields_integer(&in, 0, UINT32_MAX);
    field_reader areas = fields_of(fields_next(&in));
    while (areas.ok && fields_left(&areas) > 0 && who->area_count < PLAYER_MAX_AREAS) {
        who->areas[who->area_count++] = (terrane_id)fields_integer(&areas, 1, INT64_MAX);
    }
    b->counted.arrivals++;
    if (access_get(entry)->banned) {
        access_expel(entry, PLAYER_BANNED, "this account is banned");
    }
}

static void take_object(border *b, object *made, const msgpack_object *entry) {
    world *w = b->w;
    if (made->moving != NULL) {
        take_drive(made, unpack_at(entry, ENTRY_DRIVE));
    }
    object *thing = likeness_install(w, made, cells_find(&w->cells, key_of(entry)), 0);
    free(id_map_remove(&b->visitors, thing->base.id));
    thing->stored_bytes = 0;
    w->scratch.size = 0;
    record_pack(&w->names, thing, thing->owner->key, RECORD_WEIGHED, &w->scratch);
    cells_set_weight(thing, (uint32_t)w->scratch.size);
    filing_object_arrived(w, thing);
    cells_note_change(&w->cells, thing)->props_set = UINT32_MAX; /* So that other zones learn who has it now. */
    if (thing->account != NULL) {
        take_login(b, thing, unpack_at(entry, ENTRY_LOGIN));
    }
}

/* False, with nothing in the list, if one cannot be made here. */
static bool make_objects(world *w, const msgpack_object *entries, object_array *made) {
    for (const msgpack_object *entry; (entry = unpack_at(entries, made->count)) != NULL;) {
        object *thing = likeness_unpack(w, unpack_at(entry, ENTRY_LIKENESS));
        const object *twin = thing != NULL ? id_map_get(&w->cells.objects, thing->base.id) : NULL;
        if (thing != NULL) {
            array_push(made, thing);
        }
        if (thing == NULL || (twin != NULL && twin->reflected_from == 0)) {
            log_error("an object from another zone cannot be taken in; it stays in that zone's outbox");
            while (made->count > 0) {
                object_destroy(made->items[--made->count]);
            }
            return false;
        }
    }
    return true;
}

bool arrivals_take(border *b, neighbour *from, field_reader *in) {
    const msgpack_object *entries = fields_next(in), *entry;
    const bool is_first_try = from->held.count == 0;
    bool ready = true;
    for (size_t i = 0; (entry = unpack_at(entries, i)) != NULL; i++) {
        if (is_first_try) {
            array_push(&from->held, cells_hold(&b->w->cells, key_of(entry)));
            loading_request(b->w, from->held.items[i], CELL_OBJECTS);
        }
        ready &= is_at_hand(b->w, entry);
    }
    object_array made = {0};
    ready = ready && make_objects(b->w, entries, &made);
    for (size_t i = 0; i < made.count; i++) {
        take_object(b, made.items[i], unpack_at(entries, i));
    }
    if (ready) {
        release_cells(b, &from->held);
    }
    array_free(&made);
    return ready;
}

void arrivals_give_up(border *b, uint64_t patience_ticks) {
    player_list awaited = {0};
    size_t cursor = 0;
    for (const account *of; (of = id_map_next(&b->w->accounts, &cursor)) != NULL;) {
        if (of->login != NULL && of->login->awaits_client &&
            b->w->clock.tick >= of->login->joined_tick + patience_ticks) {
            array_push(&awaited, of->login);
        }
    }
    for (size_t i = 0; i < awaited.count; i++) {
        player_leave(awaited.items[i]);
    }
    array_free(&awaited);
}
