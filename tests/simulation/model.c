#include "model.h"

#include <inttypes.h>

#include "testing.h"

const char *deed_name(deed_type type) {
    static const char *const names[] = {"put",    "take",   "trade", "build",  "destroy", "claim",
                                        "move",   "attach", "ride",  "alight", "raise",   "arm",
                                        "fumble", "set",    "place", "reset",  "smooth"};
    return names[type];
}

/* On borders, and just beside them, where the next tile's apron has the sample too. */
terrane_position model_spot(int spot) {
    static const int64_t x_m[MODEL_SPOTS] = {0, -2, 512, 768};
    return terrane_position_from_units((terrane_vector){x_m[spot] * TERRANE_UNITS_PER_M, 0, -64 * TERRANE_UNITS_PER_M});
}

model_thing *model_find(const model *expected, terrane_id id) {
    for (size_t i = 0; i < expected->things.count; i++) {
        if (expected->things.items[i].id == id) {
            return &expected->things.items[i];
        }
    }
    return NULL;
}

static void pay(model_thing *from, model_thing *to, int64_t coins) {
    from->coins -= coins;
    to->coins += coins;
    assert_true(from->coins >= 0);
}

static void drop_children(model *expected, terrane_id parent) {
    for (size_t i = 0; i < expected->things.count; i++) {
        if (expected->things.items[i].parent == parent) {
            expected->things.items[i].parent = 0;
            expected->things.items[i].may_be_aboard = expected->things.items[i].type == THING_PLAYER;
        }
    }
}

static void put_at(model_thing *thing, terrane_position position) {
    thing->parent = 0;
    thing->may_be_aboard = false;
    thing->position = position;
    thing->roams = thing->type != THING_CHEST;
}

static void apply_to_target(model *expected, const deed *done, model_thing *actor, model_thing *target) {
    switch (done->type) {
    case DEED_PUT:
        pay(actor, target, done->amount);
        break;
    case DEED_TAKE:
        pay(target, actor, 1);
        break;
    case DEED_TRADE:
        pay(actor, target, done->amount);
        target->gems--;
        actor->gems++;
        break;
    case DEED_DESTROY:
        pay(target, actor, target->coins);
        drop_children(expected, target->id);
        target->destroyed = true;
        target->parent = 0;
        break;
    case DEED_CLAIM:
        target->owner = actor->id;
        break;
    case DEED_MOVE:
    case DEED_PLACE:
        put_at(target, done->position);
        break;
    case DEED_ATTACH:
        target->parent = done->parent;
        target->roams = true;
        break;
    case DEED_RIDE:
        actor->parent = target->id;
        actor->may_be_aboard = false;
        break;
    case DEED_ARM:
        target->timers_set++;
        break;
    case DEED_SET:
        expected->coins += done->amount - target->coins;
        target->coins = done->amount;
        break;
    case DEED_RESET:
        expected->coins -= target->coins;
        drop_children(expected, target->id);
        *target = (model_thing){.id = target->id, .type = target->type, .home = target->home};
        put_at(target, target->home);
        break;
    default:
        fail_msg("a %s took effect", deed_name(done->type));
    }
}

void model_apply(model *expected, const deed *done, terrane_id made) {
    model_thing *actor = model_find(expected, done->actor), *target = model_find(expected, done->target);
    if (done->type == DEED_BUILD) {
        model_thing chest = {
            .id = made, .type = THING_CHEST, .built = true, .owner = actor->id, .position = done->position};
        if (model_find(expected, made) != NULL) {
            fail_msg("the id %" PRIu64 " was given twice", made);
        }
        pay(actor, &chest, done->amount);
        array_push(&expected->things, chest);
    } else if (done->type == DEED_ALIGHT) {
        put_at(actor, actor->position);
    } else if (done->type == DEED_RAISE) {
        expected->raised_units[done->spot] += done->amount * TERRANE_UNITS_PER_M / 8;
    } else if (done->type == DEED_SMOOTH) {
        expected->raised_units[done->spot] = 0;
    } else if (target == NULL || (target->destroyed && done->type != DEED_RESET)) {
        fail_msg("a %s took effect on %" PRIu64 ", which does not exist", deed_name(done->type), done->target);
    } else {
        apply_to_target(expected, done, actor, target);
    }
}
