/* The .prj file beside an Esri grid, which names its coordinate system in well-known text. Only the unit matters here.
 */
#ifndef PRJ_FILE_H
#define PRJ_FILE_H

#include "spacing.h"

/* Sets the source's spacing. False if there is no such file, or it names no unit. */
bool prj_file_apply(height_source *source, survey_grid grid);

#endif
