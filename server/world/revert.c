/* A revert reads the journal twice, for what matches and for who changed the same fields later, and then steps. */
#include <string.h>

#include "revert_private.h"

typedef struct {
    history_scan scan;
    world *w;
    revert_memory shared;

    /* The workers', while they read. */
    entry_list matched; /* Newest first. */
    size_t bytes;
    id_map settled; /* By number: entries that match, or that were reverted whole. */
    id_map parts;   /* By number: an entry_list of the reverts that undid it in part. */
    id_map touched; /* By id: the subjects of what matches. */

    revert_step step;
    size_t submitted, ran, answered; /* Steps. */
    revert_counts counts;
    problem failure;
} revert;

static void free_entries(entry_list *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i]);
    }
    array_free(entries);
}

static void finish(revert *self, const char *refusal) {
    self->w->is_reverting = false;
    self->shared.def.done(self->shared.def.context, self->counts, refusal);
    size_t cursor = 0;
    for (entry_list *parts; (parts = id_map_next(&self->parts, &cursor)) != NULL; free(parts)) {
        free_entries(parts);
    }
    id_map_free(&self->parts);
    id_map_free(&self->settled);
    id_map_free(&self->touched);
    free_entries(&self->matched);
    step_free(&self->step);
    revert_memory_free(&self->shared);
    free(self);
}

/* Keeps the newest for each field. */
static void note_change(revert *self, const later_change *by, const journal_change *change) {
    journal_body body;
    const bool is_sound = journal_read_body(&self->shared.reader, change, &body);
    for (size_t i = 0; i < body.fields.count && id_map_get(&self->touched, change->id) != NULL; i++) {
        const uint64_t key = revert_field_key(change->id, body.fields.items[i].type, body.fields.items[i].name);
        later_change *known = id_map_get(&self->shared.later, key);
        if (known == NULL) {
            id_map_put(&self->shared.later, key, memory_copy(by, sizeof *by));
        } else if (known->number < by->number) {
            *known = *by;
        }
    }
    if (is_sound) {
        spots_note(&self->shared, by, change, &body);
    }
    journal_body_free(&body);
}

/* An entry that stays, and that older ones must reckon with. */
static void note_later(revert *self, const journal_entry *entry) {
    later_change by = {.number = entry->number, .actor = entry->actor};
    memcpy(by.account, entry->account.data, entry->account.size);
    slice rest = entry->changes;
    for (journal_change change; journal_next_change(&rest, &change);) {
        if (id_map_get(&self->touched, change.id) != NULL || spots_are_near(&self->shared, &change)) {
            note_change(self, &by, &change);
        }
    }
}

/* Stepping */

static void submit_step(revert *self);

static void run_step(void *context, txn *tx) {
    revert *self = context;
    step_plan(&self->step, tx);
    if (self->shared.def.apply && !self->step.left_alone && txn_is_running(tx)) {
        step_write_all(&self->step, tx);
    }
}

/* The next starts at once, so that steps share their commits. */
static bool step_ran(void *context, const char *refusal) {
    revert *self = context;
    const char *failure = self->w->stopping ? "the server is stopping" : NULL;
    if (self->shared.def.apply ? ledger_failure(&self->w->book) != NULL : *self->shared.def.abandoned) {
        failure = self->shared.def.apply ? "the disk is failing" : "nobody waits for it";
    }
    self->counts.reverted += step_report(&self->step, refusal);
    if ((refusal != NULL || self->step.left_alone) && self->step.earlier_parts == NULL) {
        note_later(self, self->step.entry);
    }
    if (++self->ran < self->matched.count && failure != NULL) {
        problem_set(&self->failure, "it ended early, since %s; the same command does the rest", failure);
    } else if (self->ran < self->matched.count) {
        submit_step(self);
    }
    return false;
}

static void step_answered(void *context, const char *refusal) {
    revert *self = context;
    if (++self->answered > self->ran) {
        finish(self, refusal);
    } else if (self->answered == self->submitted) {
        finish(self, self->failure.text[0] != '\0' ? self->failure.text : NULL);
    }
}

static void submit_step(revert *self) {
    const journal_entry *entry = &self->matched.items[self->submitted++]->entry;
    step_free(&self->step);
    self->step = (revert_step){
        .shared = &self->shared, .entry = entry, .earlier_parts = id_map_get(&self->parts, (uint64_t)entry->number)};
    jobs_submit(
        self->w,
        (job_def){.context = self, .run = run_step, .ran = step_ran, .done = step_answered, .actor = ACTOR_OPERATOR});
}

/* Later changes */

/* A revert and what it undid cancel out. */
static bool visit_for_later(history_scan *scan, const journal_entry *entry) {
    revert *self = (revert *)scan;
    if (entry->undoes == 0 && id_map_get(&self->settled, (uint64_t)entry->number) == NULL &&
        id_map_get(&self->parts, (uint64_t)entry->number) == NULL) {
        note_later(self, entry);
    }
    return true;
}

static void later_were_read(history_scan *scan, const char *refusal) {
    revert *self = (revert *)scan;
    if (refusal != NULL) {
        finish(self, refusal);
    } else {
        submit_step(self);
    }
}

/* What matches */

static bool creates_player(revert *self, const journal_change *change) {
    if (change->subject != SUBJECT_OBJECT || id_source_of(change->id) != ID_PLAYER) {
        return false;
    }
    journal_body body;
    const bool creates =
        journal_read_body(&self->shared.reader, change, &body) && journal_find_field(&body, FIELD_LIFE, "") != NULL;
    journal_body_free(&body);
    return creates;
}

/* Purchases and earlier reverts are undone only when they are asked for by name, and a first login never is. */
static bool matches(revert *self, const journal_entry *entry) {
    const history_filter *wanted = &self->shared.def.wanted;
    if (!history_matches_entry(wanted, entry) || (entry->undoes != 0 && wanted->cause == NULL) ||
        (entry->actor == ACTOR_BACKEND && !wanted->by_actor)) {
        return false;
    }
    bool any = false;
    slice rest = entry->changes;
    for (journal_change change; journal_next_change(&rest, &change);) {
        any |= history_matches_change(wanted, &change);
    }
    rest = entry->changes;
    for (journal_change change; any && journal_next_change(&rest, &change);) {
        any = !creates_player(self, &change);
    }
    return any;
}

static kept_entry *keep(revert *self, const journal_entry *entry) {
    self->bytes += entry->whole.size;
    return history_keep(entry);
}

static void note_revert(revert *self, const journal_entry *entry) {
    if (!entry->in_part) {
        id_map_put(&self->settled, (uint64_t)entry->undoes, self);
        return;
    }
    entry_list *parts = id_map_get(&self->parts, (uint64_t)entry->undoes);
    if (parts == NULL) {
        parts = memory_zeroed(1, sizeof *parts);
        id_map_put(&self->parts, (uint64_t)entry->undoes, parts);
    }
    array_push(parts, keep(self, entry));
}

static bool is_too_much(const revert *self) {
    return self->matched.count > REVERT_MAX_ENTRIES || self->bytes > REVERT_MAX_BYTES;
}

/* A revert is newer than what it undid, so it is met first. One that was itself reverted counts for nothing. */
static bool visit_for_matches(history_scan *scan, const journal_entry *entry) {
    revert *self = (revert *)scan;
    if (id_map_get(&self->settled, (uint64_t)entry->number) != NULL) {
        return true;
    }
    if (entry->undoes != 0) {
        note_revert(self, entry);
    }
    if (matches(self, entry)) {
        array_push(&self->matched, keep(self, entry));
        id_map_put(&self->settled, (uint64_t)entry->number, self);
        slice rest = entry->changes;
        for (journal_change change; journal_next_change(&rest, &change);) {
            id_map_put(&self->touched, change.id, self);
            spots_watch(&self->shared, &change);
        }
    }
    return !is_too_much(self);
}

static void matches_were_read(history_scan *scan, const char *refusal) {
    revert *self = (revert *)scan;
    self->counts.matched = (int64_t)self->matched.count;
    if (is_too_much(self)) {
        problem_set(&self->failure, "more than %d entries or %d MiB match; take the newest first, with --since",
                    REVERT_MAX_ENTRIES, REVERT_MAX_BYTES >> 20);
        finish(self, self->failure.text);
    } else if (scan->damaged > 0) { /* It may hide an earlier revert, whose items would be moved twice. */
        finish(self, "a record of the journal is damaged; --since can keep to what came after it");
    } else if (refusal != NULL || self->matched.count == 0) {
        finish(self, refusal);
    } else {
        *scan = (history_scan){.w = self->w,
                               .after = self->matched.items[self->matched.count - 1]->entry.number,
                               .visit = visit_for_later,
                               .done = later_were_read};
        history_start(scan);
    }
}

void revert_start(world *w, const revert_def *def) {
    if (w->is_reverting) {
        def->done(def->context, (revert_counts){0}, "another revert is under way");
        return;
    }
    w->is_reverting = true;
    revert *self = memory_zeroed(1, sizeof *self);
    self->w = w;
    self->shared.def = *def;
    self->shared.base = w->base;
    self->shared.migrated_ms = w->migrated_ms;
    self->scan = (history_scan){.w = w,
                                .since_ms = def->wanted.since_ms,
                                .after = def->wanted.after,
                                .visit = visit_for_matches,
                                .done = matches_were_read};
    history_start(&self->scan);
}
