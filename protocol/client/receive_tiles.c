/* What the messages about ground and far objects do to the mirror and the cache. A function that returns false has
 * found the server at fault. */
#include "client/held_tile.h"
#include "client/state.h"
#include "wire/far_codec.h"

static void keep(terrane_client *client, wire_part part, terrane_tile tile, slice message) {
    tile_cache_put(&client->cache, (wire_tile_part){part, tile}, message);
}

/* Encoded as the server encodes it, so that the version is the one that the server will offer. */
static void keep_changed_ground(terrane_client *client, const terrane_ground *ground) {
    if (client->hello.caches) {
        buffer message = {0};
        wire_encode_ground(&message, ground);
        keep(client, WIRE_PART_GROUND, ground->tile, buffer_slice(&message));
        buffer_free(&message);
    }
}

static void keep_changed_far(terrane_client *client, const held_tile *held) {
    if (!client->hello.caches) {
        return;
    }
    buffer cover = {0}, message = {0};
    if (held->cover != NULL) {
        far_encode_cover(&cover, held->cover);
    }
    wire_encode_far(&message, &(wire_far){held->tile, buffer_slice(&held->far_objects), buffer_slice(&cover)});
    keep(client, WIRE_PART_OBJECTS, held->tile, buffer_slice(&message));
    buffer_free(&message);
    buffer_free(&cover);
}

static void store_far_objects(mirror *view, held_tile *held, slice objects) {
    buffer_free(&held->far_objects);
    held->far_objects = (buffer){memory_copy(objects.data, objects.size), objects.size, objects.size};
    held->objects_revision = ++view->revision;
}

static bool take_far(terrane_client *client, const wire_far *far) {
    const bool has_cover = far->tile.level == TERRANE_LEVELS - 1;
    terrane_cover cover;
    terrane_far_list objects = {0};
    if (client->login != LOGIN_WELCOMED || (has_cover && !far_decode_cover(far->cover, &cover)) ||
        !far_decode_list(far->objects, client->welcome.world.kind_count, &objects)) {
        return false;
    }
    terrane_far_list_free(&objects);
    held_tile *held = mirror_find_or_add_tile(&client->view, far->tile);
    store_far_objects(&client->view, held, far->objects);
    free(held->cover);
    held->cover = has_cover ? memory_copy(&cover, sizeof cover) : NULL;
    held->cover_revision = has_cover ? held->objects_revision : 0;
    held->cell_state = CELL_COMPLETE;
    held->has_old_objects = false;
    mirror_announce_tile(&client->view, held);
    return true;
}

static bool change_far_objects(terrane_client *client, held_tile *held, slice update) {
    const uint32_t kind_count = client->welcome.world.kind_count;
    terrane_far_list objects = {0};
    const bool ok = far_decode_list(buffer_slice(&held->far_objects), kind_count, &objects) &&
                    far_apply_list_update(update, kind_count, &objects);
    if (ok) {
        buffer encoded = {0};
        far_encode_list(&encoded, &objects);
        store_far_objects(&client->view, held, buffer_slice(&encoded));
        buffer_free(&encoded);
    }
    terrane_far_list_free(&objects);
    return ok;
}

static bool take_far_change(terrane_client *client, const wire_far *change) {
    held_tile *held = mirror_find_tile(&client->view, change->tile);
    if (held == NULL || held->cell_state != CELL_COMPLETE || held->has_old_objects) {
        return true; /* It was offered and is wanted, and will come with this change in it. */
    }
    if (change->objects.size > 0 && !change_far_objects(client, held, change->objects)) {
        return false;
    }
    if (change->cover.size > 0) {
        if (held->cover == NULL || !far_apply_cover_update(change->cover, held->cover)) {
            return false;
        }
        held->cover_revision = ++client->view.revision;
    }
    keep_changed_far(client, held);
    mirror_announce_tile(&client->view, held);
    return true;
}

/* Whether it changed what is shown. */
static bool patch_tile(terrane_client *client, held_tile *held, const height_patch *patch) {
    const bool changed = held->ground != NULL && height_patch_apply(patch, held->ground);
    if (changed) {
        keep_changed_ground(client, held->ground);
    }
    if (held->shown_ground == held->ground) {
        return changed;
    }
    return held->shown_ground != NULL && height_patch_apply(patch, held->shown_ground);
}

/* The game hears of it only once every level has changed, so it never finds a seam open. */
static void take_heights(terrane_client *client, const height_patch *patch) {
    mirror *view = &client->view;
    const uint64_t revision = ++view->revision;
    size_t cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (patch_tile(client, held, patch)) {
            held->ground_revision = revision;
        }
    }
    client->path.expected_count = 0; /* The pending inputs are predicted again, on the new ground. */
    cursor = 0;
    for (held_tile *held; (held = id_map_next(&view->tiles, &cursor)) != NULL;) {
        if (held->ground_revision == revision) {
            mirror_announce_tile(view, held);
        }
    }
}

void client_send_wants(terrane_client *client) {
    if (client->wants.count > 0 && client->login != LOGIN_NONE && !client->moving.hears_former) {
        buffer message = {0};
        wire_encode_want(&message, &client->wants);
        client_send(client, WIRE_CONTROL, buffer_slice(&message));
        buffer_free(&message);
    }
    client->wants.count = 0;
}

static bool take_whole_part(terrane_client *client, wire_server_message *message) {
    if (message->type == WIRE_FAR) {
        return take_far(client, &message->as.far);
    }
    mirror_put_ground(&client->view, message->as.ground);
    message->as.ground = NULL;
    return true;
}

static bool take_offer(terrane_client *client, const wire_offer *offer) {
    const slice kept = tile_cache_get(&client->cache, offer);
    wire_server_message message;
    if (kept.size > 0 && wire_decode_server(&client->reader, kept, &message)) {
        client->stats.cache_hits++;
        const bool ok = take_whole_part(client, &message);
        wire_server_message_free(&message);
        return ok;
    }
    client->wants.parts[client->wants.count++] = offer->of;
    if (client->wants.count == WIRE_MAX_WANTS) {
        client_send_wants(client);
    }
    return true;
}

bool client_take_tile_message(terrane_client *client, wire_server_message *message, slice packet) {
    switch (message->type) {
    case WIRE_GROUND:
        keep(client, WIRE_PART_GROUND, message->as.ground->tile, packet);
        return take_whole_part(client, message);
    case WIRE_FAR:
        keep(client, WIRE_PART_OBJECTS, message->as.far.tile, packet);
        return take_whole_part(client, message);
    case WIRE_FAR_CHANGE:
        return take_far_change(client, &message->as.far);
    case WIRE_HEIGHTS:
        take_heights(client, &message->as.heights);
        return true;
    case WIRE_OFFER:
        return take_offer(client, &message->as.offer);
    default:
        return false;
    }
}
