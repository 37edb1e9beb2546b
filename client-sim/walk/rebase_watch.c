#include "rebase_watch.h"

#include <xxhash.h>

#define WARNING_M 256 /* More than the player can move between two updates. */

static void census_add(census *set, terrane_id id, int sign) {
    set->count += sign;
    set->digest += (uint64_t)sign * XXH3_64bits(&id, sizeof id);
}

void rebase_watch_count(rebase_watch *watch, terrane_id id, int sign) {
    census_add(&watch->told, id, sign);
}

void rebase_watch_shift(rebase_watch *watch, terrane_vector shift) {
    watch->rebased = true;
    watch->shift = (terrane_vector){watch->shift.x + shift.x, watch->shift.y + shift.y, watch->shift.z + shift.z};
}

static terrane_vector from_origin(const terrane_client *client, terrane_position position) {
    return terrane_position_subtract(position, terrane_client_origin(client));
}

void rebase_watch_before(rebase_watch *watch, const terrane_client *client) {
    watch->rebased = false;
    watch->shift = (terrane_vector){0};
    watch->landmark_count = 0;

    const terrane_player player = terrane_client_player(client);
    const int64_t strayed_units = terrane_vector_length(from_origin(client, player.predicted.position));
    if (strayed_units < ((int64_t)watch->radius_m - WARNING_M) * TERRANE_UNITS_PER_M) {
        return;
    }
    size_t cursor = 0;
    const terrane_object *object;
    while (watch->landmark_count < JOURNAL_MAX_LANDMARKS && (object = terrane_client_next_object(client, &cursor))) {
        if (!object->moving && object->id != player.id) {
            watch->notes->landmarks[watch->landmark_count++] =
                (landmark){object->id, from_origin(client, object->position)};
        }
    }
}

static bool floats_are_nearest(const terrane_client *client, terrane_position position) {
    const terrane_vector exact = from_origin(client, position);
    float local[3];
    terrane_client_local(client, position, local);
    return local[0] == (float)exact.x / TERRANE_UNITS_PER_M && local[1] == (float)exact.y / TERRANE_UNITS_PER_M &&
           local[2] == (float)exact.z / TERRANE_UNITS_PER_M;
}

/* If every landmark moved by the same announced shift, the distance between any two of them is unchanged. */
static void compare_landmark(rebase_watch *watch, const terrane_client *client, const landmark *before) {
    const terrane_vector expected = {before->from_origin.x - watch->shift.x, before->from_origin.y - watch->shift.y,
                                     before->from_origin.z - watch->shift.z};
    const terrane_object *object = terrane_client_object(client, before->id);
    if (!object) {
        const terrane_position place = terrane_position_add(terrane_client_origin(client), expected);
        watch->notes->objects_lost += terrane_client_ground(client, terrane_tile_at(0, place)) != NULL;
    } else if (!object->moving) {
        const terrane_vector found = from_origin(client, object->position);
        watch->notes->objects_compared++;
        watch->notes->objects_shifted += found.x != expected.x || found.y != expected.y || found.z != expected.z;
        watch->notes->floats_wrong += !floats_are_nearest(client, object->position);
    }
}

void rebase_watch_after(rebase_watch *watch, const terrane_client *client) {
    if (!watch->rebased) {
        return;
    }
    census held = {0};
    size_t cursor = 0;
    for (const terrane_object *object; (object = terrane_client_next_object(client, &cursor));) {
        census_add(&held, object->id, 1);
    }
    watch->notes->rebases++;
    watch->notes->miscounts += held.count != watch->told.count || held.digest != watch->told.digest;
    for (size_t i = 0; i < watch->landmark_count; i++) {
        compare_landmark(watch, client, &watch->notes->landmarks[i]);
    }
}
