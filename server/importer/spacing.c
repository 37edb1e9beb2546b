#include "spacing.h"

#include <math.h>

/* The WGS 84 ellipsoid. */
#define EQUATOR_RADIUS_M 6378137.0
#define FLATTENING (1 / 298.257223563)

#define RADIANS_PER_DEGREE (M_PI / 180)
#define SURELY_NOT_DEGREES 0.1 /* Such samples would be too far apart to import. */

static bool is_settled(const height_source *source) {
    return source->options->spacing_m[0] > 0;
}

void spacing_from_degrees(height_source *source, survey_grid grid) {
    if (is_settled(source) || !(fabs(grid.centre[1]) < 90)) {
        return;
    }
    const double eccentricity_squared = FLATTENING * (2 - FLATTENING), latitude = grid.centre[1] * RADIANS_PER_DEGREE;
    const double bulge = 1 - eccentricity_squared * sin(latitude) * sin(latitude);
    const double degree_m = EQUATOR_RADIUS_M / sqrt(bulge) * RADIANS_PER_DEGREE;
    source->spacing_m[0] = grid.step[0] * degree_m * cos(latitude);
    source->spacing_m[1] = grid.step[1] * degree_m * (1 - eccentricity_squared) / bulge;
    source_note(source, "the spacing of %.6g by %.6g degrees became metres at latitude %.4f", grid.step[0],
                grid.step[1], grid.centre[1]);
}

void spacing_from_length(height_source *source, survey_grid grid, double unit_m) {
    source->spacing_m[0] = grid.step[0] * unit_m;
    source->spacing_m[1] = grid.step[1] * unit_m;
    if (unit_m != 1 && !is_settled(source)) {
        source_note(source, "the spacing is in units of %.6g m, and became metres", unit_m);
    }
}

void spacing_from_web_mercator(height_source *source, survey_grid grid) {
    if (is_settled(source) || isnan(grid.centre[1])) {
        return;
    }
    const double latitude = atan(sinh(grid.centre[1] / EQUATOR_RADIUS_M));
    source->spacing_m[0] = grid.step[0] * cos(latitude);
    source->spacing_m[1] = grid.step[1] * cos(latitude);
    source_note(source, "the spacing of %.5g by %.5g Web Mercator metres became ground metres at latitude %.4f",
                grid.step[0], grid.step[1], latitude / RADIANS_PER_DEGREE);
}

void spacing_from_unknown_unit(height_source *source, survey_grid grid) {
    if (is_settled(source)) {
        return;
    }
    const bool could_be_degrees = !(fabs(grid.centre[0]) > 360 || fabs(grid.centre[1]) > 90);
    if (!could_be_degrees || grid.step[0] >= SURELY_NOT_DEGREES) {
        source_note(source, "the spacing has no unit, and was taken as metres; --spacing overrides that");
        spacing_from_length(source, grid, 1);
    } else if (grid.step[0] < IMPORT_MIN_SPACING_M) {
        source_note(source, "the spacing has no unit, and was taken as degrees, since it is so small and the corner "
                            "reads as a longitude and latitude; --spacing overrides that");
        spacing_from_degrees(source, grid);
    }
}
