/* Makes the writes that a step has planned. No handler of the rules runs: what they did is in the entry too. */
#include "revert_private.h"
#include "support/integer.h"

/* Where it must be put now, so that a traveller's home is the old one. */
static pose pose_for(const txn *tx, const kind *of, journal_place place) {
    if (of->route != NULL) {
        const route_point point = route_at(of->route, tx->now_us - place.set_out_us);
        place.at.position = terrane_position_add(place.at.position, (terrane_vector){point.x_units, 0, point.z_units});
    }
    return place.at;
}

static const object *rebuild(txn *tx, const step_subject *subject) {
    const journal_field *part = journal_find_field(&subject->body, FIELD_PLACE, "");
    journal_place place;
    if (part == NULL || !journal_place_read(part->before.value, &place)) {
        txn_refuse(tx, "its entry in the journal has no place");
        return NULL;
    }
    cell *owner = txn_need_room(tx, NULL, subject->of, place.at);
    return owner != NULL ? txn_create(tx, owner, subject->change.id, subject->of, place.at) : NULL;
}

/* What was built returns with its own id, since others may still name it. */
static void write_life(txn *tx, const step_write *write) {
    step_subject *subject = write->subject;
    if (write->side.value.type == TERRANE_NIL) {
        txn_erase(tx, subject->thing);
    } else if (subject->thing != NULL) {
        txn_reset(tx, subject->thing);
    } else if ((subject->thing = rebuild(tx, subject)) != NULL) {
        object *thing = (object *)subject->thing;
        thing->state.ends_us = integer_max(write->side.value.as.items[0].as.integer, tx->now_us);
        quota_restore(tx, thing, (terrane_id)write->side.value.as.items[1].as.integer);
    }
}

static void write_place(txn *tx, const object *thing, journal_place place) {
    const attachment link = place.parent;
    const object *parent = txn_find(tx, link.id);
    object_undo *undo = txn_edit(tx, thing, true);
    if (undo == NULL) {
        return;
    }
    undo->thing->state.set_out_us = place.set_out_us;
    if (txn_move(tx, thing, pose_for(tx, thing->base.kind, place)) && parent != NULL) {
        txn_attach(tx, thing, parent, (terrane_vector){link.offset.x, link.offset.y, link.offset.z}, link.yaw, false);
    }
}

/* A reset that is overdue comes now, as does a timer. */
static void write_prop(txn *tx, const object *thing, const prop *declared, journal_side side) {
    if (declared->rate.period_us > 0) {
        txn_set_as_of(tx, thing, declared, side.value, integer_clamp(side.time_us, 0, tx->now_us));
    } else if (declared->reset_after_us > 0) {
        const int64_t earliest_us = integer_max(0, tx->now_us - declared->reset_after_us);
        txn_set_as_of(tx, thing, declared, side.value, integer_clamp(side.time_us, earliest_us, tx->now_us));
    } else {
        txn_set(tx, thing, declared, side.value);
    }
}

static void write_field(txn *tx, const step_write *write) {
    const step_subject *subject = write->subject;
    const journal_field *part = write->field;
    journal_place place;
    if (part->type == FIELD_VALUE) {
        txn_set_value(tx, subject->body.name.as.text, write->side.value);
    } else if (part->type == FIELD_GROUND) {
        txn_restore_ground(tx, subject->column, write->side.value);
    } else if (part->type == FIELD_TIMER && (subject->will_exist || object_has_base(subject->thing))) {
        const int64_t due_us = write->side.time_us != JOURNAL_NO_TIMER ? write->side.time_us : TIME_NEVER;
        txn_set_timer(tx, subject->thing, part->name, due_us, write->side.value);
    } else if (part->type == FIELD_PROP && subject->will_exist) {
        write_prop(tx, subject->thing, kind_find_prop(subject->of, part->name, NULL), write->side);
    } else if (part->type == FIELD_PLACE && subject->will_exist && journal_place_read(write->side.value, &place)) {
        write_place(tx, subject->thing, place);
    }
}

/* First what comes and goes, so that everything can be attached to its parent. */
void step_write_all(revert_step *step, txn *tx) {
    txn_set_cause(tx, REVERT_CAUSE);
    tx->undoes = step->entry->number;
    tx->undoes_in_part = step->in_part;
    for (size_t i = 0; i < step->writes.count && txn_is_running(tx); i++) {
        if (step->writes.items[i].field->type == FIELD_LIFE) {
            write_life(tx, &step->writes.items[i]);
        }
    }
    for (size_t i = 0; i < step->writes.count && txn_is_running(tx); i++) {
        write_field(tx, &step->writes.items[i]);
    }
}
