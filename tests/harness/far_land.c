#include "far_land.h"

#include <stdio.h>
#include <string.h>

#include "far_tile.h"
#include "private/far.h"
#include "support/id_map.h"
#include "txn.h"

static const char world_lua[] =
    "world({ name = 'far', seed = 7, spawn = { x = 64, z = 64 }, radii = { 200, 700, 2000 }, sea_level = -100 })\n"
    "terrain({ height = 10, layers = { { size = 256, amplitude = 6 } } })\n"
    "kind('player', { body = { speed = 20 } })\n"
    "kind('stone')\n"
    "kind('walker', { route = { speed = 4, stops = { { x = 0, z = 0 }, { x = 50, z = 0 } } } })\n"
    "kind('tree', { far = { cover = 'forest', shapes = { { shape = 'cone', radius = 2, height = 9 } } } })\n"
    "kind('hut', { far = { shapes = { { shape = 'box', size = { x = 20, y = 4, z = 20 } } } } })\n"
    "kind('tower', { far = { level = 2, shapes = { { shape = 'box', size = { x = 4, y = 40, z = 4 } } } } })\n";

harness *far_land_create(uint64_t seed, const char *more_lua) {
    char *text = NULL;
    assert_true(asprintf(&text, "%s%s", world_lua, more_lua) > 0);
    harness *rig = harness_create(
        (harness_def){.seed = seed, .world_lua = text, .rules_lua = "terrane.on_action('ping', {}, function() end)"});
    free(text);
    return rig;
}

static void run_edit(void *edit, txn *tx) {
    txn_edit_ground(tx, edit);
}

static void finish_edit(void *edit, const char *refusal) {
    free(edit);
    assert_null(refusal);
}

void far_land_raise(harness *rig, double x, double z, double radius_m, double by_m) {
    ground_edit edit = {.type = GROUND_RAISE,
                        .radius_units = (int64_t)(radius_m * TERRANE_UNITS_PER_M),
                        .raise_units = (int64_t)(by_m * TERRANE_UNITS_PER_M)};
    assert_int_equal(terrane_position_from_metres((double[]){x, 0, z}, &edit.centre), TERRANE_OK);
    world_submit(game_world(harness_game(rig)), (world_job){memory_copy(&edit, sizeof edit), run_edit, finish_edit});
}

static void take_reply(void *id_out, const json_t *reply) {
    if (!json_is_true(json_object_get(reply, "ok"))) {
        fail_msg("%s", json_string_value(json_object_get(reply, "error")));
    }
    if (id_out) {
        *(terrane_id *)id_out = harness_object_id(json_object_get(reply, "object"));
    }
}

void far_land_order(harness *rig, terrane_id *id_out, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    admin_run(game_admin(harness_game(rig)), (slice){(const uint8_t *)line, strlen(line)}, take_reply, id_out);
}

static void add_far_objects(picture *out, const terrane_client *client, const terrane_drawn_tile *drawn) {
    const int64_t size_m = terrane_tile_size_m(drawn->tile.level), half = TERRANE_FAR_TILE_STEPS / 2;
    terrane_far_list objects = terrane_client_far_objects(client, drawn->tile);
    for (size_t i = 0; i < objects.count; i++) {
        const terrane_far_object thing = objects.items[i];
        if (!(drawn->layout.child_mask >> terrane_far_object_child(thing) & 1)) {
            array_push(out, (drawn_object){terrane_client_world(client)->kinds[thing.kind].name,
                                           drawn->tile.x * size_m + (thing.x * size_m + half) / TERRANE_FAR_TILE_STEPS,
                                           drawn->tile.z * size_m + (thing.z * size_m + half) / TERRANE_FAR_TILE_STEPS,
                                           drawn->tile.level});
        }
    }
    terrane_far_list_free(&objects);
}

static int64_t nearest_m(int64_t units) {
    return terrane_floor_div(units + TERRANE_UNITS_PER_M / 2, TERRANE_UNITS_PER_M);
}

picture picture_take(const terrane_client *client) {
    picture drawn = {0};
    size_t cursor = 0;
    for (terrane_drawn_tile tile; terrane_client_next_drawn(client, &cursor, &tile);) {
        add_far_objects(&drawn, client, &tile);
    }
    cursor = 0;
    for (const terrane_object *thing; (thing = terrane_client_next_object(client, &cursor));) {
        const terrane_vector at = terrane_position_units(thing->position);
        if (terrane_client_draws(client, thing)) {
            array_push(&drawn, (drawn_object){thing->kind->name, nearest_m(at.x), nearest_m(at.z), 0});
        }
    }
    return drawn;
}

size_t picture_count(const picture *drawn, const char *kind_name, int64_t x_m, int64_t z_m, int64_t within_m) {
    size_t count = 0;
    for (size_t i = 0; i < drawn->count; i++) {
        const drawn_object *thing = &drawn->items[i];
        count += llabs(thing->x_m - x_m) <= within_m && llabs(thing->z_m - z_m) <= within_m &&
                 strcmp(thing->kind, kind_name) == 0;
    }
    return count;
}

size_t count_drawn(const harness_client *who, const char *kind_name, int64_t x_m, int64_t z_m, int64_t within_m) {
    picture drawn = picture_take(who->client);
    const size_t count = picture_count(&drawn, kind_name, x_m, z_m, within_m);
    array_free(&drawn);
    return count;
}

int32_t drawn_level_at(const terrane_client *client, int64_t x_m, int64_t z_m) {
    const terrane_position at =
        terrane_position_from_units((terrane_vector){x_m * TERRANE_UNITS_PER_M, 0, z_m * TERRANE_UNITS_PER_M});
    const terrane_residency residency = terrane_client_residency(client);
    int32_t level = TERRANE_LEVELS;
    while (level > 0 && residency.has(residency.context, terrane_tile_at(level - 1, at))) {
        level--;
    }
    return level;
}

/* `coarse` is of the same level as `fine`, or a higher one. */
static void assert_samples_agree(const terrane_ground *fine, const terrane_ground *coarse) {
    const int32_t level = fine->tile.level, quads = terrane_tile_quads(level);
    const int64_t coarse_quads = terrane_tile_quads(coarse->tile.level);
    const int32_t stride = terrane_tile_spacing_m(coarse->tile.level) / terrane_tile_spacing_m(level);
    const int32_t first = stride == 1 ? -1 : 0, last = quads - first;
    const int64_t shift_x = (int64_t)fine->tile.x * quads / stride - coarse->tile.x * coarse_quads;
    const int64_t shift_z = (int64_t)fine->tile.z * quads / stride - coarse->tile.z * coarse_quads;
    for (int32_t row = first; row <= last; row += stride) {
        const int64_t z = shift_z + row / stride;
        for (int32_t column = first; z >= -1 && z <= coarse_quads + 1 && column <= last; column += stride) {
            const int64_t x = shift_x + column / stride;
            if (x >= -1 && x <= coarse_quads + 1) {
                assert_int_equal(terrane_ground_sample(fine, column, row),
                                 terrane_ground_sample(coarse, (int32_t)x, (int32_t)z));
            }
        }
    }
}

void assert_ground_is_one_surface(const terrane_client *client) {
    id_map drawn = {0};
    size_t cursor = 0, hidden_sixteenths = 0, children = 0;
    for (terrane_drawn_tile each; terrane_client_next_drawn(client, &cursor, &each);) {
        id_map_put(&drawn, terrane_tile_key(each.tile), memory_copy(&each, sizeof each));
        hidden_sixteenths += (size_t)__builtin_popcount(each.layout.child_mask);
    }
    cursor = 0;
    for (const terrane_drawn_tile *each; (each = id_map_next(&drawn, &cursor));) {
        const terrane_tile tile = each->tile;
        const terrane_ground *ground = terrane_client_ground(client, tile);
        if (tile.level < TERRANE_LEVELS - 1) {
            const terrane_drawn_tile *parent = id_map_get(&drawn, terrane_tile_key(terrane_tile_parent(tile)));
            assert_true(parent && (parent->layout.child_mask >> terrane_tile_child_index(tile) & 1));
            assert_samples_agree(ground, terrane_client_ground(client, terrane_tile_parent(tile)));
            children++;
        }
        const terrane_tile neighbours[] = {{tile.level, tile.x + 1, tile.z}, {tile.level, tile.x, tile.z + 1}};
        for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
            if (id_map_get(&drawn, terrane_tile_key(neighbours[i]))) {
                assert_samples_agree(ground, terrane_client_ground(client, neighbours[i]));
            }
        }
    }
    assert_int_equal(hidden_sixteenths, children);
    cursor = 0;
    for (void *each; (each = id_map_next(&drawn, &cursor));) {
        free(each);
    }
    id_map_free(&drawn);
}

static void assert_far_tile_is_true(const terrane_client *client, const far_tile *truth) {
    const terrane_tile tile = truth->ground->tile;
    terrane_far_list objects = terrane_client_far_objects(client, tile);
    assert_int_equal(objects.count, truth->objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        assert_int_equal(far_object_compare(&objects.items[i], &truth->objects.items[i]), 0);
    }
    terrane_far_list_free(&objects);
    if (tile.level == TERRANE_LEVELS - 1) {
        assert_memory_equal(terrane_client_lineage(client, tile).cover, &truth->cover, sizeof truth->cover);
    }
}

void assert_horizon_is_true(const harness *rig, const harness_client *who) {
    assert_int_equal(terrane_client_missing_tiles(who->client), 0);
    const world *w = game_world(harness_game(rig));
    const disk_view view = fake_disk_view(harness_disk(rig));
    problem why;
    size_t cursor = 0;
    for (terrane_drawn_tile drawn; terrane_client_next_drawn(who->client, &cursor, &drawn);) {
        far_tile truth = {0};
        if (drawn.tile.level > 0) {
            assert_true(far_tile_make(w, &view, drawn.tile, &truth, &why));
            assert_far_tile_is_true(who->client, &truth);
        } else {
            truth.ground = terrane_ground_create(drawn.tile);
            assert_true(content_ground(world_content(w), truth.ground, &why) &&
                        horizon_add_earthworks(&view, truth.ground, &why));
        }
        const terrane_ground *ground = terrane_client_ground(who->client, drawn.tile);
        const size_t side = (size_t)terrane_tile_quads(drawn.tile.level) + 3;
        if (ground) {
            assert_memory_equal(ground->heights, truth.ground->heights, side * side * sizeof(int32_t));
        }
        far_tile_free(&truth);
    }
}
