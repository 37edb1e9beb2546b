/* Each height is predicted to lie in the plane of its three earlier neighbours. The arithmetic wraps at 32 bits, so any
 * heights survive, and on smooth ground most residuals take one byte. */
#include "wire/ground_codec.h"

#include "wire/varint.h"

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

size_t heights_residuals_max_size(size_t columns, size_t rows) {
    return columns * rows * VARINT_MAX_BYTES;
}

void heights_encode_residuals(buffer *out, const int32_t *heights, size_t columns, size_t rows) {
    uint8_t *end = buffer_extend(out, heights_residuals_max_size(columns, rows));
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            const uint32_t height = (uint32_t)heights[row * columns + column];
            end = varint_write(end, varint_zigzag(height - predict(heights, columns, column, row)));
        }
    }
    out->size = (size_t)(end - out->data);
}

bool heights_decode_residuals(slice residuals, size_t columns, size_t rows, int32_t *heights_out) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            uint32_t code = 0;
            if (!varint_read(&residuals, &code)) {
                return false;
            }
            heights_out[row * columns + column] =
                (int32_t)(predict(heights_out, columns, column, row) + varint_unzigzag(code));
        }
    }
    return residuals.size == 0;
}

size_t ground_residuals_max_size(int32_t level) {
    return heights_residuals_max_size(samples_along(level), samples_along(level));
}

void ground_encode_residuals(buffer *out, const terrane_ground *ground) {
    const size_t side = samples_along(ground->tile.level);
    heights_encode_residuals(out, ground->heights, side, side);
}

terrane_ground *ground_decode_residuals(terrane_tile tile, slice residuals) {
    terrane_ground *ground = terrane_ground_create(tile);
    const size_t side = samples_along(tile.level);
    if (!heights_decode_residuals(residuals, side, side, ground->heights)) {
        terrane_ground_destroy(ground);
        return NULL;
    }
    return ground;
}
