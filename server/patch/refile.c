/* Reading takes each record that must move off its shelf, and only then are they put down again, so that none lands on
 * another that has yet to leave. What stays in the world goes first, then the orphans that return, then markers. */
#include <string.h>

#include "cell_reader.h"
#include "describe_record.h"
#include "orphans.h"
#include "planner.h"

typedef enum { TURN_STAYS, TURN_RETURNS, TURN_MARKS, TURN_LEAVES, TURN_COUNT } turn;

/* A record that is off its shelf. */
typedef struct {
    record_place to; /* Its position is packed for that cell. */
    bool was_orphan, has_moved;
    buffer value;
} lifted_record;

/* An object whose location, or whose marker at home, may need writing. */
typedef struct {
    terrane_id id;
    const kind *of;
    cell_key owner, home;
} whereabouts;

typedef struct {
    planner *plan;
    disk_table table;
    ARRAY(lifted_record) lifted[TURN_COUNT];
    ARRAY(whereabouts) unsure;
    id_map away; /* By id: the base objects that have a record outside their home. */
} refiling;

/* Where things belong */

/* The kind is NULL if the content has nothing under that id. */
static bool find_base(const planner *plan, terrane_id id, const char *kind_name, base_object *base_out) {
    const id_source source = id_source_of(id);
    if (source == ID_BUILT || source == ID_PLAYER) {
        *base_out = (base_object){.id = id, .kind = lineage_find_kind(plan->def->base, kind_name), .scale = SCALE_ONE};
        return true;
    }
    return content_object(plan->def->base, id, base_out, plan->why);
}

static cell_key home_of(const base_object *base) {
    if (id_source_of(base->id) == ID_PLAYER) {
        return cell_key_of_account(base->id);
    }
    return id_source_of(base->id) == ID_BUILT ? CELL_NONE : cell_key_for(base->kind, base->position);
}

/* Which object the record was made for, among all that have had its id. */
static uint32_t origin_of(const planner *plan, const loose_record *record) {
    const uint32_t layout = stamp_layout_of(&plan->before, record->place.id);
    if (record->origin != 0) {
        return record->origin;
    }
    return layout != 0 ? layout : stamp_layout_of(&plan->after, record->place.id);
}

static bool applies(const planner *plan, const loose_record *record, const base_object *base) {
    return base->kind != NULL && base->kind == lineage_find_kind(plan->def->base, record->kind) &&
           origin_of(plan, record) == stamp_layout_of(&plan->after, record->place.id);
}

typedef struct {
    planner *plan;
    disk_table table;
    loose_record record;
    bool found;
} parent_search;

static bool take_parent(void *context, const disk_record *stored) {
    parent_search *search = context;
    search->found =
        loose_record_read(&search->plan->names, &search->plan->other_reader, search->table, stored, &search->record);
    loose_record_free(&search->record);
    return false;
}

/* Without its props and timers. A parent that has no record gets an empty one. */
static loose_record read_parent(planner *plan, const loose_record *child) {
    const record_place place = {.owner = child->place.owner, .id = child->parent.id};
    record_key key = record_key_of(place.owner, place.id);
    parent_search search = {.plan = plan, .table = cell_key_table(place.owner)};
    disk_scan_prefix(plan->view, search.table, record_key_slice(&key), take_parent, &search);
    if (!search.found) {
        key = orphan_key_of(place.owner, place.id, 0);
        key.size -= KIND_NUMBER_BYTES;
        search.table = DISK_ORPHANS;
        disk_scan_prefix(plan->view, search.table, record_key_slice(&key), take_parent, &search);
    }
    return search.found ? search.record : (loose_record){.place = place};
}

typedef struct {
    cell_key owner;
    pose at;
} resting_place;

/* What a player has moved stays where it was put, and what is attached goes with its parent while there is one. */
static bool find_rest(planner *plan, const loose_record *record, const base_object *base, int depth,
                      resting_place *rest_out) {
    *rest_out = (resting_place){record->place.owner, {base->position, base->rotation}};
    record_apply_pose(&record->parts, record->place.owner, &rest_out->at);
    if (cell_key_layer(rest_out->owner) == CELL_ACCOUNT || depth > ATTACH_MAX_DEPTH) {
        return true;
    }
    if (record->parent.id == 0) {
        rest_out->owner = cell_key_for(base->kind, rest_out->at.position);
        return true;
    }
    const loose_record parent = read_parent(plan, record);
    base_object parent_base;
    resting_place carrier;
    if (!find_base(plan, parent.place.id, parent.kind, &parent_base)) {
        return false;
    }
    if (parent_base.kind == NULL) {
        return true;
    }
    if (!find_rest(plan, &parent, &parent_base, depth + 1, &carrier)) {
        return false;
    }
    *rest_out = (resting_place){carrier.owner, attachment_pose(record->parent, rest_out->at.rotation, carrier.at)};
    return true;
}

/* What is attached needs its own position again once its parent is an orphan, so that is kept true. */
static bool follow_base(planner *plan, loose_record *record, const base_object *base, cell_key *owner_out,
                        bool *is_carried_out) {
    resting_place rest;
    if (!find_rest(plan, record, base, 0, &rest)) {
        return false;
    }
    *owner_out = rest.owner;
    *is_carried_out =
        record->parent.id != 0 && terrane_position_in_world(rest.at.position) &&
        !terrane_position_equal(rest.at.position, record->has_position ? record->position : base->position);
    if (*is_carried_out) {
        record->has_position = true;
        record->position = rest.at.position;
    }
    return true;
}

/* The tables that point at records. A stale entry does no harm, and the server removes those of timers. */

static bool entry_is(const planner *plan, disk_table table, record_key key, cell_key owner) {
    const record_key value = record_key_of_number(owner);
    disk_record stored;
    if (!disk_find(plan->view, table, record_key_slice(&key), &stored)) {
        return owner == CELL_NONE;
    }
    return slice_equal(stored.value, record_key_slice(&value));
}

static void put_entry(planner *plan, disk_table table, record_key key, cell_key owner) {
    const record_key value = record_key_of_number(owner);
    if (owner == CELL_NONE) {
        ledger_delete(&plan->book, table, key);
    } else {
        ledger_put(&plan->book, table, key, record_key_slice(&value));
    }
}

static void unlist_props(planner *plan, const loose_record *record) {
    for (size_t i = 0; i < record->props.count; i++) {
        const loose_prop *each = &record->props.items[i];
        const record_key key = record_key_of_pair(index_key_of_prop(each->name, each->value), record->place.id);
        if (disk_find(plan->view, DISK_INDEX, record_key_slice(&key), &(disk_record){0})) {
            ledger_delete(&plan->book, DISK_INDEX, key);
        }
    }
}

static cell_key location_of(const whereabouts *thing) {
    return thing->owner != thing->home ? thing->owner : CELL_NONE;
}

/* Even an untouched record may need entries: its home may have moved, or a prop of it may now reset. */
static void list_record(refiling *self, slice value, cell_key owner, const base_object *base, bool is_rewritten) {
    planner *plan = self->plan;
    record_parts parts;
    object *thing = object_create(&(base_object){.id = base->id, .kind = base->kind});
    if (record_split(&plan->names, &plan->other_reader, value, &parts)) {
        record_apply(&plan->names, &parts, owner, thing);
    }
    const int64_t due_us = state_stored_due_us(&thing->state);
    const record_key timer = record_key_of_pair((uint64_t)due_us, base->id);
    if (due_us != TIME_NEVER && !entry_is(plan, DISK_TIMERS, timer, owner)) {
        put_entry(plan, DISK_TIMERS, timer, owner);
    }
    index_keys keys;
    state_index_keys(&thing->state, &keys);
    for (size_t i = 0; is_rewritten && i < keys.count; i++) {
        ledger_put(&plan->book, DISK_INDEX, record_key_of_pair(keys.items[i], base->id), (slice){0});
    }
    object_destroy(thing);

    const whereabouts found = {base->id, base->kind, owner, home_of(base)};
    const bool is_away = found.home != CELL_NONE && owner != found.home;
    if (is_away) {
        id_map_put(&self->away, base->id, self);
    }
    if (is_away || is_rewritten ||
        !entry_is(plan, DISK_LOCATIONS, record_key_of_number(base->id), location_of(&found))) {
        array_push(&self->unsure, found);
    }
}

static void settle_whereabouts(planner *plan, const whereabouts *thing) {
    const record_place home = {.owner = thing->home, .id = thing->id};
    if (id_source_of(thing->id) != ID_PLAYER) {
        put_entry(plan, DISK_LOCATIONS, record_key_of_number(thing->id), location_of(thing));
    }
    if (thing->home != CELL_NONE && thing->owner != thing->home && shelves_look(plan, home, 0) == SHELF_EMPTY) {
        buffer marker = {0};
        record_pack_marker(&plan->names, thing->of, &marker);
        shelves_put(plan, home, 0, buffer_slice(&marker));
        buffer_free(&marker);
    }
}

/* Reading */

static void lift(refiling *self, loose_record *record, record_place to) {
    planner *plan = self->plan;
    const record_place from = record->place;
    shelves_put(plan, from, record->parts.kind_number, (slice){0});
    if (!from.is_orphan && !record->is_marker &&
        entry_is(plan, DISK_LOCATIONS, record_key_of_number(from.id), from.owner)) {
        put_entry(plan, DISK_LOCATIONS, record_key_of_number(from.id), CELL_NONE);
    }
    lifted_record lifted = {.to = to, .was_orphan = from.is_orphan, .has_moved = to.owner != from.owner};
    record->origin = to.is_orphan ? origin_of(plan, record) : 0;
    record->place = to;
    loose_record_pack(record, &plan->names, &lifted.value);
    const turn when = to.is_orphan        ? TURN_LEAVES
                      : record->is_marker ? TURN_MARKS
                      : from.is_orphan    ? TURN_RETURNS
                                          : TURN_STAYS;
    if (lifted.value.size > 0) {
        array_push(&self->lifted[when], lifted);
    }
}

static bool judge(refiling *self, const disk_record *stored, loose_record *record) {
    planner *plan = self->plan;
    const record_place from = record->place;
    base_object base;
    if (!find_base(plan, from.id, record->kind, &base)) {
        return false;
    }
    record_place to = {.owner = from.owner, .id = from.id, .is_orphan = !applies(plan, record, &base)};
    if (to.is_orphan) {
        base = (base_object){.name = base.name != NULL ? base.name : former_names_find(plan->former, from.id)};
    }
    bool is_rewritten, is_carried = false;
    if ((!to.is_orphan && !follow_base(plan, record, &base, &to.owner, &is_carried)) ||
        !rewrite_record(plan, record, &base, &is_rewritten) ||
        (!to.is_orphan && !footing_add(plan, record, base.kind))) {
        return false;
    }
    const bool lacks_origin = to.is_orphan && record->origin != origin_of(plan, record);
    if (!is_rewritten && !is_carried && !lacks_origin && to.is_orphan == from.is_orphan && to.owner == from.owner) {
        if (!to.is_orphan && !record->is_marker) {
            list_record(self, stored->value, to.owner, &base, false);
        }
        return true;
    }
    loose_record old;
    if (!from.is_orphan && loose_record_read(&plan->names, &plan->other_reader, self->table, stored, &old)) {
        unlist_props(plan, &old);
        loose_record_free(&old);
    }
    lift(self, record, to);
    return true;
}

static bool visit(void *context, const disk_record *stored) {
    refiling *self = context;
    planner *plan = self->plan;
    loose_record record;
    if (!loose_record_read(&plan->names, &plan->reader, self->table, stored, &record)) {
        plan->result->damaged++;
        return true;
    }
    plan->failed = !judge(self, stored, &record);
    loose_record_free(&record);
    return !plan->failed;
}

/* Putting down */

static void note_orphaned(planner *plan, const loose_record *record, const base_object *base) {
    const char *name = base->name != NULL ? base->name : former_names_find(plan->former, record->place.id);
    plan->result->applying -= cell_key_layer(record->place.owner) != CELL_ACCOUNT; /* What is carried is no diff. */
    planner_list(&plan->result->orphaned, describe_loose_record(record, name));
    if (name != NULL) {
        orphan_name_put(&plan->book.batch, record->place.id, name);
    }
}

/* Renaming two kinds to one can give two records the same object. The second gets an origin that nothing has. */
static void set_aside(planner *plan, loose_record *record, bool is_displaced) {
    record->place.is_orphan = true;
    record->origin += is_displaced;
    while (shelves_look(plan, record->place, loose_record_kind_number(record, &plan->names)) != SHELF_EMPTY) {
        record->origin++;
    }
    buffer value = {0};
    loose_record_pack(record, &plan->names, &value);
    shelves_put(plan, record->place, loose_record_kind_number(record, &plan->names), buffer_slice(&value));
    buffer_free(&value);
    if (id_source_of(record->place.id) == ID_BUILT) { /* No other record can have its id, so it keeps its location. */
        put_entry(plan, DISK_LOCATIONS, record_key_of_number(record->place.id), record->place.owner);
    }
}

static bool is_taken(refiling *self, const base_object *base, record_place place) {
    const record_place home = {.owner = home_of(base), .id = base->id};
    return shelves_look(self->plan, place, 0) == SHELF_RECORD || id_map_get(&self->away, base->id) != NULL ||
           (home.owner != CELL_NONE && shelves_look(self->plan, home, 0) == SHELF_RECORD);
}

static void put_record(refiling *self, const lifted_record *lifted, loose_record *record, const base_object *base) {
    planner *plan = self->plan;
    if (lifted->to.is_orphan || is_taken(self, base, lifted->to)) {
        set_aside(plan, record, !lifted->to.is_orphan);
        if (!lifted->was_orphan && !record->is_marker) {
            note_orphaned(plan, record, base);
        }
        return;
    }
    shelves_put(plan, lifted->to, 0, buffer_slice(&lifted->value));
    list_record(self, buffer_slice(&lifted->value), lifted->to.owner, base, true);
    plan->result->restored += lifted->was_orphan;
    plan->result->moved += lifted->has_moved && !lifted->was_orphan;
    if (lifted->was_orphan) {
        orphan_name_delete(&plan->book.batch, base->id);
    }
}

static bool put_down(refiling *self, turn when, const lifted_record *lifted) {
    planner *plan = self->plan;
    if (when == TURN_MARKS) { /* None is needed where the object's own record has come to lie. */
        if (shelves_look(plan, lifted->to, 0) == SHELF_EMPTY) {
            shelves_put(plan, lifted->to, 0, buffer_slice(&lifted->value));
        }
        return true;
    }
    const record_key key = record_key_of(lifted->to.owner, lifted->to.id);
    const disk_record stored = {.key = record_key_slice(&key), .value = buffer_slice(&lifted->value)};
    loose_record record;
    base_object base;
    const bool sound =
        (loose_record_read(&plan->names, &plan->reader, cell_key_table(lifted->to.owner), &stored, &record) ||
         problem_set(plan->why, "the record of object %ju cannot be rewritten", (uintmax_t)lifted->to.id)) &&
        find_base(plan, lifted->to.id, record.kind, &base);
    if (sound) {
        put_record(self, lifted, &record, &base);
    }
    loose_record_free(&record);
    return sound;
}

bool refile_all(planner *plan) {
    static const disk_table tables[] = {DISK_DIFFS, DISK_TRAVELLERS, DISK_PLAYERS, DISK_ORPHANS};
    refiling self = {.plan = plan};
    bool sound = true;
    for (size_t i = 0; sound && i < COUNT_OF(tables); i++) {
        self.table = tables[i];
        sound = (plan->view->scan(plan->view->context, self.table, (slice){0}, visit, &self) ||
                 problem_set(plan->why, "its table '%s' cannot be read", disk_table_name(self.table))) &&
                !plan->failed && footing_check_column(plan);
    }
    for (turn when = 0; when < TURN_COUNT; when++) {
        for (size_t i = 0; i < self.lifted[when].count; i++) {
            sound = sound && put_down(&self, when, &self.lifted[when].items[i]);
            buffer_free(&self.lifted[when].items[i].value);
        }
        array_free(&self.lifted[when]);
    }
    for (size_t i = 0; sound && i < self.unsure.count; i++) {
        settle_whereabouts(plan, &self.unsure.items[i]);
    }
    array_free(&self.unsure);
    id_map_free(&self.away);
    return sound;
}
