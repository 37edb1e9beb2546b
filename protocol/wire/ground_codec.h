/* A tile's heights as the residuals of a predictor, which the ground message then compresses. */
#ifndef WIRE_GROUND_CODEC_H
#define WIRE_GROUND_CODEC_H

#include "support/bytes.h"
#include "terrane/tile.h"

size_t ground_residuals_max_size(int32_t level);
void ground_encode_residuals(buffer *out, const terrane_ground *ground);

/* NULL unless `residuals` holds exactly the tile's samples. Free it with terrane_ground_destroy. */
terrane_ground *ground_decode_residuals(terrane_tile tile, slice residuals);

#endif
