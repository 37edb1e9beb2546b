#include "state.h"

#include <string.h>
#include <xxhash.h>

#include "wire/pack.h"

int64_t time_add(int64_t time_us, int64_t delay_us) {
    int64_t sum_us;
    if (time_us == TIME_NEVER || __builtin_add_overflow(time_us, delay_us, &sum_us)) {
        return time_us == TIME_NEVER || delay_us > 0 ? TIME_NEVER : INT64_MIN;
    }
    return sum_us;
}

bool pose_equal(pose a, pose b) {
    return terrane_position_equal(a.position, b.position) && a.rotation.yaw == b.rotation.yaw &&
           a.rotation.pitch == b.rotation.pitch && a.rotation.roll == b.rotation.roll;
}

object_state state_of_base(const base_object *base) {
    return (object_state){
        .rest = {base->position, base->rotation}, .set_out_us = base->set_out_us, .ends_us = TIME_NEVER};
}

object_state state_copy(const object_state *state) {
    object_state copy = *state;
    copy.fields = state->field_count ? memory_copy(state->fields, state->field_count * sizeof(field)) : NULL;
    for (size_t i = 0; i < state->field_count; i++) {
        copy.fields[i].value = terrane_value_copy(state->fields[i].value);
    }
    copy.timers = state->timer_count ? memory_copy(state->timers, state->timer_count * sizeof(object_timer)) : NULL;
    for (size_t i = 0; i < state->timer_count; i++) {
        copy.timers[i].data = terrane_value_copy(state->timers[i].data);
    }
    return copy;
}

void state_free(object_state *state) {
    for (size_t i = 0; i < state->field_count; i++) {
        terrane_value_free(&state->fields[i].value);
    }
    for (size_t i = 0; i < state->timer_count; i++) {
        terrane_value_free(&state->timers[i].data);
    }
    free(state->fields);
    free(state->timers);
    state->fields = NULL;
    state->timers = NULL;
    state->field_count = state->timer_count = 0;
}

const field *state_find_field(const object_state *state, const prop *declared) {
    for (size_t i = 0; i < state->field_count; i++) {
        if (state->fields[i].declared == declared) {
            return &state->fields[i];
        }
    }
    return NULL;
}

void state_remove_field(object_state *state, uint32_t name_number) {
    for (size_t i = 0; i < state->field_count; i++) {
        if (state->fields[i].name_number == name_number) {
            terrane_value_free(&state->fields[i].value);
            state->fields[i] = state->fields[--state->field_count];
            return;
        }
    }
}

void state_put_field(object_state *state, field owned) {
    state_remove_field(state, owned.name_number);
    state->fields = memory_resize(state->fields, state->field_count + 1U, sizeof(field));
    state->fields[state->field_count++] = owned;
}

bool field_is_stored(const field *set) {
    return set->declared == NULL || !set->declared->ephemeral;
}

int64_t field_reset_us(const field *set) {
    const bool resets = set->declared != NULL && set->declared->reset_after_us > 0;
    return resets ? time_add(set->since_us, set->declared->reset_after_us) : TIME_NEVER;
}

void state_remove_timer(object_state *state, const char *name) {
    for (size_t i = 0; i < state->timer_count; i++) {
        if (strcmp(state->timers[i].name, name) == 0) {
            terrane_value_free(&state->timers[i].data);
            memmove(&state->timers[i], &state->timers[i + 1], (--state->timer_count - i) * sizeof(object_timer));
            return;
        }
    }
}

void state_put_timer(object_state *state, object_timer owned) {
    state_remove_timer(state, owned.name);
    state->timers = memory_resize(state->timers, state->timer_count + 1U, sizeof(object_timer));
    size_t at = state->timer_count++;
    for (; at > 0 && strcmp(state->timers[at - 1].name, owned.name) > 0; at--) {
        state->timers[at] = state->timers[at - 1];
    }
    state->timers[at] = owned;
}

const object_timer *state_next_timer(const object_state *state) {
    const object_timer *next = NULL;
    for (size_t i = 0; i < state->timer_count; i++) {
        const object_timer *timer = &state->timers[i];
        if (!timer->parked && (next == NULL || timer->due_us < next->due_us)) {
            next = timer;
        }
    }
    return next;
}

static int64_t earliest_due_us(const object_state *state, bool stored_only) {
    const object_timer *timer = state_next_timer(state);
    int64_t due_us = timer != NULL && timer->due_us < state->ends_us ? timer->due_us : state->ends_us;
    for (size_t i = 0; i < state->field_count; i++) {
        const int64_t reset_us = field_reset_us(&state->fields[i]);
        if (reset_us < due_us && (!stored_only || field_is_stored(&state->fields[i]))) {
            due_us = reset_us;
        }
    }
    return due_us;
}

int64_t state_due_us(const object_state *state) {
    return earliest_due_us(state, false);
}

int64_t state_stored_due_us(const object_state *state) {
    return earliest_due_us(state, true);
}

uint64_t index_key_of_prop(const char *prop_name, terrane_value value) {
    buffer packed = {0};
    pack_text(&packed, prop_name);
    pack_value(&packed, value);
    const uint64_t hash = XXH64(packed.data, packed.size, 0);
    buffer_free(&packed);
    return hash | UINT64_C(1) << 63; /* Clear of the keys that the world itself uses. */
}

void state_index_keys(const object_state *state, index_keys *keys_out) {
    keys_out->count = 0;
    if (state->online) {
        keys_out->items[keys_out->count++] = INDEX_ONLINE;
    }
    for (size_t i = 0; i < state->timer_count; i++) {
        if (state->timers[i].parked) {
            keys_out->items[keys_out->count++] = INDEX_PARKED;
            break;
        }
    }
    for (size_t i = 0; i < state->field_count; i++) {
        const field *set = &state->fields[i];
        if (set->declared != NULL && set->declared->indexed) {
            keys_out->items[keys_out->count++] = index_key_of_prop(set->declared->name, set->value);
        }
    }
}

bool index_keys_contain(const index_keys *keys, uint64_t key) {
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i] == key) {
            return true;
        }
    }
    return false;
}
