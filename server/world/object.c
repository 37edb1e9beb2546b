#include "object_private.h"

#include "private/rate.h"

typedef struct object_block {
    size_t living;
    object objects[];
} object_block;

static void start_from_base(object *thing, const base_object *base) {
    thing->base = *base;
    base_object_unpack_props(&thing->base);
    thing->state = state_of_base(base);
    thing->live = thing->state.rest;
    if (base->kind->body != NULL || base->kind->think_ticks > 0) {
        thing->moving = memory_zeroed(1, sizeof *thing->moving);
    }
}

object *object_create_block(object *const *made, size_t made_count, const base_object *bases, size_t base_count) {
    object_block *block = memory_zeroed(1, sizeof *block + (made_count + base_count) * sizeof(object));
    block->living = made_count + base_count;
    for (size_t i = 0; i < block->living; i++) {
        if (i < made_count) {
            block->objects[i] = *made[i];
            free(made[i]);
        } else {
            start_from_base(&block->objects[i], &bases[i - made_count]);
        }
        block->objects[i].block = block;
    }
    return block->objects;
}

object *object_create(const base_object *base) {
    object *thing = memory_zeroed(1, sizeof *thing);
    start_from_base(thing, base);
    if (id_source_of(base->id) == ID_PLAYER) {
        thing->account = memory_zeroed(1, sizeof *thing->account);
    }
    return thing;
}

void object_destroy(object *thing) {
    if (thing->account != NULL) {
        replies_clear(&thing->account->replies);
        free(thing->account);
    }
    state_free(&thing->state);
    base_object_free_props(&thing->base);
    free(thing->moving);
    if (thing->block == NULL) {
        free(thing);
    } else if (--thing->block->living == 0) {
        free(thing->block);
    }
}

bool object_has_base(const object *thing) {
    const id_source source = id_source_of(thing->base.id);
    return source == ID_GENERATED || source == ID_PLACED;
}

cell_key object_home(const object *thing) {
    if (thing->account != NULL) {
        return cell_key_of_account(thing->base.id);
    }
    return object_has_base(thing) ? cell_key_for(thing->base.kind, thing->base.position) : CELL_NONE;
}

terrane_value object_base_value(const object *thing, const prop *declared) {
    return thing->base.props != NULL ? thing->base.props[declared->index] : declared->initial;
}

terrane_id object_id(const object *thing) {
    return thing->base.id;
}

const kind *object_kind(const object *thing) {
    return thing->base.kind;
}

const char *object_name(const object *thing) {
    return thing->account != NULL ? thing->account->name : thing->base.name;
}

uint16_t object_scale(const object *thing) {
    return thing->base.scale;
}

bool object_is_destroyed(const object *thing) {
    return thing->state.destroyed;
}

bool object_is_online(const object *thing) {
    return thing->state.online;
}

pose object_pose(const object *thing) {
    return thing->live;
}

pose object_rest(const object *thing) {
    return thing->state.rest;
}

const base_object *object_base(const object *thing) {
    return object_has_base(thing) ? &thing->base : NULL;
}

bool object_is_stored(const object *thing) {
    return thing->stored_bytes > 0;
}

terrane_position object_route_start(const object *thing, int64_t *set_out_us_out) {
    *set_out_us_out = thing->state.set_out_us;
    return thing->state.rest.position;
}

terrane_value object_prop_as_set(const object *thing, const prop *declared, int64_t *since_us_out) {
    const field *set = state_find_field(&thing->state, declared);
    if (since_us_out != NULL) {
        *since_us_out = set != NULL ? set->since_us : 0;
    }
    return set != NULL ? set->value : object_base_value(thing, declared);
}

terrane_value object_prop_at(const object *thing, const prop *declared, int64_t time_us) {
    const field *set = state_find_field(&thing->state, declared);
    if (set != NULL && field_reset_us(set) <= time_us) {
        return object_base_value(thing, declared);
    }
    int64_t since_us;
    const terrane_value value = object_prop_as_set(thing, declared, &since_us);
    return declared->rate.period_us > 0 ? rate_apply(&declared->rate, value, since_us, time_us) : value;
}

attachment object_parent(const object *thing) {
    return thing->state.parent;
}

goal object_goal(const object *thing) {
    return thing->moving != NULL ? thing->moving->drive.aim : (goal){0};
}

terrane_footing object_footing(const object *thing) {
    return thing->moving->drive.footing;
}

bool object_walks_on_ground(const object *thing) {
    return thing->moving != NULL && thing->moving->drive.footing == TERRANE_ON_GROUND && thing->state.parent.id == 0 &&
           thing->base.kind->route == NULL;
}

void object_prefetch(const object *thing, int depth) {
    if (depth == 0) {
        memory_prefetch(&thing->state.parent, offsetof(object, base.name) - offsetof(object, state.parent));
    } else {
        __builtin_prefetch(thing->moving);
    }
}

bool object_has_unstored_steps(const object *thing) {
    const body_def *body = thing->base.kind->body;
    return body != NULL && body->stores_steps && thing->reflected_from == 0 && thing->account == NULL &&
           thing->state.parent.id == 0 && !thing->state.destroyed && !pose_equal(thing->live, thing->state.rest);
}

pose attachment_pose(attachment link, terrane_rotation own, pose parent) {
    const terrane_vector offset = {link.offset.x, link.offset.y, link.offset.z};
    own.yaw = (uint16_t)(parent.rotation.yaw + link.yaw);
    return (pose){terrane_position_add(parent.position, terrane_vector_turn(offset, parent.rotation.yaw)), own};
}

pose attached_pose(const object *child, pose parent) {
    return attachment_pose(child->state.parent, child->state.rest.rotation, parent);
}

static bool names_player(terrane_value listed, terrane_id player_id) {
    if (listed.type != TERRANE_LIST) {
        return listed.type == TERRANE_INTEGER && (terrane_id)listed.as.integer == player_id;
    }
    for (uint32_t i = 0; i < listed.count; i++) {
        if (names_player(listed.as.items[i], player_id)) {
            return true;
        }
    }
    return false;
}

static bool may_see(const object *thing, const prop *declared, terrane_id player_id) {
    switch (declared->seen_by) {
    case SEEN_BY_ALL:
        return true;
    case SEEN_BY_SELF:
        return thing->base.id == player_id;
    case SEEN_BY_LISTED:
        return player_id != 0 && names_player(object_prop_as_set(thing, declared->listed_in, NULL), player_id);
    case SEEN_BY_SERVER:
        break;
    }
    return false;
}

uint32_t object_props_seen_by(const object *thing, terrane_id player_id) {
    const kind *of = thing->base.kind;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < of->prop_count; i++) {
        seen |= (uint32_t)may_see(thing, &of->props[i], player_id) << i;
    }
    return seen;
}

const object_timer *object_timers(const object *thing, size_t *count_out) {
    *count_out = thing->state.timer_count;
    return thing->state.timers;
}
