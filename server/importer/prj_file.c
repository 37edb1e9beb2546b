#include "prj_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_TEXT_BYTES 8192

static void read_beside(const char *grid_path, const char *extension, char text_out[MAX_TEXT_BYTES]) {
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%.*s%s", (int)(strrchr(grid_path, '.') - grid_path), grid_path, extension);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0) {
        const ssize_t got = read(descriptor, text_out, MAX_TEXT_BYTES - 1);
        text_out[got > 0 ? got : 0] = '\0';
        close(descriptor);
    }
}

/* The first UNIT["Foot_US",0.3048] after the projection: the one before it is the angle's. 0 if there is none. */
static double linear_unit_m(const char *projection) {
    const char *unit = strstr(projection, "UNIT["), *comma = unit ? strchr(unit, ',') : NULL;
    return comma ? strtod(comma + 1, NULL) : 0;
}

bool prj_file_apply(height_source *source, survey_grid grid) {
    char text[MAX_TEXT_BYTES] = "";
    read_beside(source->options->file, ".PRJ", text);
    read_beside(source->options->file, ".prj", text);
    const char *projection = strstr(text, "PROJECTION[");
    if (strstr(text, "Web_Mercator") || strstr(text, "Pseudo-Mercator")) {
        spacing_from_web_mercator(source, grid);
    } else if (projection && linear_unit_m(projection) > 0) {
        spacing_from_length(source, grid, linear_unit_m(projection));
    } else if (!projection && strstr(text, "GEOGCS[")) {
        spacing_from_degrees(source, grid);
    } else {
        return false;
    }
    return true;
}
