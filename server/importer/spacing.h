/* From a survey's coordinates to the metres between its samples. Each call sets the source's spacing and notes how,
 * unless --spacing has settled that. */
#ifndef SPACING_H
#define SPACING_H

#include "height_source.h"

/* In the survey's own unit. */
typedef struct {
    double step[2];   /* From one column, and one row, to the next. Positive. */
    double centre[2]; /* East and north. NaN where the file does not say. */
} survey_grid;

void spacing_from_degrees(height_source *source, survey_grid grid);
void spacing_from_length(height_source *source, survey_grid grid, double unit_m);
void spacing_from_web_mercator(height_source *source, survey_grid grid);
void spacing_from_unknown_unit(height_source *source, survey_grid grid); /* Leaves it 0 when in doubt. */

#endif
