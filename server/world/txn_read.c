/* What a transaction can ask of the world. */
#include <string.h>

#include "questions.h"
#include "record.h"
#include "txn_private.h"

#define MAX_TRAVELLER_SEARCH_M 65536
#define OBJECTS_PER_WORK 64

static const question *usable(txn *tx, const question *answer) {
    if (answer == NULL) {
        txn_wait(tx);
    } else if (answer->failed) {
        txn_refuse(tx, "%s", answer->why.text);
    }
    return answer != NULL && !answer->failed ? answer : NULL;
}

/* Unlike the public calls, this finds what it can on a waiting transaction. */
static const object *fetch_object(txn *tx, terrane_id id) {
    if (tx->status == TXN_REFUSED || id == 0 || id > INT64_MAX) {
        return NULL;
    }
    const object *thing = id_map_get(&tx->w->cells.objects, id);
    if (thing != NULL) {
        return txn_admit(tx, thing) ? thing : NULL;
    }
    /* If the cell that should hold it is already in memory, there is no such object. */
    if (id_source_of(id) == ID_PLAYER) {
        txn_need(tx, cell_key_of_account(id), CELL_OBJECTS);
    } else if (tx->running->questions.count >= 2 * TXN_MAX_LOOKUP) {
        txn_refuse(tx, "one transaction can look for at most %d unloaded objects", 2 * TXN_MAX_LOOKUP);
    } else {
        const question *answer = usable(tx, questions_locate(tx->w, tx->running, id));
        if (answer != NULL && question_location(answer) != CELL_NONE) {
            txn_need(tx, question_location(answer), CELL_OBJECTS);
        }
    }
    return NULL;
}

const object *txn_find_destroyed_too(txn *tx, terrane_id id) {
    const object *thing = fetch_object(tx, id);
    return txn_is_running(tx) && thing != NULL && (object_has_base(thing) || !thing->state.destroyed) ? thing : NULL;
}

const object *txn_find(txn *tx, terrane_id id) {
    const object *thing = txn_find_destroyed_too(tx, id);
    return thing != NULL && !thing->state.destroyed ? thing : NULL;
}

static bool column_exists(terrane_column column) {
    return terrane_position_in_world((terrane_position){.cell = {column.x, 0, column.z}});
}

/* What a query is after. Only what matches needs its overdue timers run. */
typedef struct {
    const kind *of;
    const terrane_position *centre;
    int64_t radius_units;
} filter;

static terrane_vector level_offset(const txn *tx, const object *thing, terrane_position centre) {
    const pose at = object_is_traveller(thing) ? travellers_pose_at(tx->w, thing, tx->now_us) : thing->live;
    terrane_vector offset = terrane_position_subtract(at.position, centre);
    offset.y = 0;
    return offset;
}

static bool matches(const txn *tx, const object *thing, const filter *wanted) {
    return (wanted->of == NULL || thing->base.kind == wanted->of) &&
           (wanted->centre == NULL ||
            terrane_vector_within(level_offset(tx, thing, *wanted->centre), wanted->radius_units));
}

/* A destroyed object is admitted too, since an overdue timer may bring it back. */
static void collect(txn *tx, const object *thing, const filter *wanted, object_list *out) {
    if (matches(tx, thing, wanted) && txn_admit(tx, thing) && !thing->state.destroyed) {
        array_push(out, thing);
    }
}

static void collect_cell(txn *tx, cell_key key, const filter *wanted, object_list *out) {
    const cell *found = txn_need(tx, key, CELL_OBJECTS);
    if (found == NULL) {
        return;
    }
    /* What stands somewhere is found there, whichever cell owns it. A traveller is found in its district. */
    for (size_t i = 0; i < found->owned.count; i++) {
        const object *thing = found->owned.items[i];
        if (thing->state.destroyed || object_is_traveller(thing)) {
            collect(tx, thing, wanted, out);
        }
    }
    for (size_t i = 0; i < found->standing.count; i++) {
        if (!object_is_traveller(found->standing.items[i])) {
            collect(tx, found->standing.items[i], wanted, out);
        }
    }
    txn_charge(tx, 1 + (uint32_t)(found->owned.count / OBJECTS_PER_WORK));
}

bool txn_cell(txn *tx, terrane_column column, object_list *out) {
    if (column_exists(column)) {
        collect_cell(tx, cell_key_of_column(column), &(filter){0}, out);
    }
    return txn_is_running(tx);
}

static const cell *need_column(txn *tx, terrane_column column) {
    return column_exists(column) ? txn_need(tx, cell_key_of_column(column), CELL_OBJECTS) : NULL;
}

bool txn_hold_cell(txn *tx, terrane_column column) {
    need_column(tx, column);
    return txn_is_running(tx);
}

bool txn_cell_stored(txn *tx, terrane_column column, object_list *out) {
    const cell *found = need_column(tx, column);
    for (size_t i = 0; found != NULL && i < found->owned.count; i++) {
        const object *thing = found->owned.items[i];
        if (object_is_stored(thing) && txn_admit(tx, thing)) {
            array_push(out, thing);
        }
    }
    return txn_is_running(tx);
}

static void collect_travellers(txn *tx, const filter *wanted, object_list *out) {
    const district_range range = travellers_districts(tx->w, *wanted->centre, wanted->radius_units);
    for (int32_t z = range.first_z; z <= range.last_z; z++) {
        for (int32_t x = range.first_x; x <= range.last_x; x++) {
            collect_cell(tx, cell_key_of_district(x, z), wanted, out);
        }
    }
}

static bool check_search(txn *tx, terrane_position centre, int64_t radius_units, int limit_m) {
    if (radius_units < 0 || radius_units > limit_m * TERRANE_UNITS_PER_M) {
        return txn_refuse(tx, "the radius must be from 0 to %d m", limit_m);
    }
    return terrane_position_in_world(centre) || txn_refuse(tx, "the position is beyond the world's edge");
}

bool txn_travellers(txn *tx, terrane_position centre, int64_t radius_units, object_list *out) {
    if (check_search(tx, centre, radius_units, MAX_TRAVELLER_SEARCH_M)) {
        collect_travellers(tx, &(filter){.centre = &centre, .radius_units = radius_units}, out);
    }
    return txn_is_running(tx);
}

typedef struct {
    int64_t squared_units;
    const object *thing;
} ranked_object;

static int compare_ranked(const void *a, const void *b) {
    const ranked_object *first = a, *second = b;
    if (first->squared_units != second->squared_units) {
        return first->squared_units < second->squared_units ? -1 : 1;
    }
    return first->thing->base.id < second->thing->base.id ? -1 : 1;
}

static void sort_by_distance(txn *tx, terrane_position centre, const object **things, size_t count) {
    ranked_object *ranked = memory_zeroed(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        const terrane_vector offset = level_offset(tx, things[i], centre);
        ranked[i] = (ranked_object){offset.x * offset.x + offset.z * offset.z, things[i]};
    }
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++) {
        things[i] = ranked[i].thing;
    }
    free(ranked);
    txn_charge(tx, (uint32_t)count / 8);
}

bool txn_near(txn *tx, terrane_position centre, int64_t radius_units, const kind *of, object_list *out) {
    if (!check_search(tx, centre, radius_units, TXN_MAX_NEAR_M)) {
        return false;
    }
    const filter wanted = {.of = of, .centre = &centre, .radius_units = radius_units};
    const size_t first = out->count;
    if (of == NULL || of->route != NULL) {
        collect_travellers(tx, &wanted, out);
    }
    const terrane_position low = terrane_position_add(centre, (terrane_vector){-radius_units, 0, -radius_units});
    const terrane_position high = terrane_position_add(centre, (terrane_vector){radius_units, 0, radius_units});
    for (int32_t z = low.cell.z; (of == NULL || of->route == NULL) && z <= high.cell.z; z++) {
        for (int32_t x = low.cell.x; x <= high.cell.x; x++) {
            if (column_exists((terrane_column){x, z})) {
                collect_cell(tx, cell_key_of_column((terrane_column){x, z}), &wanted, out);
            }
        }
    }
    if (txn_is_running(tx) && out->count > first + 1) {
        sort_by_distance(tx, centre, out->items + first, out->count - first);
    }
    return txn_is_running(tx);
}

static int compare_ids(const void *a, const void *b) {
    const terrane_id first = *(const terrane_id *)a, second = *(const terrane_id *)b;
    return (first > second) - (first < second);
}

/* Every id that may be under the key: on disk, on its way there, or changed by this transaction. */
static id_list gather_candidates(const txn *tx, const question *answer) {
    id_list ids = {0};
    for (size_t i = 0; i < answer->ids.count; i++) {
        array_push(&ids, answer->ids.items[i]);
    }
    for (size_t i = 0; i < answer->added_ids.count; i++) {
        array_push(&ids, answer->added_ids.items[i]);
    }
    for (size_t i = 0; i < tx->objects.count; i++) {
        array_push(&ids, tx->objects.items[i].thing->base.id);
    }
    if (ids.count > 0) {
        qsort(ids.items, ids.count, sizeof(terrane_id), compare_ids);
    }
    return ids;
}

bool txn_index_page(txn *tx, uint64_t index_key, terrane_id after_id, size_t limit, object_list *out,
                    terrane_id *next_out) {
    const question *answer =
        tx->status != TXN_REFUSED ? usable(tx, questions_lookup(tx->w, tx->running, index_key, after_id, limit)) : NULL;
    if (answer == NULL) {
        return false;
    }
    *next_out = answer->ids.count == limit ? answer->ids.items[limit - 1] : 0;
    id_list ids = gather_candidates(tx, answer);
    terrane_id previous = after_id;
    for (size_t i = 0; i < ids.count && (*next_out == 0 || ids.items[i] <= *next_out); i++) {
        const object *thing = ids.items[i] > previous ? fetch_object(tx, ids.items[i]) : NULL;
        index_keys keys = {0};
        if (thing != NULL) {
            state_index_keys(&thing->state, &keys);
        }
        if (index_keys_contain(&keys, index_key)) {
            array_push(out, thing);
        }
        previous = ids.items[i] > previous ? ids.items[i] : previous;
    }
    txn_charge(tx, (uint32_t)ids.count);
    array_free(&ids);
    return txn_is_running(tx);
}

static int compare_objects(const void *a, const void *b) {
    return compare_ids(&(*(const object *const *)a)->base.id, &(*(const object *const *)b)->base.id);
}

/* The index holds only what differs from the base. False if there are too many to look at. */
static bool add_placed(txn *tx, const char *prop_name, terrane_value value, object_list *listed) {
    id_list ids = {0};
    content_placed_with(tx->w->base, prop_name, value, &ids);
    const bool few = ids.count <= TXN_MAX_LOOKUP;
    const size_t indexed_count = listed->count;
    for (size_t i = 0; few && i < ids.count; i++) {
        const object *thing = fetch_object(tx, ids.items[i]);
        if (thing != NULL && !thing->state.destroyed &&
            state_find_field(&thing->state, kind_find_prop(thing->base.kind, prop_name, NULL)) == NULL) {
            array_push(listed, thing);
        }
    }
    if (listed->count > indexed_count) {
        qsort(listed->items, listed->count, sizeof *listed->items, compare_objects);
    }
    txn_charge(tx, (uint32_t)ids.count);
    array_free(&ids);
    return few;
}

bool txn_lookup(txn *tx, const char *prop_name, terrane_value value, object_list *out) {
    if (tx->w->reindex != NULL) {
        return txn_refuse(tx, "the index is incomplete; the server's log says why");
    }
    object_list listed = {0};
    terrane_id next = 0;
    if (txn_index_page(tx, index_key_of_prop(prop_name, value), 0, TXN_MAX_LOOKUP + 1, &listed, &next) &&
        (next != 0 || !add_placed(tx, prop_name, value, &listed) || listed.count > TXN_MAX_LOOKUP)) {
        txn_refuse(tx, "more than %d objects have that value of '%s'", TXN_MAX_LOOKUP, prop_name);
    }
    for (size_t i = 0; txn_is_running(tx) && i < listed.count; i++) {
        const prop *declared = kind_find_prop(listed.items[i]->base.kind, prop_name, NULL);
        if (declared != NULL && terrane_value_equal(txn_get(tx, listed.items[i], declared), value)) {
            array_push(out, listed.items[i]);
        }
    }
    array_free(&listed);
    return txn_is_running(tx);
}

bool txn_parked(txn *tx, terrane_id after_id, object_list *out, terrane_id *next_out) {
    return txn_index_page(tx, INDEX_PARKED, after_id, TXN_MAX_LOOKUP, out, next_out);
}

bool txn_ground(txn *tx, terrane_position above, terrane_position *on_ground_out) {
    const cell *column = check_search(tx, above, 0, 0)
                             ? txn_need(tx, cell_key_of_column(terrane_position_column(above)), CELL_GROUND)
                             : NULL;
    if (column == NULL || !txn_is_running(tx)) {
        return false;
    }
    terrane_vector units = terrane_position_units(above);
    units.y = terrane_ground_height(column->ground, above);
    *on_ground_out = terrane_position_from_units(units);
    return true;
}

bool txn_pose(txn *tx, const object *thing, pose *pose_out) {
    pose at = thing->live;
    if (object_is_traveller(thing)) {
        at = travellers_pose_at(tx->w, thing, tx->now_us);
        txn_ground(tx, at.position, &at.position);
    }
    if (txn_is_running(tx)) {
        *pose_out = at;
    }
    return txn_is_running(tx);
}

terrane_value txn_get(const txn *tx, const object *thing, const prop *declared) {
    return object_prop_at(thing, declared, tx->now_us);
}

terrane_value txn_get_value(const txn *tx, const char *key) {
    return shared_values_get(&tx->w->values, key);
}

static size_t encoded_bytes(world *w, const object *thing, record_form form) {
    w->scratch.size = 0;
    record_pack(&w->names, thing, thing->owner->key, form, &w->scratch);
    const size_t key_bytes = record_key_of(thing->owner->key, thing->base.id).size;
    return w->scratch.size > 0 ? key_bytes + w->scratch.size + DISK_CHECKSUM_BYTES : 0;
}

bool txn_cell_bytes(txn *tx, terrane_column column, size_t *diff_bytes_out, size_t *full_bytes_out) {
    const cell *found = need_column(tx, column);
    if (!txn_is_running(tx)) {
        return false;
    }
    *diff_bytes_out = *full_bytes_out = 0;
    for (size_t i = 0; found != NULL && i < found->owned.count; i++) {
        const object *thing = found->owned.items[i];
        *diff_bytes_out += encoded_bytes(tx->w, thing, RECORD_STORED);
        *full_bytes_out += thing->state.destroyed ? 0 : encoded_bytes(tx->w, thing, RECORD_WHOLE);
    }
    return true;
}
