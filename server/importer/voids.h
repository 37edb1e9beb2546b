/* Fills the gaps of a heightmap. A small hole, and the rim of a large one, come from the nearest known sample in each
 * of the four directions, the nearer the more, so that a hole in a slope becomes that slope. Further in that would give
 * streaks and cliffs, so the overview takes over. It sees the map twice, and holds a thirty-second of it. */
#ifndef VOIDS_H
#define VOIDS_H

#include "overview.h"

#define VOID_HEIGHT INT32_MIN

typedef struct void_filler void_filler;

/* Both passes go from the first row to the last, in bands of `band_rows` and then the rest. */
void_filler *voids_create(int32_t width, int32_t height, int32_t band_rows);
void voids_destroy(void_filler *filler); /* Accepts NULL. */

void voids_note_band(void_filler *filler, const int32_t *heights, int32_t first_row, int32_t row_count);
void voids_fill_band(void_filler *filler, const overview *guide, int32_t *heights, int32_t first_row,
                     int32_t row_count);

#endif
