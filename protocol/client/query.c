/* The calls that only read a client. */
#include <string.h>

#include "client/state.h"
#include "private/tile.h"
#include "support/integer.h"

terrane_state terrane_client_state(const terrane_client *client) {
    return client->state;
}

terrane_reason terrane_client_reason(const terrane_client *client) {
    return client->reason;
}

const char *terrane_client_reason_text(const terrane_client *client) {
    return client->reason_text != NULL ? client->reason_text : terrane_reason_text(client->reason);
}

terrane_stats terrane_client_stats(const terrane_client *client) {
    return client->stats;
}

const terrane_world *terrane_client_world(const terrane_client *client) {
    return client->welcome.player == 0 ? NULL : &client->welcome.world;
}

uint64_t terrane_client_tick(const terrane_client *client) {
    return client->tick;
}

int64_t terrane_client_world_time_us(const terrane_client *client) {
    const wire_clock *clock = &client->clock;
    const uint64_t ticks = client->tick > clock->tick ? client->tick - clock->tick : 0;
    int64_t passed_us = 0, now_us = 0;
    const bool overflows = __builtin_mul_overflow(ticks, clock->step_us, &passed_us) ||
                           __builtin_add_overflow(clock->now_us, passed_us, &now_us);
    return overflows ? INT64_MAX : now_us;
}

terrane_player terrane_client_player(const terrane_client *client) {
    const wire_own_state *own = &client->path.confirmed;
    const terrane_attachment seat = client_seat(client);
    const terrane_id walker = own->passenger ? 0 : client->welcome.player;
    return (terrane_player){
        .id = client->welcome.player,
        .predicted = client_player_body(client, prediction_body(&client->path), seat),
        .confirmed = client_player_body(client, own->body, seat),
        .pending_inputs = client->path.pending_count,
        .steered = own->vehicle != 0 ? own->vehicle : walker,
        .steered_body = prediction_body(&client->path),
        .move = client->path.move,
    };
}

uint32_t terrane_client_inputs_due(const terrane_client *client) {
    const uint32_t room = TERRANE_MAX_PENDING_INPUTS - client->path.pending_count;
    return client->state == TERRANE_PLAYING ? (uint32_t)integer_min(client->time.inputs_due, room) : 0;
}

static const terrane_ground *ground_for_scene(void *view, terrane_column column) {
    return mirror_ground_to_walk_on(view, column);
}

static const terrane_obstacles *obstacles_for_scene(void *view, terrane_column column) {
    return mirror_obstacles(view, column);
}

terrane_scene terrane_client_scene(const terrane_client *client) {
    const terrane_world *world = &client->welcome.world;
    return (terrane_scene){.context = (void *)&client->view,
                           .ground = ground_for_scene,
                           .obstacles = obstacles_for_scene,
                           .reach_units = world->collider_reach_units,
                           .sea_level_units = world->sea_level_units,
                           .bounds = world->bounds};
}

terrane_attachment terrane_object_parent(const terrane_object *object) {
    return mirror_parent(object);
}

const terrane_object *terrane_client_object(const terrane_client *client, terrane_id id) {
    return mirror_object(&client->view, id);
}

size_t terrane_client_object_count(const terrane_client *client) {
    return client->view.objects.count;
}

const terrane_object *terrane_client_next_object(const terrane_client *client, size_t *cursor) {
    return mirror_next_object(&client->view, cursor);
}

const terrane_object *terrane_client_nearest(const terrane_client *client, const char *kind, terrane_position to) {
    const terrane_object *nearest = NULL;
    int64_t nearest_units = 0;
    size_t cursor = 0;
    for (const terrane_object *object; (object = mirror_next_object(&client->view, &cursor)) != NULL;) {
        if (object->id == client->welcome.player || (kind != NULL && strcmp(object->kind->name, kind) != 0)) {
            continue;
        }
        const int64_t units = terrane_vector_length(terrane_position_subtract(object->position, to));
        if (nearest == NULL || units < nearest_units || (units == nearest_units && object->id < nearest->id)) {
            nearest = object;
            nearest_units = units;
        }
    }
    return nearest;
}

terrane_value terrane_client_prop(const terrane_client *client, const terrane_object *object, const char *name) {
    return object == NULL ? terrane_nil() : mirror_prop(object, name, terrane_client_world_time_us(client));
}

const terrane_ground *terrane_client_ground(const terrane_client *client, terrane_tile tile) {
    return mirror_ground(&client->view, tile);
}

const terrane_ground *terrane_client_next_ground(const terrane_client *client, size_t *cursor) {
    return mirror_next_ground(&client->view, cursor);
}

static bool has_tile(void *view, terrane_tile tile) {
    return mirror_has_tile(view, tile);
}

terrane_residency terrane_client_residency(const terrane_client *client) {
    return (terrane_residency){.context = (void *)&client->view, .has = has_tile};
}

static size_t missing_tiles_of_level(const terrane_client *client, int32_t level) {
    const terrane_position viewer = client->path.confirmed.body.position;
    const int32_t radius_m = client->welcome.world.radius_m[level];
    terrane_tile first, last;
    tile_range(level, viewer, radius_m, &first, &last);
    size_t missing = 0;
    for (terrane_tile tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            missing += !mirror_has_tile(&client->view, tile) && tile_wanted(tile, viewer, radius_m, false) &&
                       bounds_touch(client->welcome.world.bounds, tile);
        }
    }
    return missing;
}

size_t terrane_client_missing_tiles(const terrane_client *client) {
    if (client->state != TERRANE_PLAYING) {
        return SIZE_MAX;
    }
    size_t missing = 0;
    for (int32_t level = 0; level < TERRANE_LEVELS; level++) {
        missing += missing_tiles_of_level(client, level);
    }
    return missing;
}

terrane_position terrane_client_origin(const terrane_client *client) {
    return client->origin;
}

void terrane_client_local(const terrane_client *client, terrane_position position, float metres_out[3]) {
    const terrane_vector units = terrane_position_subtract(position, client->origin);
    metres_out[0] = (float)units.x / TERRANE_UNITS_PER_M;
    metres_out[1] = (float)units.y / TERRANE_UNITS_PER_M;
    metres_out[2] = (float)units.z / TERRANE_UNITS_PER_M;
}
