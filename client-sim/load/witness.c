#include "witness.h"

#include <inttypes.h>

#include "client/probe.h"
#include "private/tile.h"
#include "support/id_map.h"

#define EVERY_TICK_UNITS (60 * TERRANE_UNITS_PER_M) /* The nearest band, less what a mover and a viewer cover. */
#define LAG_UNITS (8 * TERRANE_UNITS_PER_M)         /* A walker's way while it waits for its turn. */
#define STEP_UNITS (5 * TERRANE_UNITS_PER_M / TERRANE_TICK_HZ)
#define ATTEMPTS 20

typedef struct {
    int64_t distance_units; /* At most: one that went unsent may have walked away since. */
    bool missed;
} neighbour;

static int compare_distances(const void *left, const void *right) {
    const int64_t a = ((const neighbour *)left)->distance_units, b = ((const neighbour *)right)->distance_units;
    return (a > b) - (a < b);
}

void witness_watch(const terrane_client *client, witness_notes *notes) {
    const terrane_player self = terrane_client_player(client);
    const uint64_t tick = terrane_client_tick(client);
    ARRAY(neighbour) near = {0};
    size_t cursor = 0;
    for (const terrane_object *thing; (thing = terrane_client_next_object(client, &cursor)) != NULL;) {
        if (!thing->moving || thing->id == self.id) {
            continue;
        }
        const uint64_t heard_tick = probe_mover_tick(thing), unsent_ticks = tick > heard_tick ? tick - heard_tick : 0;
        const terrane_vector apart = terrane_position_subtract(thing->position, self.confirmed.position);
        if (unsent_ticks > notes->longest_unsent_ticks) {
            notes->longest_unsent_ticks = unsent_ticks;
        }
        if (terrane_vector_within(apart, EVERY_TICK_UNITS)) {
            const int64_t seen_units = terrane_vector_length((terrane_vector){.x = apart.x, .z = apart.z});
            array_push(&near, (neighbour){seen_units + (int64_t)unsent_ticks * STEP_UNITS, unsent_ticks > 0});
        }
    }
    if (near.count > WITNESS_NEAREST) {
        qsort(near.items, near.count, sizeof *near.items, compare_distances);
    }
    for (size_t i = 0; i < near.count && i < WITNESS_NEAREST; i++) {
        notes->nearest_missed += near.items[i].missed;
    }
    array_free(&near);
    notes->ground_missing += terrane_client_ground(client, terrane_tile_at(0, self.confirmed.position)) == NULL;
}

static bool agrees(const terrane_client *client, const json_t *truth) {
    const terrane_object *seen = terrane_client_object(client, reply_id(truth));
    if (seen == NULL) {
        return false;
    }
    const terrane_vector apart = terrane_position_subtract(seen->position, reply_position(truth, "pos"));
    return seen->id == terrane_client_player(client).id || terrane_vector_within(apart, seen->moving ? LAG_UNITS : 0);
}

/* The objects on which the two disagree. One that moves may have crossed into the cell since the server looked. */
static id_list find_differences(const terrane_client *client, terrane_tile cell, const json_t *truths) {
    id_list differing = {0};
    id_map listed = {0};
    for (size_t i = 0; i < json_array_size(truths); i++) {
        json_t *truth = json_array_get(truths, i);
        id_map_put(&listed, reply_id(truth), truth);
        if (!agrees(client, truth)) {
            array_push(&differing, reply_id(truth));
        }
    }
    size_t cursor = 0;
    for (const terrane_object *seen; (seen = terrane_client_next_object(client, &cursor)) != NULL;) {
        if (seen->position.cell.x == cell.x && seen->position.cell.z == cell.z && !seen->moving &&
            seen->id != terrane_client_player(client).id && id_map_get(&listed, seen->id) == NULL) {
            array_push(&differing, seen->id);
        }
    }
    id_map_free(&listed);
    return differing;
}

static void keep_common(id_list *kept, const id_list *others) {
    for (size_t i = kept->count; i-- > 0;) {
        size_t j = 0;
        while (j < others->count && others->items[j] != kept->items[i]) {
            j++;
        }
        if (j == others->count) {
            array_swap_remove(kept, i);
        }
    }
}

/* The two look at different moments, so only what differs every time is a fault. */
static bool compare_cell(const terrane_client *client, admin_link *admin, terrane_tile cell, uint64_t *objects_out,
                         failure *why) {
    id_list suspects = {0};
    for (int attempt = 0; attempt == 0 || (attempt < ATTEMPTS && suspects.count > 0); attempt++) {
        json_t *reply = admin_link_ask(admin, why, "cell %d %d", cell.x, cell.z);
        const json_t *truths = json_object_get(reply, "objects");
        id_list differing = find_differences(client, cell, truths);
        if (attempt == 0) {
            *objects_out += json_array_size(truths);
        } else {
            keep_common(&differing, &suspects);
        }
        array_free(&suspects);
        suspects = differing;
        json_decref(reply);
        if (suspects.count > 0) {
            json_decref(admin_link_ask(admin, why, "time advance 0")); /* Answered after a tick. */
        }
    }
    if (suspects.count > 0) {
        fail_with(why, "a bot and the server disagree about object %" PRIu64 " in cell %d %d", suspects.items[0],
                  cell.x, cell.z);
    }
    array_free(&suspects);
    return !has_failed(why);
}

bool witness_compare(const terrane_client *client, admin_link *admin, uint64_t *objects_out, failure *why) {
    for (int i = 0; i < 9; i++) {
        terrane_tile cell = terrane_tile_at(0, terrane_client_player(client).confirmed.position);
        cell.x += i % 3 - 1;
        cell.z += i / 3 - 1;
        if (bounds_touch(terrane_client_world(client)->bounds, cell) &&
            !compare_cell(client, admin, cell, objects_out, why)) {
            return false;
        }
    }
    return true;
}
