/* The messages about far objects, changed ground, and tiles that a client may have kept. */
#include <xxhash.h>

#include "support/memory.h"
#include "wire/ground_codec.h"
#include "wire/message_parts.h"

#define LATTICE_MARGIN HEIGHT_PATCH_MAX_SIDE /* A change at the world's edge reaches past it. */

uint64_t wire_version(slice message) {
    return XXH64(message.data, message.size, 0);
}

static void encode_far_as(buffer *out, wire_type type, const wire_far *far) {
    pack_message(out, (int)type, 5);
    pack_tile(out, far->tile);
    pack_binary(out, far->objects);
    pack_binary(out, far->cover);
}

void wire_encode_far(buffer *out, const wire_far *far) {
    encode_far_as(out, WIRE_FAR, far);
}

void wire_encode_far_change(buffer *out, const wire_far *change) {
    encode_far_as(out, WIRE_FAR_CHANGE, change);
}

void wire_encode_drop_far(buffer *out, terrane_tile tile) {
    pack_message(out, WIRE_DROP_FAR, 3);
    pack_tile(out, tile);
}

terrane_tile far_tile_decode(field_reader *in) {
    const terrane_tile tile = fields_tile(in);
    fields_check(in, tile.level > 0);
    return tile;
}

void far_message_decode(field_reader *in, wire_far *far) {
    far->tile = far_tile_decode(in);
    far->objects = fields_binary(in);
    far->cover = fields_binary(in);
}

void wire_encode_heights(buffer *out, const height_patch *patch) {
    buffer residuals = {0};
    heights_encode_residuals(&residuals, patch->heights, (size_t)patch->columns, (size_t)patch->rows);
    pack_message(out, WIRE_HEIGHTS, 7);
    pack_integer(out, patch->level);
    pack_integer(out, patch->first_x);
    pack_integer(out, patch->first_z);
    pack_integer(out, patch->columns);
    pack_integer(out, patch->rows);
    pack_compressed(out, buffer_slice(&residuals));
    buffer_free(&residuals);
}

void heights_message_decode(field_reader *in, height_patch *patch) {
    patch->level = (int32_t)fields_integer(in, 0, TERRANE_LEVELS - 1);
    const int64_t edge = TERRANE_WORLD_EDGE_M / terrane_tile_spacing_m(patch->level) + LATTICE_MARGIN;
    patch->first_x = (int32_t)fields_integer(in, -edge, edge);
    patch->first_z = (int32_t)fields_integer(in, -edge, edge);
    patch->columns = (int32_t)fields_integer(in, 1, HEIGHT_PATCH_MAX_SIDE);
    patch->rows = (int32_t)fields_integer(in, 1, HEIGHT_PATCH_MAX_SIDE);
    const size_t columns = (size_t)patch->columns, rows = (size_t)patch->rows;
    buffer residuals = fields_compressed(in, heights_residuals_max_size(columns, rows));
    if (in->ok) {
        patch->heights = memory_zeroed(columns * rows, sizeof *patch->heights);
        fields_check(in, heights_decode_residuals(buffer_slice(&residuals), columns, rows, patch->heights));
    }
    buffer_free(&residuals);
}

static void encode_part(buffer *out, wire_tile_part which) {
    pack_integer(out, which.part);
    pack_tile(out, which.tile);
}

static wire_tile_part decode_part(field_reader *in) {
    const wire_part part = (wire_part)fields_integer(in, 0, WIRE_PARTS - 1);
    return (wire_tile_part){.part = part, .tile = part == WIRE_PART_OBJECTS ? far_tile_decode(in) : fields_tile(in)};
}

void wire_encode_offer(buffer *out, const wire_offer *offer) {
    uint8_t version[sizeof offer->version];
    bytes_write_big(version, offer->version, sizeof version);
    pack_message(out, WIRE_OFFER, 5);
    encode_part(out, offer->of);
    pack_binary(out, (slice){version, sizeof version});
}

void offer_decode(field_reader *in, wire_offer *offer) {
    offer->of = decode_part(in);
    const slice version = fields_binary(in);
    if (fields_check(in, version.size == sizeof offer->version)) {
        offer->version = bytes_read_big(version.data, version.size);
    }
}

void wire_encode_want(buffer *out, const wire_want *want) {
    pack_message(out, WIRE_WANT, 4 * (size_t)want->count);
    for (uint32_t i = 0; i < want->count; i++) {
        encode_part(out, want->parts[i]);
    }
}

void want_decode(field_reader *in, wire_want *want) {
    do {
        want->parts[want->count++] = decode_part(in);
    } while (in->ok && fields_left(in) > 0 && want->count < WIRE_MAX_WANTS);
}
