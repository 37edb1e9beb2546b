/* Each height is predicted to lie in the plane of its three earlier neighbours. The arithmetic wraps at 32 bits, so any
 * heights survive, and on smooth ground most residuals take one byte. */
#include "wire/ground_codec.h"

#define VARINT_MAX_BYTES 5
#define VARINT_BITS 7
#define VARINT_MORE 0x80u

static size_t samples_along(int32_t level) {
    return (size_t)terrane_tile_quads(level) + 3;
}

static uint32_t predict(const int32_t *heights, size_t side, size_t column, size_t row) {
    const size_t at = row * side + column;
    const uint32_t west = column > 0 ? (uint32_t)heights[at - 1] : 0;
    const uint32_t north = row > 0 ? (uint32_t)heights[at - side] : 0;
    const uint32_t north_west = column > 0 && row > 0 ? (uint32_t)heights[at - side - 1] : 0;
    return west + north - north_west;
}

/* 0, -1, 1, -2 become 0, 1, 2, 3. */
static uint32_t zigzag(uint32_t residual) {
    return (residual << 1) ^ (0u - (residual >> 31));
}

static uint32_t unzigzag(uint32_t code) {
    return (code >> 1) ^ (0u - (code & 1));
}

static uint8_t *write_varint(uint8_t *out, uint32_t code) {
    for (; code >= VARINT_MORE; code >>= VARINT_BITS) {
        *out++ = (uint8_t)(code | VARINT_MORE);
    }
    *out++ = (uint8_t)code;
    return out;
}

static bool read_varint(slice *in, uint32_t *code_out) {
    uint64_t code = 0;
    for (size_t i = 0; i < VARINT_MAX_BYTES && i < in->size; i++) {
        code |= (uint64_t)(in->data[i] & ~VARINT_MORE) << (VARINT_BITS * i);
        if ((in->data[i] & VARINT_MORE) == 0) {
            *in = (slice){in->data + i + 1, in->size - i - 1};
            *code_out = (uint32_t)code;
            return code <= UINT32_MAX;
        }
    }
    return false;
}

size_t ground_residuals_max_size(int32_t level) {
    return samples_along(level) * samples_along(level) * VARINT_MAX_BYTES;
}

void ground_encode_residuals(buffer *out, const terrane_ground *ground) {
    const size_t side = samples_along(ground->tile.level);
    uint8_t *end = buffer_extend(out, ground_residuals_max_size(ground->tile.level));
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            const uint32_t height = (uint32_t)ground->heights[row * side + column];
            end = write_varint(end, zigzag(height - predict(ground->heights, side, column, row)));
        }
    }
    out->size = (size_t)(end - out->data);
}

static bool decode_heights(slice residuals, size_t side, int32_t *heights) {
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            uint32_t code = 0;
            if (!read_varint(&residuals, &code)) {
                return false;
            }
            heights[row * side + column] = (int32_t)(predict(heights, side, column, row) + unzigzag(code));
        }
    }
    return residuals.size == 0;
}

terrane_ground *ground_decode_residuals(terrane_tile tile, slice residuals) {
    terrane_ground *ground = terrane_ground_create(tile);
    if (!decode_heights(residuals, samples_along(tile.level), ground->heights)) {
        terrane_ground_destroy(ground);
        return NULL;
    }
    return ground;
}
