#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "batch.h"
#include "planner.h"

static bool has_prop(const loose_record *record, const char *name) {
    for (size_t i = 0; i < record->props.count; i++) {
        if (strcmp(record->props.items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* A record that has a prop under both names keeps both, and the old one stays unseen. */
static bool rename_all(loose_record *record, const kind *of) {
    bool renamed = strcmp(record->kind, of->name) != 0;
    snprintf(record->kind, sizeof record->kind, "%s", of->name);
    for (size_t i = 0; i < record->props.count; i++) {
        loose_prop *each = &record->props.items[i];
        const prop *declared = lineage_find_prop(of, each->name);
        if (declared != NULL && !has_prop(record, declared->name)) {
            snprintf(each->name, sizeof each->name, "%s", declared->name);
            renamed = true;
        }
    }
    return renamed;
}

/* Gives what a migration wrote its prop's type, and removes it if the base has the same. */
static bool accept_props(const planner *plan, loose_record *record, const kind *of, const base_object *base,
                         problem *why) {
    for (size_t i = record->props.count; i-- > 0;) {
        loose_prop *each = &record->props.items[i];
        if (!each->is_rewritten) {
            continue;
        }
        const prop *declared = kind_find_prop(of, each->name, why);
        terrane_value accepted;
        if (declared == NULL || !prop_accept(declared, each->value, &accepted, why)) {
            return false;
        }
        accepted = terrane_value_copy(accepted);
        terrane_value_free(&each->value);
        each->value = accepted;
        const bool is_timed = declared->rate.period_us > 0 || declared->reset_after_us > 0;
        if (is_timed && each->since_us == 0) {
            each->since_us = plan->header.time_us;
        }
        if (!is_timed && base->kind == of &&
            terrane_value_equal(accepted, base->props != NULL ? base->props[declared->index] : declared->initial)) {
            terrane_value_free(&each->value);
            array_swap_remove(&record->props, i);
        }
    }
    return true;
}

/* Measured as the world does, without a player's replies. */
static bool check_size(planner *plan, const loose_record *record, problem *why) {
    loose_record weighed = *record;
    weighed.parts.parts[PART_REPLIES] = NULL;
    buffer packed = {0};
    loose_record_pack(&weighed, &plan->names, &packed);
    const size_t size = packed.size;
    buffer_free(&packed);
    return size <= OBJECT_MAX_BYTES ||
           problem_set(why, "it would take %zu bytes, and the limit is %d", size, (int)OBJECT_MAX_BYTES);
}

static bool migrate(planner *plan, loose_record *record, const kind *of, const base_object *base, bool *changed_out) {
    char account[ACCOUNT_MAX_BYTES + 1];
    const char *name = unpack_text(record->parts.parts[PART_ACCOUNT], account, sizeof account) ? account : base->name;
    problem cause;
    bool sound = migrations_rewrite_record(plan->def->steps, plan->before.migration, record, name, changed_out, &cause);
    if (sound && *changed_out) {
        base_object unpacked = *base;
        base_object_unpack_props(&unpacked);
        sound = (of == NULL || accept_props(plan, record, of, &unpacked, &cause)) && check_size(plan, record, &cause);
        base_object_free_props(&unpacked);
    }
    return sound || problem_set(plan->why, "a migration fails on %s %" PRIu64 "%s%s%s: %s", record->kind,
                                record->place.id, name ? " ('" : "", name ? name : "", name ? "')" : "", cause.text);
}

bool rewrite_record(planner *plan, loose_record *record, const base_object *base, bool *changed_out) {
    const kind *of = lineage_find_kind(plan->def->base, record->kind);
    const bool renamed = of != NULL && rename_all(record, of);
    bool migrated = false;
    if (!record->is_marker && !migrate(plan, record, of, base, &migrated)) {
        return false;
    }
    plan->result->renamed += renamed && !record->is_marker;
    plan->result->migrated += migrated;
    *changed_out = renamed || migrated;
    return true;
}

static bool store_value(planner *plan, slice key, terrane_value value, problem *why) {
    buffer packed = {0};
    pack_value(&packed, value);
    if (value.type == TERRANE_NIL) {
        batch_delete(&plan->book.batch, DISK_VALUES, key);
    } else {
        batch_put(&plan->book.batch, DISK_VALUES, key, buffer_slice(&packed));
    }
    const bool fits = packed.size <= WORLD_VALUE_MAX_BYTES;
    buffer_free(&packed);
    plan->result->migrated++;
    return fits || problem_set(why, "it would take more than %d bytes", WORLD_VALUE_MAX_BYTES);
}

static bool visit_value(void *context, const disk_record *stored) {
    planner *plan = context;
    msgpack_object root;
    terrane_value value;
    if (stored->damaged || !unpack(&plan->reader, stored->value, &root) || !unpack_value(&root, &value)) {
        plan->result->damaged++;
        return true;
    }
    char key[WORLD_VALUE_MAX_KEY_BYTES + 1];
    snprintf(key, sizeof key, "%.*s", (int)stored->key.size, (const char *)stored->key.data);
    bool changed;
    problem cause;
    if (!migrations_rewrite_value(plan->def->steps, plan->before.migration, key, &value, &changed, &cause) ||
        (changed && !store_value(plan, stored->key, value, &cause))) {
        plan->failed = !problem_set(plan->why, "a migration fails on the world-wide value '%s': %s", key, cause.text);
    }
    terrane_value_free(&value);
    return !plan->failed;
}

bool rewrite_values(planner *plan) {
    return (plan->view->scan(plan->view->context, DISK_VALUES, (slice){0}, visit_value, plan) ||
            problem_set(plan->why, "its world-wide values cannot be read")) &&
           !plan->failed;
}
