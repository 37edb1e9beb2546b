#include "describe_change.h"

#include <string.h>

#include "cell_key.h"
#include "describe.h"
#include "json_line.h"
#include "private/rate.h"

static json_t *describe_text(slice text) {
    return text.size > 0 ? json_stringn((const char *)text.data, text.size) : json_null();
}

static json_t *describe_actor(actor_type type, slice account) {
    return type == ACTOR_ACCOUNT ? describe_text(account) : json_string(actor_type_name(type));
}

static void add_subject(json_t *row, const journal_change *change, const journal_body *body) {
    if (change->subject == SUBJECT_OBJECT) {
        json_object_set_new(row, "id", describe_id(change->id));
        json_object_set_new(row, "kind", json_string(body->kind));
    } else if (change->subject == SUBJECT_GROUND) {
        const terrane_column column = cell_key_corner(change->id);
        json_object_set_new(row, "cell", json_pack("[ii]", column.x, column.z));
    }
    if (body->name.type != TERRANE_NIL) {
        json_object_set_new(row, change->subject == SUBJECT_VALUE ? "key" : "name", describe_value(body->name));
    }
}

static json_t *section(json_t *side, const char *name) {
    if (!json_object_get(side, name)) {
        json_object_set_new(side, name, json_object());
    }
    return json_object_get(side, name);
}

static void add_place(json_t *out, terrane_value value) {
    journal_place place;
    if (journal_place_read(value, &place)) {
        json_object_set_new(out, "pos", describe_position(place.at.position));
        json_object_set_new(out, "rot", describe_rotation(place.at.rotation));
        json_object_set_new(out, "parent", place.parent.id != 0 ? describe_id(place.parent.id) : NULL);
    }
}

/* The lowest and the highest that the changed samples were above where they began. */
static json_t *describe_raised(terrane_value samples) {
    double low = GROUND_MAX_CHANGE_M, high = -GROUND_MAX_CHANGE_M;
    for (size_t i = 1; i < samples.count; i += 2) {
        const double metres = (double)samples.as.items[i].as.integer / TERRANE_HEIGHT_STEPS_PER_M;
        low = metres < low ? metres : low;
        high = metres > high ? metres : high;
    }
    return json_pack("[ff]", low, high);
}

/* With a rate, as it was at the time of the change. */
static json_t *describe_prop_then(const prop *declared, journal_side side, int64_t time_us) {
    if (!declared || side.value.type != declared->initial.type) {
        return declared ? describe_prop(declared, side.value) : describe_value(side.value);
    }
    const bool has_rate = declared->rate.period_us > 0 && side.time_us >= 0;
    return describe_prop(declared,
                         has_rate ? rate_apply(&declared->rate, side.value, side.time_us, time_us) : side.value);
}

static void add_side(json_t *out, const kind *of, const journal_field *part, journal_side side, int64_t time_us) {
    switch (part->type) {
    case FIELD_LIFE:
        break;
    case FIELD_PLACE:
        add_place(out, side.value);
        break;
    case FIELD_PROP:
        json_object_set_new(section(out, "props"), part->name,
                            describe_prop_then(of ? kind_find_prop(of, part->name, NULL) : NULL, side, time_us));
        break;
    case FIELD_TIMER:
        json_object_set_new(
            section(out, "timers"), part->name,
            side.time_us == JOURNAL_NO_TIMER
                ? json_null()
                : json_pack("{so so}", "due_s", describe_seconds(side.time_us), "data", describe_value(side.value)));
        break;
    case FIELD_VALUE:
        json_object_set_new(out, "value", describe_value(side.value));
        break;
    case FIELD_GROUND:
        json_object_set_new(out, "raised_m", describe_raised(side.value));
        break;
    }
}

/* Null for an object that did not exist, unless it had a timer all the same. */
static json_t *describe_side(const content *base, const journal_body *body, bool after, int64_t time_us) {
    const journal_field *life = journal_find_field(body, FIELD_LIFE, "");
    const bool is_absent = life && (after ? life->after : life->before).value.type == TERRANE_NIL;
    const kind *of = content_find_kind(base, body->kind, NULL);
    json_t *out = json_object();
    for (size_t i = 0; i < body->fields.count; i++) {
        const journal_field *part = &body->fields.items[i];
        const journal_side side = after ? part->after : part->before;
        if (!is_absent || (part->type == FIELD_TIMER && side.time_us != JOURNAL_NO_TIMER)) {
            add_side(out, of, part, side, time_us);
        }
    }
    if (json_object_size(out) == 0) {
        json_decref(out);
        return json_null();
    }
    return out;
}

static const char *what_happened(const journal_change *change, const journal_body *body) {
    const journal_field *life = journal_find_field(body, FIELD_LIFE, "");
    if (change->subject != SUBJECT_OBJECT) {
        return change->subject == SUBJECT_VALUE ? "value" : "ground";
    }
    return !life ? "changed" : life->after.value.type == TERRANE_NIL ? "destroyed" : "created";
}

json_t *describe_change(const content *base, const journal_entry *entry, const journal_change *change) {
    unpacker reader = {0};
    journal_body body;
    const bool sound = journal_read_body(&reader, change, &body);
    json_t *row =
        json_pack("{sI so so so? ss so? ss}", "entry", (json_int_t)entry->number, "time",
                  describe_wall_time(entry->wall_ms), "world_time_s", describe_seconds(entry->time_us), "actor",
                  describe_actor(entry->actor, entry->account), "actor_type", actor_type_name(entry->actor), "cause",
                  describe_text(entry->cause), "change", sound ? what_happened(change, &body) : "unreadable");
    json_object_set_new(row, "undoes", entry->undoes != 0 ? json_integer(entry->undoes) : NULL);
    if (sound) {
        add_subject(row, change, &body);
        if (change->subject == SUBJECT_OBJECT) {
            json_object_set_new(row, "pos", describe_position(terrane_position_from_units(change->at)));
        }
        json_object_set_new(row, "before", describe_side(base, &body, false, entry->time_us));
        json_object_set_new(row, "after", describe_side(base, &body, true, entry->time_us));
    }
    journal_body_free(&body);
    unpacker_free(&reader);
    return row;
}

static json_t *describe_field_name(const journal_field *part) {
    static const char *const names[] = {[FIELD_LIFE] = "object",   [FIELD_PLACE] = "pos",   [FIELD_PROP] = "props.",
                                        [FIELD_TIMER] = "timers.", [FIELD_VALUE] = "value", [FIELD_GROUND] = "ground"};
    return json_sprintf("%s%s", names[part->type], part->name);
}

json_t *describe_finding(const revert_finding *finding) {
    json_t *row = json_pack("{sI}", "entry", (json_int_t)finding->entry->number);
    if (finding->change) {
        add_subject(row, finding->change, finding->body);
        json_object_set_new(row, "field", describe_field_name(finding->field));
    }
    if (finding->reason) {
        json_object_set_new(row, "reason", json_line_text(finding->reason));
    } else {
        json_object_set_new(row, "item", describe_value(finding->item));
        json_object_set_new(row, "count", describe_value(terrane_integer(finding->count)));
    }
    const later_change *later = finding->later;
    if (later) {
        json_object_set_new(row, "by", describe_actor(later->actor, slice_of_text(later->account)));
        json_object_set_new(row, "in_entry", json_integer(later->number));
    }
    return row;
}
