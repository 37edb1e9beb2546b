/* A line as an object's record, with its marker, its location, and its entries among the timers and in the index. */
#include <math.h>
#include <string.h>

#include "lines.h"
#include "orphans.h"

/* A line's fields. NULL where absent. */
typedef struct {
    json_t *id, *kind, *account, *home, *orphan, *replaced, *pos, *rot, *parent, *destroyed, *props, *since_us,
        *ends_us, *set_out_us, *timers, *online, *newcomer, *unplaced, *replies, *built, *builder, *name;
} object_fields;

typedef struct {
    object *thing;
    uint32_t kind_number;
    cell_key owner;
    marker left;
    const char *name; /* Of a placed object that is an orphan, or NULL. */
    bool is_orphan, replaced;
} object_line;

static bool read_flag(const json_t *item, const char *name, bool *out, problem *why) {
    *out = json_is_true(item);
    return item == NULL || json_is_boolean(item) || problem_set(why, "'%s' must be true or false", name);
}

static bool check_text(const char *text, const char *name, size_t max_bytes, problem *why) {
    return (text != NULL && *text != '\0' && strlen(text) <= max_bytes) ||
           problem_set(why, "%s must be text of 1 to %zu bytes", name, max_bytes);
}

static bool read_time(const json_t *item, const char *name, int64_t *time_us, problem *why) {
    return item == NULL || json_to_integer(item, name, 0, INT64_MAX, time_us, why);
}

static bool read_triple(const json_t *item, const char *name, double limit, double out[3], problem *why) {
    bool read = json_array_size(item) == 3;
    for (size_t i = 0; i < 3; i++) {
        out[i] = json_number_value(json_array_get(item, i));
        read = read && json_is_number(json_array_get(item, i)) && fabs(out[i]) <= limit;
    }
    return read || problem_set(why, "'%s' must be three numbers within %.0f of 0", name, limit);
}

/* The record holds what differs from the base, so the base is made to differ wherever the line gives something. */
static bool read_pose(const object_fields *given, object *thing, problem *why) {
    pose *rest = &thing->state.rest;
    double triple[3];
    if (given->pos != NULL) {
        if (!read_triple(given->pos, "pos", TERRANE_WORLD_EDGE_M, triple, why)) {
            return false;
        }
        terrane_position_from_metres(triple, &rest->position);
        thing->base.position = terrane_position_add(rest->position, (terrane_vector){.y = 1});
    } else if (!object_has_base(thing)) {
        return problem_set(why, "'pos' is missing");
    }
    if (given->rot != NULL) {
        if (!read_triple(given->rot, "rot", 360, triple, why)) {
            return false;
        }
        rest->rotation =
            (terrane_rotation){terrane_angle_from_degrees(triple[0]), terrane_angle_from_degrees(triple[1]),
                               terrane_angle_from_degrees(triple[2])};
        thing->base.rotation.yaw = (uint16_t)~rest->rotation.yaw;
    }
    thing->live = *rest;
    thing->base.set_out_us = given->set_out_us != NULL ? -1 : 0;
    return read_time(given->set_out_us, "set_out_us", &thing->state.set_out_us, why);
}

static int32_t to_units(double metres) {
    return (int32_t)lround(metres * TERRANE_UNITS_PER_M);
}

static bool read_parent(const json_t *item, attachment *out, problem *why) {
    json_t *id, *offset;
    int64_t number;
    double metres[3], yaw;
    if (!json_to_fields(item, why, "{so so sF !}", "id", &id, "offset", &offset, "yaw", &yaw) ||
        !json_to_integer(id, "id", 1, INT64_MAX, &number, why) ||
        !read_triple(offset, "offset", TERRANE_MAX_REACH_M, metres, why)) {
        return false;
    }
    *out = (attachment){(terrane_id)number,
                        {to_units(metres[0]), to_units(metres[1]), to_units(metres[2])},
                        terrane_angle_from_degrees(yaw)};
    return true;
}

static bool read_props(importer *in, const object_fields *given, object_state *state, problem *why) {
    if ((given->props && !json_is_object(given->props)) || (given->since_us && !json_is_object(given->since_us)) ||
        json_object_size(given->props) > RECORD_MAX_FIELDS) {
        return problem_set(why, "'props' and 'since_us' must be objects of up to %d fields", RECORD_MAX_FIELDS);
    }
    const char *name;
    json_t *value;
    json_object_foreach(given->props, name, value) {
        field set = {0};
        if (!check_text(name, "a prop's name", NAME_MAX_BYTES, why) ||
            !read_time(json_object_get(given->since_us, name), "since_us", &set.since_us, why) ||
            !json_to_value(value, &set.value, why)) {
            return false;
        }
        set.name_number = names_add(&in->names, name);
        state_put_field(state, set);
    }
    return true;
}

static bool check_list(const json_t *rows, const char *name, size_t max_count, problem *why) {
    return rows == NULL || (json_is_array(rows) && json_array_size(rows) <= max_count) ||
           problem_set(why, "'%s' must be a list of up to %zu", name, max_count);
}

static bool read_timers(const json_t *rows, object_state *state, problem *why) {
    if (!check_list(rows, "timers", OBJECT_MAX_TIMERS, why)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name;
        json_t *due, *data = NULL, *parked = NULL;
        object_timer timer = {0};
        if (!json_to_fields(json_array_get(rows, i), why, "{ss so s?o s?o !}", "name", &name, "due_us", &due, "data",
                            &data, "parked", &parked) ||
            !check_text(name, "a timer's name", NAME_MAX_BYTES, why) || !read_time(due, "due_us", &timer.due_us, why) ||
            !read_flag(parked, "parked", &timer.parked, why) || !json_to_value(data, &timer.data, why)) {
            return false;
        }
        memcpy(timer.name, name, strlen(name) + 1);
        state_put_timer(state, timer);
    }
    return true;
}

static bool read_replies(const json_t *item, reply_log *log, problem *why) {
    json_t *number, *rows, *given;
    int64_t integer;
    if (!json_to_fields(item, why, "{so so !}", "instance", &number, "last", &rows) ||
        !json_to_integer(number, "instance", 0, UINT32_MAX, &integer, why) ||
        !check_list(rows, "last", PLAYER_MAX_REQUESTS, why)) {
        return false;
    }
    log->instance = (uint32_t)integer;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        int ok;
        terrane_value result;
        if (!json_to_fields(json_array_get(rows, i), why, "{so sb so !}", "request", &number, "ok", &ok, "result",
                            &given) ||
            !json_to_integer(number, "request", 0, UINT32_MAX, &integer, why) || !json_to_value(given, &result, why)) {
            return false;
        }
        replies_add(log, (uint32_t)integer, ok, result);
        terrane_value_free(&result);
    }
    return true;
}

static bool read_building(const object_fields *given, object *thing, problem *why) {
    const bool is_player = thing->account != NULL;
    if ((is_player ? given->builder : given->built) != NULL) {
        return problem_set(why, "only a player has 'built', and no player has 'builder'");
    }
    const json_t *item = is_player ? given->built : given->builder;
    int64_t number = 0;
    const bool read =
        item == NULL || json_to_integer(item, is_player ? "built" : "builder", 0, INT64_MAX, &number, why);
    thing->state.builder = (terrane_id)number; /* Or `built_count`. */
    return read;
}

static bool read_account(const object_fields *given, object *thing, problem *why) {
    if (thing->account == NULL) {
        return (!given->account && !given->online && !given->newcomer && !given->unplaced && !given->replies) ||
               problem_set(why, "only a player has 'account', 'online', 'newcomer', 'unplaced' or 'replies'");
    }
    const char *name = json_string_value(given->account);
    if (!check_text(name, "'account'", ACCOUNT_MAX_BYTES, why)) {
        return false;
    }
    memcpy(thing->account->name, name, strlen(name) + 1);
    return (id_player(name) == thing->base.id ||
            problem_set(why, "this account has the id %ju", (uintmax_t)id_player(name))) &&
           read_flag(given->online, "online", &thing->state.online, why) &&
           read_flag(given->newcomer, "newcomer", &thing->state.newcomer, why) &&
           read_flag(given->unplaced, "unplaced", &thing->state.unplaced, why) &&
           (given->replies == NULL || read_replies(given->replies, &thing->account->replies, why));
}

static bool read_home(json_t *item, marker *out, problem *why) {
    json_t *orphan = NULL;
    return place_read(item, &out->home, why) && json_to_fields(item, why, "{s?o !}", "orphan", &orphan) &&
           read_flag(orphan, "orphan", &out->is_orphan, why) &&
           (out->home != CELL_NONE || problem_set(why, "'home' needs a 'cell' or a 'district'"));
}

static bool read_name(const json_t *item, object_line *read, problem *why) {
    read->name = json_string_value(item);
    return (read->is_orphan && read->name != NULL && id_placed(read->name) == read->thing->base.id) ||
           problem_set(why, "only an orphan has 'name', which must be that of the placed object with its id");
}

static bool settle_generated_home(object_line *read, problem *why) {
    const cell_key home = stored_object_generated_home(read->thing, read->owner);
    if (read->left.home != CELL_NONE && read->left.home != home) {
        char place[64];
        cell_key_describe(home, place, sizeof place);
        return problem_set(why, "'home' must be %s, where this id is generated", place);
    }
    read->left.home = home;
    return true;
}

/* Left out, the cell is that of the position, and a generated object's home is in its id. */
static bool settle_place(const object_fields *given, object_line *read, problem *why) {
    const object *thing = read->thing;
    const cell_key standing = cell_key_of_column(terrane_position_column(thing->state.rest.position));
    if (thing->account != NULL) {
        read->owner = cell_key_of_account(thing->base.id);
    } else if (read->owner == CELL_NONE && given->pos == NULL) {
        return problem_set(why, "'cell' is missing");
    } else if (read->owner == CELL_NONE) {
        read->owner = standing;
    }
    const bool in_column = cell_key_layer(read->owner) == CELL_COLUMN;
    if (in_column && given->pos != NULL && given->parent == NULL && standing != read->owner) {
        const terrane_column column = cell_key_corner(standing);
        return problem_set(why, "'pos' is in cell [%d, %d], and 'cell' is another", column.x, column.z);
    }
    if (id_source_of(thing->base.id) == ID_GENERATED && !settle_generated_home(read, why)) {
        return false;
    }
    if (read->left.home == read->owner) {
        read->left.home = CELL_NONE;
    }
    return object_has_base(thing) || (given->home == NULL && !thing->state.destroyed) ||
           problem_set(why, "only an object of the base world has 'home' or 'destroyed'");
}

/* Filing */

static void put_record(importer *in, const object_line *read, cell_key place, bool is_orphan, bool is_marker) {
    const terrane_id id = read->thing->base.id;
    const record_key key = is_orphan ? orphan_key_of(place, id, read->kind_number) : record_key_of(place, id);
    const int64_t bytes = (int64_t)(key.size + in->scratch.size + DISK_CHECKSUM_BYTES);
    ledger_put(&in->book, is_orphan ? DISK_ORPHANS : cell_key_table(place), key, buffer_slice(&in->scratch));
    ledger_count(&in->book, place,
                 is_orphan ? (diff_counts){.orphans = !is_marker} : (diff_counts){!is_marker, bytes, 0});
}

/* Only the world folder knows when a prop resets, so the entry is early, and the server's sweep puts it right. The
 * entries of indexed props are likewise left to the first start. */
static void put_entries(importer *in, const object_line *read) {
    const object *thing = read->thing;
    int64_t due_us = stored_object_due_us(thing);
    for (size_t i = 0; i < thing->state.field_count; i++) {
        const int64_t since_us = thing->state.fields[i].since_us;
        due_us = since_us != 0 && since_us < due_us ? since_us : due_us;
    }
    const record_key owner = record_key_of_number(read->owner);
    if (due_us != TIME_NEVER) {
        ledger_put(&in->book, DISK_TIMERS, record_key_of_pair((uint64_t)due_us, thing->base.id),
                   record_key_slice(&owner));
    }
    index_keys keys;
    state_index_keys(&thing->state, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        ledger_put(&in->book, DISK_INDEX, record_key_of_pair(keys.items[i], thing->base.id), (slice){0});
    }
}

static bool file_object(importer *in, const object_line *read, problem *why) {
    const object *thing = read->thing;
    const terrane_id id = thing->base.id;
    const name_table numbering = {.numbers = (uint32_t[]){read->kind_number}}; /* Its bare kind has index 0. */
    in->scratch.size = 0;
    record_pack(&numbering, thing, read->owner, RECORD_WEIGHED, &in->scratch);
    if (in->scratch.size > OBJECT_MAX_BYTES) {
        return problem_set(why, "the object takes %zu bytes, and the limit is %d", in->scratch.size,
                           (int)OBJECT_MAX_BYTES);
    }
    in->scratch.size = 0;
    record_pack(&numbering, thing, read->owner, RECORD_STORED, &in->scratch);
    if (in->scratch.size == 0) {
        return true; /* Nothing differs from the base. */
    }
    put_record(in, read, read->owner, read->is_orphan, false);
    if (read->left.home != CELL_NONE) {
        in->scratch.size = 0;
        record_pack_marker(&numbering, thing->base.kind, &in->scratch);
        put_record(in, read, read->left.home, read->left.is_orphan, true);
    }
    const record_key owner = record_key_of_number(read->owner);
    if (id_source_of(id) == ID_BUILT || (read->left.home != CELL_NONE && !read->replaced)) {
        ledger_put(&in->book, DISK_LOCATIONS, record_key_of_number(id), record_key_slice(&owner));
    }
    if (read->name != NULL) {
        orphan_name_put(&in->book.batch, id, read->name);
    }
    if (!read->is_orphan) {
        put_entries(in, read);
    }
    return true;
}

/* A base object can have a record for each kind that it has been, and an orphan wherever the world folder had it. */
static bool claim_id(importer *in, const object_line *read, problem *why) {
    const terrane_id id = read->thing->base.id;
    if (id_source_of(id) == ID_BUILT && (int64_t)id_counter(id) >= in->header.reserved_ids) {
        return problem_set(why, "the id is past the world's 'reserved_ids', so it could be given again");
    }
    if (id_source_of(id) == ID_GENERATED && (abs(id_column(id).x) > MAX_CELL || abs(id_column(id).z) > MAX_CELL)) {
        return problem_set(why, "the id is of an object that would be generated past the world's edge");
    }
    const bool has_base = object_has_base(read->thing);
    const bool is_stray = has_base && (read->is_orphan || terrane_position_equal(read->thing->base.position,
                                                                                 read->thing->state.rest.position));
    const record_key key = is_stray ? orphan_key_of(read->owner, id, read->kind_number)
                                    : record_key_of_pair(id, has_base ? read->kind_number : 0);
    const record_key live = record_key_of(read->owner, id);
    return importer_claim(in, read->is_orphan && has_base ? DISK_ORPHANS : DISK_LOCATIONS, record_key_slice(&key),
                          why) &&
           (!has_base || read->is_orphan ||
            importer_claim(in, cell_key_table(read->owner), record_key_slice(&live), why));
}

static bool read_object(importer *in, const object_fields *given, object_line *read, problem *why) {
    object_state *state = &read->thing->state;
    return read_flag(given->orphan, "orphan", &read->is_orphan, why) &&
           read_flag(given->replaced, "replaced", &read->replaced, why) &&
           read_flag(given->destroyed, "destroyed", &state->destroyed, why) && read_pose(given, read->thing, why) &&
           (given->name == NULL || read_name(given->name, read, why)) &&
           (given->parent == NULL || read_parent(given->parent, &state->parent, why)) &&
           (given->home == NULL || read_home(given->home, &read->left, why)) && read_props(in, given, state, why) &&
           read_time(given->ends_us, "ends_us", &state->ends_us, why) && read_timers(given->timers, state, why) &&
           read_account(given, read->thing, why) && read_building(given, read->thing, why) &&
           settle_place(given, read, why);
}

bool object_line_read(importer *in, json_t *line, problem *why) {
    object_fields given = {0};
    object_line read = {0};
    int64_t id;
    if (!place_read(line, &read.owner, why) ||
        !json_to_fields(
            line, why, "{so so s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o s?o !}",
            "id", &given.id, "kind", &given.kind, "account", &given.account, "home", &given.home, "orphan",
            &given.orphan, "replaced", &given.replaced, "pos", &given.pos, "rot", &given.rot, "parent", &given.parent,
            "destroyed", &given.destroyed, "props", &given.props, "since_us", &given.since_us, "ends_us",
            &given.ends_us, "set_out_us", &given.set_out_us, "timers", &given.timers, "online", &given.online,
            "newcomer", &given.newcomer, "replies", &given.replies, "built", &given.built, "builder", &given.builder,
            "unplaced", &given.unplaced, "name", &given.name) ||
        !json_to_integer(given.id, "id", 1, INT64_MAX, &id, why) ||
        !check_text(json_string_value(given.kind), "'kind'", STORED_NAME_MAX_BYTES, why)) {
        return false;
    }
    read.kind_number = names_add(&in->names, json_string_value(given.kind));
    read.thing = stored_object_create((terrane_id)id);
    const bool filed = read_object(in, &given, &read, why) && claim_id(in, &read, why) && file_object(in, &read, why);
    object_destroy(read.thing);
    return filed;
}
