/* What the map knows of the world as a whole, and what moves in it. The loop only copies; the printing is done here. */
#include <inttypes.h>
#include <string.h>

#include "http_request.h"
#include "json_line.h"
#include "private/far.h"

#define MAX_CELLS 20000 /* In one reply. */

static double metres(int64_t units) {
    return (double)units / TERRANE_UNITS_PER_M;
}

/* From above: the box around its shape, and the colour of its highest point. */
static json_t *describe_look(const kind *of) {
    const terrane_far_shape *shape = &of->far.shape;
    if (shape->vertex_count == 0) {
        return json_null();
    }
    terrane_int3 low, high;
    far_shape_bounds(shape, &low, &high);
    const terrane_far_vertex *top = shape->vertices;
    while (top->y < high.y) {
        top++;
    }
    return json_pack("{sf sf s[iii] sb}", "width", (double)(high.x - low.x) / TERRANE_FAR_STEPS_PER_M, "depth",
                     (double)(high.z - low.z) / TERRANE_FAR_STEPS_PER_M, "colour", top->colour.red, top->colour.green,
                     top->colour.blue, "grows", of->far.tint == FAR_TINT_FOREST);
}

void http_serve_world(http_request *request) {
    const content *base = world_content(request->def->w);
    const content_settings *settings = content_get_settings(base);
    const terrane_bounds bounds = settings->bounds;
    uint32_t kind_count;
    const kind *kinds = content_kinds(base, &kind_count);
    json_t *looks = json_array();
    for (uint32_t i = 0; i < kind_count; i++) {
        json_array_append_new(looks, describe_look(&kinds[i]));
    }
    json_t *reply = json_pack("{so s[ffff] s[ff] sf so}", "name", json_line_text(settings->name), "bounds",
                              metres(bounds.min_x), metres(bounds.min_z), metres(bounds.max_x), metres(bounds.max_z),
                              "spawn", metres(settings->spawn_x_units), metres(settings->spawn_z_units), "sea_level",
                              metres(settings->sea_level_units), "looks", looks);
    json_line_append(&request->body, reply);
    json_decref(reply);
}

typedef struct {
    char account[ACCOUNT_MAX_BYTES + 1];
    terrane_position position;
} player_mark;

typedef struct {
    bridge_call call;
    const http_def *def;
    const char *followed; /* The account whose tiles are wanted. */

    world_clock clock;
    ARRAY(player_mark) players;
    column_list cells;
    tile_list tiles;
    duration_list ticks_ns;
} glimpse;

static void take_glimpse(bridge_call *call) {
    glimpse *seen = (glimpse *)call;
    const http_def *def = seen->def;
    player_list online = {0};
    world_players(def->w, &online);
    for (size_t i = 0; i < online.count; i++) {
        const player_view view = player_get_view(online.items[i]);
        player_mark mark = {.position = view.body.position};
        memcpy(mark.account, object_name(view.thing), strlen(object_name(view.thing)));
        array_push(&seen->players, mark);
    }
    array_free(&online);
    seen->clock = world_get_clock(def->w);
    world_loaded_columns(def->w, &seen->cells);
    stream_sent_tiles(def->sights, id_player(seen->followed), &seen->tiles);
    def->host.list_ticks_ns(def->host.context, &seen->ticks_ns);
    bridge_finish(call);
}

static void print_players(const glimpse *seen, buffer *out) {
    for (size_t i = 0; i < seen->players.count; i++) {
        const terrane_vector at = terrane_position_units(seen->players.items[i].position);
        json_t *account = json_line_text(seen->players.items[i].account);
        buffer_print(out, "%s[", i > 0 ? "," : "");
        json_line_append(out, account);
        buffer_print(out, ",%.1f,%.1f]", metres(at.x), metres(at.z));
        json_decref(account);
    }
}

typedef struct {
    int64_t west, north, east, south; /* In cells, edges included. */
} cell_window;

static void print_cells(const glimpse *seen, cell_window view, buffer *out) {
    size_t printed = 0;
    for (size_t i = 0; i < seen->cells.count && printed < MAX_CELLS; i++) {
        const terrane_column at = seen->cells.items[i];
        if (view.west <= at.x && at.x <= view.east && view.north <= at.z && at.z <= view.south) {
            buffer_print(out, "%s[%d,%d]", printed++ > 0 ? "," : "", at.x, at.z);
        }
    }
}

static void print_glimpse(const glimpse *seen, cell_window view, buffer *out) {
    buffer_print(out, "{\"world_time_s\":%" PRId64 ",\"players\":[", seen->clock.now_us / 1000000);
    print_players(seen, out);
    buffer_print(out, "],\"cells\":[");
    print_cells(seen, view, out);
    buffer_print(out, "],\"tiles\":[");
    for (size_t i = 0; i < seen->tiles.count; i++) {
        const terrane_tile tile = seen->tiles.items[i];
        buffer_print(out, "%s[%d,%d,%d]", i > 0 ? "," : "", tile.level, tile.x, tile.z);
    }
    buffer_print(out, "],\"ticks_us\":[");
    for (size_t i = 0; i < seen->ticks_ns.count; i++) {
        buffer_print(out, "%s%" PRIu64, i > 0 ? "," : "", seen->ticks_ns.items[i] / 1000);
    }
    buffer_print(out, "]}");
}

static bool read_edge(http_request *request, const char *name, int64_t *cell_out) {
    return http_integer(request, name, INT32_MIN, INT32_MAX, cell_out);
}

void http_serve_live(http_request *request) {
    glimpse seen = {.call.run = take_glimpse, .def = request->def, .followed = http_parameter(request, "player")};
    cell_window view;
    if (read_edge(request, "west", &view.west) && read_edge(request, "north", &view.north) &&
        read_edge(request, "east", &view.east) && read_edge(request, "south", &view.south) &&
        http_on_loop(request, &seen.call)) {
        print_glimpse(&seen, view, &request->body);
    }
    array_free(&seen.players);
    array_free(&seen.cells);
    array_free(&seen.tiles);
    array_free(&seen.ticks_ns);
}
