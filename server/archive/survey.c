#include "survey.h"

#include <string.h>

#include "account_name.h"
#include "archive.h"
#include "describe.h"
#include "json_line.h"
#include "loose_record.h"

#define BAD_CHECKSUM "the checksum is wrong"

/* Damage */

void survey_note(survey *walk, disk_table table, cell_key owner, terrane_id id, const char *format, ...) {
    if (walk->damage_count++ >= SURVEY_MAX_LISTED) {
        return;
    }
    problem what;
    va_list arguments;
    va_start(arguments, format);
    problem_set_list(&what, format, arguments);
    va_end(arguments);
    char place[64];
    cell_key_describe(owner, place, sizeof place);
    json_array_append_new(walk->damage, json_pack("{ss ss? so? so}", "table", disk_table_name(table), "place",
                                                  owner != CELL_NONE ? place : NULL, "id",
                                                  id != 0 ? describe_id(id) : NULL, "what", json_line_text(what.text)));
}

problem archive_describe_damage(const json_t *row) {
    const char *place = json_string_value(json_object_get(row, "place"));
    const char *id = json_string_value(json_object_get(row, "id"));
    problem line;
    problem_set(&line, "table %s%s%s%s%s: %s", json_string_value(json_object_get(row, "table")), place ? ", " : "",
                place ? place : "", id ? ", object " : "", id ? id : "",
                json_string_value(json_object_get(row, "what")));
    return line;
}

void survey_report(const survey *walk, json_t *result) {
    json_object_set_new(result, "damaged", json_integer(walk->damage_count));
    json_object_set(result, "damage", walk->damage);
    json_object_set_new(result, "truncated", json_boolean(walk->damage_count > SURVEY_MAX_LISTED));
}

/* Finding */

bool survey_scan(survey *walk, disk_table table, disk_visitor *visit, void *context) {
    const bool read = walk->view->scan(walk->view->context, table, (slice){0}, visit, context);
    if (!read) {
        survey_note(walk, table, CELL_NONE, 0, "it has damaged pages, and cannot be read through");
    }
    return read;
}

static bool take_first(void *context, const disk_record *record) {
    *(disk_record *)context = *record;
    return false;
}

/* The value outlasts the visit, since it lies in the map of a snapshot that stays open. */
bool survey_find(const survey *walk, disk_table table, record_key prefix, disk_record *record_out) {
    *record_out = (disk_record){0};
    disk_scan_prefix(walk->view, table, record_key_slice(&prefix), take_first, record_out);
    const bool found = record_out->key.size > 0;
    record_out->key = (slice){0};
    return found;
}

cell_key survey_location(const survey *walk, terrane_id id) {
    disk_record record;
    survey_find(walk, DISK_LOCATIONS, record_key_of_number(id), &record);
    return record.value.size == sizeof(cell_key) ? bytes_read_big(record.value.data, sizeof(cell_key)) : CELL_NONE;
}

/* Objects */

object *stored_object_create(terrane_id id) {
    static const kind bare = {0};
    return object_create(&(base_object){.id = id, .kind = &bare});
}

int64_t stored_object_due_us(const object *thing) {
    return state_stored_due_us(&thing->state);
}

bool stored_object_read_key(disk_table table, slice key, stored_object *out) {
    record_place place;
    const bool sound = record_place_read(table, key, &place);
    *out = (stored_object){.table = table, .owner = place.owner, .id = place.id, .is_orphan = place.is_orphan};
    return sound;
}

bool survey_read_object(survey *walk, disk_table table, const disk_record *record, stored_object *out) {
    const bool has_key = stored_object_read_key(table, record->key, out);
    record_parts parts;
    if (has_key && !record->damaged && record_split(&walk->names, &walk->reader, record->value, &parts)) {
        out->kind_number = parts.kind_number;
        out->is_marker = parts.parts[PART_AWAY] != NULL;
        out->has_position = parts.parts[PART_POSITION] != NULL;
        out->has_rotation = parts.parts[PART_ROTATION] != NULL;
        out->has_set_out = parts.parts[PART_SET_OUT] != NULL;
        out->thing = stored_object_create(out->id);
        if (record_apply(&walk->names, &parts, out->owner, out->thing)) {
            return true;
        }
        object_destroy(out->thing);
    }
    survey_note(walk, table, out->owner, out->id, "%s", record->damaged ? BAD_CHECKSUM : "the record is malformed");
    return false;
}

/* Markers */

/* A damaged record at an object's home can only be its marker, if the object is known to be elsewhere. */
static bool is_marker_of(survey *walk, const stored_object *away, disk_table table, record_key key) {
    disk_record record;
    record_parts parts;
    if (!survey_find(walk, table, key, &record)) {
        return false;
    }
    if (record.damaged) {
        return survey_location(walk, away->id) == away->owner;
    }
    return record_split(&walk->names, &walk->reader, record.value, &parts) && parts.parts[PART_AWAY] != NULL &&
           parts.kind_number == away->kind_number;
}

static marker marker_in(survey *walk, const stored_object *away, cell_key home) {
    if (home == away->owner) {
        return (marker){0};
    }
    if (is_marker_of(walk, away, cell_key_table(home), record_key_of(home, away->id))) {
        return (marker){home, false};
    }
    const bool is_orphan = is_marker_of(walk, away, DISK_ORPHANS, orphan_key_of(home, away->id, away->kind_number));
    return (marker){is_orphan ? home : CELL_NONE, is_orphan};
}

typedef ARRAY(cell_key) cell_key_list;

/* A district holds travellers, whose home is a district too, and what they carry, whose home is not. */
cell_key stored_object_generated_home(const object *thing, cell_key owner) {
    const terrane_column column = id_column(thing->base.id);
    if (cell_key_layer(owner) != CELL_DISTRICT || thing->state.parent.id != 0) {
        return cell_key_of_column(column);
    }
    return cell_key_of_district((int32_t)terrane_floor_div(column.x, DISTRICT_CELLS),
                                (int32_t)terrane_floor_div(column.z, DISTRICT_CELLS));
}

marker survey_find_marker(survey *walk, const stored_object *away) {
    marker found = {0};
    if (id_source_of(away->id) == ID_GENERATED) {
        found = marker_in(walk, away, stored_object_generated_home(away->thing, away->owner));
    }
    const cell_key_list *homes = id_map_get(&walk->placed_markers, away->id);
    for (size_t i = 0; homes != NULL && i < homes->count && found.home == CELL_NONE; i++) {
        found = marker_in(walk, away, homes->items[i]);
    }
    return found;
}

typedef struct {
    survey *walk;
    disk_table table;
} marker_scan;

static bool list_placed_marker(void *context, const disk_record *record) {
    const marker_scan *scan = context;
    survey *walk = scan->walk;
    stored_object found;
    record_parts parts;
    if (stored_object_read_key(scan->table, record->key, &found) && id_source_of(found.id) == ID_PLACED &&
        (!record_split(&walk->names, &walk->reader, record->value, &parts) || parts.parts[PART_AWAY] != NULL)) {
        cell_key_list *homes = id_map_get(&walk->placed_markers, found.id);
        if (homes == NULL) {
            homes = memory_zeroed(1, sizeof *homes);
            id_map_put(&walk->placed_markers, found.id, homes);
        }
        array_push(homes, found.owner);
    }
    return true;
}

/* Other records */

static bool note_under_key(survey *walk, disk_table table, const disk_record *record) {
    json_t *key = json_stringn((const char *)record->key.data, record->key.size); /* NULL unless it is UTF-8. */
    char *quoted = json_dumps(key != NULL ? key : json_null(), JSON_ENCODE_ANY);
    survey_note(walk, table, CELL_NONE, 0, "%s, under the key %s",
                record->damaged ? BAD_CHECKSUM : "the record is malformed", quoted);
    free(quoted);
    json_decref(key);
    return false;
}

bool survey_read_value(survey *walk, disk_table table, const disk_record *record, terrane_value *value_out) {
    msgpack_object root;
    return (slice_is_text(record->key) && record->key.size <= WORLD_VALUE_MAX_KEY_BYTES && !record->damaged &&
            unpack(&walk->reader, record->value, &root) && unpack_value(&root, value_out)) ||
           note_under_key(walk, table, record);
}

static bool note_under_number(survey *walk, disk_table table, const disk_record *record) {
    const size_t size = record->key.size < sizeof(int64_t) ? record->key.size : sizeof(int64_t);
    survey_note(walk, table, CELL_NONE, 0, "%s, under the number %ju",
                record->damaged ? BAD_CHECKSUM : "the record is malformed",
                (uintmax_t)bytes_read_big(record->key.data, size));
    return false;
}

bool survey_read_journal(survey *walk, const disk_record *record) {
    return (annal_read_key(record->key, &(int64_t){0}, &(int64_t){0}) &&
            journal_count_entries(&walk->reader, record->value) > 0) ||
           note_under_number(walk, DISK_JOURNAL, record);
}

bool survey_read_event(survey *walk, const disk_record *record, outbox_event *event_out) {
    *event_out = (outbox_event){0};
    return outbox_event_unpack(&walk->reader, record, event_out) || note_under_number(walk, DISK_EVENTS, record);
}

bool survey_read_call(survey *walk, const disk_record *record, call_record *call_out) {
    if (call_record_unpack(&walk->reader, record->value, call_out) && slice_is_text(record->key) &&
        record->key.size <= CALL_MAX_KEY_BYTES) {
        return true;
    }
    terrane_value_free(&call_out->result);
    return note_under_key(walk, DISK_CALLS, record);
}

static bool is_account_name(slice key) {
    char name[ACCOUNT_MAX_BYTES + 1] = "";
    if (key.size <= ACCOUNT_MAX_BYTES && slice_is_text(key)) {
        memcpy(name, key.data, key.size);
    }
    return account_name_fault(name) == NULL;
}

bool survey_read_logins(survey *walk, const disk_record *record, access_record *logins_out) {
    msgpack_object root;
    *logins_out = (access_record){0};
    return (is_account_name(record->key) && !record->damaged && unpack(&walk->reader, record->value, &root) &&
            access_unpack_logins(&root, logins_out)) ||
           note_under_key(walk, DISK_LOGINS, record);
}

bool survey_read_ban(survey *walk, const disk_record *record) {
    const bool has_name = is_account_name(record->key);
    if (!has_name || record->damaged) {
        note_under_key(walk, DISK_BANS, record);
    }
    return has_name;
}

bool survey_read_ground(survey *walk, const disk_record *record, earthworks *works_out) {
    const cell_key column = record_key_read_column(record->key);
    msgpack_object runs;
    memset(works_out, 0, sizeof *works_out);
    if (record->key.size == record_key_prefix(column).size && !record->damaged &&
        unpack(&walk->reader, record->value, &runs) && earthworks_unpack(&runs, works_out)) {
        return true;
    }
    survey_note(walk, DISK_GROUND, column, 0, "%s", record->damaged ? BAD_CHECKSUM : "the record is malformed");
    return false;
}

/* Opening */

static bool read_meta(survey *walk, const char *name, msgpack_object *root_out) {
    disk_record record;
    return survey_find(walk, DISK_META, record_key_of_text(name), &record) &&
           unpack(&walk->reader, record.value, root_out);
}

static bool refuse_meta(survey *walk, const char *name, problem *why) {
    survey_note(walk, DISK_META, CELL_NONE, 0, "the record '%s' is missing or damaged", name);
    return problem_set(
        why, "the data's '%s' record is missing or damaged, and the rest depends on it; restore a backup", name);
}

bool survey_open(survey *walk, const disk_view *view, problem *why) {
    *walk = (survey){.view = view, .damage = json_array()};
    msgpack_object root;
    problem cause;
    if (!read_meta(walk, "world", &root)) {
        return refuse_meta(walk, "world", why);
    }
    if (!world_header_unpack(&root, &walk->header, &cause)) {
        return problem_set(why, "the data folder cannot be used: %s", cause.text);
    }
    if (!read_meta(walk, "names", &root) || !names_unpack(&walk->names, &root)) {
        return refuse_meta(walk, "names", why);
    }
    static const disk_table with_markers[] = {DISK_DIFFS, DISK_TRAVELLERS, DISK_ORPHANS};
    for (size_t i = 0; i < COUNT_OF(with_markers); i++) {
        view->scan(view->context, with_markers[i], (slice){0}, list_placed_marker,
                   &(marker_scan){walk, with_markers[i]});
    }
    return true;
}

void survey_close(survey *walk) {
    size_t cursor = 0;
    for (cell_key_list *homes; (homes = id_map_next(&walk->placed_markers, &cursor)) != NULL;) {
        array_free(homes);
        free(homes);
    }
    id_map_free(&walk->placed_markers);
    names_free(&walk->names);
    unpacker_free(&walk->reader);
    json_decref(walk->damage);
}
