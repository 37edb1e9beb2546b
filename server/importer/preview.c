#include "preview.h"

#include <math.h>
#include <png.h>

#include "support/integer.h"
#include "support/memory.h"

#define MIN_SIDE 256
#define MAX_SIDE 1024
#define PIXELS_PER_SAMPLE 4
#define CHANNELS 3
#define SHOWN_SLOPE 0.35 /* The relief is scaled to this mean slope, so that plains show as well as mountains. */
#define AMBIENT_LIGHT 0.25

static const double height_colours[][CHANNELS] = {
    {84, 140, 92}, {150, 180, 110}, {216, 200, 140}, {180, 144, 112}, {244, 242, 238}};
static const double void_colour[CHANNELS] = {176, 180, 190};

typedef struct {
    const overview *small;
    const import_result *map;
    int32_t width, height;
    double columns_per_pixel, rows_per_pixel;
    double *heights_m;
} canvas;

/* With the proportions of the ground, which are not always those of the samples. */
static canvas canvas_create(const overview *small, const import_result *map) {
    const double x_m = map->last_m[0] - map->first_m[0], z_m = map->last_m[1] - map->first_m[1];
    const double side =
        (double)integer_clamp(PIXELS_PER_SAMPLE * integer_max(map->width, map->height), MIN_SIDE, MAX_SIDE);
    canvas view = {.small = small,
                   .map = map,
                   .width = (int32_t)integer_max(2, lround(side * x_m / fmax(x_m, z_m))),
                   .height = (int32_t)integer_max(2, lround(side * z_m / fmax(x_m, z_m)))};
    view.columns_per_pixel = (map->width - 1.0) / (view.width - 1);
    view.rows_per_pixel = (map->height - 1.0) / (view.height - 1);
    view.heights_m = memory_zeroed((size_t)view.width * (size_t)view.height, sizeof *view.heights_m);
    for (int32_t y = 0; y < view.height; y++) {
        for (int32_t x = 0; x < view.width; x++) {
            view.heights_m[y * view.width + x] =
                overview_height_m(small, x * view.columns_per_pixel, y * view.rows_per_pixel);
        }
    }
    return view;
}

/* In metres per pixel. */
typedef struct {
    double east, south;
} rise;

static rise rise_at(const canvas *view, int32_t x, int32_t y) {
    const double *here = &view->heights_m[y * view->width + x];
    const int left = x > 0, right = x<view->width - 1, up = y> 0, down = y < view->height - 1;
    return (rise){(here[right] - here[-left]) / (left + right),
                  (here[down * view->width] - here[-up * view->width]) / (up + down)};
}

static double slope_per_rise(const canvas *view) {
    double sum = 0;
    for (int32_t y = 0; y < view->height; y++) {
        for (int32_t x = 0; x < view->width; x++) {
            const rise by = rise_at(view, x, y);
            sum += sqrt(by.east * by.east + by.south * by.south);
        }
    }
    return sum > 1 ? SHOWN_SLOPE * view->width * view->height / sum : 0;
}

/* 1 on level ground, under a sun that stands 45 degrees high. */
static double light_on(rise by, double scale) {
    const double east = by.east * scale, south = by.south * scale;
    const double direct = (1 + (east + south) * M_SQRT1_2) / sqrt(1 + east * east + south * south);
    return AMBIENT_LIGHT + (1 - AMBIENT_LIGHT) * (direct > 0 ? direct : 0);
}

static void paint(const canvas *view, int32_t x, int32_t y, double light, uint8_t pixel_out[CHANNELS]) {
    const int64_t last_band = COUNT_OF(height_colours) - 2;
    const double range_m = view->map->max_m - view->map->min_m,
                 above_m = view->heights_m[y * view->width + x] - view->map->min_m;
    const double level = range_m > 0 ? above_m / range_m * (double)(last_band + 1) : 0;
    const int64_t band = integer_clamp((int64_t)level, 0, last_band);
    const bool is_void = overview_is_void(view->small, x * view->columns_per_pixel, y * view->rows_per_pixel);
    for (int i = 0; i < CHANNELS; i++) {
        const double low = height_colours[band][i], high = height_colours[band + 1][i];
        const double colour = is_void ? void_colour[i] : low + (high - low) * (level - (double)band);
        pixel_out[i] = (uint8_t)integer_clamp((int64_t)(colour * light), 0, UINT8_MAX);
    }
}

bool preview_encode(const overview *small, const import_result *map, buffer *png_out, problem *why) {
    const canvas view = canvas_create(small, map);
    const double scale = slope_per_rise(&view);
    uint8_t *pixels = memory_zeroed((size_t)view.width * (size_t)view.height, CHANNELS);
    for (int32_t y = 0; y < view.height; y++) {
        for (int32_t x = 0; x < view.width; x++) {
            paint(&view, x, y, light_on(rise_at(&view, x, y), scale), &pixels[(y * view.width + x) * CHANNELS]);
        }
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)view.width,
                       .height = (uint32_t)view.height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    const bool encoded = png_image_write_to_memory(&image, buffer_extend(png_out, size), &size, false, pixels, 0, NULL);
    png_out->size = encoded ? size : 0;
    free(pixels);
    free(view.heights_m);
    return encoded || problem_set(why, "cannot draw the preview: %s", image.message);
}
