/* The calls that tell a game which tiles to draw, and with what. */
#include <string.h>

#include "client/held_tile.h"
#include "client/state.h"
#include "wire/far_codec.h"

static const held_tile *find_shown(const terrane_client *client, terrane_tile tile) {
    const held_tile *held = mirror_find_tile(&client->view, tile);
    return held != NULL && held->shown ? held : NULL;
}

static const held_tile *shown_parent(const terrane_client *client, const held_tile *held) {
    return held->tile.level < TERRANE_LEVELS - 1 ? find_shown(client, terrane_tile_parent(held->tile)) : NULL;
}

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t terrain_revision(const terrane_client *client, const held_tile *held) {
    uint64_t revision = 0;
    for (; held != NULL; held = shown_parent(client, held)) {
        revision = later(revision, later(held->ground_revision, held->cover_revision));
    }
    return revision;
}

bool terrane_client_next_drawn(const terrane_client *client, size_t *cursor, terrane_drawn_tile *drawn_out) {
    const terrane_residency residency = terrane_client_residency(client);
    for (const held_tile *held; (held = id_map_next(&client->view.tiles, cursor)) != NULL;) {
        terrane_layout layout;
        if (terrane_tile_layout(held->tile, &residency, &layout)) {
            *drawn_out = (terrane_drawn_tile){.tile = held->tile,
                                              .layout = layout,
                                              .terrain_revision = terrain_revision(client, held),
                                              .objects_revision = later(held->ground_revision, held->objects_revision)};
            return true;
        }
    }
    return false;
}

bool terrane_client_draws(const terrane_client *client, const terrane_object *object) {
    const held_tile *held = find_shown(client, terrane_tile_at(0, object->position));
    while (held != NULL && held->tile.level < TERRANE_LEVELS - 1) {
        held = shown_parent(client, held);
    }
    return held != NULL || object->id == client->welcome.player;
}

terrane_lineage terrane_client_lineage(const terrane_client *client, terrane_tile tile) {
    terrane_lineage lineage = {.sea_level_units = client->welcome.world.sea_level_units};
    for (const held_tile *held = find_shown(client, tile); held != NULL; held = shown_parent(client, held)) {
        lineage.grounds[held->tile.level] = held->shown_ground;
        lineage.cover = held->cover;
    }
    return lineage;
}

terrane_far_list terrane_client_far_objects(const terrane_client *client, terrane_tile tile) {
    const held_tile *held = tile.level > 0 ? find_shown(client, tile) : NULL;
    terrane_far_list objects = {0};
    if (held != NULL) { /* They were checked when they came. */
        (void)far_decode_list(buffer_slice(&held->far_objects), UINT32_MAX, &objects);
    }
    return objects;
}

static const terrane_ground *ground_for_skyline(void *view, terrane_tile tile) {
    return mirror_ground(view, tile);
}

terrane_skyline terrane_client_skyline(const terrane_client *client) {
    return (terrane_skyline){
        .context = (void *)&client->view, .ground = ground_for_skyline, .bounds = client->welcome.world.bounds};
}

size_t terrane_client_save_cache(const terrane_client *client, void *out, size_t capacity) {
    buffer saved = {0};
    tile_cache_save(&client->cache, &saved);
    const size_t size = saved.size;
    if (size <= capacity) {
        memcpy(out, saved.data, size);
    }
    buffer_free(&saved);
    return size;
}

terrane_status terrane_client_restore_cache(terrane_client *client, const void *saved, size_t size) {
    return tile_cache_restore(&client->cache, (slice){saved, size}) ? TERRANE_OK : TERRANE_ERR_INVALID;
}
