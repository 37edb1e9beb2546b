/* A tile's heights as the residuals of a predictor, which the ground message then compresses. */
#ifndef WIRE_GROUND_CODEC_H
#define WIRE_GROUND_CODEC_H

#include "support/bytes.h"
#include "terrane/tile.h"

/* Any rectangle of heights. The decoder is false unless `residuals` holds exactly so many. */
size_t heights_residuals_max_size(size_t columns, size_t rows);
void heights_encode_residuals(buffer *out, const int32_t *heights, size_t columns, size_t rows);
bool heights_decode_residuals(slice residuals, size_t columns, size_t rows, int32_t *heights_out);

size_t ground_residuals_max_size(int32_t level);
void ground_encode_residuals(buffer *out, const terrane_ground *ground);

/* NULL unless `residuals` holds exactly the tile's samples. Free it with terrane_ground_destroy. */
terrane_ground *ground_decode_residuals(terrane_tile tile, slice residuals);

#endif
