#include <jansson.h>
#include <math.h>
#include <string.h>

#include "places.h"
#include "support/memory.h"
#include "terrane/mesh.h"
#include "wire/far_codec.h"

#define KINDS 3
#define MAX_TILES 16
#define HASH_PRIME 1000000007
#define SUM_TOLERANCE 50

typedef struct {
    const json_t *given;
    terrane_ground *ground;
    terrane_far_list objects;
    terrane_cover cover;
} held_tile;

typedef struct {
    json_t *file;
    terrane_kind kinds[KINDS];
    held_tile tiles[MAX_TILES];
    size_t tile_count;
    uint8_t bytes[2048];
} view;

static int64_t item(const json_t *array, size_t index) {
    assert_true(json_is_integer(json_array_get(array, index)));
    return json_integer_value(json_array_get(array, index));
}

static slice from_hex(view *v, const json_t *text) {
    const size_t size = json_string_length(text) / 2;
    assert_true(size <= sizeof v->bytes);
    for (size_t i = 0; i < size; i++) {
        const char *digits = json_string_value(text) + 2 * i;
        v->bytes[i] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    }
    return (slice){v->bytes, size};
}

static int32_t published_heights(const void *context, int64_t x_m, int64_t z_m) {
    (void)context;
    const int64_t mixed = ((x_m & 65535) * 7919 + (z_m & 65535) * 28657) % 65521;
    return (int32_t)(mixed * mixed % 65521 % 397 + 23 * llabs(((x_m + 3 * z_m) & 2047) - 1024) - 4000);
}

static void load_tile(view *v, const json_t *given) {
    assert_true(v->tile_count < MAX_TILES);
    held_tile *held = &v->tiles[v->tile_count++];
    const json_t *at = json_object_get(given, "tile");
    const terrane_tile tile = {(int32_t)item(at, 0), (int32_t)item(at, 1), (int32_t)item(at, 2)};
    *held = (held_tile){.given = given, .ground = place_ground(tile, published_heights, NULL)};
    if (tile.level > 0) {
        assert_true(far_decode_list(from_hex(v, json_object_get(given, "objects")), KINDS, &held->objects));
        assert_true(
            far_apply_list_update(from_hex(v, json_object_get(given, "objects_change")), KINDS, &held->objects));
    }
    if (tile.level == 2) {
        assert_true(far_decode_cover(from_hex(v, json_object_get(given, "cover")), &held->cover));
        assert_true(far_apply_cover_update(from_hex(v, json_object_get(given, "cover_change")), &held->cover));
    }
}

static int load_view(void **state) {
    view *v = *state = memory_zeroed(1, sizeof *v);
    v->file = json_load_file(TESTING_SOURCE_DIR "/protocol/vectors/mesh.json", 0, NULL);
    for (size_t i = 0; i < KINDS; i++) {
        const slice shape = from_hex(v, json_array_get(json_object_get(v->file, "shapes"), i));
        assert_true(far_decode_shape(shape, &v->kinds[i].far_shape));
    }
    const json_t *tiles = json_object_get(v->file, "tiles");
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        load_tile(v, json_array_get(tiles, i));
    }
    return v->tile_count > 0 ? 0 : -1;
}

static int free_view(void **state) {
    view *v = *state;
    for (size_t i = 0; i < v->tile_count; i++) {
        terrane_ground_destroy(v->tiles[i].ground);
        terrane_far_list_free(&v->tiles[i].objects);
    }
    for (size_t i = 0; i < KINDS; i++) {
        far_shape_free(&v->kinds[i].far_shape);
    }
    json_decref(v->file);
    free(v);
    return 0;
}

static const held_tile *find(const view *v, terrane_tile tile) {
    for (size_t i = 0; i < v->tile_count; i++) {
        if (memcmp(&v->tiles[i].ground->tile, &tile, sizeof tile) == 0) {
            return &v->tiles[i];
        }
    }
    return NULL;
}

static bool has_tile(void *context, terrane_tile tile) {
    return find(context, tile) != NULL;
}

static const terrane_ground *ground_of(void *context, terrane_tile tile) {
    return has_tile(context, tile) ? find(context, tile)->ground : NULL;
}

/* From `exact_count` on, the numbers need only come near. */
static void check(const held_tile *held, const char *key, const int64_t *numbers, size_t count, size_t exact_count) {
    for (size_t i = 0; i < count; i++) {
        if (llabs(numbers[i] - item(json_object_get(held->given, key), i)) > (i < exact_count ? 0 : SUM_TOLERANCE)) {
            const terrane_tile tile = held->ground->tile;
            fail_msg("tile %d %d %d has %lld as number %zu of its %s", tile.level, tile.x, tile.z,
                     (long long)numbers[i], i, key);
        }
    }
}

static void check_mesh(const held_tile *held, const char *key, terrane_mesh mesh) {
    int64_t hash = 0;
    double sums[6] = {0};
    for (size_t i = 0; i < mesh.index_count; i++) {
        hash = (hash * 31 + mesh.indices[i]) % HASH_PRIME;
    }
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const terrane_colour colour = mesh.colours[i];
        hash = (hash * 31 + (colour.red << 16 | colour.green << 8 | colour.blue)) % HASH_PRIME;
        for (size_t axis = 0; axis < 3; axis++) {
            sums[axis] += (double)(1 + i % 3) * mesh.positions[3 * i + axis];
            sums[3 + axis] += (double)(1 + i % 3) * mesh.normals[3 * i + axis];
        }
    }
    int64_t numbers[9] = {mesh.vertex_count, mesh.index_count, hash};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        numbers[3 + i] = llround(1000 * sums[i]);
    }
    terrane_mesh_free(&mesh);
    check(held, key, numbers, COUNT_OF(numbers), 3);
}

static void check_tile(view *v, const held_tile *held, terrane_layout layout) {
    int64_t numbers[9] = {layout.child_mask};
    for (size_t i = 0; i < 4; i++) {
        numbers[1 + i] = layout.edge_level[i];
        numbers[5 + i] = layout.corner_level[i];
    }
    check(held, "layout", numbers, COUNT_OF(numbers), COUNT_OF(numbers));

    terrane_lineage lineage = {.sea_level_units = json_integer_value(json_object_get(v->file, "sea"))};
    const held_tile *ancestor = held;
    for (; ancestor->ground->tile.level < 2; ancestor = find(v, terrane_tile_parent(ancestor->ground->tile))) {
        lineage.grounds[ancestor->ground->tile.level] = ancestor->ground;
    }
    lineage.grounds[2] = ancestor->ground;
    lineage.cover = &ancestor->cover;
    check_mesh(held, "terrain_mesh", terrane_mesh_terrain(&lineage, layout));
    check_mesh(held, "water_mesh", terrane_mesh_water(held->ground, layout, lineage.sea_level_units));
    if (held->ground->tile.level > 0) {
        check_mesh(held, "objects_mesh", terrane_mesh_objects(held->ground, layout, &held->objects, v->kinds, KINDS));
    }
}

static void the_published_tiles_give_the_published_meshes(void **state) {
    view *v = *state;
    for (const held_tile *held = v->tiles; held < v->tiles + v->tile_count; held++) {
        terrane_layout layout;
        if (terrane_tile_layout(held->ground->tile, &(terrane_residency){v, has_tile}, &layout)) {
            check_tile(v, held, layout);
        } else {
            assert_null(json_object_get(held->given, "layout"));
        }
    }
}

static void the_published_probes_see_the_published_sky(void **state) {
    view *v = *state;
    const json_t *bounds = json_object_get(v->file, "bounds"), *probes = json_object_get(v->file, "probes");
    const terrane_skyline skyline = {
        v, ground_of, {item(bounds, 0), item(bounds, 1), item(bounds, 2), item(bounds, 3)}};
    assert_true(json_array_size(probes) > 0);
    for (size_t i = 0; i < json_array_size(probes); i++) {
        const json_t *probe = json_array_get(probes, i);
        uint8_t sky = 0;
        const terrane_position place = place_at(item(probe, 0) * METRE, item(probe, 1) * METRE);
        const bool is_ready = terrane_sky_visibility(&skyline, place, &sky) == TERRANE_OK;
        assert_int_equal(is_ready ? sky : -1, item(probe, 2));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_published_tiles_give_the_published_meshes),
                                       cmocka_unit_test(the_published_probes_see_the_published_sky)};
    return cmocka_run_group_tests(tests, load_view, free_view);
}
