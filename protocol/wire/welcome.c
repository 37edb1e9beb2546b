/* The welcome, with its table of kinds. It is sent once, so it uses maps, which are easy to read and to extend. */
#include "support/memory.h"
#include "wire/far_codec.h"
#include "wire/message_parts.h"

static void encode_prop(buffer *out, const terrane_prop *prop) {
    const bool has_rate = prop->rate.period_us != 0;
    pack_map(out, has_rate ? 6 : 5);
    pack_text(out, "name");
    pack_text(out, prop->name);
    pack_text(out, "number");
    pack_integer(out, prop->number);
    pack_text(out, "type");
    pack_integer(out, prop->type);
    pack_text(out, "restricted");
    pack_flag(out, prop->restricted);
    pack_text(out, "initial");
    pack_value(out, prop->initial);
    if (has_rate) {
        pack_text(out, "rate");
        pack_array(out, 4);
        pack_value(out, prop->rate.step);
        pack_integer(out, prop->rate.period_us);
        pack_value(out, prop->rate.min);
        pack_value(out, prop->rate.max);
    }
}

static void encode_colliders(buffer *out, const terrane_kind *kind) {
    pack_array(out, 3);
    pack_flag(out, kind->blocks);
    pack_value(out, kind->collider_prop != NULL ? terrane_integer(kind->collider_prop->number) : terrane_nil());
    shape_lists_encode(out, kind);
}

static void encode_far_shape(buffer *out, const terrane_far_shape *shape) {
    buffer encoded = {0};
    far_encode_shape(&encoded, shape);
    pack_binary(out, buffer_slice(&encoded));
    buffer_free(&encoded);
}

static void encode_kind(buffer *out, const terrane_kind *kind) {
    const bool shows_afar = kind->far_shape.index_count > 0;
    pack_map(out, (size_t)2 + (kind->collider_count > 0) + shows_afar);
    pack_text(out, "name");
    pack_text(out, kind->name);
    pack_text(out, "props");
    pack_array(out, kind->prop_count);
    for (uint32_t i = 0; i < kind->prop_count; i++) {
        encode_prop(out, &kind->props[i]);
    }
    if (kind->collider_count > 0) {
        pack_text(out, "colliders");
        encode_colliders(out, kind);
    }
    if (shows_afar) {
        pack_text(out, "far");
        encode_far_shape(out, &kind->far_shape);
    }
}

static void encode_extent(buffer *out, const terrane_world *world) {
    pack_text(out, "radii");
    pack_array(out, TERRANE_LEVELS);
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        pack_integer(out, world->radius_m[level]);
    }
    pack_text(out, "bounds");
    pack_array(out, 4);
    pack_integer(out, world->bounds.min_x);
    pack_integer(out, world->bounds.min_z);
    pack_integer(out, world->bounds.max_x);
    pack_integer(out, world->bounds.max_z);
    pack_text(out, "sea_level");
    pack_integer(out, world->sea_level_units);
    pack_text(out, "reach");
    pack_integer(out, world->collider_reach_units);
}

void wire_encode_welcome(buffer *out, const wire_welcome *welcome) {
    const terrane_world *world = &welcome->world;
    uint8_t content_version[sizeof world->content_version];
    bytes_write_big(content_version, world->content_version, sizeof content_version);
    pack_message(out, WIRE_WELCOME, 2);
    pack_integer(out, TERRANE_PROTOCOL_VERSION);
    pack_map(out, 10);
    pack_text(out, "server");
    pack_text(out, world->server_version);
    pack_text(out, "world");
    pack_text(out, world->name);
    pack_text(out, "content");
    pack_binary(out, (slice){content_version, sizeof content_version});
    pack_text(out, "player");
    pack_integer(out, (int64_t)welcome->player);
    pack_text(out, "resumed");
    pack_flag(out, welcome->resumed);
    encode_extent(out, world);
    pack_text(out, "kinds");
    pack_array(out, world->kind_count);
    for (uint32_t i = 0; i < world->kind_count; i++) {
        encode_kind(out, &world->kinds[i]);
    }
}

static bool limits_are_in_order(const terrane_rate *rate) {
    return rate->step.type == TERRANE_INTEGER ? rate->min.as.integer <= rate->max.as.integer
                                              : rate->min.as.number <= rate->max.as.number;
}

static bool decode_rate(const msgpack_object *item, terrane_prop *prop) {
    field_reader in = fields_of(item);
    terrane_rate *rate = &prop->rate;
    rate->step = fields_value(&in);
    rate->period_us = fields_integer(&in, 1, INT64_MAX);
    rate->min = fields_value(&in);
    rate->max = fields_value(&in);
    const terrane_value_type type = prop->type;
    return in.ok && (type == TERRANE_INTEGER || type == TERRANE_NUMBER) && rate->step.type == type &&
           rate->min.type == type && rate->max.type == type && limits_are_in_order(rate);
}

static bool decode_prop(const msgpack_object *map, int64_t lowest_number, terrane_prop *prop) {
    int64_t number = 0, type = 0;
    prop->name = unpack_text_copy(unpack_key(map, "name"), TERRANE_MAX_NAME_BYTES);
    if (prop->name == NULL || !unpack_integer(unpack_key(map, "number"), lowest_number, WIRE_MAX_PROPS - 1, &number) ||
        !unpack_integer(unpack_key(map, "type"), TERRANE_FLAG, TERRANE_MAP, &type) ||
        !unpack_flag(unpack_key(map, "restricted"), &prop->restricted) ||
        !unpack_value(unpack_key(map, "initial"), &prop->initial)) {
        return false;
    }
    prop->number = (uint32_t)number;
    prop->type = (terrane_value_type)type;
    const msgpack_object *rate = unpack_key(map, "rate");
    return rate == NULL || decode_rate(rate, prop);
}

static bool decode_colliders(const msgpack_object *item, terrane_kind *kind) {
    field_reader in = fields_of(item);
    kind->blocks = fields_flag(&in);
    if (!fields_skip_absent(&in)) {
        const int64_t number = fields_integer(&in, 0, WIRE_MAX_PROPS - 1);
        for (uint32_t i = 0; i < kind->prop_count; i++) {
            if (kind->props[i].number == number) {
                kind->collider_prop = &kind->props[i];
            }
        }
        fields_check(&in, kind->collider_prop != NULL);
    }
    return in.ok && shape_lists_decode(fields_next(&in), kind);
}

static bool decode_kind(const msgpack_object *map, terrane_kind *kind) {
    kind->name = unpack_text_copy(unpack_key(map, "name"), TERRANE_MAX_NAME_BYTES);
    field_reader in = fields_of(unpack_key(map, "props"));
    if (!fields_check(&in, kind->name != NULL && fields_left(&in) <= WIRE_MAX_PROPS)) {
        return false;
    }
    kind->prop_count = (uint32_t)fields_left(&in);
    terrane_prop *props = memory_zeroed(kind->prop_count, sizeof *props);
    kind->props = props;
    for (uint32_t i = 0; i < kind->prop_count && in.ok; i++) {
        fields_check(&in, decode_prop(fields_next(&in), i == 0 ? 0 : props[i - 1].number + 1, &props[i]));
    }
    const msgpack_object *colliders = unpack_key(map, "colliders"), *far = unpack_key(map, "far");
    slice shape = {0};
    return in.ok && (colliders == NULL || decode_colliders(colliders, kind)) &&
           (far == NULL || (unpack_binary(far, &shape) && far_decode_shape(shape, &kind->far_shape)));
}

static bool decode_kinds(const msgpack_object *item, terrane_world *world) {
    field_reader in = fields_of(item);
    world->kind_count = (uint32_t)fields_left(&in);
    terrane_kind *kinds = memory_zeroed(world->kind_count, sizeof *kinds);
    world->kinds = kinds;
    for (uint32_t i = 0; i < world->kind_count && in.ok; i++) {
        fields_check(&in, decode_kind(fields_next(&in), &kinds[i]));
    }
    return in.ok;
}

static bool decode_extent(const msgpack_object *map, terrane_world *world) {
    field_reader radii = fields_of(unpack_key(map, "radii"));
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        const int64_t most_m = (int64_t)WIRE_MAX_RADIUS_TILES * terrane_tile_size_m(level);
        world->radius_m[level] = (int32_t)fields_integer(&radii, 0, most_m);
    }
    field_reader bounds = fields_of(unpack_key(map, "bounds"));
    world->bounds.min_x = fields_integer(&bounds, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    world->bounds.min_z = fields_integer(&bounds, -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS);
    world->bounds.max_x = fields_integer(&bounds, world->bounds.min_x, FIELDS_EDGE_UNITS);
    world->bounds.max_z = fields_integer(&bounds, world->bounds.min_z, FIELDS_EDGE_UNITS);
    return radii.ok && bounds.ok &&
           unpack_integer(unpack_key(map, "sea_level"), -FIELDS_EDGE_UNITS, FIELDS_EDGE_UNITS,
                          &world->sea_level_units) &&
           unpack_integer(unpack_key(map, "reach"), 0, TERRANE_MAX_REACH_M * TERRANE_UNITS_PER_M,
                          &world->collider_reach_units);
}

static bool decode_content_version(const msgpack_object *item, terrane_world *world) {
    slice bytes = {0};
    if (!unpack_binary(item, &bytes) || bytes.size != sizeof world->content_version) {
        return false;
    }
    world->content_version = bytes_read_big(bytes.data, bytes.size);
    return true;
}

void welcome_decode(field_reader *in, wire_welcome *welcome) {
    fields_integer(in, TERRANE_PROTOCOL_VERSION, TERRANE_PROTOCOL_VERSION);
    const msgpack_object *map = fields_next(in);
    terrane_world *world = &welcome->world;
    world->server_version = unpack_text_copy(unpack_key(map, "server"), WIRE_MAX_TEXT_BYTES);
    world->name = unpack_text_copy(unpack_key(map, "world"), WIRE_MAX_TEXT_BYTES);
    int64_t player = 0;
    fields_check(in, world->server_version != NULL && world->name != NULL &&
                         decode_content_version(unpack_key(map, "content"), world) &&
                         unpack_integer(unpack_key(map, "player"), 1, INT64_MAX, &player) &&
                         unpack_flag(unpack_key(map, "resumed"), &welcome->resumed) && decode_extent(map, world) &&
                         decode_kinds(unpack_key(map, "kinds"), world));
    welcome->player = (terrane_id)player;
}

static void free_kind(const terrane_kind *kind) {
    for (uint32_t i = 0; i < kind->prop_count; i++) {
        terrane_prop prop = kind->props[i];
        free((void *)prop.name);
        terrane_value_free(&prop.initial);
        terrane_value_free(&prop.rate.step);
        terrane_value_free(&prop.rate.min);
        terrane_value_free(&prop.rate.max);
    }
    shape_lists_free(kind);
    terrane_far_shape far_shape = kind->far_shape;
    far_shape_free(&far_shape);
    free((void *)kind->props);
    free((void *)kind->name);
}

void wire_welcome_free(wire_welcome *welcome) {
    const terrane_world *world = &welcome->world;
    for (uint32_t i = 0; i < world->kind_count; i++) {
        free_kind(&world->kinds[i]);
    }
    free((void *)world->kinds);
    free((void *)world->name);
    free((void *)world->server_version);
}
