/* Reads every record, and checks that the tables agree. Each check is a look-up in another table, so that memory does
 * not grow with the world. What the server mends by itself, a stale entry of `timers` or `index`, is not damage. */
#include <inttypes.h>
#include <string.h>

#include "archive.h"
#include "survey.h"

#pragma GCC diagnostic error "-Wswitch"

#define MAX_AWAITED 65536 /* Objects whose timer entries one pass over that table looks for. */

typedef struct {
    cell_key owner;
    terrane_id id;
    int64_t due_us;
} awaited_entry;

typedef struct {
    survey walk;
    disk_table table;
    int64_t records;
    terrane_value indexed; /* The meta record. */
    id_map awaited;        /* By id. */
    id_map placed_at;      /* By id: the cell of each placed object that has a position. */
    earthworks works;

    /* Counts are compared only where no record that they count is unreadable. */
    diff_counts total, in_region;
    bool total_unknown, region_unknown;

    bool is_zone; /* One of a cluster, so an object and its marker may be in different folders. */
} verifier;

/* Timer entries. A reset can make one earlier than its record tells, and then only a search finds it. */

static bool strike_awaited(void *context, const disk_record *record) {
    verifier *check = context;
    if (record->key.size != 2 * sizeof(uint64_t)) {
        return true;
    }
    const terrane_id id = bytes_read_big(record->key.data + sizeof(int64_t), sizeof id);
    const awaited_entry *entry = id_map_get(&check->awaited, id);
    if (entry != NULL && (int64_t)bytes_read_big(record->key.data, sizeof(int64_t)) <= entry->due_us &&
        (record->value.size != sizeof(cell_key) ||
         bytes_read_big(record->value.data, sizeof(cell_key)) == entry->owner)) {
        free(id_map_remove(&check->awaited, id));
    }
    return check->awaited.count > 0;
}

static void settle_awaited(verifier *check) {
    survey *walk = &check->walk;
    walk->view->scan(walk->view->context, DISK_TIMERS, (slice){0}, strike_awaited, check);
    size_t cursor = 0;
    for (awaited_entry *entry; (entry = id_map_next(&check->awaited, &cursor)) != NULL; free(entry)) {
        survey_note(walk, DISK_TIMERS, entry->owner, entry->id, "something is due on it, and no entry says so");
    }
    id_map_free(&check->awaited);
}

static void check_timer_entry(verifier *check, const stored_object *found) {
    const awaited_entry entry = {found->owner, found->id, stored_object_due_us(found->thing)};
    const record_key owner = record_key_of_number(entry.owner);
    disk_record record;
    if (entry.due_us == TIME_NEVER ||
        (survey_find(&check->walk, DISK_TIMERS, record_key_of_pair((uint64_t)entry.due_us, entry.id), &record) &&
         slice_equal(record.value, record_key_slice(&owner)))) {
        return;
    }
    free(id_map_get(&check->awaited, entry.id));
    id_map_put(&check->awaited, entry.id, memory_copy(&entry, sizeof entry));
    if (check->awaited.count == MAX_AWAITED) {
        settle_awaited(check);
    }
}

/* Objects */

static bool is_indexed(const verifier *check, const char *kind_name, const char *prop_name) {
    const terrane_value pair[] = {terrane_text(kind_name), terrane_text(prop_name)};
    for (uint32_t i = 0; check->indexed.type == TERRANE_LIST && i < check->indexed.count; i++) {
        if (terrane_value_equal(check->indexed.as.items[i], terrane_list(pair, 2))) {
            return true;
        }
    }
    return false;
}

static void expect_listed(verifier *check, const stored_object *found, uint64_t index_key, const char *under) {
    disk_record record;
    if (!survey_find(&check->walk, DISK_INDEX, record_key_of_pair(index_key, found->id), &record)) {
        survey_note(&check->walk, DISK_INDEX, found->owner, found->id, "it is not listed under '%s'", under);
    }
}

static void check_index_entries(verifier *check, const stored_object *found) {
    const object_state *state = &found->thing->state;
    index_keys keys;
    state_index_keys(state, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        expect_listed(check, found, keys.items[i], keys.items[i] == INDEX_ONLINE ? "online" : "parked");
    }
    for (size_t i = 0; i < state->field_count; i++) {
        const char *name = names_text(&check->walk.names, state->fields[i].name_number);
        if (is_indexed(check, names_text(&check->walk.names, found->kind_number), name)) {
            expect_listed(check, found, index_key_of_prop(name, state->fields[i].value), name);
        }
    }
}

/* A record of another kind under the same id is an orphan whose cell has not been read yet. */
static bool holds_other_kind(survey *walk, cell_key owner, const stored_object *found) {
    disk_record record;
    record_parts parts;
    return survey_find(walk, cell_key_table(owner), record_key_of(owner, found->id), &record) &&
           record_split(&walk->names, &walk->reader, record.value, &parts) && parts.kind_number != found->kind_number;
}

static void note_elsewhere(survey *walk, const stored_object *found, cell_key other, const char *claim) {
    char place[64];
    cell_key_describe(other, place, sizeof place);
    survey_note(walk, found->table, found->owner, found->id, "it is stored here, but %s %s", claim, place);
}

static void check_placed_once(verifier *check, const stored_object *found) {
    const cell_key *other = id_map_get(&check->placed_at, found->id);
    if (other == NULL) {
        id_map_put(&check->placed_at, found->id, memory_copy(&found->owner, sizeof found->owner));
    } else if (!holds_other_kind(&check->walk, *other, found)) {
        note_elsewhere(&check->walk, found, *other, "also in");
    }
}

static void check_whereabouts(verifier *check, const stored_object *found) {
    survey *walk = &check->walk;
    const id_source source = id_source_of(found->id);
    const cell_key location = survey_location(walk, found->id);
    const bool has_marker = survey_find_marker(walk, found).home != CELL_NONE;
    const bool is_away = source == ID_BUILT || has_marker ||
                         (source == ID_GENERATED && cell_key_layer(found->owner) != CELL_DISTRICT &&
                          found->owner != cell_key_of_column(id_column(found->id)));
    disk_record entry;
    if (location != CELL_NONE && location != found->owner && !holds_other_kind(walk, location, found)) {
        note_elsewhere(walk, found, location, "its location is");
    } else if (is_away && !survey_find(walk, DISK_LOCATIONS, record_key_of_number(found->id), &entry)) {
        survey_note(walk, DISK_LOCATIONS, found->owner, found->id, "its location is missing");
    } else if (location == found->owner && source != ID_BUILT && !has_marker && !check->is_zone) {
        survey_note(walk, found->table, found->owner, found->id, "it left no marker at home, so it shows twice");
    } else if (source == ID_PLACED && found->has_position) {
        check_placed_once(check, found);
    }
    if (source == ID_BUILT && !check->is_zone && id_counter(found->id) >= (uint64_t)walk->header.reserved_ids) {
        survey_note(walk, found->table, found->owner, found->id, "its id was never reserved, and may be given again");
    }
    if (source == ID_PLAYER && id_player(found->thing->account->name) != found->id) {
        survey_note(walk, found->table, found->owner, found->id, "its id is not its account's");
    }
}

static bool is_not_orphan_of(void *context, const disk_record *record) {
    terrane_id *sought = context;
    stored_object orphan;
    if (stored_object_read_key(DISK_ORPHANS, record->key, &orphan) && orphan.id == *sought) {
        *sought = 0;
    }
    return *sought != 0;
}

static void check_marker(survey *walk, const stored_object *found) {
    disk_record entry;
    terrane_id sought = found->id;
    if (survey_find(walk, DISK_LOCATIONS, record_key_of_number(found->id), &entry)) {
        if (survey_location(walk, found->id) != found->owner) {
            return;
        }
    } else if (walk->view->scan(walk->view->context, DISK_ORPHANS, (slice){0}, is_not_orphan_of, &sought) &&
               sought == 0) {
        return;
    }
    survey_note(walk, found->table, found->owner, found->id, "it is marked as away, and is nowhere else");
}

static void check_object(verifier *check, const disk_record *record) {
    stored_object found;
    if (!survey_read_object(&check->walk, check->table, record, &found)) {
        return;
    }
    if (!found.is_orphan && found.is_marker && !check->is_zone) {
        check_marker(&check->walk, &found);
    } else if (!found.is_orphan && !found.is_marker) {
        check_whereabouts(check, &found);
        check_timer_entry(check, &found);
        check_index_entries(check, &found);
    }
    object_destroy(found.thing);
}

/* The other tables */

static bool check_sizes(verifier *check, const disk_record *record, size_t key_bytes, size_t value_bytes) {
    if (!record->damaged && record->key.size == key_bytes && record->value.size == value_bytes) {
        return true;
    }
    const size_t id_bytes = sizeof(terrane_id);
    const terrane_id id =
        record->key.size == key_bytes ? bytes_read_big(record->key.data + key_bytes - id_bytes, id_bytes) : 0;
    survey_note(&check->walk, check->table, CELL_NONE, id, "%s",
                record->damaged ? "the checksum is wrong" : "the entry is malformed");
    return false;
}

static void check_location(verifier *check, const disk_record *record) {
    if (!check_sizes(check, record, sizeof(terrane_id), sizeof(cell_key))) {
        return;
    }
    const terrane_id id = bytes_read_big(record->key.data, sizeof id);
    const cell_key owner = bytes_read_big(record->value.data, sizeof owner);
    record_key as_orphan = orphan_key_of(owner, id, 0);
    as_orphan.size -= KIND_NUMBER_BYTES;
    disk_record there;
    if (!survey_find(&check->walk, cell_key_table(owner), record_key_of(owner, id), &there) &&
        !survey_find(&check->walk, DISK_ORPHANS, as_orphan, &there)) {
        survey_note(&check->walk, DISK_LOCATIONS, owner, id, "it is not in the place that its location names");
    }
}

static void check_value(verifier *check, const disk_record *record) {
    terrane_value value;
    if (!survey_read_value(&check->walk, check->table, record, &value)) {
        return;
    }
    if (check->table == DISK_META && slice_equal(record->key, slice_of_text("indexed"))) {
        check->indexed = value;
    } else {
        terrane_value_free(&value);
    }
}

/* A gap among the events would stop their reader, and a call without its place in the order would never be dropped. */

static void check_event(verifier *check, const disk_record *record) {
    survey *walk = &check->walk;
    outbox_event event;
    disk_record previous;
    if (survey_read_event(walk, record, &event) &&
        event.cursor.number > walk->header.annals[ANNAL_EVENTS].dropped + 1 &&
        !survey_find(walk, DISK_EVENTS, record_key_of_number((uint64_t)event.cursor.number - 1), &previous)) {
        survey_note(walk, DISK_EVENTS, CELL_NONE, 0, "event %" PRId64 " is missing", event.cursor.number - 1);
    }
    terrane_value_free(&event.data);
}

static void check_call(verifier *check, const disk_record *record) {
    call_record call;
    disk_record place;
    if (survey_read_call(&check->walk, record, &call) &&
        !survey_find(&check->walk, DISK_CALL_ORDER, record_key_of_number((uint64_t)call.number), &place)) {
        survey_note(&check->walk, DISK_CALL_ORDER, CELL_NONE, 0, "call %" PRId64 " is missing", call.number);
    }
    terrane_value_free(&call.result);
}

/* Counts */

static bool count_record(void *context, const disk_record *record) {
    verifier *check = context;
    record_parts parts = {0};
    if (record->damaged || (check->table != DISK_GROUND &&
                            !record_split(&check->walk.names, &check->walk.reader, record->value, &parts))) {
        check->region_unknown = true;
    }
    const int64_t counted = parts.parts[PART_AWAY] == NULL;
    if (check->table == DISK_ORPHANS) {
        check->in_region.orphans += counted;
    } else {
        check->in_region.diffs += counted;
        check->in_region.diff_bytes += (int64_t)(record->key.size + record->value.size + DISK_CHECKSUM_BYTES);
    }
    return true;
}

static void count_range(verifier *check, disk_table table, record_key prefix) {
    const disk_table outer = check->table;
    check->table = table;
    check->region_unknown |= !disk_scan_prefix(check->walk.view, table, record_key_slice(&prefix), count_record, check);
    check->table = outer;
}

/* With an empty key, of the whole world. False if a record was unreadable. */
static bool count_region(verifier *check, slice key) {
    check->in_region = (diff_counts){0};
    check->region_unknown = false;
    record_key live = {.size = key.size}, aside = {.size = 1 + key.size};
    for (size_t i = 0; i < key.size; i++) {
        live.bytes[i] = aside.bytes[1 + i] = key.data[i];
    }
    count_range(check, DISK_GROUND, live);
    static const disk_table counted[] = {DISK_DIFFS, DISK_TRAVELLERS};
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        aside.bytes[0] = (uint8_t)counted[i];
        count_range(check, counted[i], live);
        count_range(check, DISK_ORPHANS, aside);
    }
    return !check->region_unknown;
}

static void compare_counts(verifier *check, disk_table table, const char *subject, diff_counts claimed) {
    const diff_counts real = check->in_region;
    if (claimed.diffs != real.diffs || claimed.diff_bytes != real.diff_bytes || claimed.orphans != real.orphans) {
        survey_note(&check->walk, table, CELL_NONE, 0,
                    "%s: %" PRId64 " diffs, %" PRId64 " bytes and %" PRId64
                    " orphans are counted, but there are %" PRId64 ", %" PRId64 " and %" PRId64,
                    subject, claimed.diffs, claimed.diff_bytes, claimed.orphans, real.diffs, real.diff_bytes,
                    real.orphans);
    }
}

static void check_region(verifier *check, const disk_record *record) {
    int32_t x = 0, z = 0;
    msgpack_object root;
    diff_counts claimed;
    const bool readable = region_key_read(record->key, &x, &z) && unpack(&check->walk.reader, record->value, &root) &&
                          unpack_integer(unpack_at(&root, 0), INT64_MIN, INT64_MAX, &claimed.diffs) &&
                          unpack_integer(unpack_at(&root, 1), INT64_MIN, INT64_MAX, &claimed.diff_bytes) &&
                          unpack_integer(unpack_at(&root, 2), INT64_MIN, INT64_MAX, &claimed.orphans);
    problem subject;
    problem_set(&subject, "region %d %d", x, z);
    if (!readable) {
        survey_note(&check->walk, DISK_REGIONS, CELL_NONE, 0, "%s: its counts are damaged", subject.text);
    } else if (count_region(check, record->key)) {
        compare_counts(check, DISK_REGIONS, subject.text, claimed);
        check->total.diffs += check->in_region.diffs;
        check->total.diff_bytes += check->in_region.diff_bytes;
        check->total.orphans += check->in_region.orphans;
        return;
    }
    check->total_unknown = true;
}

static void check_totals(verifier *check) {
    if (count_region(check, (slice){0})) {
        compare_counts(check, DISK_META, "the world", check->walk.header.counts);
        if (!check->total_unknown) {
            compare_counts(check, DISK_REGIONS, "a region is missing", check->total);
        }
    }
}

/* The switch has no default, so a new table does not compile until it is checked. */
static bool visit(void *context, const disk_record *record) {
    verifier *check = context;
    check->records++;
    switch (check->table) {
    case DISK_DIFFS:
    case DISK_TRAVELLERS:
    case DISK_PLAYERS:
    case DISK_ORPHANS:
        check_object(check, record);
        break;
    case DISK_META:
    case DISK_VALUES:
        check_value(check, record);
        break;
    case DISK_LOCATIONS:
        check_location(check, record);
        break;
    case DISK_TIMERS:
        check_sizes(check, record, 2 * sizeof(uint64_t), sizeof(cell_key));
        break;
    case DISK_INDEX:
        check_sizes(check, record, 2 * sizeof(uint64_t), 0);
        break;
    case DISK_REGIONS:
        check_region(check, record);
        break;
    case DISK_GROUND:
        survey_read_ground(&check->walk, record, &check->works);
        break;
    case DISK_LOGINS:
        survey_read_logins(&check->walk, record, &(access_record){0});
        break;
    case DISK_BANS:
        survey_read_ban(&check->walk, record);
        break;
    case DISK_JOURNAL:
        survey_read_journal(&check->walk, record);
        break;
    case DISK_EVENTS:
        check_event(check, record);
        break;
    case DISK_CALLS:
        check_call(check, record);
        break;
    case DISK_CALL_ORDER:
        check_sizes(check, record, ANNAL_KEY_BYTES, record->value.size);
        break;
    case DISK_ZONE:
        if (record->damaged) {
            survey_note(&check->walk, DISK_ZONE, CELL_NONE, 0, "the checksum is wrong");
        }
        break;
    case DISK_TABLE_COUNT:
        break;
    }
    return true;
}

static bool check_tables(verifier *check, problem *why) {
    check->is_zone = disk_has_records(check->walk.view, DISK_ZONE);
    for (check->table = 0; check->table < DISK_TABLE_COUNT; check->table++) {
        survey_scan(&check->walk, check->table, visit, check);
    }
    settle_awaited(check);
    check_totals(check);
    const int64_t count = check->walk.damage_count;
    return count == 0 || problem_set(why, "the data is damaged in %" PRId64 " place%s", count, count == 1 ? "" : "s");
}

bool archive_verify(const disk_view *view, json_t *result, problem *why) {
    verifier *check = memory_zeroed(1, sizeof *check);
    const bool sound = survey_open(&check->walk, view, why) && check_tables(check, why);
    json_object_set_new(result, "records", json_integer(check->records));
    survey_report(&check->walk, result);
    survey_close(&check->walk);
    id_map_free_with_values(&check->placed_at);
    terrane_value_free(&check->indexed);
    free(check);
    return sound;
}
