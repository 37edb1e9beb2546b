/* The base world as far tiles show it. Like the rest of the content, it may read imported terrain from disk, and fails
 * only if that is damaged. */
#ifndef FAR_CONTENT_H
#define FAR_CONTENT_H

#include "content.h"

#define FAR_COVER_SAMPLES (TERRANE_COVER_SIDE * TERRANE_COVER_SIDE)

bool far_content_shows(const base_object *thing, int32_t level);

typedef void far_object_sink(void *context, const base_object *thing);

/* Those objects of a far tile's columns that show at its level, exactly as content_column_objects has them. */
bool far_content_objects(const content *base, terrane_tile tile, far_object_sink *take, void *context, problem *why);

/* The weight of some objects at each sample of a level-2 tile's cover. A sample stands for the square that is centred
 * on it, so those on the edge count objects of the next tile too. */
typedef struct {
    terrane_tile tile;
    int64_t weights[FAR_TINTS][FAR_COVER_SAMPLES];
} far_tally;

void far_tally_add(far_tally *tally, const base_object *thing); /* Ignores one that is outside, or tints nothing. */

/* The cover of a level-2 tile, after some of the base's objects have gone and others have come. */
bool far_content_cover(const content *base, const terrane_ground *ground, const far_tally *gone, const far_tally *came,
                       terrane_cover *cover_out, problem *why);

#endif
