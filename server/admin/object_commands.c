/* The commands that are one transaction on an object or a place. */
#include "describe.h"
#include "request.h"
#include "resolve.h"

static void reply_with_object(admin_request *request, txn *tx, const object *thing) {
    pose at;
    if (txn_pose(tx, thing, &at)) {
        admin_reply(request, "object", describe_object(tx, thing, at));
        admin_reply(request, "world_time_s", describe_seconds(txn_now_us(tx)));
        if (object_kind(thing)->route) {
            admin_reply(request, "route", describe_route(thing));
        }
    }
}

static bool read_place(txn *tx, const admin_argument xyz[3], terrane_position *place_out) {
    if (xyz[1].on_ground) {
        return txn_ground(tx, admin_point(&xyz[0], &xyz[2]), place_out);
    }
    const double metres[3] = {xyz[0].number, xyz[1].number, xyz[2].number};
    return terrane_position_from_metres(metres, place_out) == TERRANE_OK;
}

static bool assign_from(const admin_request *request, size_t first_argument, txn *tx, const object *thing) {
    for (size_t i = first_argument; i < request->line.arguments.count; i++) {
        if (!resolve_assignment(tx, thing, request->arguments[i].word)) {
            return false;
        }
    }
    return true;
}

/* Those of the candidates that stand in the column. */
static json_t *describe_standing(txn *tx, const object_list *candidates, terrane_column column) {
    json_t *rows = json_array();
    for (size_t i = 0; i < candidates->count; i++) {
        pose at;
        if (txn_pose(tx, candidates->items[i], &at) && at.position.cell.x == column.x &&
            at.position.cell.z == column.z) {
            json_array_append_new(rows, describe_object(tx, candidates->items[i], at));
        }
    }
    return rows;
}

void admin_cell(admin_request *request, txn *tx) {
    const terrane_column column = admin_column(request);
    const terrane_position corner = {.cell = {column.x, 0, column.z}}; /* The centre may be past the world's edge. */
    const int64_t past_diagonal_units = TERRANE_CELL_UNITS * 3 / 2;
    object_list candidates = {0};
    size_t diff_bytes, full_bytes;
    txn_cell(tx, column, &candidates);
    txn_travellers(tx, corner, past_diagonal_units, &candidates);
    if (txn_is_running(tx) && txn_cell_bytes(tx, column, &diff_bytes, &full_bytes) &&
        admin_take_page(request, tx, &candidates)) {
        world_cell loaded;
        admin_reply(request, "loaded", json_boolean(world_get_cell(request->w, column, &loaded)));
        admin_reply(request, "diff_bytes", json_integer((json_int_t)diff_bytes));
        admin_reply(request, "full_bytes", json_integer((json_int_t)full_bytes));
        admin_reply(request, "objects", describe_standing(tx, &candidates, column));
    }
    array_free(&candidates);
}

void admin_object(admin_request *request, txn *tx) {
    const object *thing = resolve_object(tx, request->arguments[0].word);
    if (thing) {
        reply_with_object(request, tx, thing);
    }
}

void admin_height(admin_request *request, txn *tx) {
    terrane_position on_ground;
    if (txn_ground(tx, admin_point(&request->arguments[0], &request->arguments[1]), &on_ground)) {
        admin_reply(request, "height", json_real((double)terrane_position_units(on_ground).y / TERRANE_UNITS_PER_M));
    }
}

void admin_spawn(admin_request *request, txn *tx) {
    problem why;
    const kind *of = content_find_kind(txn_content(tx), words_excerpt(request->arguments[0].word).text, &why);
    if (!of) {
        txn_refuse(tx, "%s", why.text);
        return;
    }
    pose at = {0};
    const object *thing = read_place(tx, &request->arguments[1], &at.position) ? txn_spawn(tx, of, at) : NULL;
    if (thing && assign_from(request, 4, tx, thing)) {
        reply_with_object(request, tx, thing);
    }
}

void admin_set(admin_request *request, txn *tx) {
    const object *thing = resolve_object(tx, request->arguments[0].word);
    if (thing && assign_from(request, 1, tx, thing)) {
        reply_with_object(request, tx, thing);
    }
}

/* The arguments after the first are X Y Z [YAW [PITCH ROLL]]. An angle that is not given stays as it is. */
static void move_by_arguments(admin_request *request, txn *tx, const object *thing) {
    const size_t first_angle = 4;
    pose to;
    if (!txn_pose(tx, thing, &to) || !read_place(tx, &request->arguments[1], &to.position)) {
        return;
    }
    uint16_t *angles[] = {&to.rotation.yaw, &to.rotation.pitch, &to.rotation.roll};
    for (size_t i = 0; i < COUNT_OF(angles) && first_angle + i < request->line.arguments.count; i++) {
        *angles[i] = terrane_angle_from_degrees(request->arguments[first_angle + i].number);
    }
    if (txn_move(tx, thing, to)) {
        reply_with_object(request, tx, thing);
    }
}

void admin_move(admin_request *request, txn *tx) {
    const object *thing = resolve_object(tx, request->arguments[0].word);
    if (thing) {
        move_by_arguments(request, tx, thing);
    }
}

void admin_teleport(admin_request *request, txn *tx) {
    const object *thing = resolve_player(tx, request->arguments[0].word);
    if (thing) {
        move_by_arguments(request, tx, thing);
    }
}

void admin_reset(admin_request *request, txn *tx) {
    const object *thing = resolve_object_destroyed_too(tx, request->arguments[0].word);
    if (thing && txn_reset(tx, thing)) {
        reply_with_object(request, tx, thing);
    }
}

void admin_destroy_object(admin_request *request, txn *tx) {
    const object *thing = resolve_object(tx, request->arguments[0].word);
    if (thing && txn_destroy(tx, thing)) {
        admin_reply(request, "destroyed", describe_id(object_id(thing)));
    }
}
