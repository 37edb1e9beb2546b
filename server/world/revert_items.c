/* A revert moves items back instead of restoring what their holders held, so that it makes and loses none. What it
 * cannot take from where the entry put it, it does not give either. */
#include "revert_private.h"
#include "support/integer.h"

static uint64_t key_of(const step_holder *holder) {
    return revert_field_key(holder->subject->change.id, FIELD_PROP, holder->field->name);
}

static void add_undoing(step_holder *holder, const journal_field *part) {
    stacks_add_value(&holder->difference, holder->declared, part->before.value, 1);
    stacks_add_value(&holder->difference, holder->declared, part->after.value, -1);
}

/* What earlier reverts moved need not be moved again. */
static void count_difference(revert_step *step, step_holder *holder) {
    add_undoing(holder, holder->field);
    for (size_t i = 0; step->earlier_parts != NULL && i < step->earlier_parts->count; i++) {
        slice rest = step->earlier_parts->items[i]->entry.changes;
        for (journal_change change; journal_next_change(&rest, &change);) {
            journal_body body = {0};
            const journal_field *part = NULL;
            if (change.id == holder->subject->change.id && journal_read_body(&step->shared->reader, &change, &body) &&
                (part = journal_find_field(&body, FIELD_PROP, holder->field->name)) != NULL) {
                add_undoing(holder, part);
            }
            journal_body_free(&body);
        }
    }
}

static bool has_sign(const stack_list *sum, int sign) {
    for (size_t i = 0; i < sum->count; i++) {
        if (sum->items[i].count * sign > 0) {
            return true;
        }
    }
    return false;
}

static void take_only_what_is_there(step_holder *holder) {
    stack_list held = {0};
    stacks_add_value(&held, holder->declared, holder->now, 1);
    for (size_t i = 0; i < holder->difference.count; i++) {
        stack *wanted = &holder->difference.items[i];
        const int64_t there = stacks_count(&held, wanted);
        if (wanted->count < -there) {
            stacks_add(&holder->lacking, wanted, -there - wanted->count);
            wanted->count = -there;
        }
    }
    stacks_free(&held);
}

/* False if those items were not moved but made, as wood is from a tree. */
static bool withhold(revert_step *step, const stack *lacking) {
    int64_t left = lacking->count;
    for (size_t i = 0; i < step->holders.count && left > 0; i++) {
        step_holder *holder = &step->holders.items[i];
        const int64_t part = integer_clamp(stacks_count(&holder->difference, lacking), 0, left);
        stacks_add(&holder->difference, lacking, -part);
        stacks_add(&holder->withheld, lacking, part);
        left -= part;
    }
    return left == 0;
}

/* A plain transfer can be undone in part. Half of an exchange would rob one side. */
static void settle_lack(revert_step *step, bool is_exchange) {
    for (size_t h = 0; h < step->holders.count; h++) {
        const stack_list *lacking = &step->holders.items[h].lacking;
        for (size_t i = 0; i < lacking->count; i++) {
            step->in_part = true;
            step->left_alone |= is_exchange || !withhold(step, &lacking->items[i]);
        }
    }
}

static bool holds_the_same(const prop *declared, terrane_value a, terrane_value b) {
    stack_list difference = {0};
    stacks_add_value(&difference, declared, a, 1);
    stacks_add_value(&difference, declared, b, -1);
    const bool same = stacks_are_none(&difference);
    stacks_free(&difference);
    return same;
}

static void plan_holder(revert_step *step, step_holder *holder) {
    step_subject *subject = holder->subject;
    const journal_field *part = holder->field;
    const revert_def *def = &step->shared->def;
    if (step->earlier_parts != NULL && stacks_are_none(&holder->difference)) {
        return;
    }
    if (!subject->exists && !subject->will_exist) {
        if (has_sign(&holder->difference, 1) && step->earlier_parts != NULL) {
            step->left_alone |= !def->duplicate;
        } else if (has_sign(&holder->difference, 1) && !def->overwrite) {
            step_add_conflict(step, subject, part, "it was destroyed later");
        }
        return;
    }
    terrane_value result = stacks_apply(holder->declared, holder->now, &holder->difference), accepted;
    problem ignored;
    if (!subject->will_exist && !def->overwrite && !holds_the_same(holder->declared, result, terrane_nil())) {
        step_add_conflict(step, subject, part, "items were put in it later");
    } else if (!subject->will_exist || (part->before.value.type != TERRANE_NIL &&
                                        holds_the_same(holder->declared, result, part->before.value))) {
        step_add_write(step, subject, part, part->before); /* Which has the stacks in their old order. */
    } else if (!prop_accept(holder->declared, result, &accepted, &ignored)) {
        step_add_conflict(step, subject, part, "it has no room for the items");
    } else if (!subject->exists || !stacks_are_none(&holder->difference)) {
        step_add_write(step, subject, part, (journal_side){.value = result});
    }
    terrane_value_free(&result);
}

/* Whether the entry used up some items, such as a fee for sending the others. */
static bool has_cost(const revert_step *step) {
    stack_list sum = {0};
    for (const step_holder *holder = step->holders.items; holder < step->holders.items + step->holders.count;
         holder++) {
        stacks_add_value(&sum, holder->declared, holder->field->before.value, 1);
        stacks_add_value(&sum, holder->declared, holder->field->after.value, -1);
    }
    const bool any = has_sign(&sum, 1);
    stacks_free(&sum);
    return any;
}

void step_plan_items(revert_step *step) {
    bool is_exchange = step->holders.count > 0 && has_cost(step);
    for (size_t i = 0; i < step->holders.count; i++) {
        step_holder *holder = &step->holders.items[i];
        count_difference(step, holder);
        is_exchange |= has_sign(&holder->difference, 1) && has_sign(&holder->difference, -1);
        take_only_what_is_there(holder);
    }
    if (!step->shared->def.duplicate) {
        settle_lack(step, is_exchange);
    }
    for (size_t i = 0, count = step->left_alone ? 0 : step->holders.count; i < count; i++) {
        plan_holder(step, &step->holders.items[i]);
    }
}

static stack_list *owed_to(revert_memory *shared, const step_holder *holder) {
    stack_list *owed = id_map_get(&shared->owed, key_of(holder));
    if (owed == NULL) {
        owed = memory_zeroed(1, sizeof *owed);
        id_map_put(&shared->owed, key_of(holder), owed);
    }
    return owed;
}

/* Items that were passed along are missed at each step back, and are reported at the first. */
void step_report_items(revert_step *step) {
    const revert_def *def = &step->shared->def;
    for (size_t h = 0; h < step->holders.count; h++) {
        const step_holder *holder = &step->holders.items[h];
        for (size_t i = 0; i < holder->lacking.count; i++) {
            const stack *lacking = &holder->lacking.items[i];
            stack_list *owed = owed_to(step->shared, holder);
            const int64_t known = integer_min(stacks_count(owed, lacking), lacking->count);
            stacks_add(owed, lacking, -known);
            revert_finding found = step_finding(step, holder->subject, holder->field);
            found.item = lacking->item;
            found.count = lacking->count - known;
            if (found.count > 0) {
                def->found(def->context, &found);
            }
        }
        for (size_t i = 0; i < holder->withheld.count; i++) {
            stacks_add(owed_to(step->shared, holder), &holder->withheld.items[i], holder->withheld.items[i].count);
        }
    }
}
