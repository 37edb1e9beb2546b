/* A kind's `body` and `think`. */
#include "declare.h"

#include <math.h>

#define MAX_THINK_S 3600

static const prop *declare_source(field named, const kind *owner) {
    problem why;
    const prop *source = kind_find_prop(owner, named.value.as.text, &why);
    if (!source) {
        field_blame(named, "%s", why.text);
    } else if (source->type != PROP_NUMBER && source->type != PROP_INTEGER && source->type != PROP_FLAG) {
        field_blame(named, "'%s' holds no amount; name a number, integer or flag prop", source->name);
        return NULL;
    }
    return source;
}

/* Nil if it is left out, or is a number that is wrong. */
static terrane_value declare_amount(field given, const body_parameter *parameter) {
    if (parameter->measure == BODY_FLAG) {
        return field_given(given) ? terrane_flag(field_flag(given, false)) : terrane_nil();
    }
    const double amount = field_number(given, parameter->min, parameter->max, NAN);
    return isnan(amount) ? terrane_nil() : terrane_number(amount);
}

const body_def *declare_body(content *base, field table, const kind *owner) {
    const char *names[BODY_PARAMETER_COUNT + 2] = {[BODY_PARAMETER_COUNT] = "stored"};
    for (uint32_t i = 0; i < BODY_PARAMETER_COUNT; i++) {
        names[i] = body_parameters[i].name;
    }
    field_record(table, names);
    body_def *body = pool_zeroed(&base->memory, 1, sizeof *body);
    body_binding *bindings = pool_zeroed(&base->memory, BODY_PARAMETER_COUNT, sizeof *bindings);
    *body = (body_def){.move = terrane_move_def_default(),
                       .bindings = bindings,
                       .stores_steps = field_flag(field_get(&table, "stored"), false)};
    for (uint32_t i = 0; i < BODY_PARAMETER_COUNT; i++) {
        const field given = field_get(&table, names[i]);
        if (given.value.type == TERRANE_TEXT) {
            bindings[body->binding_count++] = (body_binding){.source = declare_source(given, owner), .parameter = i};
            continue;
        }
        const terrane_value amount = declare_amount(given, &body_parameters[i]);
        if (amount.type != TERRANE_NIL) {
            body_apply(&body->move, &(body_binding){.parameter = i}, amount);
        }
    }
    return body;
}

uint32_t declare_think_ticks(field seconds) {
    const double ticks = field_number(seconds, 1.0 / TERRANE_TICK_HZ, MAX_THINK_S, 0) * TERRANE_TICK_HZ;
    if (fabs(ticks - round(ticks)) > 1e-6) {
        field_blame(seconds, "must be a whole number of ticks of %g s, such as %g", 1.0 / TERRANE_TICK_HZ,
                    round(ticks) / TERRANE_TICK_HZ);
    }
    return (uint32_t)llround(ticks);
}
