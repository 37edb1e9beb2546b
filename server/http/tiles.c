/* The map's ground and far objects, which the browser draws. They are made on the connection's thread, so they take
 * nothing from the loop or from the workers that players wait for. */
#include "far_tile.h"
#include "http_request.h"

#define BLOCK_QUADS 64 /* A map tile is 2 x 2 blocks, and at the finest spacing a block is a column. */
#define BLOCK_SIDE (BLOCK_QUADS + 3)
#define TILE_QUADS (2 * BLOCK_QUADS)
#define TILE_SIDE (TILE_QUADS + 3)
#define MAX_ZOOM_OUT 21 /* At which a few tiles cover the largest world. */
#define REST_PER_WORK 2 /* So that all maps together take about a third of one core. */
#define MAX_REST_MS 50  /* So that a full queue does not hold up a stop. */

typedef struct {
    disk_read read;
    http_request *request;
    terrane_tile tile; /* For heights, its level is the doublings of the lattice's spacing. */
    bool made;
    problem why;
} tile_order;

static void make_in_turn(tile_order *order) {
    http_request *request = order->request;
    uv_mutex_lock(request->drawing);
    const uint64_t started_ns = uv_hrtime();
    request->def->storage.read_now(request->def->storage.context, &order->read);
    const uint64_t rest_ms = (uv_hrtime() - started_ns) * REST_PER_WORK / 1000000;
    uv_sleep((unsigned)(rest_ms < MAX_REST_MS ? rest_ms : MAX_REST_MS));
    uv_mutex_unlock(request->drawing);
    if (!order->made) {
        http_refuse(request, MHD_HTTP_INTERNAL_SERVER_ERROR, order->why.text);
    }
}

static bool read_index(http_request *request, const char *name, int64_t min_units, int64_t max_units, int64_t size_m,
                       int32_t *index_out) {
    const int64_t size_units = size_m * TERRANE_UNITS_PER_M;
    int64_t index = 0;
    const bool is_in_world = http_integer(request, name, terrane_floor_div(min_units, size_units),
                                          terrane_floor_div(max_units, size_units), &index);
    *index_out = (int32_t)index;
    return is_in_world;
}

static bool read_place(tile_order *order, int64_t size_m) {
    const terrane_bounds bounds = content_get_settings(world_content(order->request->def->w))->bounds;
    return read_index(order->request, "x", bounds.min_x, bounds.max_x, size_m, &order->tile.x) &&
           read_index(order->request, "z", bounds.min_z, bounds.max_z, size_m, &order->tile.z);
}

/* Only the finest has what rules did to the ground. */
static bool sample_block(tile_order *order, const disk_view *view, int32_t x, int32_t z, int32_t *heights_out) {
    const int32_t spacing_m = TERRANE_LATTICE_M << order->tile.level;
    const sample_grid grid = {((int64_t)x * BLOCK_QUADS - 1) * spacing_m, ((int64_t)z * BLOCK_QUADS - 1) * spacing_m,
                              spacing_m, BLOCK_SIDE};
    return content_heights(world_content(order->request->def->w), grid, heights_out, &order->why) &&
           (order->tile.level > 0 ||
            horizon_add_earthworks(view, &(terrane_ground){{0, x, z}, heights_out}, &order->why));
}

/* Big-endian height steps, row by row, with an apron as in terrane_ground. */
static void make_heights(disk_read *read, const disk_view *view) {
    tile_order *order = (tile_order *)read;
    uint8_t *out = buffer_extend(&order->request->body, sizeof(int32_t) * TILE_SIDE * TILE_SIDE);
    for (int32_t block = 0; block < 4; block++) {
        const int32_t across = block % 2, down = block / 2;
        int32_t heights[BLOCK_SIDE * BLOCK_SIDE];
        if (!sample_block(order, view, 2 * order->tile.x + across, 2 * order->tile.z + down, heights)) {
            return;
        }
        for (int32_t i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) {
            const int32_t at =
                (down * BLOCK_QUADS + i / BLOCK_SIDE) * TILE_SIDE + across * BLOCK_QUADS + i % BLOCK_SIDE;
            bytes_write_big(out + (size_t)at * sizeof(int32_t), (uint32_t)heights[i], sizeof(int32_t));
        }
    }
    order->made = true;
}

static bool read_level(tile_order *order, int64_t min, int64_t max) {
    int64_t level = 0;
    const bool is_known = http_integer(order->request, "level", min, max, &level);
    order->tile.level = (int32_t)level;
    return is_known;
}

void http_serve_heights(http_request *request) {
    tile_order order = {.read.run = make_heights, .request = request};
    if (read_level(&order, 0, MAX_ZOOM_OUT) &&
        read_place(&order, (int64_t)TILE_QUADS * TERRANE_LATTICE_M << order.tile.level)) {
        make_in_turn(&order);
    }
}

/* Five numbers for each object, as terrane_far_object has them, and at level 2 a digit for each sample of the cover. */
static void make_far(disk_read *read, const disk_view *view) {
    tile_order *order = (tile_order *)read;
    buffer *out = &order->request->body;
    far_tile made;
    order->made = far_tile_make(order->request->def->w, view, order->tile, &made, &order->why);
    buffer_print(out, "{\"objects\":[");
    for (size_t i = 0; i < made.objects.count; i++) {
        const terrane_far_object thing = made.objects.items[i];
        buffer_print(out, "%s[%u,%u,%u,%u,%u]", i > 0 ? "," : "", thing.kind, thing.x, thing.z, thing.yaw, thing.scale);
    }
    buffer_print(out, "],\"cover\":\"");
    for (size_t i = 0; order->tile.level == 2 && i < sizeof made.cover.samples; i++) {
        *buffer_extend(out, 1) = (uint8_t)('0' + made.cover.samples[i]);
    }
    buffer_print(out, "\"}");
    far_tile_free(&made);
}

void http_serve_far(http_request *request) {
    tile_order order = {.read.run = make_far, .request = request};
    if (read_level(&order, 1, 2) && read_place(&order, terrane_tile_size_m(order.tile.level))) {
        make_in_turn(&order);
    }
}
