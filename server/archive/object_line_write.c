/* An object's record as a line. It has only what the record has: for a base object, what differs from the base. */
#include "describe.h"
#include "lines.h"
#include "orphans.h"

_Static_assert(PART_COUNT == 16, "a new part of a record needs a field here and in object_line_read.c");

static json_t *write_fields(const survey *walk, const object_state *state, bool times) {
    json_t *fields = json_object();
    for (const field *set = state->fields; set != NULL && set < state->fields + state->field_count; set++) {
        if (!times || set->since_us != 0) {
            json_object_set_new(fields, names_text(&walk->names, set->name_number),
                                times ? json_of_integer(set->since_us) : json_of_value(set->value));
        }
    }
    return fields;
}

static json_t *write_timers(const object_state *state) {
    json_t *rows = json_array();
    for (size_t i = 0; i < state->timer_count; i++) {
        const object_timer *timer = &state->timers[i];
        json_array_append_new(rows,
                              json_pack("{ss so so sb}", "name", timer->name, "due_us", json_of_integer(timer->due_us),
                                        "data", json_of_value(timer->data), "parked", timer->parked));
    }
    return rows;
}

static json_t *write_replies(const reply_log *log) {
    json_t *rows = json_array();
    for (size_t i = 0; i < log->last.count; i++) {
        const stored_reply *reply = &log->last.items[i];
        json_array_append_new(rows, json_pack("{sI sb so}", "request", (json_int_t)reply->request, "ok", reply->ok,
                                              "result", json_of_value(reply->result)));
    }
    return json_pack("{sI so}", "instance", (json_int_t)log->instance, "last", rows);
}

static json_t *write_parent(attachment link) {
    const double unit_m = 1.0 / TERRANE_UNITS_PER_M;
    return json_pack("{so s[fff] sf}", "id", describe_id(link.id), "offset", link.offset.x * unit_m,
                     link.offset.y * unit_m, link.offset.z * unit_m, "yaw", terrane_angle_degrees(link.yaw));
}

static void add_if(json_t *line, const char *name, bool present, json_t *value) {
    if (present) {
        json_object_set(line, name, value);
    }
    json_decref(value);
}

static void write_whereabouts(survey *walk, const stored_object *found, json_t *line) {
    if (found->owner != cell_key_of_account(found->id)) {
        place_write(line, found->owner);
    }
    const marker left = survey_find_marker(walk, found);
    if (left.home != CELL_NONE) {
        json_t *home = json_object();
        place_write(home, left.home);
        add_if(home, "orphan", left.is_orphan, json_true());
        json_object_set_new(line, "home", home);
    }
    add_if(line, "orphan", found->is_orphan, json_true());
    add_if(line, "replaced",
           found->is_orphan && left.home != CELL_NONE && survey_location(walk, found->id) != found->owner, json_true());
}

static json_t *write_object(survey *walk, const stored_object *found) {
    const object_state *state = &found->thing->state;
    const account_data *account = found->thing->account;
    const terrane_rotation turn = state->rest.rotation;
    json_t *line = json_pack("{so ss ss*}", "id", describe_id(found->id), "kind",
                             names_text(&walk->names, found->kind_number), "account", account ? account->name : NULL);
    orphan_name name;
    if (found->is_orphan && orphan_name_read(walk->view, found->id, &name)) {
        json_object_set_new(line, "name", json_string(name.text));
    }
    write_whereabouts(walk, found, line);
    add_if(line, "pos", found->has_position, describe_position(state->rest.position));
    add_if(line, "rot", found->has_rotation,
           json_pack("[fff]", terrane_angle_degrees(turn.yaw), terrane_angle_degrees(turn.pitch),
                     terrane_angle_degrees(turn.roll)));
    add_if(line, "parent", state->parent.id != 0, write_parent(state->parent));
    add_if(line, "destroyed", state->destroyed, json_true());
    add_if(line, "props", state->field_count > 0, write_fields(walk, state, false));
    json_t *times = write_fields(walk, state, true);
    add_if(line, "since_us", json_object_size(times) > 0, times);
    add_if(line, "ends_us", state->ends_us != TIME_NEVER, json_of_integer(state->ends_us));
    add_if(line, "set_out_us", found->has_set_out, json_of_integer(state->set_out_us));
    add_if(line, "timers", state->timer_count > 0, write_timers(state));
    add_if(line, "online", state->online, json_true());
    add_if(line, "newcomer", state->newcomer, json_true());
    if (account != NULL) {
        add_if(line, "built", state->built_count != 0, json_of_integer((int64_t)state->built_count));
        json_object_set_new(line, "replies", write_replies(&account->replies));
    } else {
        add_if(line, "builder", state->builder != 0, describe_id(state->builder));
    }
    add_if(line, "unplaced", state->unplaced, json_true());
    return line;
}

/* A marker has no line: it is its object's "home". So an object whose line is taken out is at home again. */
json_t *object_line_write(survey *walk, disk_table table, const disk_record *record) {
    stored_object found;
    if (!survey_read_object(walk, table, record, &found)) {
        return NULL;
    }
    json_t *line = found.is_marker ? NULL : write_object(walk, &found);
    object_destroy(found.thing);
    return line;
}
