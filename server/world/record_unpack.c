#include "record.h"

#define MAX_SPAN_UNITS (2 * TERRANE_WORLD_EDGE_M * TERRANE_UNITS_PER_M)

bool record_split(const name_table *names, unpacker *reader, slice value, record_parts *record_out) {
    msgpack_object root;
    if (!unpack(reader, value, &root) || root.type != MSGPACK_OBJECT_MAP) {
        return false;
    }
    record_parts record = {0};
    int64_t number;
    for (uint32_t i = 0; i < root.via.map.size; i++) {
        if (!unpack_integer(&root.via.map.ptr[i].key, 0, PART_COUNT - 1, &number)) {
            return false;
        }
        record.parts[number] = &root.via.map.ptr[i].val;
    }
    if (!unpack_integer(record.parts[PART_KIND], 0, UINT32_MAX, &number) || names_text(names, number) == NULL) {
        return false;
    }
    record.kind_number = (uint32_t)number;
    record.kind_name = names_text(names, number);
    *record_out = record;
    return true;
}

static bool unpack_triple(const msgpack_object *item, int64_t min, int64_t max, int64_t triple_out[3]) {
    return unpack_integer(unpack_at(item, 0), min, max, &triple_out[0]) &&
           unpack_integer(unpack_at(item, 1), min, max, &triple_out[1]) &&
           unpack_integer(unpack_at(item, 2), min, max, &triple_out[2]);
}

bool record_apply_pose(const record_parts *record, cell_key key, pose *at) {
    int64_t triple[3];
    if (record->parts[PART_POSITION] != NULL) {
        if (!unpack_triple(record->parts[PART_POSITION], -MAX_SPAN_UNITS, MAX_SPAN_UNITS, triple)) {
            return false;
        }
        const terrane_column corner = cell_key_corner(key);
        const terrane_position origin = {.cell = {corner.x, 0, corner.z}};
        at->position = terrane_position_add(origin, (terrane_vector){triple[0], triple[1], triple[2]});
    }
    if (record->parts[PART_ROTATION] != NULL) {
        if (!unpack_triple(record->parts[PART_ROTATION], 0, UINT16_MAX, triple)) {
            return false;
        }
        at->rotation = (terrane_rotation){(uint16_t)triple[0], (uint16_t)triple[1], (uint16_t)triple[2]};
    }
    return terrane_position_in_world(at->position);
}

static bool has_type(const prop *declared, terrane_value value) {
    if (declared->type == PROP_ID) {
        return value.type == TERRANE_NIL || value.type == TERRANE_INTEGER;
    }
    return value.type == declared->initial.type;
}

/* A value of the right type stays even if the prop's limits have since been narrowed: it may be someone's inventory. */
static void bind_to_prop(const kind *of, const char *name, field *set) {
    const prop *declared = kind_find_prop(of, name, NULL);
    terrane_value converted;
    problem ignored;
    if (declared == NULL || has_type(declared, set->value)) {
        set->declared = declared;
    } else if (prop_accept(declared, set->value, &converted, &ignored)) {
        converted = terrane_value_copy(converted);
        terrane_value_free(&set->value);
        *set = (field){.declared = declared, .name_number = set->name_number, .value = converted};
    }
}

static bool find_since(const msgpack_object *times, int64_t name_number, int64_t *since_us_out) {
    for (uint32_t i = 0; times != NULL && i < times->via.map.size; i++) {
        int64_t number;
        if (unpack_integer(&times->via.map.ptr[i].key, name_number, name_number, &number)) {
            return unpack_integer(&times->via.map.ptr[i].val, 0, INT64_MAX, since_us_out);
        }
    }
    return true;
}

static bool is_map_or_absent(const msgpack_object *item) {
    return item == NULL || (item->type == MSGPACK_OBJECT_MAP && item->via.map.size <= RECORD_MAX_FIELDS);
}

static bool apply_fields(const name_table *names, const record_parts *record, object *thing) {
    const msgpack_object *props = record->parts[PART_PROPS], *times = record->parts[PART_SINCE];
    if (!is_map_or_absent(props) || !is_map_or_absent(times)) {
        return false;
    }
    for (uint32_t i = 0; props != NULL && i < props->via.map.size; i++) {
        int64_t number, since_us = 0;
        field set = {0};
        if (!unpack_integer(&props->via.map.ptr[i].key, 0, UINT32_MAX, &number) || names_text(names, number) == NULL ||
            !find_since(times, number, &since_us) || !unpack_value(&props->via.map.ptr[i].val, &set.value)) {
            return false;
        }
        set.name_number = (uint32_t)number;
        bind_to_prop(thing->base.kind, names_text(names, number), &set);
        set.since_us = since_us;
        state_put_field(&thing->state, set);
    }
    return true;
}

static bool apply_timers(const msgpack_object *timers, object_state *state) {
    for (size_t i = 0; unpack_at(timers, i) != NULL; i++) {
        const msgpack_object *item = unpack_at(timers, i);
        object_timer timer = {0};
        if (i == OBJECT_MAX_TIMERS || !unpack_text(unpack_at(item, 0), timer.name, sizeof timer.name) ||
            !unpack_integer(unpack_at(item, 1), 0, INT64_MAX, &timer.due_us) ||
            !unpack_flag(unpack_at(item, 3), &timer.parked) || !unpack_value(unpack_at(item, 2), &timer.data)) {
            return false;
        }
        state_put_timer(state, timer);
    }
    return true;
}

static bool apply_time(const msgpack_object *item, int64_t *time_us) {
    return item == NULL || unpack_integer(item, 0, INT64_MAX, time_us);
}

static bool apply_parent(const msgpack_object *item, attachment *parent) {
    const int64_t limit = TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M;
    int64_t id, offset[3], yaw;
    if (!unpack_integer(unpack_at(item, 0), 1, INT64_MAX, &id) ||
        !unpack_triple(unpack_at(item, 1), -limit, limit, offset) ||
        !unpack_integer(unpack_at(item, 2), 0, UINT16_MAX, &yaw)) {
        return item == NULL;
    }
    *parent = (attachment){(terrane_id)id, {(int32_t)offset[0], (int32_t)offset[1], (int32_t)offset[2]}, (uint16_t)yaw};
    return true;
}

static bool apply_built(const msgpack_object *item, object_state *state) {
    int64_t number = 0;
    const bool sound = item == NULL || unpack_integer(item, 1, INT64_MAX, &number);
    state->builder = (terrane_id)number; /* Or `built_count`. */
    return sound;
}

static bool apply_account(const record_parts *record, object *thing) {
    return thing->account == NULL ||
           (unpack_text(record->parts[PART_ACCOUNT], thing->account->name, sizeof thing->account->name) &&
            unpack_flag(record->parts[PART_ONLINE], &thing->state.online) &&
            replies_unpack(record->parts[PART_REPLIES], &thing->account->replies));
}

bool record_apply(const name_table *names, const record_parts *record, cell_key key, object *thing) {
    object_state *state = &thing->state;
    state->destroyed = record->parts[PART_DESTROYED] != NULL;
    int64_t arrival = 0;
    unpack_integer(record->parts[PART_ARRIVAL], 0, ARRIVAL_NEWCOMER | ARRIVAL_UNPLACED, &arrival);
    state->newcomer = (arrival & ARRIVAL_NEWCOMER) != 0;
    state->unplaced = (arrival & ARRIVAL_UNPLACED) != 0;
    const bool sound = (object_has_base(thing) || (record->parts[PART_POSITION] != NULL && !state->destroyed)) &&
                       record_apply_pose(record, key, &state->rest) && apply_fields(names, record, thing) &&
                       apply_time(record->parts[PART_ENDS], &state->ends_us) &&
                       apply_time(record->parts[PART_SET_OUT], &state->set_out_us) &&
                       apply_timers(record->parts[PART_TIMERS], state) &&
                       apply_parent(record->parts[PART_PARENT], &state->parent) && apply_account(record, thing) &&
                       apply_built(record->parts[PART_BUILT], state);
    thing->live = state->rest;
    return sound;
}
