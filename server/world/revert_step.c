/* Plans the undoing of one entry: compares each field with what the entry left there, and lists the writes. */
#include <string.h>
#include <xxhash.h>

#include "revert_private.h"

#define WORK_PER_SUBJECT 20
#define BYTES_PER_WORK 16

uint64_t revert_field_key(uint64_t id, field_type type, const char *name) {
    return XXH64(name, strlen(name), XXH64(&id, sizeof id, type));
}

static uint64_t key_of(const step_subject *subject, const journal_field *part) {
    return revert_field_key(subject->change.id, part->type, part->name);
}

void revert_memory_free(revert_memory *shared) {
    size_t overlay_at = 0, owed_at = 0;
    for (journal_side *side; (side = id_map_next(&shared->overlay, &overlay_at)) != NULL; free(side)) {
        terrane_value_free(&side->value);
    }
    for (stack_list *owed; (owed = id_map_next(&shared->owed, &owed_at)) != NULL; free(owed)) {
        stacks_free(owed);
    }
    id_map_free_with_values(&shared->later);
    id_map_free(&shared->overlay);
    id_map_free(&shared->owed);
    spots_free(shared);
    unpacker_free(&shared->reader);
}

void step_free(revert_step *step) {
    for (size_t i = 0; i < step->subjects.count; i++) {
        journal_body_free(&step->subjects.items[i].body);
    }
    for (step_holder *holder = step->holders.items; step->holders.count > 0; step->holders.count--, holder++) {
        terrane_value_free(&holder->now);
        stacks_free(&holder->difference);
        stacks_free(&holder->withheld);
        stacks_free(&holder->lacking);
    }
    for (size_t i = 0; i < step->writes.count; i++) {
        terrane_value_free(&step->writes.items[i].side.value);
    }
    array_free(&step->subjects);
    array_free(&step->holders);
    array_free(&step->writes);
    array_free(&step->conflicts);
    step->left_alone = step->in_part = false;
}

void step_add_write(revert_step *step, step_subject *subject, const journal_field *part, journal_side side) {
    array_push(&step->writes, (step_write){subject, part, {terrane_value_copy(side.value), side.time_us}});
}

revert_finding step_finding(const revert_step *step, const step_subject *subject, const journal_field *part) {
    const later_change *later = id_map_get(&step->shared->later, key_of(subject, part));
    return (revert_finding){.entry = step->entry,
                            .change = &subject->change,
                            .body = &subject->body,
                            .field = part,
                            .later = later != NULL && later->number > step->entry->number ? later : NULL};
}

void step_add_conflict(revert_step *step, step_subject *subject, const journal_field *part, const char *reason) {
    revert_finding found = step_finding(step, subject, part);
    found.reason = reason;
    array_push(&step->conflicts, found);
    step->left_alone = true;
}

/* The present, as the overlay or else the world has it */

static const journal_side *overlaid(const revert_step *step, uint64_t id, field_type type, const char *name) {
    return id_map_get(&step->shared->overlay, revert_field_key(id, type, name));
}

static journal_side side_now(const revert_step *step, const step_subject *subject, const journal_field *part,
                             terrane_value room[PLACE_NUMBERS]) {
    const journal_side *written = overlaid(step, subject->change.id, part->type, part->name);
    const object_moment now = journal_moment_now(subject->thing);
    if (written != NULL) {
        return *written;
    }
    if (part->type == FIELD_PROP) {
        return journal_prop_of(&now, kind_find_prop(subject->of, part->name, NULL));
    }
    return part->type == FIELD_TIMER ? journal_timer_of(&now, part->name) : journal_place_of(&now, room);
}

static void fetch(const revert_step *step, txn *tx, step_subject *subject) {
    if (subject->change.subject == SUBJECT_GROUND) {
        const terrane_column corner = cell_key_corner(subject->change.id);
        if (terrane_position_in_world((terrane_position){.cell = {corner.x, 0, corner.z}})) {
            subject->column = txn_need(tx, cell_key_of_column(corner), CELL_GROUND);
        } else {
            txn_refuse(tx, "the ground is beyond the world's edge");
        }
    } else if (subject->change.subject == SUBJECT_OBJECT) {
        const journal_side *life = overlaid(step, subject->change.id, FIELD_LIFE, "");
        subject->of = content_find_kind(txn_content(tx), subject->body.kind, NULL);
        subject->thing = txn_find_destroyed_too(tx, subject->change.id);
        subject->exists = life != NULL ? life->value.type != TERRANE_NIL : journal_moment_now(subject->thing).exists;
        subject->will_exist = subject->exists;
    }
}

/* Comparing */

static bool changed_by_someone(const revert_step *step, const step_subject *subject, const journal_field *part) {
    const later_change *later = step_finding(step, subject, part).later;
    return later != NULL && later->actor != ACTOR_RULE;
}

/* Someone's later change counts even if it left the same value. */
static void undo_unless_changed(revert_step *step, step_subject *subject, const journal_field *part, bool is_as_left) {
    if ((is_as_left && !changed_by_someone(step, subject, part)) || step->shared->def.overwrite) {
        step_add_write(step, subject, part, part->before);
    } else {
        step_add_conflict(step, subject, part, "it was changed later");
    }
}

static bool is_same_place(terrane_value a, terrane_value b) {
    journal_place first, second;
    if (journal_place_read(a, &first) && journal_place_read(b, &second) && first.parent.id != 0) {
        first.at = second.at; /* It has moved with its parent. */
        return terrane_value_equal(journal_place_value(first, (terrane_value[PLACE_NUMBERS]){{0}}), b);
    }
    return terrane_value_equal(a, b);
}

/* A body that has since walked on is left where it is. */
static void plan_place(revert_step *step, step_subject *subject, const journal_field *part, journal_side now) {
    const bool is_as_left = is_same_place(now.value, part->after.value);
    const bool has_walked = !is_as_left && subject->of->body != NULL && !changed_by_someone(step, subject, part);
    if (!has_walked || (step->shared->def.overwrite && id_source_of(subject->change.id) != ID_PLAYER)) {
        undo_unless_changed(step, subject, part, is_as_left);
    }
}

static void plan_prop(revert_step *step, step_subject *subject, const journal_field *part, journal_side now) {
    const prop *declared = kind_find_prop(subject->of, part->name, NULL);
    const bool is_as_left = terrane_value_equal(now.value, part->after.value) &&
                            (declared->rate.period_us == 0 || now.time_us == part->after.time_us);
    const bool has_reset = declared->reset_after_us > 0 && now.time_us == 0;
    undo_unless_changed(step, subject, part, is_as_left || has_reset);
}

/* A timer that a revert restores is never overdue, so its time tells nothing. What goes takes its timers along. */
static void plan_timer(revert_step *step, step_subject *subject, const journal_field *part, journal_side now) {
    const bool is_as_left = (now.time_us == JOURNAL_NO_TIMER) == (part->after.time_us == JOURNAL_NO_TIMER) &&
                            terrane_value_equal(now.value, part->after.value);
    undo_unless_changed(step, subject, part, is_as_left || (subject->exists && !subject->will_exist));
}

static void plan_field(revert_step *step, step_subject *subject, const journal_field *part) {
    const prop *declared = part->type == FIELD_PROP ? kind_find_prop(subject->of, part->name, NULL) : NULL;
    if (part->type == FIELD_LIFE || (part->type == FIELD_PROP && (declared == NULL || declared->ephemeral))) {
        return;
    }
    terrane_value room[PLACE_NUMBERS];
    const journal_side now = side_now(step, subject, part, room);
    const bool is_gone = !subject->exists && !subject->will_exist;
    if (declared != NULL && declared->holds_items) {
        array_push(&step->holders, (step_holder){subject, part, declared, .now = terrane_value_copy(now.value)});
    } else if (step->earlier_parts != NULL || (is_gone && (part->type != FIELD_TIMER || subject->thing == NULL))) {
        return;
    } else if (part->type == FIELD_PLACE) {
        plan_place(step, subject, part, now);
    } else if (part->type == FIELD_PROP) {
        plan_prop(step, subject, part, now);
    } else {
        plan_timer(step, subject, part, now);
    }
}

static bool was_left_with_items(const step_subject *subject) {
    stack_list held = {0};
    for (size_t i = 0; i < subject->body.fields.count; i++) {
        const journal_field *part = &subject->body.fields.items[i];
        const prop *declared = part->type == FIELD_PROP ? kind_find_prop(subject->of, part->name, NULL) : NULL;
        if (declared != NULL && declared->holds_items) {
            stacks_add_value(&held, declared, part->after.value, 1);
        }
    }
    const bool any = !stacks_are_none(&held);
    stacks_free(&held);
    return any;
}

static bool has_only(const step_subject *subject, bool timers) {
    for (size_t i = 0; i < subject->body.fields.count; i++) {
        const journal_field *part = &subject->body.fields.items[i];
        const prop *declared = part->type == FIELD_PROP ? kind_find_prop(subject->of, part->name, NULL) : NULL;
        if (timers ? part->type != FIELD_TIMER : declared == NULL || !declared->holds_items) {
            return false;
        }
    }
    return true;
}

/* Whoever destroyed it may have got something for it, so its cost cannot be given back as well. */
static bool was_used_up(const revert_step *step, const step_subject *subject, const journal_field *life) {
    return subject->of->lifetime_us > 0 ? changed_by_someone(step, subject, life)
                                        : step_finding(step, subject, life).later != NULL;
}

/* Returns whether its other fields are worth looking at. What is gone with items in it is left to their count. */
static bool plan_life(revert_step *step, step_subject *subject) {
    static const journal_field its_life = {.type = FIELD_LIFE};
    const journal_field *life = journal_find_field(&subject->body, FIELD_LIFE, "");
    const char *conflict = NULL;
    if (life == NULL) {
        const bool is_missed = !subject->exists && !has_only(subject, false) && !has_only(subject, true);
        conflict = is_missed ? "it was destroyed later" : NULL;
    } else if (life->before.value.type != TERRANE_NIL) {
        conflict = subject->exists ? "it was brought back later" : NULL;
        subject->will_exist = true;
    } else {
        const bool is_missed = !subject->exists && was_used_up(step, subject, life) && !was_left_with_items(subject);
        conflict = is_missed ? "it was destroyed later" : NULL;
        subject->will_exist = false;
    }
    if (conflict != NULL && !step->shared->def.overwrite) {
        step_add_conflict(step, subject, &its_life, conflict);
        return false;
    }
    if (life != NULL && subject->exists != subject->will_exist) {
        step_add_write(step, subject, life, life->before);
    }
    return true;
}

/* In a cluster, what is missing although no entry ended it has crossed a border, and may still stand there. What
 * was not built never goes missing otherwise. */
static bool has_left_the_zone(const revert_step *step, const txn *tx, const step_subject *subject) {
    static const journal_field its_life = {.type = FIELD_LIFE};
    const journal_field *life = journal_find_field(&subject->body, FIELD_LIFE, "");
    const bool ended_here = (life != NULL && life->before.value.type != TERRANE_NIL) ||
                            overlaid(step, subject->change.id, FIELD_LIFE, "") != NULL ||
                            step_finding(step, subject, &its_life).later != NULL;
    if (subject->thing != NULL) {
        return subject->thing->reflected_from != 0;
    }
    return tx->w->border != NULL && (!ended_here || id_source_of(subject->change.id) != ID_BUILT);
}

static void plan_object(revert_step *step, const txn *tx, step_subject *subject) {
    const bool is_known =
        subject->of != NULL && (subject->thing != NULL ? subject->thing->base.kind == subject->of
                                                       : id_source_of(subject->change.id) == ID_BUILT);
    if (has_left_the_zone(step, tx, subject)) {
        step_add_conflict(step, subject, subject->body.fields.items, "it is no longer in this zone");
    } else if (!is_known) {
        step_add_conflict(step, subject, subject->body.fields.items, "the world no longer has it");
    } else if (step->earlier_parts != NULL || plan_life(step, subject)) {
        for (size_t i = 0; i < subject->body.fields.count; i++) {
            plan_field(step, subject, &subject->body.fields.items[i]);
        }
    }
}

static void plan_value(revert_step *step, const txn *tx, step_subject *subject) {
    const journal_field *part = subject->body.fields.items;
    const journal_side *written = overlaid(step, subject->change.id, FIELD_VALUE, part->name);
    const terrane_value now = written != NULL ? written->value : txn_get_value(tx, subject->body.name.as.text);
    undo_unless_changed(step, subject, part, terrane_value_equal(now, part->after.value));
}

/* Sample by sample, so that others' work elsewhere in the column is no conflict. What is written is every sample. */
static void plan_ground(revert_step *step, step_subject *subject) {
    enum { SAMPLES = EARTHWORKS_SIDE * EARTHWORKS_SIDE };
    const journal_field *part = subject->body.fields.items;
    const journal_side *written = overlaid(step, subject->change.id, FIELD_GROUND, part->name);
    const earthworks *works = subject->column->works;
    terrane_value *raised = memory_zeroed(SAMPLES, sizeof *raised);
    for (size_t i = 0; i < SAMPLES; i++) {
        raised[i] = written != NULL ? written->value.as.items[i] : terrane_integer(works ? works->raised[i] : 0);
    }
    bool is_as_left = true;
    const terrane_value *before = part->before.value.as.items, *after = part->after.value.as.items;
    for (size_t i = 0; i < part->after.value.count; i += 2) {
        is_as_left &= raised[after[i].as.integer].as.integer == after[i + 1].as.integer;
    }
    for (size_t i = 0; i < part->before.value.count; i += 2) {
        raised[before[i].as.integer] = before[i + 1];
    }
    if (is_as_left || step->shared->def.overwrite) {
        step_add_write(step, subject, part, (journal_side){.value = terrane_list(raised, SAMPLES)});
    } else {
        step_add_conflict(step, subject, part, "it was changed later");
    }
    free(raised);
}

/* Why what an entry holds may not fit today's world, or NULL. A patch does not rewrite the journal. */
static const char *find_misfit(const revert_step *step, const step_subject *subject, const journal_field *part) {
    if (part->type == FIELD_PROP && subject->of != NULL && kind_find_prop(subject->of, part->name, NULL) == NULL) {
        return "its kind no longer has that prop";
    }
    const bool has_values = part->before.value.type != TERRANE_NIL || part->after.value.type != TERRANE_NIL;
    const bool is_migrated = part->type == FIELD_PROP || part->type == FIELD_TIMER || part->type == FIELD_VALUE;
    return is_migrated && has_values && step->entry->wall_ms <= step->shared->migrated_ms
               ? "a migration has run since, and the entry has values as they were before it"
               : NULL;
}

static bool fits_todays_world(revert_step *step) {
    for (size_t at = 0; at < step->subjects.count; at++) {
        step_subject *subject = &step->subjects.items[at];
        for (size_t i = 0; i < subject->body.fields.count; i++) {
            const char *misfit = find_misfit(step, subject, &subject->body.fields.items[i]);
            if (misfit != NULL) {
                step_add_conflict(step, subject, &subject->body.fields.items[i], misfit);
                return false;
            }
        }
    }
    return true;
}

static void read_subjects(revert_step *step, txn *tx) {
    slice rest = step->entry->changes;
    for (journal_change change; journal_next_change(&rest, &change);) {
        array_push(&step->subjects, (step_subject){.change = change});
        step_subject *subject = &step->subjects.items[step->subjects.count - 1];
        if (!journal_read_body(&step->shared->reader, &change, &subject->body) || subject->body.fields.count == 0) {
            txn_refuse(tx, "its entry in the journal is malformed");
            return;
        }
        fetch(step, tx, subject);
        txn_charge(tx, WORK_PER_SUBJECT + (uint32_t)(change.body.size / BYTES_PER_WORK));
    }
}

void step_plan(revert_step *step, txn *tx) {
    step_free(step);
    read_subjects(step, tx);
    if (txn_is_running(tx) && !step->shared->def.overwrite && !fits_todays_world(step)) {
        return;
    }
    for (size_t i = 0; i < step->subjects.count && txn_is_running(tx); i++) {
        step_subject *subject = &step->subjects.items[i];
        if (subject->change.subject == SUBJECT_OBJECT) {
            plan_object(step, tx, subject);
        } else if (step->earlier_parts == NULL && subject->change.subject == SUBJECT_VALUE) {
            plan_value(step, tx, subject);
        } else if (step->earlier_parts == NULL) {
            plan_ground(step, subject);
        }
    }
    if (!step->shared->def.overwrite) {
        step_check_spots(step, tx);
    }
    if (!step->left_alone) {
        step_plan_items(step);
    }
}

/* Reporting */

static void write_to_overlay(revert_step *step) {
    for (size_t i = 0; i < step->writes.count; i++) {
        step_write *write = &step->writes.items[i];
        const uint64_t key = key_of(write->subject, write->field);
        journal_side *side = id_map_get(&step->shared->overlay, key);
        if (side == NULL) {
            side = memory_zeroed(1, sizeof *side);
            id_map_put(&step->shared->overlay, key, side);
        }
        terrane_value_free(&side->value);
        *side = write->side;
        write->side.value = terrane_nil();
    }
}

bool step_report(revert_step *step, const char *refusal) {
    const revert_def *def = &step->shared->def;
    if (refusal != NULL) {
        def->found(def->context, &(revert_finding){.entry = step->entry, .reason = refusal});
        return false;
    }
    for (size_t i = 0; i < step->conflicts.count; i++) {
        def->found(def->context, &step->conflicts.items[i]);
    }
    if (step->conflicts.count == 0) {
        step_report_items(step);
    }
    if (step->left_alone || step->writes.count == 0) {
        return false;
    }
    if (!def->apply) {
        write_to_overlay(step);
    }
    def->reverted(def->context, step->entry);
    return true;
}
