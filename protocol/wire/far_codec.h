/* The parts of a far tile, and the updates between two versions of one, as bytes. Each encoder appends to `out`, and
 * compresses where that helps. Each decoder refuses anything but exactly one valid part, and then changes nothing. */
#ifndef WIRE_FAR_CODEC_H
#define WIRE_FAR_CODEC_H

#include "support/bytes.h"
#include "terrane/far.h"

/* A decoded shape is freed with far_shape_free. An empty one takes no bytes. */
void far_encode_shape(buffer *out, const terrane_far_shape *shape);
bool far_decode_shape(slice bytes, terrane_far_shape *shape_out);
void far_shape_free(terrane_far_shape *shape);

/* Lists are sorted, and hold at most TERRANE_MAX_FAR_OBJECTS. A kind of `kind_count` or above is refused. */
void far_encode_list(buffer *out, const terrane_far_list *list);
bool far_decode_list(slice bytes, uint32_t kind_count, terrane_far_list *list_out);
void far_encode_list_update(buffer *out, const terrane_far_list *from, const terrane_far_list *to);
bool far_apply_list_update(slice bytes, uint32_t kind_count, terrane_far_list *list); /* Frees the old items. */

void far_encode_cover(buffer *out, const terrane_cover *cover);
bool far_decode_cover(slice bytes, terrane_cover *cover_out);
void far_encode_cover_update(buffer *out, const terrane_cover *from, const terrane_cover *to);
bool far_apply_cover_update(slice bytes, terrane_cover *cover);

#endif
