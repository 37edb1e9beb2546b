/* What the GeoTIFF and GDAL tags say of a TIFF's spacing, its unit of height and its voids. */
#ifndef GEOTIFF_H
#define GEOTIFF_H

#include "height_source.h"
#include "tiff_library.h"

void geotiff_describe(height_source *source, const tiff_library *library, TIFF *tiff); /* Given its size and type. */

#endif
