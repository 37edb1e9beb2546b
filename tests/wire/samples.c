#include "samples.h"

#include "support/memory.h"
#include "wire/far_codec.h"

#define INTEGER(value)                                                                                                 \
    { .type = TERRANE_INTEGER, .as.integer = (value) }

static const terrane_prop chest_props[] = {
    {.name = "opened", .number = PROP_OPENED, .type = TERRANE_FLAG, .initial = {.type = TERRANE_FLAG}},
    {.name = "items", .number = PROP_ITEMS, .type = TERRANE_INTEGER, .restricted = true, .initial = INTEGER(3)},
};
static const terrane_prop camp_props[] = {{
    .name = "resources",
    .number = PROP_RESOURCES,
    .type = TERRANE_INTEGER,
    .initial = INTEGER(100),
    .rate = {.step = INTEGER(-1), .min = INTEGER(0), .max = INTEGER(100), .period_us = 5000000},
}};
static const terrane_shape lid = {.type = TERRANE_BOX, .size = {2 * METRE, 3 * METRE, 2 * METRE}};
static const terrane_shape_list chest_shapes[] = {{.when = {.type = TERRANE_FLAG}, .shapes = &lid, .count = 1}};
static const terrane_kind kinds[] = {
    [KIND_PLAYER] = {.name = "player"},
    [KIND_TREE] = {.name = "tree"},
    [KIND_CHEST] = {.name = "chest",
                    .props = chest_props,
                    .prop_count = COUNT_OF(chest_props),
                    .colliders = chest_shapes,
                    .collider_count = 1,
                    .collider_prop = &chest_props[0],
                    .blocks = true},
    [KIND_CAMP] = {.name = "camp", .props = camp_props, .prop_count = COUNT_OF(camp_props)},
};

terrane_position place_at(double x_m, double y_m, double z_m) {
    terrane_position position;
    assert_int_equal(terrane_position_from_metres((double[]){x_m, y_m, z_m}, &position), TERRANE_OK);
    return position;
}

void assert_place(terrane_position position, double x_m, double y_m, double z_m) {
    double metres[3];
    terrane_position_metres(position, metres);
    if (!terrane_position_equal(position, place_at(x_m, y_m, z_m))) {
        fail_msg("at %f %f %f, not %f %f %f", metres[0], metres[1], metres[2], x_m, y_m, z_m);
    }
}

wire_welcome sample_welcome(bool resumed) {
    const int64_t edge = TERRANE_WORLD_EDGE_M * METRE;
    return (wire_welcome){
        .world = {.name = "Vale",
                  .server_version = "1.2.3",
                  .content_version = UINT64_C(0xfedcba9876543210),
                  .radius_m = {10, 10, 10},
                  .bounds = {-edge, -edge, edge, edge},
                  .sea_level_units = -2 * METRE,
                  .collider_reach_units = 2 * METRE,
                  .kinds = kinds,
                  .kind_count = COUNT_OF(kinds)},
        .player = PLAYER_ID,
        .resumed = resumed,
    };
}

wire_object sample_object(terrane_id id, uint32_t kind, terrane_position position) {
    return (wire_object){.id = id, .kind = kind, .position = position, .scale = TERRANE_SCALE_ONE};
}

terrane_ground *sample_flat_ground(terrane_tile tile, int32_t height_m) {
    terrane_ground *ground = terrane_ground_create(tile);
    const int32_t side = terrane_tile_quads(tile.level) + 3;
    for (int32_t i = 0; i < side * side; i++) {
        ground->heights[i] = height_m * TERRANE_HEIGHT_STEPS_PER_M;
    }
    return ground;
}

static void encode_snapshot(buffer *out, const wire_own_state *own) {
    snapshot_writer writer = snapshot_begin(out, own);
    const snapshot_mover movers[] = {{snapshot_record_encode(own->body, true), 2},
                                     {snapshot_record_encode(own->body, false), 9}};
    snapshot_add_cell(&writer, (terrane_column){0, 0}, movers, COUNT_OF(movers));
    snapshot_finish(&writer);
}

static void encode_far(buffer *out, bool as_change) {
    terrane_far_object tree = {.kind = KIND_TREE, .x = 640, .z = 64, .scale = TERRANE_SCALE_ONE, .grounded = true};
    const terrane_far_list one = {&tree, 1};
    const terrane_cover wooded = {{TERRANE_COVER_FOREST}};
    buffer objects = {0}, cover = {0};
    if (as_change) {
        far_encode_list_update(&objects, &one, &(terrane_far_list){0});
        far_encode_cover_update(&cover, &wooded, &(terrane_cover){0});
    } else {
        far_encode_list(&objects, &one);
        far_encode_cover(&cover, &wooded);
    }
    const wire_far far = {{2, 0, 0}, buffer_slice(&objects), buffer_slice(&cover)};
    (as_change ? wire_encode_far_change : wire_encode_far)(out, &far);
    buffer_free(&objects);
    buffer_free(&cover);
}

bool sample_server_message(size_t index, buffer *out) {
    const wire_welcome welcome = sample_welcome(true);
    const wire_own_state own = {
        .tick = 200, .body = {place_at(3, 4, 5), {7, -8, 9}, 6, TERRANE_IN_WATER}, .vehicle = 20, .waiting = 1};
    const terrane_value pair[] = {terrane_text("wood"), terrane_number(0.1)};
    const wire_prop props[] = {{PROP_RESOURCES, terrane_integer(40), 77}, {5, terrane_map(pair, 1), 0}};
    const wire_object things[] = {
        {20,
         KIND_CAMP,
         place_at(1, 2, 3),
         {4, 5, 6},
         300,
         "ford",
         props,
         COUNT_OF(props),
         true,
         2,
         100,
         {21, {1, -2, 3}, 4}},
        sample_object(21, KIND_TREE, place_at(9, 9, 9)),
    };
    terrane_ground *ground = sample_flat_ground((terrane_tile){0, 0, 0}, 4);
    const size_t type = WIRE_WELCOME + index;
    switch (type) {
    case WIRE_WELCOME:
        wire_encode_welcome(out, &welcome);
        break;
    case WIRE_REFUSE:
        wire_encode_refuse(out, &(wire_refuse){TERRANE_REASON_STOPPING, "back soon"});
        break;
    case WIRE_CLOCK:
        wire_encode_clock(out, &(wire_clock){100, 9000000, 50000});
        break;
    case WIRE_SELF:
        wire_encode_self(out, &(wire_self){own, {SPEED_UNITS, 2, 3, 4, 5, 6, 7, 8, 9, false, true, {0}}});
        break;
    case WIRE_REPLY:
        wire_encode_reply(out, &(wire_reply){1, true, terrane_map(pair, 1)});
        break;
    case WIRE_EVENT:
        wire_encode_event(out, &(wire_event){"bell", terrane_list(pair, 2)});
        break;
    case WIRE_GROUND:
        wire_encode_ground(out, ground);
        break;
    case WIRE_DROP_GROUND:
        wire_encode_drop_ground(out, ground->tile);
        break;
    case WIRE_CELL:
        wire_encode_cell(out, (terrane_column){0, 0}, things, COUNT_OF(things));
        break;
    case WIRE_DROP_CELL:
        wire_encode_drop_cell(out, (terrane_column){0, 0});
        break;
    case WIRE_OBJECT:
        wire_encode_object(out, &things[0]);
        break;
    case WIRE_GONE:
        wire_encode_gone(out, 21);
        break;
    case WIRE_SNAPSHOT:
        encode_snapshot(out, &own);
        break;
    case WIRE_FAR:
    case WIRE_FAR_CHANGE:
        encode_far(out, type == WIRE_FAR_CHANGE);
        break;
    case WIRE_DROP_FAR:
        wire_encode_drop_far(out, (terrane_tile){2, 0, 0});
        break;
    case WIRE_HEIGHTS:
        wire_encode_heights(out, &(height_patch){0, -1, 0, 3, 2, (int32_t[]){1, 2, 3, 4, 5, -6}});
        break;
    case WIRE_OFFER:
        wire_encode_offer(out, &(wire_offer){{WIRE_PART_OBJECTS, {1, -1, 0}}, UINT64_MAX});
        break;
    case WIRE_REDIRECT:
        wire_encode_redirect(out, "east.example:7777");
        break;
    case WIRE_FALLBACKS:
        wire_encode_fallbacks(out, &(wire_fallbacks){.silence_ms = 2000, .count = 2, .addresses = {{"a:1"}, {"b:2"}}});
        break;
    default:
        break;
    }
    terrane_ground_destroy(ground);
    return type < WIRE_TYPES_END;
}

bool sample_client_message(size_t index, buffer *out) {
    const terrane_value pair[] = {terrane_text("kind"), terrane_text("house")};
    switch (WIRE_HELLO + index) {
    case WIRE_HELLO:
        wire_encode_hello(out, &(wire_hello){TERRANE_PROTOCOL_VERSION, "ada", 99, {100, 0, 0}, true, .caches = true});
        return true;
    case WIRE_MOVE:
        wire_encode_move(out, &(wire_move){5, 3, {{1, -2, 0, 3, false}, {1, -2, 0, 3, false}, {0, 0, 4, 3, true}}});
        return true;
    case WIRE_ACT:
        wire_encode_act(out,
                        &(wire_act){4, "build", 21, true, place_at(-1, 2, 3), {7, 8, 9}, terrane_map(pair, 1), 25000});
        return true;
    case WIRE_WANT:
        wire_encode_want(out, &(wire_want){2, {{WIRE_PART_GROUND, {0, -3, 4}}, {WIRE_PART_OBJECTS, {2, 1, 1}}}});
        return true;
    default:
        return false;
    }
}

void damage(buffer *message, testing_random *random) {
    for (int64_t left = testing_between(random, 1, 3); left > 0 && message->size > 0; left--) {
        const size_t at = (size_t)testing_between(random, 0, (int64_t)message->size - 1);
        if (testing_chance(random, 5)) {
            message->size = at;
        } else if (testing_chance(random, 5)) {
            *buffer_extend(message, 1) = (uint8_t)testing_next(random);
        } else if (testing_chance(random, 50)) {
            message->data[at] ^= (uint8_t)(1U << testing_between(random, 0, 7));
        } else {
            message->data[at] = (uint8_t)testing_next(random);
        }
    }
}
